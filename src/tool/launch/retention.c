#include "launch/retention.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LONGEST_REACH = 16, /* blocks from a span's begin to a request, as in the recorder */
    TRIM_CHOICE = 64,
};

static struct tt_slot *slot_at(const struct tt_retention *retention, uint32_t place) {
    return &retention->slots.all.items[place];
}

static struct tt_slot *find_slot(const struct tt_retention *retention, uint64_t key) {
    uint32_t place = (uint32_t)tt_map_get(&retention->slots_by_key, key);
    return place ? slot_at(retention, place) : NULL;
}

static void count(struct tt_retention *retention, const struct tt_slot *slot, enum tt_slot_use use,
                  int change) {
    tt_owners_count(&retention->owners, tt_owners_find(&retention->owners, slot->process), use, change);
}

static void change_use(struct tt_retention *retention, struct tt_slot *slot, enum tt_slot_use use) {
    count(retention, slot, use, 1);
    count(retention, slot, slot->use, -1);
    slot->use = use;
}

/* The slot is given back before its descriptions are, and so is overwritten first. */
static void drop(struct tt_retention *retention, uint32_t place) {
    struct tt_slot *slot = slot_at(retention, place);
    retention->dropped++;
    tt_map_remove(&retention->slots_by_key, slot->key);
    tt_slots_give_back(&retention->slots, place);
    count(retention, slot, slot->use, -1);
}

static bool join_request(struct tt_retention *retention, uint32_t place) {
    struct tt_slot *slot = slot_at(retention, place);
    struct tt_wanted_request *request =
        tt_wanted_during(&retention->wanted, slot->coverage.from_ns, slot->until_ns);
    if (request) {
        slot->request = (uint16_t)(request - retention->wanted.requests);
        slot->next = request->first_slot;
        request->first_slot = place;
        request->slot_count++;
    }
    return request;
}

static void leave_request(struct tt_retention *retention, uint32_t place) {
    struct tt_wanted_request *request = &retention->wanted.requests[slot_at(retention, place)->request];
    uint32_t *link = &request->first_slot;
    while (*link != place)
        link = &slot_at(retention, *link)->next;
    *link = slot_at(retention, place)->next;
    request->slot_count--;
}

static void give_up(struct tt_wanted *wanted, struct tt_wanted_request gone) {
    struct tt_retention *retention = (struct tt_retention *)wanted;
    for (uint32_t place = gone.first_slot, next; place; place = next) {
        next = slot_at(retention, place)->next;
        if (!join_request(retention, place))
            drop(retention, place);
    }
}

/* A thread that stalls fills its block slowly, so the block that covers the least time tells the least. */
static void trim(struct tt_retention *retention, struct tt_wanted_request *request) {
    uint32_t chosen = request->first_slot, place = chosen;
    int64_t shortest = INT64_MAX;
    for (int i = 0; place && i < TRIM_CHOICE; i++, place = slot_at(retention, place)->next) {
        const struct tt_coverage *coverage = &slot_at(retention, place)->coverage;
        if (coverage->to_ns - coverage->from_ns < shortest) {
            shortest = coverage->to_ns - coverage->from_ns;
            chosen = place;
        }
    }
    tt_wanted_cut(&retention->wanted, slot_at(retention, chosen)->coverage.from_ns,
                  slot_at(retention, chosen)->until_ns);
    leave_request(retention, chosen);
    drop(retention, chosen);
}

/* No one request may push all the others out. */
static bool shed_kept(struct tt_retention *retention, uint32_t share) {
    struct tt_wanted_request *greedy = tt_wanted_least(&retention->wanted, share / 2 + 2);
    struct tt_wanted_request *least = greedy ? NULL : tt_wanted_least(&retention->wanted, 1);
    if (greedy)
        trim(retention, greedy);
    else if (least)
        tt_wanted_give_up(&retention->wanted, least);
    return greedy || least;
}

/* If a span that begins in the block is still open when a request starts, the block and those up to the
 * request bear on it, since no span is followed across a gap. */
static void reach_for_request(struct tt_retention *retention, struct tt_slot *first) {
    int64_t start_ns = tt_wanted_next_start(&retention->wanted, first->until_ns);
    int open = first->coverage.begins, inner = 0;
    for (uint64_t distance = 1; start_ns != INT64_MAX && open > 0 && distance <= LONGEST_REACH; distance++) {
        const struct tt_slot *slot = find_slot(retention, first->key + distance);
        if (!slot)
            return;
        if (slot->until_ns >= start_ns) {
            while (distance--)
                find_slot(retention, first->key + distance)->until_ns = start_ns;
            return;
        }
        int outer_ends = slot->coverage.ends > inner ? slot->coverage.ends - inner : 0;
        inner += slot->coverage.begins - (slot->coverage.ends - outer_ends);
        open -= outer_ends;
    }
}

static void age_oldest(struct tt_retention *retention) {
    struct tt_heap_entry *oldest = retention->recent.items;
    while (oldest->time != slot_at(retention, oldest->order)->coverage.to_ns) {
        oldest->time = slot_at(retention, oldest->order)->coverage.to_ns;
        tt_heap_settle(&retention->recent);
    }
    uint32_t place = (uint32_t)oldest->order;
    struct tt_slot *slot = slot_at(retention, place);
    tt_heap_pop(&retention->recent);
    if (slot->coverage.to_ns > retention->horizon_ns)
        retention->horizon_ns = slot->coverage.to_ns;
    if (slot->coverage.begins)
        reach_for_request(retention, slot);
    if (!join_request(retention, place)) {
        drop(retention, place);
        return;
    }
    change_use(retention, slot, TT_SLOT_KEPT);
    struct tt_block block;
    if (tt_slots_read(&retention->slots, place, &block)) {
        block.flags |= TT_BLOCK_KEPT | TT_BLOCK_HELD;
        tt_slots_write(&retention->slots, place, &block);
    }
}

