#include "record/heritage.h"

#include <string.h>

#include "record/arena.h"
#include "record/catalog.h"
#include "timetrace/clock.h"

enum {
    SITES_PER_PAGE = 256,
    EVENTS_PER_SITE = 12, /* of 8 bytes, against a usual record of 100 */
};

struct kept_site {
    uint32_t count, words[];
};

struct page {
    const struct kept_site *sites[SITES_PER_PAGE];
};

static struct page *pages[(TT_MAX_SITE + 1) / SITES_PER_PAGE];

bool tt_heritage_keep(uint32_t number, const uint32_t *words, uint32_t count) {
    struct page *page = tt_arena_need((void **)&pages[number / SITES_PER_PAGE], sizeof *page);
    struct kept_site *site = page ? tt_arena_take(sizeof *site + count * sizeof *words) : NULL;
    if (!site)
        return false;
    site->count = count;
    memcpy(site->words, words, count * sizeof *words);
    __atomic_store_n(&page->sites[number % SITES_PER_PAGE], site, __ATOMIC_RELEASE);
    return true;
}

/* NULL for a number whose registration failed, or was under way at the fork. No event has such a number. */
static const struct kept_site *find(uint32_t number) {
    const struct page *page = __atomic_load_n(&pages[number / SITES_PER_PAGE], __ATOMIC_ACQUIRE);
    return page ? __atomic_load_n(&page->sites[number % SITES_PER_PAGE], __ATOMIC_ACQUIRE) : NULL;
}

bool tt_heritage_start(struct tt_pool *pool, uint32_t limit) {
    if (limit <= TT_FIRST_SITE)
        return true;
    pool->inherited = limit <= TT_MAX_SITE ? limit : TT_MAX_SITE + 1;
    pool->events_until_adoption = (int32_t)pool->inherited * EVENTS_PER_SITE;
    pool->adopted = tt_arena_take((pool->inherited / 32 + 1) * sizeof *pool->adopted);
    return pool->adopted;
}

static bool is_adopted(const struct tt_pool *pool, uint32_t number) {
    return __atomic_load_n(&pool->adopted[number / 32], __ATOMIC_ACQUIRE) >> number % 32 & 1;
}

/* Threads that race here add the site twice, which readers allow. */
static bool adopt(struct tt_pool *pool, uint32_t number) {
    const struct kept_site *site = is_adopted(pool, number) ? NULL : find(number);
    if (site && !tt_catalog_add(pool, TT_RECORD_SITE, site->words, site->count * sizeof *site->words)) {
        tt_pool_flag(pool, TT_PROCESS_SITES_FULL);
        return false;
    }
    __atomic_fetch_or(&pool->adopted[number / 32], 1u << number % 32, __ATOMIC_RELEASE);
    return true;
}

/* If the catalog fills, the child stays on the general path, which counts the events of the sites left out.
 */
void tt_heritage_adopt_all(struct tt_pool *pool) {
    uint32_t limit = __atomic_load_n(&pool->inherited, __ATOMIC_ACQUIRE);
    for (uint32_t number = TT_FIRST_SITE; number < limit; number++)
        if (!adopt(pool, number))
            return;
    __atomic_store_n(&pool->inherited, 0, __ATOMIC_RELEASE);
}

static bool count_event(struct tt_pool *pool) {
    return __atomic_load_n(&pool->events_until_adoption, __ATOMIC_RELAXED) > 0 &&
           __atomic_sub_fetch(&pool->events_until_adoption, 1, __ATOMIC_RELAXED) == 0;
}

bool tt_heritage_adopt(struct tt_pool *pool, uint32_t number, uint64_t *work_start) {
    uint32_t limit = __atomic_load_n(&pool->inherited, __ATOMIC_ACQUIRE);
    bool is_missing = number >= TT_FIRST_SITE && number < limit && !is_adopted(pool, number);
    bool is_time_for_all = count_event(pool);
    if ((is_missing || is_time_for_all) && !*work_start)
        *work_start = TimeTraceClock_now();
    bool is_there = !is_missing || adopt(pool, number);
    if (is_time_for_all)
        tt_heritage_adopt_all(pool);
    return is_there;
}
