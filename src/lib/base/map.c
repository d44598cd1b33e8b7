#include "base/map.h"

#include <stdlib.h>

#include "base/error.h"

static size_t home_of(const struct tt_map *map, uint64_t key) {
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
    return (size_t)((key ^ key >> 29) * 0xd6e8feb86659fd93 >> 32) & (map->capacity - 1);
}

static inline struct tt_map_entry *find(const struct tt_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

uint64_t tt_map_get(const struct tt_map *map, uint64_t key) {
    return map->count ? find(map, key)->value : 0;
}

__attribute__((noinline)) static int grow(struct tt_map *map) {
    struct tt_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 64};
    if (!(larger.entries = calloc(larger.capacity, sizeof *larger.entries)))
        return tt_error_no_memory();
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *find(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return 0;
}

int tt_map_set(struct tt_map *map, uint64_t key, uint64_t value) {
    if (2 * map->count >= map->capacity && grow(map))
        return -ENOMEM;
    struct tt_map_entry *entry = find(map, key);
    map->count += !entry->value;
    *entry = (struct tt_map_entry){key, value};
    return 0;
}

void tt_map_remove(struct tt_map *map, uint64_t key) {
    const struct tt_map_entry *entry = map->count ? find(map, key) : NULL;
    if (!entry || !entry->value)
        return;
    size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
    /* A search stops at a hole, so entries that were pushed past this one move back. */
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
}

void tt_map_free(struct tt_map *map) {
    free(map->entries);
    *map = (struct tt_map){0};
}
