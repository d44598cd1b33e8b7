#include "ttrace/copies.h"

#include <stdlib.h>

#include "base/error.h"

static int fetch(const struct tt_store *store, const struct tt_block_place *place, struct tt_block *block) {
    memcpy(block, ((const struct tt_copies *)store)->bytes.items + place->offset, tt_block_size(place->used));
    return 0;
}

static void close_copies(struct tt_store *store) {
    free(((struct tt_copies *)store)->bytes.items);
    free(store);
}

static int put(struct tt_block_sink *sink, struct tt_block *block) {
    struct tt_copies *copies = (struct tt_copies *)((char *)sink - offsetof(struct tt_copies, sink));
    size_t size = tt_block_size(block->used);
    if (!tt_array_reserve(&copies->bytes, copies->bytes.count + size))
        return -ENOMEM;
    memcpy(copies->bytes.items + copies->bytes.count, block, size);
    copies->bytes.count += size;
    return 0;
}

struct tt_copies *tt_copies_create(struct tt_index *index, const char *name) {
    struct tt_copies *copies = malloc(sizeof *copies);
    if (!copies) {
        (void)tt_error_no_memory();
        return NULL;
    }
    *copies =
        (struct tt_copies){.store = {.fetch = fetch, .close = close_copies}, .sink = {put}, .index = index};
    return tt_index_add_store(index, &copies->store, name) ? NULL : copies;
}

int tt_copies_add_to_index(struct tt_copies *copies) {
    struct tt_block *block = malloc(sizeof *block);
    int status = block ? 0 : tt_error_no_memory();
    while (!status && copies->bytes_indexed < copies->bytes.count) {
        size_t at = copies->bytes_indexed;
        memcpy(block, copies->bytes.items + at, TT_BLOCK_HEADER_SIZE);
        if (block->kind != TT_BLOCK_EVENTS)
            memcpy(block, copies->bytes.items + at, tt_block_size(block->used));
        copies->bytes_indexed += tt_block_size(block->used);
        status = tt_index_add_block(copies->index, block, at, NULL);
    }
    free(block);
    return status;
}

void tt_copies_forget(struct tt_copies *copies) {
    copies->bytes.count -= copies->bytes_indexed;
    if (copies->bytes.count)
        memmove(copies->bytes.items, copies->bytes.items + copies->bytes_indexed, copies->bytes.count);
    copies->bytes_indexed = 0;
}
