#include "analyze/packed.h"

#include <stdlib.h>

#include "base/error.h"

/* A wider distance might not lie within the word at its first byte, so it takes a whole word. */
enum { MOST_SHIFTED_BITS = 56 };

static uint32_t width_for(uint64_t distance) {
    uint32_t width = 64 - __builtin_clzll(distance | 1);
    return width <= MOST_SHIFTED_BITS ? width : 64;
}

/* Replaces the chunk, unless memory runs out. */
static int pack(struct tt_packed_chunk *chunk, const tt_time times[TT_PACKED_CHUNK]) {
    tt_time least = times[0], most = times[0];
    for (size_t i = 1; i < TT_PACKED_CHUNK; i++) {
        least = times[i] < least ? times[i] : least;
        most = times[i] > most ? times[i] : most;
    }
    uint32_t width = width_for(tt_time_subtract(most, least));
    uint8_t *bits = malloc(TT_PACKED_CHUNK / 8 * (size_t)width + sizeof(uint64_t));
    if (!bits)
        return tt_error_no_memory();
    free(chunk->bits);
    *chunk = (struct tt_packed_chunk){least, UINT64_MAX >> (64 - width), bits, width};
    uint64_t unfinished_byte = 0;
    for (size_t i = 0, bit = 0; i < TT_PACKED_CHUNK; i++, bit += width) {
        uint64_t word = unfinished_byte | (uint64_t)tt_time_subtract(times[i], least) << bit % 8;
        memcpy(bits + bit / 8, &word, sizeof word);
        unfinished_byte = width < 64 ? word >> (bit % 8 + width) / 8 * 8 : 0;
    }
    return 0;
}

int tt_packed_make_room(struct tt_packed *list) {
    struct tt_packed_chunk chunk = {0};
    if (!tt_array_reserve(&list->chunks, list->chunks.count + 1) || pack(&chunk, list->newest))
        return -ENOMEM;
    list->chunks.items[list->chunks.count++] = chunk;
    return 0;
}

int tt_packed_set_in_chunk(struct tt_packed_chunk *chunk, size_t place, tt_time time) {
    uint64_t distance = tt_time_subtract(time, chunk->least), word;
    if (distance > chunk->mask) {
        tt_time times[TT_PACKED_CHUNK];
        for (size_t i = 0; i < TT_PACKED_CHUNK; i++)
            times[i] = i == place ? time : tt_packed_in_chunk(chunk, i);
        return pack(chunk, times);
    }
    size_t bit = place * chunk->width;
    memcpy(&word, chunk->bits + bit / 8, sizeof word);
    word = (word & ~(chunk->mask << bit % 8)) | distance << bit % 8;
    memcpy(chunk->bits + bit / 8, &word, sizeof word);
    return 0;
}

void tt_packed_free(struct tt_packed *list) {
    for (size_t i = 0; i < list->chunks.count; i++)
        free(list->chunks.items[i].bits);
    free(list->chunks.items);
    *list = (struct tt_packed){0};
}
