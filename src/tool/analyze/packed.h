/* A long list of times, each in only as many bits as tell it from its neighbours. A zeroed list is empty. */
#ifndef TT_ANALYZE_PACKED_H
#define TT_ANALYZE_PACKED_H

#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "read/event.h"

enum { TT_PACKED_CHUNK = 256 };

/* So many consecutive times, as distances from the least of them. */
struct tt_packed_chunk {
    tt_time least;
    uint64_t mask; /* of one distance */
    uint8_t *bits; /* a word can be read at any distance's first byte */
    uint32_t width;
};

struct tt_packed {
    size_t count;
    TT_ARRAY(struct tt_packed_chunk) chunks;
    tt_time newest[TT_PACKED_CHUNK]; /* those after the chunks, as they are */
};

int tt_packed_make_room(struct tt_packed *list);
int tt_packed_set_in_chunk(struct tt_packed_chunk *chunk, size_t place, tt_time time);

/* Both return 0 or -ENOMEM. */
static inline int tt_packed_add(struct tt_packed *list, tt_time time) {
    if (list->count == (list->chunks.count + 1) * TT_PACKED_CHUNK && tt_packed_make_room(list))
        return -ENOMEM;
    list->newest[list->count++ % TT_PACKED_CHUNK] = time;
    return 0;
}

static inline int tt_packed_set(struct tt_packed *list, size_t index, tt_time time) {
    if (index / TT_PACKED_CHUNK < list->chunks.count)
        return tt_packed_set_in_chunk(&list->chunks.items[index / TT_PACKED_CHUNK], index % TT_PACKED_CHUNK,
                                      time);
    list->newest[index % TT_PACKED_CHUNK] = time;
    return 0;
}

static inline tt_time tt_packed_in_chunk(const struct tt_packed_chunk *chunk, size_t place) {
    size_t bit = place * chunk->width;
    uint64_t word;
    memcpy(&word, chunk->bits + bit / 8, sizeof word);
    return tt_time_add(chunk->least, (tt_time)(word >> bit % 8 & chunk->mask));
}

static inline tt_time tt_packed_at(const struct tt_packed *list, size_t index) {
    return index / TT_PACKED_CHUNK < list->chunks.count
               ? tt_packed_in_chunk(&list->chunks.items[index / TT_PACKED_CHUNK], index % TT_PACKED_CHUNK)
               : list->newest[index % TT_PACKED_CHUNK];
}

/* Leaves it empty. */
void tt_packed_free(struct tt_packed *list);

#endif
