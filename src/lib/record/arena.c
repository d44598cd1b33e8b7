#include "record/arena.h"

#include <stdbool.h>

#include "base/pages.h"

enum { LINE = 64, CHUNK_ROOM = (64 << 10) - LINE };

struct chunk {
    size_t used;
    _Alignas(LINE) char bytes[CHUNK_ROOM];
};

/* Static, so that a call site's first hit seldom needs a system call. */
static struct chunk first_chunk;
static struct chunk *current = &first_chunk;

void *tt_arena_take(size_t size) {
    size = (size + LINE - 1) & ~(size_t)(LINE - 1);
    if (size > CHUNK_ROOM / 2)
        return tt_map_pages(size);
    for (;;) {
        struct chunk *chunk = __atomic_load_n(&current, __ATOMIC_ACQUIRE);
        size_t at = __atomic_fetch_add(&chunk->used, size, __ATOMIC_RELAXED);
        if (at + size <= CHUNK_ROOM)
            return chunk->bytes + at;
        struct chunk *fresh = tt_map_pages(sizeof *fresh);
        if (!fresh)
            return NULL;
        if (!__atomic_compare_exchange_n(&current, &chunk, fresh, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            munmap(fresh, sizeof *fresh);
    }
}

void *tt_arena_need(void **slot, size_t size) {
    void *known = __atomic_load_n(slot, __ATOMIC_ACQUIRE), *fresh = known ? NULL : tt_arena_take(size);
    if (fresh && __atomic_compare_exchange_n(slot, &known, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return fresh;
    return known;
}
