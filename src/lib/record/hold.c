#include "record/hold.h"

#include <string.h>
#include <sys/mman.h>

#include "base/pages.h"
#include "base/signals.h"
#include "record/open_spans.h"
#include "record/pins.h"
#include "timetrace/clock.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

enum {
    RING_SIZES = 4,
    MOST_ENTRIES = 4096,
    POOL_SHARES = 4,
    TRIAL_LENGTHS = 8, /* a block on trial stays for this many times as long as it was open */
};

static bool is_before(uint64_t earlier, uint64_t later) {
    return (int64_t)(earlier - later) < 0;
}

static bool overlaps(struct tt_slow_interval interval, uint64_t from, uint64_t to) {
    return !is_before(to, interval.from) && !is_before(interval.to, from);
}

/* Returns the slot's version, or 0 unless it has an interval for this hold to serve. */
static uint64_t read_interval(const struct tt_hold_context *context, uint32_t slot,
                              struct tt_slow_interval *interval) {
    const struct tt_pool *pool = context->pool;
    uint64_t version = tt_published_read(pool->blocks, pool->capacity, slot, context->resets, interval);
    return version && interval->pinned_by != context->thread ? version : 0;
}

struct outlook {
    uint64_t worth;      /* the highest standing of an interval that overlaps, or 0 */
    uint64_t next_start; /* of the first interval after, or 0 */
};

static struct outlook look_from(const struct tt_hold *hold, const struct tt_hold_context *context,
                                uint64_t from, uint64_t to) {
    struct outlook outlook = {0};
    if (is_before(hold->last_end, from))
        return outlook;
    for (uint32_t slot = 0, end = tt_published_slot_count(context->pool->blocks); slot < end; slot++) {
        struct tt_slow_interval interval;
        if (!read_interval(context, slot, &interval))
            continue;
        if (overlaps(interval, from, to)) {
            uint64_t standing = tt_standing(interval.to - interval.from, hold->longest[slot % TT_LISTS]);
            outlook.worth = standing > outlook.worth ? standing : outlook.worth;
        }
        if (is_before(to, interval.from) &&
            (!outlook.next_start || is_before(interval.from, outlook.next_start)))
            outlook.next_start = interval.from;
    }
    return outlook;
}

void tt_hold_check_history(const struct tt_hold *hold, struct tt_pool *pool,
                           struct tt_slow_interval interval) {
    if (LOAD(hold->lost_to) && overlaps(interval, LOAD(hold->lost_from), LOAD(hold->lost_to)))
        tt_pool_flag(pool, TT_PROCESS_KEEP_CUT);
}

/* Signals wait here and in let_go(), so that a handler that jumps out leaves each pin with its entry. */
static void take(struct tt_pool *pool, struct tt_held_block *entry, struct tt_held_block held) {
    sigset_t signals;
    tt_signals_block(&signals);
    tt_pin_add(pool, held.block);
    __atomic_fetch_add(&pool->held, 1, __ATOMIC_SEQ_CST);
    *entry = held;
    tt_signals_restore(&signals);
}

static void let_go(struct tt_pool *pool, struct tt_held_block *entry, enum tt_unpinned fate) {
    sigset_t signals;
    tt_signals_block(&signals);
    tt_pin_release(pool, entry->block, fate);
    entry->block = 0;
    __atomic_fetch_sub(&pool->held, 1, __ATOMIC_RELAXED);
    tt_signals_restore(&signals);
}

static void notice_intervals(struct tt_hold *hold, const struct tt_hold_context *context,
                             uint64_t generation) {
    hold->has_work = false;
    memset(hold->longest, 0, sizeof hold->longest);
    for (uint32_t slot = 0, end = tt_published_slot_count(context->pool->blocks); slot < end; slot++) {
        struct tt_slow_interval interval;
        uint64_t version = read_interval(context, slot, &interval),
                 *longest = &hold->longest[slot % TT_LISTS];
        if (!version)
            continue;
        if (!hold->has_work || is_before(hold->last_end, interval.to))
            hold->last_end = interval.to;
        hold->has_work = true;
        if (interval.to - interval.from > *longest)
            *longest = interval.to - interval.from;
        if (version >= 2 * hold->generation)
            tt_hold_check_history(hold, context->pool, interval);
    }
    hold->generation = generation;
}

