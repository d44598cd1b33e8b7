/* Which layers of one source a run keeps, in bounded memory: the newest, and those older ones that overlap a
 * slow request, on whichever thread. It knows exactly where it has them all, and tells the trace of the rest
 * as lapses.
 *
 * When streaming there is nothing to choose, and each layer goes straight to the result. */
#ifndef TT_LAUNCH_LAYER_STORE_H
#define TT_LAUNCH_LAYER_STORE_H

#include "launch/slow_times.h"
#include "read/event.h"

struct tt_outside_layer {
    uint64_t from_ns, to_ns;
    uint32_t pid, tid, detail;
};

struct tt_layer_kind {
    enum tt_layer_source source;
    const char *plural; /* "samples" */
    size_t most_newest; /* half as many are kept for slow requests */
    /* Returns false if the block is full. */
    bool (*add)(struct tt_block *block, const struct tt_outside_layer *layer);
};

struct tt_layer_store {
    const struct tt_layer_kind *kind;
    struct tt_result *result;
    struct tt_block block; /* its header is the caller's */
    uint64_t block_from_ns, block_to_ns;

    struct tt_outside_layer *newest; /* a ring; NULL when streaming */
    uint64_t count, dropped, dropped_until_ns;
    TT_ARRAY(struct tt_outside_layer) held;
    bool may_hold_too_many;
    TT_ARRAY(struct tt_slow_time) slow; /* each cut down to the part that lacks nothing; longest first */
    TT_ARRAY(struct tt_lapse) cover;    /* the same, in order and apart */
};

/* For a zeroed one whose block has been started. Returns 0 or -ENOMEM. */
int tt_layer_store_start(struct tt_layer_store *store, const struct tt_layer_kind *kind,
                         struct tt_result *result, bool streams);

/* A zeroed one accepts this too. */
void tt_layer_store_keep(struct tt_layer_store *store, const struct tt_slow_times *times);

void tt_layer_store_add(struct tt_layer_store *store, struct tt_outside_layer layer);

/* Writes a block that is partly filled. */
void tt_layer_store_flush(struct tt_layer_store *store);

/* Writes what it has kept, and notes what it has dropped. */
void tt_layer_store_finish(struct tt_layer_store *store);

/* Tells the trace of other times at which these layers are missing. */
void tt_layer_store_write_lapses(struct tt_layer_store *store, const struct tt_lapse *lapses, size_t count);

void tt_layer_store_free(struct tt_layer_store *store);

#endif
