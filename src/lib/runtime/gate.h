/* The steps of a quick event, which goes straight into the thread's current block.
 *
 * The thread's gate guards its main ring. It is TIMETRACE_BUSY_ exactly while a record is inside that ring,
 * and it equals the control word only if the thread's block is current and no gap is waiting to be marked. A
 * quick event passes the gate, stores its words, stamps them, and opens the gate again. If any step refuses,
 * nothing has been recorded and the general path of record.h takes over.
 *
 * The gate is thread-local, but the compiler's ways to reach it will not do. Initial-exec makes a plugin that
 * holds the library use up static TLS, and the others are calls. So it is reached by its *place*, its
 * distance from the thread pointer. */
#ifndef TT_RUNTIME_GATE_H
#define TT_RUNTIME_GATE_H

#include "record/store.h"
#include "runtime/instructions.h"
#include "runtime/process.h"

/* A gate that equals no control word, and so sends the thread's next event down the general path. */
enum { TT_GATE_SHUT = 0 };

/* The gate of a thread that could record quickly but for its counters. */
static inline uint64_t tt_gate_counting(uint64_t control) {
    return ~control;
}

/* The place of every thread's gate, or 0 if that is not known or differs between threads. The word at place 0
 * is the C library's: null or an aligned pointer, and so a shut gate. */
extern intptr_t tt_gate_shared_place __attribute__((visibility("hidden")));

/* The place of the calling thread's gate. Sets tt_gate_shared_place if it is every thread's. */
intptr_t tt_gate_find_place(void);

/* The shared place, or 0 in a forked child that has not yet looked for it. */
TT_QUICK intptr_t tt_gate_likely_place(void) {
    return __atomic_load_n(&tt_process_gate_page.place, __ATOMIC_RELAXED);
}

/* For leaving a gate that was passed at its likely place, which a signal handler's fork may have wiped since.
 */
TT_QUICK intptr_t tt_gate_passed_place(void) {
    return __atomic_load_n(&tt_gate_shared_place, __ATOMIC_RELAXED);
}

TT_QUICK intptr_t tt_gate_place(void) {
    /* Pairs with the release in decide(). Each thread comes here before its gate first opens, and so knows
     * the shared place from then on. */
    intptr_t place = __atomic_load_n(&tt_process_gate_page.place, __ATOMIC_ACQUIRE);
    return TIMETRACE_LIKELY_(place) ? place : tt_gate_find_place();
}

/* What was recorded. Both are 0 if nothing was. */
struct tt_written {
    uint64_t stamp;
    uint32_t tag;
};

/* A quick event, from the gate to its stamp. */
struct tt_passage {
    intptr_t place;
    uint64_t gate;
    struct tt_block *block;
    size_t used;
};

TT_QUICK void tt_passage_leave(const struct tt_passage *passage) {
    tt_gate_set(passage->place, passage->gate);
}

/* Passes a gate that was seen to equal `gate`. Until it is busy a signal handler may change blocks; after
 * that the handler uses another ring. */
TT_QUICK struct tt_passage tt_passage_start(intptr_t place, uint64_t gate) {
    tt_gate_set(place, TIMETRACE_BUSY_);
    struct tt_block *block = (struct tt_block *)tt_gate_load(place, block);
    size_t used = block->used;
    TT_KEEP_WIDTH(used);
    return (struct tt_passage){place, gate, block, used};
}

TT_QUICK bool tt_passage_has_room(const struct tt_passage *passage, uint32_t words) {
    return passage->used <= TT_BLOCK_WORDS - words;
}

/* Starts a passage. Returns false, outside the gate again, if the block has no room. */
TT_QUICK bool tt_passage_enter(struct tt_passage *passage, intptr_t place, uint64_t gate, uint32_t words) {
    *passage = tt_passage_start(place, gate);
    if (TIMETRACE_LIKELY_(tt_passage_has_room(passage, words)))
        return true;
    tt_passage_leave(passage);
    return false;
}

TT_QUICK uint32_t *tt_passage_arguments(const struct tt_passage *passage) {
    return passage->block->words + passage->used + 2;
}

/* Stores a uint32_t or a uint64_t at a constant offset among the arguments. */
#define tt_passage_put(passage, offset, value) \
    tt_block_put((passage)->block, (passage)->used, 2 + (offset), value)

/* Reads the clock. Returns false if the stamp's high half is no longer the block's. */
TT_QUICK bool tt_passage_stamp(const struct tt_passage *passage, uint64_t *high, uint64_t *low) {
    *low = tt_read_counter_halves(high);
    return (uint32_t)*high == passage->block->stamp_high;
}

/* Commits an event whose arguments are stored, and returns its head: see calls.h. */
TT_QUICK uint64_t tt_passage_commit(const struct tt_passage *passage, uint32_t tag, uint32_t words,
                                    uint64_t low) {
    uint64_t head = low << 32 | tag;
    tt_block_put(passage->block, passage->used, 0, head);
    tt_block_lengthen(passage->block, words);
    return head;
}

/* Stamps and commits the event if it can, and leaves the gate. The caller may have moved `used` past records
 * that belong to the event. */
TT_QUICK struct tt_written tt_passage_finish(const struct tt_passage *passage, uint32_t tag, uint32_t words) {
    uint64_t high, low;
    bool is_stamped = tt_passage_stamp(passage, &high, &low);
    if (TIMETRACE_LIKELY_(is_stamped)) {
        tt_block_put(passage->block, passage->used, 0, low << 32 | tag);
        tt_store_length(passage->block, (uint32_t)passage->used + words);
    }
    tt_passage_leave(passage);
    return is_stamped ? (struct tt_written){high << 32 | low, tag} : (struct tt_written){0};
}

#endif
