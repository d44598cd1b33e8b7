#include "ttrace/sampled.h"

#include <errno.h>

#include "ttrace/outside.h"
#include "ttrace/settle.h"

enum { PID, TID, STACK, PERIOD_NS, RAW_NS, SAMPLE_WORDS = RAW_NS + 2 };

struct survey {
    struct tt_index *index;
    struct tt_map added; /* pid and tid -> the place + 1 of a thread that is not yet among the sorted */
};

static struct tt_indexed_thread *thread_of(const struct tt_index *index, const uint32_t *words) {
    return tt_outside_thread(index, words[PID], words[TID], tt_get_wide(words + RAW_NS));
}

static const char *name_of(const struct tt_described_process *observer, uint32_t tid) {
    return tt_frames_text(&observer->frames, (uint32_t)tt_map_get(&observer->task_names, tid));
}

/* A process that recorded nothing has its observer's machine and clock. */
static struct tt_described_process *process_of(struct tt_index *index, uint32_t observer_place,
                                               const uint32_t *words) {
    struct tt_descriptions *descriptions = &index->descriptions;
    const struct tt_indexed_thread *sibling =
        tt_outside_any_thread(index, words[PID], tt_get_wide(words + RAW_NS));
    if (sibling)
        return sibling->described;
    size_t known = descriptions->processes.count;
    int place = tt_descriptions_find_observed(descriptions, observer_place, words[PID]);
    struct tt_described_process *described = place < 0 ? NULL : descriptions->processes.items[place];
    if (!described || (size_t)place < known)
        return described;
    const struct tt_described_process *observer = descriptions->processes.items[observer_place];
    described->info = observer->info;
    described->info.pid = words[PID];
    strncpy(described->info.name, name_of(observer, words[PID]), sizeof described->info.name - 1);
    if (!tt_array_extend(&described->anchors, observer->anchors.count))
        return NULL;
    for (size_t i = 0; i < observer->anchors.count; i++)
        described->anchors.items[i] = observer->anchors.items[i];
    return tt_settle_process(descriptions, described) ? NULL : described;
}

static int survey_sample(struct survey *survey, uint32_t observer_place, const uint32_t *words) {
    struct tt_index *index = survey->index;
    uint64_t id = (uint64_t)words[PID] << 32 | words[TID], raw_ns = tt_get_wide(words + RAW_NS);
    size_t added = tt_map_get(&survey->added, id);
    struct tt_indexed_thread *thread = added ? index->threads.items[added - 1] : thread_of(index, words);
    index->descriptions.trace->event_count++;
    if (thread) {
        tt_outside_see(thread, tt_outside_ticks(thread, raw_ns));
        return 0;
    }
    struct tt_described_process *described = process_of(index, observer_place, words);
    if (!described)
        return -ENOMEM;
    const struct tt_described_process *observer = index->descriptions.processes.items[observer_place];
    /* As in the recorder, a name that a thread merely inherited is none. */
    const char *name = name_of(observer, words[TID]);
    bool is_inherited = words[TID] != words[PID] && strcmp(name, name_of(observer, words[PID])) == 0;
    thread = tt_outside_add_thread(index, described, words[TID], is_inherited ? "" : name,
                                   tt_clock_info_ticks(&described->process->clock, raw_ns));
    return thread ? tt_map_set(&survey->added, id, thread->place + 1) : -ENOMEM;
}

int tt_sampled_survey(struct tt_index *index, struct tt_block *scratch) {
    struct survey survey = {.index = index};
    int status = 0;
    for (size_t i = index->entries_ready; i < index->entries.count && !status; i++) {
        const struct tt_entry *entry = &index->entries.items[i];
        if (entry->kind != TT_ENTRY_SAMPLES)
            continue;
        status = tt_entry_fetch(entry, scratch);
        for (struct tt_record record = {0}; !status && tt_block_next_record(scratch, &record);)
            if (tt_record_is(&record, TT_RECORD_OBSERVED_SAMPLE, SAMPLE_WORDS))
                status = survey_sample(&survey, entry->process, record.words);
    }
    if (!status && survey.added.count)
        status = tt_outside_sort_threads(index);
    tt_map_free(&survey.added);
    return status;
}

uint32_t tt_sampled_decode(const struct tt_index *index, const struct tt_block *block,
                           struct tt_item *items) {
    uint32_t count = 0;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record);) {
        const struct tt_indexed_thread *thread =
            tt_record_is(&record, TT_RECORD_OBSERVED_SAMPLE, SAMPLE_WORDS) ? thread_of(index, record.words)
                                                                           : NULL;
        if (!thread)
            continue;
        uint64_t ticks = tt_outside_ticks(thread, tt_get_wide(record.words + RAW_NS));
        items[count++] =
            (struct tt_item){.key = tt_process_time(thread->described->process, ticks), .at = record.at};
    }
    return count;
}

struct tt_sample tt_sampled_read(const struct tt_index *index, const struct tt_entry *entry,
                                 const uint32_t *words) {
    const struct tt_indexed_thread *thread = thread_of(index, words);
    if (!thread)
        return (struct tt_sample){0};
    const struct tt_described_process *observer = index->descriptions.processes.items[entry->process];
    return (struct tt_sample){thread, tt_outside_ticks(thread, tt_get_wide(words + RAW_NS)), words[PERIOD_NS],
                              tt_frames_stack(&observer->frames, words[STACK]), entry->flags & TT_BLOCK_KEPT};
}
