/* The blocks of a .ttrace file that describe processes, sites and losses. */
#include <stdlib.h>

#include "base/error.h"
#include "format/code.h"
#include "format/site.h"
#include "ttrace/kinds.h"
#include "ttrace/selections.h"
#include "write/encoder.h"

#define TIME_PER_SECOND (1e9 * TT_TIME_PER_NS)

uint64_t tt_encoder_ticks(const struct tt_encoder *encoder, const struct tt_process *process, tt_time time) {
    const struct tt_trace *trace = encoder->trace;
    if (encoder->processes[process->index].counts_tenths)
        return (uint64_t)time + (uint64_t)tt_time_round((double)trace->start_ticks * TIME_PER_SECOND /
                                                        trace->ticks_per_second);
    return tt_process_ticks(process, time);
}

static uint32_t *add_record(struct tt_encoder *encoder, enum tt_record_kind kind, uint32_t count) {
    struct tt_block *block = &encoder->scratch;
    uint32_t *words;
    while (!(words = tt_block_add_record(block, kind, count))) {
        tt_encoder_put(encoder, block);
        tt_block_start(block, TT_BLOCK_CATALOG, block->process);
    }
    return words;
}

/* In the new file, the raw clock is 0 at the trace's zero. */
static uint64_t new_raw_ns(const struct tt_process *process, int64_t raw_ns) {
    return (uint64_t)(tt_process_time(process, tt_clock_info_ticks(&process->clock, raw_ns)) /
                      TT_TIME_PER_NS);
}

static void add_lapses(struct tt_encoder *encoder, const struct tt_process *process) {
    for (int source = 0; source < TT_LAYER_SOURCES; source++) {
        for (size_t i = 0; i < process->lapses[source].count; i++) {
            struct tt_lapse lapse = process->lapses[source].items[i];
            uint32_t *words = add_record(encoder, TT_RECORD_LAPSE, 5);
            words[0] = source;
            tt_put_wide(tt_put_wide(words + 1, new_raw_ns(process, lapse.from_ns)),
                        new_raw_ns(process, lapse.to_ns));
        }
    }
}

/* The new file's functions have names and no locations, so each muted one is given a number in place of one.
 */
static void add_muted(struct tt_encoder *encoder, const struct tt_process *process) {
    for (size_t i = 0; i < encoder->trace->muted.count; i++) {
        const struct tt_muted *muted = &encoder->trace->muted.items[i];
        if (muted->process != process)
            continue;
        struct tt_function_name name = {i + 1, muted->site->line, muted->site->name, muted->site->file};
        tt_function_name_encode(&name,
                                add_record(encoder, TT_RECORD_FUNCTION_NAME, tt_function_name_words(&name)));
        tt_put_wide(tt_put_wide(add_record(encoder, TT_RECORD_MUTED, 4), name.location),
                    tt_encoder_ticks(encoder, process, tt_process_time(process, muted->ticks)));
    }
}

static void add_wall_points(struct tt_encoder *encoder, const struct tt_process *process) {
    for (size_t i = 0; i < process->wall.count; i++) {
        struct tt_wall_point point = process->wall.items[i];
        if (encoder->processes[process->index].counts_tenths)
            point.ticks = tt_encoder_ticks(encoder, process, tt_process_time(process, point.ticks));
        tt_put_wide(tt_put_wide(add_record(encoder, TT_RECORD_WALL, 4), point.ticks), point.wall_ns);
    }
}

static void add_selection(struct tt_encoder *encoder, const struct tt_process *process) {
    struct tt_selection_record record = {
        tt_encoder_ticks(encoder, process, tt_process_time(process, process->site_patterns_ticks)),
        process->site_patterns_wall_ns};
    size_t length = strnlen(process->site_patterns, TT_MAX_PATTERNS);
    uint32_t *words = add_record(encoder, TT_RECORD_SELECTION, tt_words_for(sizeof record + length + 1));
    memcpy(mempcpy(words, &record, sizeof record), process->site_patterns, length);
}

static void add_text(struct tt_encoder *encoder, enum tt_record_kind kind, uint32_t number,
                     const char *text) {
    size_t length = strnlen(text, TT_MAX_FORMAT);
    uint32_t *words = add_record(encoder, kind, 1 + tt_words_for(length + 1));
    words[0] = number;
    memcpy(words + 1, text, length);
}

#define COPY_TEXT(to, from) memcpy(to, from, strnlen(from, sizeof(to) - 1))

