/* Text that is escaped once and written often. Pieces are made in a memory output, the store. */
#ifndef TT_EXPORT_PIECES_H
#define TT_EXPORT_PIECES_H

#include "base/output.h"

/* Short pieces are copied as one block of this size, so the store keeps that much to spare. */
enum { TT_PIECE_BLOCK = 64 };

/* A zeroed one has not been made yet. */
struct tt_piece {
    size_t start, size;
};

/* What was written to the store since its size was `start`; nothing if the store has failed. */
static inline struct tt_piece tt_piece_end(struct tt_output *store, size_t start) {
    tt_output_reserve(store, TT_PIECE_BLOCK);
    return store->status ? (struct tt_piece){0} : (struct tt_piece){start, tt_output_size(store) - start};
}

static inline void tt_piece_write(struct tt_output *output, const struct tt_output *store,
                                  struct tt_piece piece) {
    if (piece.size > TT_PIECE_BLOCK) {
        tt_output_bytes(output, store->start + piece.start, piece.size);
        return;
    }
    char *to = tt_output_reserve(output, TT_PIECE_BLOCK);
    memcpy(to, store->start + piece.start, TT_PIECE_BLOCK);
    output->next = to + piece.size;
}

#endif
