#include "record/catalog.h"

#include <string.h>

#include "base/assert.h"
#include "clock/clock.h"

static bool add_block(struct tt_pool *pool, uint32_t full) {
    uint32_t index = tt_pool_take_catalog(pool);
    if (!index)
        return __atomic_load_n(&pool->catalog, __ATOMIC_RELAXED) != full;
    struct tt_block *block = &pool->blocks[index];
    tt_block_withdraw(block);
    __atomic_store_n(&block->kind, TT_BLOCK_CATALOG, __ATOMIC_RELAXED);
    __atomic_store_n(&block->process, pool->id, __ATOMIC_RELAXED);
    __atomic_store_n(&block->sequence, index, __ATOMIC_RELAXED);
    tt_block_publish(block);
    pool->links[index].previous = full;
    /* Pairs with the acquire in tt_catalog_reserve(). The loser of a race leaves its block empty. */
    __atomic_compare_exchange_n(&pool->catalog, &full, index, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return true;
}

/* Room is claimed by writing the tag, which holds the length, so that readers and other threads can step over
 * a record whose thread is interrupted or dead. Anyone may then move `used` past it. */
uint32_t *tt_catalog_reserve(struct tt_pool *pool, uint32_t words, struct tt_catalog_entry *entry) {
    words++; /* the tag */
    TT_ASSERT(words <= TT_BLOCK_WORDS);
    for (;;) {
        uint32_t index = __atomic_load_n(&pool->catalog, __ATOMIC_ACQUIRE);
        struct tt_block *block = &pool->blocks[index];
        uint32_t at = index ? __atomic_load_n(&block->used, __ATOMIC_ACQUIRE) : TT_BLOCK_WORDS;
        if (at + words > TT_BLOCK_WORDS) {
            if (!add_block(pool, index))
                return NULL;
            continue;
        }
        uint32_t *record = &block->words[at], found = 0;
        bool is_ours = __atomic_compare_exchange_n(record, &found, tt_record_tag(TT_RECORD_PENDING, words),
                                                   false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        /* Pairs with the acquire in tt_block_copy(): every tag below `used` is there. */
        __atomic_compare_exchange_n(&block->used, &at, at + (is_ours ? words : tt_tag_words(found)), false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        if (is_ours) {
            *entry = (struct tt_catalog_entry){record, words, (struct tt_file_header *)pool->blocks};
            return record + 1;
        }
    }
}

void tt_catalog_commit(struct tt_catalog_entry entry, enum tt_record_kind kind) {
    TT_ASSERT(kind != TT_RECORD_PENDING);
    /* Pairs with the acquire in copy_catalog(). */
    __atomic_store_n(entry.record, tt_record_tag(kind, entry.words), __ATOMIC_RELEASE);
    /* No two records have one place, so a watcher that finds the mark unchanged has missed none. */
    __atomic_store_n(&entry.header->catalog_mark, (uint32_t)(entry.record - (uint32_t *)entry.header),
                     __ATOMIC_RELEASE);
}

bool tt_catalog_add(struct tt_pool *pool, enum tt_record_kind kind, const void *contents, size_t size) {
    struct tt_catalog_entry entry;
    uint32_t *words = tt_catalog_reserve(pool, tt_words_for(size), &entry);
    if (words) {
        memcpy(words, contents, size);
        tt_catalog_commit(entry, kind);
    }
    return words;
}

bool tt_catalog_add_text(struct tt_pool *pool, enum tt_record_kind kind, uint32_t number, const char *text) {
    struct tt_catalog_entry entry;
    size_t length = strnlen(text, TT_MAX_FORMAT);
    uint32_t *words = tt_catalog_reserve(pool, 1 + tt_words_for(length + 1), &entry);
    if (words) {
        words[0] = number;
        memcpy(words + 1, text, length);
        tt_catalog_commit(entry, kind);
    }
    return words;
}

bool tt_catalog_add_anchor(struct tt_pool *pool, struct tt_anchor anchor) {
    const uint64_t shortest = 1 << 22;
    int64_t age = (int64_t)(anchor.ticks - tt_clock_first_anchor().ticks);
    uint64_t interval = age > (int64_t)(4 * shortest) ? (uint64_t)age / 4 : shortest;
    if (interval > __atomic_load_n(&pool->anchor_interval, __ATOMIC_RELAXED))
        __atomic_store_n(&pool->anchor_interval, interval, __ATOMIC_RELAXED);
    __atomic_store_n(&pool->anchor_ticks, anchor.ticks, __ATOMIC_RELAXED);
    return tt_catalog_add(pool, TT_RECORD_ANCHOR, &anchor, sizeof anchor);
}

bool tt_catalog_renew_anchor(struct tt_pool *pool, uint64_t now) {
    uint64_t last = __atomic_load_n(&pool->anchor_ticks, __ATOMIC_RELAXED);
    uint64_t interval = __atomic_load_n(&pool->anchor_interval, __ATOMIC_RELAXED);
    /* Either way round, so that a clock that has jumped back gets one too. */
    bool is_recent = now - last + interval < 2 * interval;
    if (is_recent || !__atomic_compare_exchange_n(&pool->anchor_ticks, &last, now, false, __ATOMIC_RELAXED,
                                                  __ATOMIC_RELAXED))
        return false;
    /* Cores that are far out of step would otherwise take turns to add anchors for ever. */
    __atomic_store_n(&pool->anchor_interval, interval + interval / 8, __ATOMIC_RELAXED);
    tt_catalog_add_anchor(pool, tt_clock_anchor());
    return true;
}