void tt_encoder_describe_process(struct tt_encoder *encoder, const struct tt_process *process) {
    const struct tt_trace *trace = encoder->trace;
    struct tt_block *block = &encoder->scratch;
    bool counts_tenths = encoder->processes[process->index].counts_tenths;
    struct tt_process_info info = {
        .pid = process->pid,
        .flags = TT_PROCESS_HAS_CLOCKS | (process->clock.is_fallback ? TT_PROCESS_FALLBACK_CLOCK : 0) |
                 (process->has_switches ? TT_PROCESS_HAS_SWITCHES : 0) |
                 (process->has_samples ? TT_PROCESS_HAS_SAMPLES : 0) |
                 (process->has_waits ? TT_PROCESS_HAS_WAITS : 0),
        .stated_rate = TIME_PER_SECOND / (counts_tenths ? 1 : process->time_per_tick)};
    COPY_TEXT(info.boot_id, process->clock.boot_id);
    COPY_TEXT(info.name, process->name);
    COPY_TEXT(info.host, process->host);
    COPY_TEXT(info.kernel, process->kernel);
    COPY_TEXT(info.cpu_model, process->cpu_model);
    tt_block_start(block, TT_BLOCK_PROCESS, process->index + 1);
    memcpy(block->words, &info, sizeof info);
    block->used = tt_words_for(sizeof info);
    tt_encoder_put(encoder, block);

    /* All anchored at the trace's zero, so that the processes keep their places whatever clocks they had. */
    struct tt_anchor anchor = {.ticks = tt_encoder_ticks(encoder, process, 0),
                               .wall_ns = trace->start_wall_ns};
    tt_block_start(block, TT_BLOCK_CATALOG, process->index + 1);
    memcpy(tt_block_add_record(block, TT_RECORD_ANCHOR, tt_words_for(sizeof anchor)), &anchor, sizeof anchor);
    for (int i = 0; i < (int)trace->counters.keys.count; i++) {
        uint32_t role = i == trace->cycles_counter         ? TT_ROLE_CYCLES
                        : i == trace->instructions_counter ? TT_ROLE_INSTRUCTIONS
                                                           : TT_ROLE_OTHER;
        add_text(encoder, TT_RECORD_COUNTER, i | role << 16, trace->counters.keys.items[i].bytes);
    }
    add_lapses(encoder, process);
    add_muted(encoder, process);
    add_wall_points(encoder, process);
    if (process->site_patterns)
        add_selection(encoder, process);
    tt_encoder_put(encoder, block);
}

void tt_encoder_write_notes(struct tt_encoder *encoder) {
    tt_block_start(&encoder->scratch, TT_BLOCK_CATALOG, 0);
    for (; encoder->notes_written < encoder->trace->notes.count; encoder->notes_written++) {
        const struct tt_note *note = &encoder->trace->notes.items[encoder->notes_written];
        add_text(encoder, TT_RECORD_NOTE, note->kind, note->text);
    }
    if (encoder->scratch.used)
        tt_encoder_put(encoder, &encoder->scratch);
}

void tt_encoder_flush_sites(struct tt_encoder *encoder, const struct tt_process *process) {
    struct tt_block **catalog = &encoder->processes[process->index].catalog;
    tt_stack_writer_flush(&encoder->processes[process->index].stacks);
    if (*catalog)
        tt_encoder_put(encoder, *catalog);
    free(*catalog);
    *catalog = NULL;
}

static int describe_site(struct tt_encoder *encoder, const struct tt_process *process,
                         const struct tt_site *site) {
    struct tt_encoded_process *encoded = &encoder->processes[process->index];
    struct tt_site_record record = {.number = TT_FIRST_SITE + encoded->site_count++,
                                    .kind = tt_site_kind_of(site),
                                    .line = site->line,
                                    .format = "",
                                    .file = site->file,
                                    .file_length = strlen(site->file)};
    if (!tt_site_meaning(record.kind)->name) {
        record.types = record.kind == TT_SITE_TEXT_LINE ? TT_TYPE_STRING : tt_message_types(site->message);
        record.format = site->format;
        record.format_length = strlen(site->format);
    }
    if (record.number > TT_MAX_SITE)
        return tt_error(
            E2BIG,
            "a .ttrace file holds at most %d different messages a process; export to text or CSV instead",
            TT_MAX_SITE - 1);
    uint32_t *words;
    while (!encoded->catalog ||
           !(words = tt_block_add_record(encoded->catalog, TT_RECORD_SITE, tt_site_record_words(&record)))) {
        tt_encoder_flush_sites(encoder, process);
        if (!(encoded->catalog = malloc(sizeof *encoded->catalog)))
            return tt_error_no_memory();
        tt_block_start(encoded->catalog, TT_BLOCK_CATALOG, process->index + 1);
    }
    tt_site_record_encode(&record, words);
    return (int)record.number;
}

int tt_encoder_site(struct tt_encoder *encoder, const struct tt_process *process,
                    const struct tt_site *site) {
    const uint32_t key[] = {process->index, site->index};
    int index = tt_intern_add(&encoder->site_keys, key, sizeof key);
    uint32_t *number = index < 0 ? NULL : tt_array_at(&encoder->site_numbers, index);
    if (!number)
        return -ENOMEM;
    int described = *number ? (int)*number : describe_site(encoder, process, site);
    *number = described > 0 ? described : 0;
    return described;
}

int tt_encoder_describe_switched_sites(struct tt_encoder *encoder, const struct tt_process *process) {
    int number = 0;
    for (size_t i = 0; process->site_patterns && number >= 0 && i < encoder->trace->sites.count; i++) {
        const struct tt_site *site = encoder->trace->sites.items[i];
        if (tt_site_is_in_program(site) && !site->is_function)
            number = tt_encoder_site(encoder, process, site);
    }
    return number < 0 ? number : 0;
}

/* A loop and not a recursion, since a program may print its trace from a small stack. */
int tt_encoder_stack(struct tt_encoder *encoder, const struct tt_process *process,
                     const struct tt_stack *stack) {
    struct tt_encoded_process *encoded = &encoder->processes[process->index];
    encoded->stacks.sink = &encoder->saver.sink;
    encoded->stacks.process = process->index + 1;
    int number = 0;
    while (stack && !(number = (int)tt_map_get(&encoded->stack_numbers, stack->index))) {
        const struct tt_stack *first = stack; /* the outermost that has no number */
        uint32_t caller = 0;
        while (first->caller && !(caller = tt_map_get(&encoded->stack_numbers, first->caller->index)))
            first = first->caller;
        const struct tt_function *function = first->function;
        struct tt_named_frame frame = {function->name, function->module, first->file, first->line,
                                       function->is_system};
        number = tt_stack_writer_frame(&encoded->stacks, caller, &frame);
        if (number < 0 || tt_map_set(&encoded->stack_numbers, first->index, number))
            return -ENOMEM;
    }
    return number;
}
