#include "sample/stacker.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CALLS = 512,
    MOST_REMEMBERED = 200000, /* frames. After that all are forgotten, and written again if they recur. */
    COUNT_BITS = 8,
};

/* Where the frames of one address are among the stacker's, shifted up by COUNT_BITS, and how many; or 0. */
typedef uint64_t frame_run;

static frame_run add_run(struct tt_stacker *stacker, const struct tt_named_frame *frames, int count) {
    size_t first = stacker->frames.count;
    for (int i = 0; i < count; i++) {
        struct tt_frame_record *record = tt_array_push(&stacker->frames);
        if (!record || tt_stack_writer_number_texts(&stacker->catalog, &frames[i], record))
            return 0;
    }
    return first << COUNT_BITS | count;
}

/* Without its file nothing tells one function from the next, so all its code is one. */
static frame_run name_whole_file(struct tt_stacker *stacker, const struct tt_code_file *file) {
    char name[NAME_MAX + 32] = "(code made at run time)";
    const char *module = file->path ? basename(file->path) : "";
    if (file->path)
        snprintf(name, sizeof name, "(unknown code in %s)", module);
    return add_run(stacker, &(struct tt_named_frame){name, module, .file = ""}, 1);
}

/* Code in a file that cannot be read has no binary. */
struct code {
    struct tt_code_file *file;
    struct tt_binary *binary;
    uint64_t address; /* the binary's own */
};

static struct code find_code(struct tt_stacker *stacker, const struct tt_code_range *range, uint64_t address,
                             const struct tt_perf_sample *sample) {
    struct code code = {.file = range->file};
    bool is_other_vdso =
        sample->abi != PERF_SAMPLE_REGS_ABI_64 && code.file->path && code.file->path[0] == '[';
    code.binary = is_other_vdso ? NULL : tt_code_file_open(&stacker->spaces.files, code.file, sample->tid);
    if (code.binary &&
        !tt_binary_address_at(code.binary, range->offset + (address - range->start), &code.address))
        code.binary = NULL;
    return code;
}

static frame_run name_code(struct tt_stacker *stacker, struct code *code, uint32_t tid) {
    frame_run run = code->binary ? tt_map_get(&code->file->named, code->address) : 0;
    if (run)
        return run;
    if (code->binary)
        code->binary = tt_code_file_check(&stacker->spaces.files, code->file, tid);
    uint64_t key = code->binary ? code->address : UINT64_MAX;
    if (code->binary) {
        const struct tt_named_frame *frames;
        int count = tt_binary_name_code(code->binary, code->address, &frames);
        run = add_run(stacker, frames, count);
    } else if (!(run = tt_map_get(&code->file->named, key))) {
        run = name_whole_file(stacker, code->file);
    }
    return run && !tt_map_set(&code->file->named, key, run) ? run : 0;
}

/* Gives a run for each call, innermost first, and returns how many. A return address in no code ends the
 * stack: it is not one. */
static int unwind(struct tt_stacker *stacker, const struct tt_space *space,
                  const struct tt_perf_sample *sample, frame_run runs[MOST_CALLS]) {
    struct tt_unwinding state = {.copy = sample->stack, .copy_size = sample->stack_size};
    for (int i = 0; i < TT_REGISTERS; i++)
        state.registers[tt_dwarf_register(i)] = sample->registers[i];
    state.copy_address = state.registers[TT_REGISTER_SP];
    int count = 0;
    for (enum tt_unwound step = TT_UNWOUND_CALLER; step == TT_UNWOUND_CALLER || step == TT_UNWOUND_GUESS;) {
        uint64_t address = tt_unwinding_address(&state);
        const struct tt_code_range *range = tt_space_range_at(space, address);
        if (!range || count == MOST_CALLS)
            break;
        struct code code = find_code(stacker, range, address, sample);
        if (!(runs[count++] = name_code(stacker, &code, sample->tid)))
            return -ENOMEM;
        /* A file that cannot be read may keep no frame pointer, and a guess would skip its callers. */
        if (sample->abi != PERF_SAMPLE_REGS_ABI_64 || (!code.binary && code.file->path))
            break;
        step = tt_unwind_step(&state, code.binary, code.address);
        stacker->cut_stacks += step == TT_UNWOUND_CUT && sample->stack_size == TT_STACK_COPY;
    }
    return count;
}

