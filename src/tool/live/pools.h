/* One pool of another process, whether it is a mapped live file or is read from that process's memory. */
#ifndef TT_LIVE_POOLS_H
#define TT_LIVE_POOLS_H

#include "live/drain.h"
#include "live/mapping.h"
#include "live/remote.h"

struct tt_foreign_pool {
    uint64_t id;
    uint32_t version;            /* of its format */
    struct tt_process_info info; /* as of the opening */
    uint64_t address;            /* in its process, or 0 if it was opened by path */
    int file;                    /* the live file; or -1, and then `remote` is used in place of `mapping` */
    struct tt_mapping mapping;
    struct tt_remote remote;
    struct tt_drain drain;
};

/* These return 0; -ENOENT if that is no live pool, with no message; or another -errno with the message set.
 * The first takes the descriptor either way. */
int tt_foreign_pool_open_file(struct tt_foreign_pool **pool, int fd, const char *name);
int tt_foreign_pool_open_memory(struct tt_foreign_pool **pool, const struct tt_memory *memory,
                                uint64_t address, const char *name);

/* Call it before each use of the drain or its copier. */
void tt_foreign_pool_select(struct tt_foreign_pool *pool, struct tt_block_sink *sink);

/* Whether some blocks could not be read. */
bool tt_foreign_pool_is_cut(const struct tt_foreign_pool *pool);

/* Whether its process has yet to put in force the patterns that were last posted. */
bool tt_foreign_pool_owes_answer(struct tt_foreign_pool *pool);

/* Hands over an anchor of this moment, if the pool's clock is this machine's. A process that has recorded
 * little may have anchors only microseconds apart, which would give a poor rate. */
int tt_foreign_pool_put_anchor(const struct tt_foreign_pool *pool, struct tt_block_sink *sink);

void tt_foreign_pool_close(struct tt_foreign_pool *pool);

typedef TT_ARRAY(struct tt_foreign_pool *) tt_foreign_pools;

/* Takes the pool either way, and gives it its address. Returns 0 or -ENOMEM. */
int tt_foreign_pools_add(tt_foreign_pools *pools, struct tt_foreign_pool *pool, uint64_t address);
void tt_foreign_pools_close(tt_foreign_pools *pools);

#endif
