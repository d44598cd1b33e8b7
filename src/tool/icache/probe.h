/* Times code of growing footprints on the calling thread, and prints a row for each. */
#ifndef TT_ICACHE_PROBE_H
#define TT_ICACHE_PROBE_H

#include <stdint.h>

struct tt_icache_range {
    uint64_t from, to; /* bytes */
    uint64_t step;     /* or 0, for steps that grow with the footprint */
    uint64_t blocks;   /* to run for each footprint */
};

/* Returns 0, or -errno with the message set. */
int tt_icache_probe(const struct tt_icache_range *range);

#endif