static int number_stack(struct tt_stacker *stacker, const frame_run *runs, int count) {
    int number = 0;
    while (count--) {
        const struct tt_frame_record *frame = &stacker->frames.items[runs[count] >> COUNT_BITS];
        for (int left = (uint8_t)runs[count]; left && number >= 0; left--)
            number = tt_stack_writer_add(&stacker->catalog, number, *frame++);
    }
    return number;
}

static void write_name(struct tt_stacker *stacker, uint32_t tid) {
    uint64_t known = tt_map_get(&stacker->thread_names, tid);
    if (!known || known >> 32 == stacker->catalogs)
        return;
    int text = tt_stack_writer_text(&stacker->catalog, stacker->names.keys.items[(uint32_t)known - 1].bytes);
    uint32_t *words = text > 0 ? tt_stack_writer_record(&stacker->catalog, TT_RECORD_TASK, 2) : NULL;
    if (words) {
        words[0] = tid;
        words[1] = text;
    }
    tt_map_set(&stacker->thread_names, tid, (uint64_t)stacker->catalogs << 32 | (uint32_t)known);
}

static void take_sample(struct tt_stacker *stacker, const struct tt_perf_sample *sample) {
    frame_run runs[MOST_CALLS];
    const struct tt_space *space = tt_space_of(&stacker->spaces, sample->pid, sample->tid);
    int count = space ? unwind(stacker, space, sample, runs) : -ENOMEM;
    int stack = count < 0 ? count : number_stack(stacker, runs, count);
    struct tt_taken_sample *taken = stack < 0 ? NULL : tt_array_push(&stacker->samples);
    if (taken)
        *taken = (struct tt_taken_sample){sample->time_ns, sample->pid, sample->tid, stack};
    stacker->dropped += !taken;
    write_name(stacker, sample->pid);
    write_name(stacker, sample->tid);
}

static void follow_names(struct tt_stacker *stacker, const struct perf_event_header *record) {
    const struct tt_perf_name *naming = (const struct tt_perf_name *)record;
    const struct tt_perf_task *task = (const struct tt_perf_task *)record;
    if (record->type == PERF_RECORD_COMM) {
        int number = tt_intern_add(&stacker->names, naming->name, strlen(naming->name));
        if (number >= 0)
            tt_map_set(&stacker->thread_names, naming->tid, number + 1);
    } else if (record->type == PERF_RECORD_FORK) {
        uint32_t inherited = (uint32_t)tt_map_get(&stacker->thread_names, task->parent_tid);
        if (inherited)
            tt_map_set(&stacker->thread_names, task->tid, inherited);
    } else if (record->type == PERF_RECORD_EXIT) {
        tt_map_remove(&stacker->thread_names, task->tid);
    }
}

static void forget_frames(struct tt_stacker *stacker) {
    const struct tt_code_files *files = &stacker->spaces.files;
    for (size_t i = 0; i < files->all.count; i++) {
        tt_map_free(&files->all.items[i]->named);
        files->all.items[i]->named = (struct tt_map){0};
    }
    stacker->frames.count = 0;
    tt_stack_writer_forget(&stacker->catalog);
}

void tt_stacker_start_catalog(struct tt_stacker *stacker, struct tt_block_sink *sink, uint64_t observer) {
    forget_frames(stacker);
    stacker->catalog = (struct tt_stack_writer){sink, observer, .block_flags = TT_BLOCK_OBSERVER};
    stacker->catalogs++;
}

void tt_stacker_take(struct tt_stacker *stacker, const tt_perf_records *records) {
    if (stacker->catalog.frames.keys.count + stacker->frames.count > MOST_REMEMBERED)
        forget_frames(stacker);
    for (size_t at = 0; at < records->count;) {
        const struct perf_event_header *record = (const struct perf_event_header *)(records->items + at);
        if (record->type == PERF_RECORD_SAMPLE) {
            take_sample(stacker, (const struct tt_perf_sample *)record);
        } else {
            tt_spaces_follow(&stacker->spaces, record);
            follow_names(stacker, record);
        }
        at += record->size;
    }
}

void tt_stacker_free(struct tt_stacker *stacker) {
    tt_stack_writer_free(&stacker->catalog);
    tt_spaces_free(&stacker->spaces);
    tt_intern_free(&stacker->names);
    tt_map_free(&stacker->thread_names);
    free(stacker->samples.items);
    free(stacker->frames.items);
}
