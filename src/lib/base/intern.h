/* Numbers byte strings 0, 1, 2... in order of first sight. A zeroed table is empty. */
#ifndef TT_BASE_INTERN_H
#define TT_BASE_INTERN_H

#include <stdint.h>

#include "base/array.h"

struct tt_interned {
    char *bytes; /* a terminated copy, which never moves */
    uint32_t length, hash;
};

struct tt_intern {
    TT_ARRAY(struct tt_interned) keys;
    uint32_t *slots;
    size_t slot_count;
};

/* Returns the key's number, adding it if it is new, or -ENOMEM. */
int tt_intern_add(struct tt_intern *table, const void *key, size_t length);

/* Returns the key's number, or -1. */
int tt_intern_find(const struct tt_intern *table, const void *key, size_t length);

void tt_intern_free(struct tt_intern *table);

#endif
