#include "ttrace/switches.h"

enum { PID, TID, PREEMPTED, LEFT_NS, BACK_NS = LEFT_NS + 2, SWITCH_WORDS = BACK_NS + 2 };

static uint64_t ticks_at(const struct tt_indexed_thread *thread, const uint32_t *raw_ns) {
    const struct tt_described_process *described = thread->described;
    double since = (double)(int64_t)(tt_get_wide(raw_ns) - described->anchor.raw_ns) *
                   described->process->clock.ticks_per_second / 1e9;
    return described->anchor.ticks + (uint64_t)tt_time_round(since);
}

static uint64_t id_of(const struct tt_indexed_thread *thread) {
    return (uint64_t)thread->described->info.pid << 32 | thread->tid;
}

/* An exec, or a reused id, gives several threads the same ids at different times. */
static const struct tt_indexed_thread *find_thread(const struct tt_index *index, const uint32_t *words) {
    struct tt_indexed_thread *const *threads = index->threads_by_id.items;
    uint64_t id = (uint64_t)words[PID] << 32 | words[TID];
    size_t low = 0, count = index->threads_by_id.count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (id_of(threads[middle]) < id)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && id_of(threads[low]) == id; low++) {
        const struct tt_indexed_thread *thread = threads[low];
        if (thread->thread && ticks_at(thread, words + LEFT_NS) - thread->first_ticks <
                                  thread->last_ticks - thread->first_ticks)
            return thread;
    }
    return NULL;
}

uint32_t tt_switches_decode(const struct tt_index *index, const struct tt_block *block,
                            struct tt_item *items) {
    uint32_t count = 0;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record);) {
        const struct tt_indexed_thread *thread =
            tt_record_is(&record, TT_RECORD_SWITCH, SWITCH_WORDS) ? find_thread(index, record.words) : NULL;
        if (thread)
            items[count++] = (struct tt_item){
                .key = tt_process_time(thread->described->process, ticks_at(thread, record.words + LEFT_NS)),
                .at = record.at};
    }
    return count;
}

struct tt_switch tt_switch_read(const struct tt_index *index, const uint32_t *words) {
    const struct tt_indexed_thread *thread = find_thread(index, words);
    if (!thread)
        return (struct tt_switch){0};
    return (struct tt_switch){
        thread, {ticks_at(thread, words + LEFT_NS), ticks_at(thread, words + BACK_NS)}, words[PREEMPTED]};
}
