#include "ttrace/switches.h"

#include "ttrace/outside.h"

enum { PID, TID, PREEMPTED, LEFT_NS, BACK_NS = LEFT_NS + 2, SWITCH_WORDS = BACK_NS + 2 };

static uint64_t ticks_at(const struct tt_indexed_thread *thread, const uint32_t *raw_ns) {
    return tt_outside_ticks(thread, tt_get_wide(raw_ns));
}

static const struct tt_indexed_thread *find_thread(const struct tt_index *index, const uint32_t *words) {
    const struct tt_indexed_thread *thread =
        tt_outside_thread(index, words[PID], words[TID], tt_get_wide(words + LEFT_NS));
    bool is_within = thread && ticks_at(thread, words + LEFT_NS) - thread->first_ticks <
                                   thread->last_ticks - thread->first_ticks;
    return is_within ? thread : NULL;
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
