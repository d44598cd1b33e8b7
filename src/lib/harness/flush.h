/* Empties the calling core's data caches by reading more than they hold. */
#ifndef TT_HARNESS_FLUSH_H
#define TT_HARNESS_FLUSH_H

#include <stddef.h>

/* Release with free(flush.bytes). */
struct tt_bench_flush {
    unsigned char *bytes;
    size_t size;
};

/* Returns 0 or -ENOMEM. */
int tt_bench_flush_open(struct tt_bench_flush *flush);
void tt_bench_flush_caches(const struct tt_bench_flush *flush);

#endif
