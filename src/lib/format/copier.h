/* The one copier of live pools: it hands a sink the blocks of a pool that its process may still be writing.
 * It never writes to the pool and never waits, and it is safe in a signal handler.
 *
 * It remembers what it has handed over, so a finished block comes once however often it is asked for. A block
 * that changes may come again, and readers take the longer copy. */
#ifndef TT_FORMAT_COPIER_H
#define TT_FORMAT_COPIER_H

#include "format/block.h"

/* A pool that cannot be mapped: it is in another process's memory, or in a core dump. */
struct tt_far_pool {
    uint32_t (*blocks_in_use)(struct tt_far_pool *pool);
    /* As tt_copier_look() and tt_block_copy(). A block that cannot be read holds nothing. */
    const struct tt_block *(*look)(struct tt_far_pool *pool, uint32_t index);
    bool (*copy)(struct tt_far_pool *pool, uint32_t index, struct tt_block *copy);
};

struct tt_copier {
    const struct tt_block *pool; /* NULL if the pool is far */
    uint32_t capacity;           /* of the pool, with its header */
    struct tt_block_sink *sink;
    struct tt_block *scratch;
    /* By block, what was last handed over: see copier.c. NULL if there was no memory for it, which costs only
     * repeats, and the mending of holes in tt_copier_take_all(). */
    uint32_t *taken;
    uint32_t resets;         /* as of the last process block taken */
    uint64_t newest;         /* when the newest block of events that was taken was opened, or 0 */
    struct tt_far_pool *far; /* for one of those, open the copier with no pool and then set this */
};

void tt_copier_open(struct tt_copier *copier, const struct tt_block *pool, uint32_t capacity,
                    struct tt_block_sink *sink, struct tt_block *scratch);
void tt_copier_close(struct tt_copier *copier);

/* The words of a block that a look covers: enough for the counts at the start of a process block. */
enum { TT_LOOK_WORDS = 4 };

/* A block's header and first words, until the next look. They may be changing, so load them atomically, and
 * use them only to choose what to copy. */
static inline const struct tt_block *tt_copier_look(const struct tt_copier *copier, uint32_t index) {
    return copier->far ? copier->far->look(copier->far, index) : &copier->pool[index];
}

/* With the header. */
uint32_t tt_copier_blocks_in_use(const struct tt_copier *copier);

/* Whether the block, of which this is a look, holds finished events that were handed over. */
bool tt_copier_has_taken(const struct tt_copier *copier, uint32_t index, const struct tt_block *look);

/* These return 0, or the sink's failure. */

/* Takes a description that has changed, or a finished block of events, and passes over anything else. */
int tt_copier_take_finished(struct tt_copier *copier, uint32_t index);

/* Process blocks and catalogs, as far as they have changed. */
int tt_copier_take_descriptions(struct tt_copier *copier);

/* All that has not been taken, finished or not, with no hole that the pool itself does not have. */
int tt_copier_take_all(struct tt_copier *copier);

/* Opens a copier, takes all, and closes it. */
int tt_snapshot(const struct tt_block *pool, uint32_t capacity, struct tt_block_sink *sink,
                struct tt_block *scratch);

#endif
