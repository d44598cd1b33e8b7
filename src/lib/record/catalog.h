/* The catalog: the pool's shared log of sites, anchors, counter labels and notes. Appending is lock-free, and
 * needs a system call only for a new block.
 *
 * A record is reserved, filled and then committed, and never changes or moves afterwards. Every tag below a
 * block's `used` is written, so readers can step over a record that is still pending, and the words beyond
 * the last tag are zero. */
#ifndef TT_RECORD_CATALOG_H
#define TT_RECORD_CATALOG_H

#include "format/loss.h"
#include "record/pool.h"

struct tt_catalog_entry {
    uint32_t *record;
    uint32_t words;
    struct tt_file_header *header;
};

/* Returns `words` zeroed words to fill, or NULL if the catalog is full. Readers skip them until committed. */
uint32_t *tt_catalog_reserve(struct tt_pool *pool, uint32_t words, struct tt_catalog_entry *entry);
void tt_catalog_commit(struct tt_catalog_entry entry, enum tt_record_kind kind);

bool tt_catalog_add(struct tt_pool *pool, enum tt_record_kind kind, const void *contents, size_t size);

/* A record of one number and a text. */
bool tt_catalog_add_text(struct tt_pool *pool, enum tt_record_kind kind, uint32_t number, const char *text);

bool tt_catalog_add_anchor(struct tt_pool *pool, struct tt_anchor anchor);

/* Adds an anchor if one is due, and says whether it did. They grow sparser with age, so that years need only
 * a hundred or so. */
bool tt_catalog_renew_anchor(struct tt_pool *pool, uint64_t now);

#endif
