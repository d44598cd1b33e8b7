/* The input is the starts of a pool's blocks, and then changes to them between polls. */
#include <stdlib.h>
#include <string.h>

#include "live/drain.h"

enum { BLOCKS = 8, PIECE = 96 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int check_block(struct tt_block_sink *sink, struct tt_block *block) {
    (void)sink;
    if (block->used > TT_BLOCK_WORDS || !block->sequence)
        abort();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct tt_block *pool = calloc(BLOCKS, sizeof *pool);
    struct tt_block_sink sink = {check_block};
    struct tt_drain drain;
    if (!pool || tt_drain_open(&drain, pool, BLOCKS, &sink))
        abort();
    for (size_t piece = 0; (piece + 1) * PIECE <= size; piece++) {
        memcpy(&pool[piece % BLOCKS], data + piece * PIECE, PIECE);
        tt_drain_poll(&drain, piece * 20000000);
    }
    tt_drain_finish(&drain);
    tt_drain_free(&drain);
    free(pool);
    return 0;
}
