/* A ring is a list of one thread's blocks, from oldest to newest. It grows from the pool in doubling steps,
 * and then reuses its oldest block. Writing an event takes constant time, but for those steps.
 *
 * Only one caller is inside a ring at a time. Its blocks' sequence numbers are consecutive, and all but the
 * newest are sealed. Readers may copy any block at any moment: see docs/memory-order.md. */
#ifndef TT_RECORD_RING_H
#define TT_RECORD_RING_H

#include "format/loss.h"
#include "pmu/reader.h"
#include "record/hold.h"
#include "record/readings.h"

enum tt_ring_role {
    TT_RING_MAIN,   /* the thread's own events */
    TT_RING_SECOND, /* those of a signal handler that interrupts a record */
    TT_RING_LAST,   /* those of any deeper nesting; written with signals blocked */
    TT_RINGS
};

static inline uint32_t tt_ring_bit(enum tt_ring_role role) {
    return UINT32_C(1) << role;
}

enum { TT_KERNEL_NAME_SIZE = 16 };

/* What a thread's rings share. */
struct tt_thread_info {
    struct tt_pool *pool;
    uint32_t number, tid;
    uint32_t name[(TT_MAX_THREAD_NAME + 1) / 4], name_words; /* as a record holds it */
    struct tt_pmu_reader *counters;
    uint32_t counter_count;
    bool has_had_block;
    bool is_named_by_call;                 /* and so the kernel's name does not matter; atomic */
    char kernel_name[TT_KERNEL_NAME_SIZE]; /* as of its first event */
};

struct tt_ring {
    struct tt_thread_info *thread;
    struct tt_block *block; /* the newest, or NULL */
    uint32_t id;
    uint32_t oldest, newest, count;
    uint32_t spare, spare_count; /* taken from the pool and not yet used */
    uint32_t resets;
    uint64_t sequence, started;
    uint64_t overhead; /* the recorder's own ticks since the last event */
    struct tt_readings readings;
    struct tt_hold hold;
};

struct tt_new_event {
    uint32_t tag;
    const uint32_t *arguments;
    uint64_t stamp;      /* given if the tag says so, and else filled in */
    uint64_t work_start; /* if not 0, the recorder has been busy with work of its own since then */
    uint32_t resets;
    uint32_t ready_blocks; /* to take at once, if it is the thread's first */
    enum tt_gap gap;
    bool has_read_clocks; /* false at first */
};

/* A longer name is cut. */
void tt_thread_info_set_name(struct tt_thread_info *thread, const char *name);

/* Takes the kernel's name for the thread, if that is not the one it had, and says whether it did. */
bool tt_thread_info_adopt_name(struct tt_thread_info *thread, const char *name);

/* How many blocks every ring may have, from now on. */
void tt_ring_set_size(uint32_t blocks);

/* Each returns false if the ring has no block and can get none. */
bool tt_ring_write_event(struct tt_ring *ring, struct tt_new_event *event);
bool tt_ring_write_record(struct tt_ring *ring, uint32_t resets, enum tt_record_kind kind,
                          const uint32_t *words, uint32_t count);

/* Takes the blocks that the ring may yet have, up to `most` spare ones. */
void tt_ring_fill(struct tt_ring *ring, uint32_t most);

/* Counts the time since `start` as the recorder's own, unless it is too short to mislead anyone. */
void tt_ring_add_overhead(struct tt_ring *ring, uint64_t start);

/* Consecutive blocks that stay, even after the ring has passed them. */
struct tt_pin {
    uint32_t first, count;
};

/* Pins the blocks that may hold events from `ticks` on. */
struct tt_pin tt_ring_pin(struct tt_ring *ring, uint64_t ticks);
void tt_ring_unpin(struct tt_ring *ring, struct tt_pin pin);

/* For an exiting thread, in this order: the pinned blocks that the ring has passed, then the ring. */
void tt_ring_retire_pin(struct tt_ring *ring, struct tt_pin pin);
void tt_ring_retire(struct tt_ring *ring);

#endif
