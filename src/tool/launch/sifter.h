/* Takes one live file's blocks into a bounded file, and tells that file what it needs to choose among them:
 * when each block starts and ends, which spans it leaves open, and the process's slowest requests. Before any
 * block of events, the file has the descriptions and the requests that the pool had when the block was
 * copied. */
#ifndef TT_LAUNCH_SIFTER_H
#define TT_LAUNCH_SIFTER_H

#include "format/copier.h"
#include "launch/bounded.h"

/* Set the first four, and zero the rest. */
struct tt_sifter {
    struct tt_bounded *bounded;
    struct tt_copier *copier; /* whose sink calls tt_sifter_put() */
    uint64_t process;
    bool has_fallback_clock;

    TT_ARRAY(bool) begins_span; /* by site */
    uint32_t catalog_mark;
    uint64_t generation;
    uint64_t next_flush_ns;
};

void tt_sifter_put(struct tt_sifter *sifter, const struct tt_block *block);

/* Takes the blocks that threads are still filling, if that is due. */
void tt_sifter_flush(struct tt_sifter *sifter, uint64_t now_ns);

/* No more blocks will come. */
void tt_sifter_close(struct tt_sifter *sifter);

#endif
