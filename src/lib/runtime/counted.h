/* A quick event with a reading of the thread's counters before it. */
#ifndef TT_RUNTIME_COUNTED_H
#define TT_RUNTIME_COUNTED_H

#include "runtime/gate.h"
#include "runtime/thread.h"

/* The gate at `place` was seen to equal `gate`, which is tt_gate_counting() of the control word. */
struct tt_written tt_counted_record(intptr_t place, uint64_t gate, uint32_t tag, const uint32_t *packed);

/* The same, inline. Reading a counter may take a system call, after which the CPU mispredicts the return from
 * every frame. */
TT_QUICK struct tt_written tt_counted_write(intptr_t place, uint64_t gate, uint32_t tag,
                                            const uint32_t *packed) {
    struct tt_passage passage;
    uint32_t words = tt_tag_words(tag);
    if (!tt_passage_enter(&passage, place, gate, words))
        return (struct tt_written){0};
    /* A signal handler's fork may have taken the recorder away since the gate was seen. A child that was
     * forked without handlers lacks the counters' pages. */
    const struct tt_recorder *recorder = tt_thread_recorder;
    if (!recorder || !tt_pool_is_ours(recorder->thread.pool) ||
        passage.used + tt_most_count_words(recorder->thread.counter_count) + words > TT_BLOCK_WORDS) {
        tt_passage_leave(&passage);
        return (struct tt_written){0};
    }
    uint32_t *first = passage.block->words;
    passage.used =
        tt_store_counts(first + passage.used, recorder->thread.counters, recorder->thread.counter_count) -
        first;
    tt_store_words(tt_passage_arguments(&passage), packed, words - 2);
    return tt_passage_finish(&passage, tag, words);
}

#endif
