#include "base/intern.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static uint32_t hash_bytes(const unsigned char *bytes, size_t length) {
    uint64_t hash = length, word = 0;
    if (length < 8) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | bytes[i];
    } else {
        for (size_t at = 0; at + 8 < length; at += 8) {
            memcpy(&word, bytes + at, 8);
            hash = mix(hash, word);
        }
        memcpy(&word, bytes + length - 8, 8);
    }
    return (uint32_t)mix(mix(hash, word), 0);
}

/* A slot holds a key's number plus one, or 0. */
static uint32_t *find_slot(const struct tt_intern *table, const void *key, size_t length, uint32_t hash) {
    for (size_t at = hash;; at++) {
        uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct tt_interned *known = &table->keys.items[*slot - 1];
        if (known->hash == hash && known->length == length && memcmp(known->bytes, key, length) == 0)
            return slot;
    }
}

static bool double_slots(struct tt_intern *table) {
    size_t count = table->slot_count ? 2 * table->slot_count : 16;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (size_t i = 0; i < table->keys.count; i++) {
        const struct tt_interned *key = &table->keys.items[i];
        *find_slot(table, key->bytes, key->length, key->hash) = (uint32_t)i + 1;
    }
    return true;
}

int tt_intern_find(const struct tt_intern *table, const void *key, size_t length) {
    return table->slots ? (int)*find_slot(table, key, length, hash_bytes(key, length)) - 1 : -1;
}

int tt_intern_add(struct tt_intern *table, const void *key, size_t length) {
    if (2 * table->keys.count >= table->slot_count && !double_slots(table))
        return tt_error_no_memory();
    uint32_t hash = hash_bytes(key, length), *slot = find_slot(table, key, length, hash);
    if (*slot)
        return (int)*slot - 1;
    char *copy = table->keys.count < INT_MAX && length < UINT32_MAX ? malloc(length + 1) : NULL;
    struct tt_interned *added = copy ? tt_array_push(&table->keys) : NULL;
    if (!added) {
        free(copy);
        return tt_error_no_memory();
    }
    *(char *)mempcpy(copy, key, length) = '\0';
    *added = (struct tt_interned){copy, (uint32_t)length, hash};
    *slot = (uint32_t)table->keys.count;
    return (int)*slot - 1;
}

void tt_intern_free(struct tt_intern *table) {
    for (size_t i = 0; i < table->keys.count; i++)
        free(table->keys.items[i].bytes);
    free(table->keys.items);
    free(table->slots);
    *table = (struct tt_intern){0};
}
