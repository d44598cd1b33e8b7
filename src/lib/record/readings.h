/* Readings of the kernel's clocks, which give events their time of day. Every block of events starts with its
 * ring's latest reading, so a block that is kept for months still has its own, and nothing grows with time. A
 * ring takes a new one when an event finds the last too old, which it looks at only on the general path. */
#ifndef TT_RECORD_READINGS_H
#define TT_RECORD_READINGS_H

#include "record/pool.h"
#include "record/store.h"

/* A zeroed one has none yet. Only the ring's one caller uses it. */
struct tt_readings {
    struct tt_anchor latest, before_jump;
    bool has_jumped; /* the two lie on either side of a step or a suspend, and are not yet in a block */
    int64_t written_offset; /* of the wall clock from the raw one, in the last that was */
};

enum { TT_READINGS_MOST_WORDS = 1 + 2 * TT_ANCHOR_WORDS };

/* After about 30 ms; also if the counter has gone back. */
static inline bool tt_readings_are_due(const struct tt_readings *readings, uint64_t now) {
#ifdef __aarch64__
    const uint64_t interval = 1 << 22;
#else
    const uint64_t interval = 1 << 26;
#endif
    return now - readings->latest.ticks + interval >= 2 * interval;
}

/* Returns whether the new reading tells more than the last that was written. */
bool tt_readings_take(struct tt_readings *readings, struct tt_pool *pool);

static inline uint32_t *tt_store_anchor(uint32_t *to, struct tt_anchor anchor) {
    return tt_store_wide(tt_store_wide(tt_store_wide(to, anchor.ticks), anchor.raw_ns), anchor.wall_ns);
}

/* Writes a TT_RECORD_CLOCKS, and returns where the next word goes. */
static inline uint32_t *tt_readings_store(struct tt_readings *readings, uint32_t *to) {
    struct tt_anchor latest = readings->latest;
    uint32_t *end =
        tt_store_anchor(tt_store_word(to, tt_record_tag(TT_RECORD_CLOCKS, 1 + TT_ANCHOR_WORDS)), latest);
    readings->written_offset = tt_anchor_offset(latest);
    if (__builtin_expect(!readings->has_jumped, 1))
        return end;
    readings->has_jumped = false;
    tt_store_word(to, tt_record_tag(TT_RECORD_CLOCKS, TT_READINGS_MOST_WORDS));
    return tt_store_anchor(end, readings->before_jump);
}

#endif