uint32_t tt_retention_add(struct tt_retention *retention, struct tt_block *block) {
    uint32_t place;
    while (!(place = tt_slots_add(&retention->slots, block))) {
        uint32_t share = (retention->slots.room - retention->owners.fixed) / 2;
        bool must_shed = retention->owners.keeping > share || !retention->recent.count;
        if (must_shed && shed_kept(retention, share))
            continue;
        if (!retention->recent.count)
            return 0;
        age_oldest(retention);
    }
    return place;
}

uint64_t tt_retention_key(const struct tt_block *block) {
    const uint64_t parts[] = {block->process, block->kind, block->thread, block->ring};
    uint64_t hash = 0;
    for (size_t i = 0; i < TT_COUNT(parts); i++) {
        hash = (hash ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash + block->sequence;
}

/* A thread may stall between two blocks, and then both are needed to show it. */
static void meet_neighbours(struct tt_retention *retention, struct tt_slot *slot) {
    struct tt_slot *pairs[][2] = {{find_slot(retention, slot->key - 1), slot},
                                  {slot, find_slot(retention, slot->key + 1)}};
    for (size_t i = 0; i < TT_COUNT(pairs); i++) {
        struct tt_slot *earlier = pairs[i][0], *later = pairs[i][1];
        if (!earlier || !later)
            continue;
        if (earlier->until_ns < later->coverage.from_ns)
            earlier->until_ns = later->coverage.from_ns;
        if (later->coverage.from_ns > earlier->coverage.to_ns)
            later->coverage.from_ns = earlier->coverage.to_ns;
    }
}

static bool make_recent(struct tt_retention *retention, uint32_t place) {
    if (tt_heap_push(&retention->recent,
                     (struct tt_heap_entry){slot_at(retention, place)->coverage.to_ns, .order = place}))
        return true;
    retention->slots.status = -ENOMEM;
    return false;
}

static void grow(struct tt_retention *retention, uint32_t place, struct tt_block *block,
                 struct tt_coverage coverage) {
    struct tt_slot *slot = slot_at(retention, place);
    bool is_sealed = block->flags & TT_BLOCK_SEALED;
    if (coverage.to_ns > slot->until_ns)
        slot->until_ns = coverage.to_ns;
    if (block->used < slot->used || (block->used == slot->used && is_sealed == slot->is_sealed))
        return;
    coverage.from_ns = slot->coverage.from_ns;
    slot->coverage = coverage;
    slot->used = block->used;
    slot->is_sealed = is_sealed;
    if (slot->use == TT_SLOT_KEPT && make_recent(retention, place)) {
        leave_request(retention, place);
        change_use(retention, slot, TT_SLOT_RECENT);
    }
    tt_slots_write(&retention->slots, place, block);
}

void tt_retention_put(struct tt_retention *retention, struct tt_owner *owner, struct tt_block *block,
                      struct tt_coverage coverage) {
    struct tt_slot fresh = {tt_retention_key(block),
                            block->process,
                            coverage,
                            coverage.to_ns,
                            .used = block->used,
                            .use = TT_SLOT_RECENT,
                            .is_sealed = !!(block->flags & TT_BLOCK_SEALED)};
    uint32_t place = (uint32_t)tt_map_get(&retention->slots_by_key, fresh.key);
    if (place) {
        grow(retention, place, block, coverage);
        return;
    }
    /* A thread that has gone quiet offers its last block again and again. */
    bool is_old = coverage.to_ns < retention->horizon_ns;
    if (is_old && !fresh.is_sealed && !tt_wanted_during(&retention->wanted, coverage.from_ns, coverage.to_ns))
        return;
    if (!(place = tt_retention_add(retention, block))) {
        retention->dropped++;
        return;
    }
    *slot_at(retention, place) = fresh;
    tt_owners_count(&retention->owners, owner, TT_SLOT_RECENT, 1);
    if (tt_map_set(&retention->slots_by_key, fresh.key, place))
        retention->slots.status = -ENOMEM;
    if (block->kind == TT_BLOCK_EVENTS)
        meet_neighbours(retention, slot_at(retention, place));
    make_recent(retention, place);
}

void tt_retention_age_stragglers(struct tt_retention *retention) {
    while (retention->recent.count &&
           slot_at(retention, retention->recent.items->order)->coverage.to_ns < retention->horizon_ns)
        age_oldest(retention);
}

int tt_retention_open(struct tt_retention *retention, int fd, uint64_t most_bytes) {
    retention->wanted.give_up = give_up;
    retention->owners =
        (struct tt_owners){.slots = &retention->slots, .slots_by_key = &retention->slots_by_key};
    return tt_slots_open(&retention->slots, fd, most_bytes);
}

void tt_retention_free(struct tt_retention *retention) {
    tt_owners_free(&retention->owners);
    tt_slots_free(&retention->slots);
    tt_map_free(&retention->slots_by_key);
    free(retention->recent.items);
}
