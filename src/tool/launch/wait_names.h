/* Names the stacks and the locks of one pool's waits, and adds the names to its catalog in the result. The
 * trace then needs no binary. */
#ifndef TT_LAUNCH_WAIT_NAMES_H
#define TT_LAUNCH_WAIT_NAMES_H

#include "launch/result.h"
#include "symbols/locations.h"
#include "write/stack_writer.h"

struct tt_unnamed_site {
    uint32_t number, count;
    uint64_t locations[TT_WAIT_MOST_FRAMES];
};

struct tt_wait_names {
    struct tt_block_sink sink;
    struct tt_result *result;
    struct tt_locations locations;
    struct tt_stack_writer writer;
    struct tt_map seen; /* sites' numbers, and objects */
    TT_ARRAY(struct tt_unnamed_site) sites;
    TT_ARRAY(uint64_t) objects;
    int status;
};

void tt_wait_names_start(struct tt_wait_names *names, struct tt_result *result, uint64_t process);

/* Takes each block of the pool. */
void tt_wait_names_see(struct tt_wait_names *names, const struct tt_block *block);

/* Names all that it has seen and whose modules it knows. Returns 0 or -ENOMEM. */
int tt_wait_names_write(struct tt_wait_names *names);

void tt_wait_names_free(struct tt_wait_names *names);

#endif
