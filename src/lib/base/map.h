/* From 64-bit keys to 64-bit values that are not 0. A zeroed map is empty. */
#ifndef TT_BASE_MAP_H
#define TT_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct tt_map_entry {
    uint64_t key, value;
};

struct tt_map {
    struct tt_map_entry *entries;
    size_t count, capacity;
};

/* Returns 0 if the key is absent. */
uint64_t tt_map_get(const struct tt_map *map, uint64_t key);

/* Returns 0 or -ENOMEM. */
int tt_map_set(struct tt_map *map, uint64_t key, uint64_t value);

void tt_map_remove(struct tt_map *map, uint64_t key);
void tt_map_free(struct tt_map *map);

#endif
