#include "record/open_requests.h"

#include <sys/mman.h>

#include "base/pages.h"

/* A slot holds 42 bits of the start, which tell ages of up to two days at 3 GHz, and below them a mark: 21
 * more bits of the id's hash, and one that is always set. A free slot is 0. */
enum { SET_BITS = 12, WAYS = 8, MARK_BITS = 22, DROPPED_TICK_BITS = 8 };
#define MARK_MASK ((UINT64_C(1) << MARK_BITS) - 1)
#define TABLE_SIZE ((sizeof(uint64_t) * WAYS) << SET_BITS)

static uint64_t *table;
static bool has_overflowed;

bool tt_open_requests_exist(void) {
    return __atomic_load_n(&table, __ATOMIC_RELAXED);
}

void tt_open_requests_create(void) {
    uint64_t *fresh = tt_map_pages(TABLE_SIZE), *none = NULL;
    if (!fresh)
        return;
    for (size_t i = 0; i < TABLE_SIZE / sizeof *fresh; i += 4096 / sizeof *fresh)
        __atomic_store_n(&fresh[i], 0, __ATOMIC_RELAXED);
    /* Pairs with the acquire in set_of(). */
    if (!__atomic_compare_exchange_n(&table, &none, fresh, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        munmap(fresh, TABLE_SIZE);
}

/* Ids are often consecutive, or addresses. A multiplication spreads both evenly over its high bits. */
static uint64_t *set_of(uint64_t id, uint64_t *mark) {
    uint64_t hash = (id ^ id >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    uint64_t *slots = __atomic_load_n(&table, __ATOMIC_ACQUIRE);
    *mark = (hash >> (64 - SET_BITS - MARK_BITS) & MARK_MASK) | 1;
    return slots ? slots + (hash >> (64 - SET_BITS)) * WAYS : NULL;
}

static uint64_t age_of(uint64_t slot, uint64_t now) {
    return ((now >> DROPPED_TICK_BITS << MARK_BITS) - (slot & ~MARK_MASK)) >> MARK_BITS;
}

static void note_overflow(void) {
    if (!tt_open_requests_have_overflowed())
        __atomic_store_n(&has_overflowed, true, __ATOMIC_RELAXED);
}

/* The slot of an earlier request with this id, which must have ended elsewhere; or a free one; or the oldest.
 */
static uint64_t *choose_slot(uint64_t *set, uint64_t mark, uint64_t now, uint64_t *seen) {
    uint64_t *chosen = set, greatest_age = 0;
    for (uint64_t *slot = set; slot < set + WAYS; slot++) {
        uint64_t value = __atomic_load_n(slot, __ATOMIC_RELAXED);
        if (!value || (value & MARK_MASK) == mark) {
            *seen = value;
            return slot;
        }
        if (age_of(value, now) >= greatest_age) {
            greatest_age = age_of(value, now);
            chosen = slot;
            *seen = value;
        }
    }
    note_overflow();
    return chosen;
}

void tt_open_requests_add(uint64_t id, uint64_t start) {
    uint64_t mark, seen = 0, *set = set_of(id, &mark), *slot;
    if (!set) {
        note_overflow();
        return;
    }
    do
        slot = choose_slot(set, mark, start, &seen);
    while (!__atomic_compare_exchange_n(slot, &seen, start >> DROPPED_TICK_BITS << MARK_BITS | mark, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

void tt_open_requests_add_untimed(uint64_t id) {
    uint64_t mark, *set = set_of(id, &mark);
    /* First a free slot or its own, and then that of another with no start. */
    for (int way = 0; set && way < 2 * WAYS; way++) {
        uint64_t *slot = &set[way % WAYS], seen = __atomic_load_n(slot, __ATOMIC_RELAXED);
        bool is_usable = way < WAYS ? !seen || (seen & MARK_MASK) == mark : seen <= MARK_MASK;
        if (is_usable &&
            __atomic_compare_exchange_n(slot, &seen, mark, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

bool tt_open_requests_is_untimed(uint64_t id) {
    uint64_t mark, *set = set_of(id, &mark);
    for (int way = 0; set && way < WAYS; way++) {
        uint64_t value = __atomic_load_n(&set[way], __ATOMIC_RELAXED);
        if ((value & MARK_MASK) == mark)
            return value == mark;
    }
    return false;
}

uint64_t tt_open_requests_take(uint64_t id, uint64_t now) {
    uint64_t mark, *set = set_of(id, &mark);
    for (int way = 0; set && way < WAYS; way++) {
        uint64_t value = __atomic_load_n(&set[way], __ATOMIC_RELAXED);
        if ((value & MARK_MASK) != mark)
            continue;
        /* Another thread changes this slot only when the set is full, and then has noted the overflow. */
        __atomic_store_n(&set[way], 0, __ATOMIC_RELAXED);
        /* A start from a core whose clock is a little ahead looks very old. */
        uint64_t age = age_of(value, now);
        return age >> (63 - MARK_BITS) ? now : ((now >> DROPPED_TICK_BITS) - age) << DROPPED_TICK_BITS;
    }
    return 0;
}

bool tt_open_requests_have_overflowed(void) {
    return __atomic_load_n(&has_overflowed, __ATOMIC_RELAXED);
}