void tt_hold_review(struct tt_hold *hold, const struct tt_hold_context *context) {
    uint64_t generation = tt_published_generation(context->pool->blocks);
    bool has_reset = hold->resets != context->resets;
    bool has_news = has_reset || generation != hold->generation;
    if (!has_news && (!hold->first_trial_end || is_before(TimeTraceClock_now(), hold->first_trial_end)))
        return;
    if (has_reset)
        STORE(hold->lost_to, 0);
    hold->resets = context->resets;
    if (has_news)
        notice_intervals(hold, context, generation);
    uint64_t now = TimeTraceClock_now();
    hold->first_trial_end = 0;
    for (uint32_t i = 0; i < hold->used; i++) {
        struct tt_held_block *entry = &hold->entries[i];
        if (!entry->block)
            continue;
        entry->worth = has_reset ? 0 : look_from(hold, context, entry->from, entry->to).worth;
        if (has_reset || (entry->trial_end && !is_before(now, entry->trial_end)))
            entry->trial_end = 0;
        if (entry->trial_end &&
            (!hold->first_trial_end || is_before(entry->trial_end, hold->first_trial_end)))
            hold->first_trial_end = entry->trial_end;
        if (entry->worth || entry->trial_end)
            continue;
        if (!has_reset)
            tt_hold_note_loss(hold, entry->from, entry->to);
        let_go(context->pool, entry, TT_UNPINNED_DISCARD);
    }
}

static bool map_entries(struct tt_hold *hold, uint32_t ring_size) {
    uint32_t capacity = ring_size < MOST_ENTRIES / RING_SIZES ? ring_size * RING_SIZES : MOST_ENTRIES;
    hold->entries = tt_map_pages(capacity * sizeof *hold->entries);
    hold->capacity = hold->entries ? capacity : 0;
    return hold->entries;
}

/* Returns a free entry, if need be at the cost of a block that is worth less; or NULL. The ring must be able
 * to get a block in place of the one that it gives up. */
static struct tt_held_block *make_room(struct tt_hold *hold, const struct tt_hold_context *context,
                                       uint64_t worth) {
    struct tt_pool *pool = context->pool;
    if (!hold->entries && !map_entries(hold, context->ring_size))
        return NULL;
    bool may_grow = LOAD(pool->held) < pool->ring_share / POOL_SHARES && tt_pool_has_blocks(pool, false);
    struct tt_held_block *least = NULL;
    for (struct tt_held_block *entry = hold->entries; entry < hold->entries + hold->used; entry++) {
        if (!entry->block && may_grow)
            return entry;
        if (entry->block && entry->worth < (least ? least->worth : worth))
            least = entry;
    }
    if (may_grow && hold->used < hold->capacity)
        return &hold->entries[hold->used++];
    if (least) {
        if (least->worth)
            tt_pool_flag(pool, TT_PROCESS_KEEP_CUT);
        tt_hold_note_loss(hold, least->from, least->to);
        let_go(pool, least, TT_UNPINNED_DISCARD);
    }
    return least;
}

/* Fills in why the block should stay, if it should. */
static void judge(struct tt_hold *hold, const struct tt_hold_context *context, struct tt_held_block *held) {
    uint64_t closed = held->to, now = TimeTraceClock_now();
    struct outlook outlook = look_from(hold, context, held->from, closed);
    if (outlook.next_start && outlook.next_start != hold->reach &&
        tt_has_span_open_at(context->pool, held->block, outlook.next_start))
        hold->reach = outlook.next_start;
    /* The blocks between a begin and the interval stay too, since no span is followed across a gap. */
    if (outlook.next_start && outlook.next_start == hold->reach) {
        held->to = hold->reach;
        outlook = look_from(hold, context, held->from, held->to);
    }
    held->worth = outlook.worth;
    /* A block of the usual length must not be on trial, even in a small ring. */
    uint64_t lengths = context->ring_size / 4 < TRIAL_LENGTHS ? context->ring_size / 4 : TRIAL_LENGTHS;
    uint64_t trial_end = closed + lengths * (closed - held->from);
    held->trial_end = is_before(now, trial_end) ? trial_end : 0;
}

bool tt_hold_offer(struct tt_hold *hold, const struct tt_hold_context *context, uint32_t block) {
    struct tt_pool *pool = context->pool;
    if (pool->blocks[block].resets != context->resets)
        return false;
    uint64_t opened = pool->blocks[block].opened, closed = pool->blocks[pool->links[block].next].opened;
    struct tt_held_block held = {.from = opened, .to = closed, .block = block};
    if (hold->has_work)
        judge(hold, context, &held);
    struct tt_held_block *entry = held.worth || held.trial_end ? make_room(hold, context, held.worth) : NULL;
    if (!entry) {
        if (held.worth)
            tt_pool_flag(pool, TT_PROCESS_KEEP_CUT);
        return false;
    }
    take(pool, entry, held);
    if (held.trial_end && (!hold->first_trial_end || is_before(held.trial_end, hold->first_trial_end)))
        hold->first_trial_end = held.trial_end;
    return true;
}

void tt_hold_retire(struct tt_hold *hold, const struct tt_hold_context *context) {
    tt_hold_review(hold, context);
    for (uint32_t i = 0; i < hold->used; i++)
        if (hold->entries[i].block)
            let_go(context->pool, &hold->entries[i], TT_UNPINNED_RETIRE);
    if (hold->entries)
        munmap(hold->entries, hold->capacity * sizeof *hold->entries);
}
