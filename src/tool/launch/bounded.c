#include "launch/bounded.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clock/clock.h"

enum { GROWTH_PAUSE_NS = 1000000000, NOTES_PER_LAP = 32 };

int tt_bounded_open(struct tt_bounded **opened, int fd, uint64_t most_bytes) {
    struct tt_bounded *bounded = *opened = calloc(1, sizeof *bounded);
    int status = bounded ? tt_retention_open(&bounded->retention, fd, most_bytes) : -ENOMEM;
    return status ? status : tt_notice_open(&bounded->notice, &bounded->retention);
}

/* Gives NULL if the process's blocks cannot be stored. */
static struct tt_owner *find_owner(struct tt_bounded *bounded, uint64_t process) {
    struct tt_retention *retention = &bounded->retention;
    struct tt_owner *owner = retention->slots.status ? NULL : tt_owners_add(&retention->owners, process);
    if (!owner && !retention->slots.status)
        retention->slots.status = -ENOMEM;
    return owner && !owner->has_ended ? owner : NULL;
}

/* The first loss is noted at once, and later ones before the file has moved on much. */
static void note_losses(struct tt_bounded *bounded) {
    uint64_t unnoted = bounded->retention.dropped - bounded->notice.dropped;
    if (unnoted && (!bounded->notice.dropped || unnoted > bounded->retention.slots.room / NOTES_PER_LAP + 8))
        tt_notice_write(&bounded->notice, &bounded->retention);
}

void tt_bounded_put(struct tt_bounded *bounded, struct tt_block *block, struct tt_coverage coverage) {
    struct tt_owner *owner = find_owner(bounded, block->process);
    if (owner && !owner->is_left_out)
        tt_retention_put(&bounded->retention, owner, block, coverage);
    note_losses(bounded);
}

/* Returns its slot, or 0 if descriptions would leave too little room for events. Those of the file itself
 * never go, so they get less. */
static uint32_t add_description(struct tt_bounded *bounded, struct tt_owner *owner, struct tt_block *block,
                                uint64_t key) {
    struct tt_retention *retention = &bounded->retention;
    uint32_t limit = retention->slots.limit;
    bool has_room =
        retention->owners.fixed < limit - limit / 4 && (owner->process || owner->descriptions <= limit / 16);
    uint32_t place = has_room && !owner->is_left_out ? tt_retention_add(retention, block) : 0;
    if (!place) {
        bounded->notice.left_out += owner->process && !owner->is_left_out;
        bounded->notice.has_lost_notes |= !owner->process;
        owner->is_left_out = owner->process;
        return 0;
    }
    retention->slots.all.items[place] =
        (struct tt_slot){.key = key, .next = owner->first_description, .used = block->used};
    owner->first_description = place;
    tt_owners_count(&retention->owners, owner, TT_SLOT_DESCRIPTION, 1);
    return place;
}

void tt_bounded_describe(struct tt_bounded *bounded, struct tt_block *block) {
    struct tt_retention *retention = &bounded->retention;
    struct tt_owner *owner = find_owner(bounded, block->process);
    uint64_t key = tt_retention_key(block);
    uint32_t place = (uint32_t)tt_map_get(&retention->slots_by_key, key);
    if (place)
        tt_slots_write(&retention->slots, place, block);
    else if (owner && (place = add_description(bounded, owner, block, key)) &&
             tt_map_set(&retention->slots_by_key, key, place))
        retention->slots.status = -ENOMEM;
}

void tt_bounded_append(struct tt_bounded *bounded, struct tt_block *block) {
    struct tt_slots *slots = &bounded->retention.slots;
    struct tt_owner *owner = find_owner(bounded, block->process);
    struct tt_block joined;
    if (!owner)
        return;
    if (!owner->appendix || slots->all.items[owner->appendix].used + block->used > TT_BLOCK_WORDS) {
        owner->appendix = add_description(bounded, owner, block, 0);
    } else if (tt_slots_read(slots, owner->appendix, &joined)) {
        memcpy(joined.words + joined.used, block->words, block->used * sizeof *block->words);
        joined.used += block->used;
        slots->all.items[owner->appendix].used = joined.used;
        tt_slots_write(slots, owner->appendix, &joined);
    }
}

void tt_bounded_publish(struct tt_bounded *bounded, const struct tt_publication *publication) {
    tt_wanted_update(&bounded->retention.wanted, publication, bounded->retention.horizon_ns);
}

bool tt_bounded_is_crowded_by(const struct tt_bounded *bounded, uint64_t process) {
    const struct tt_owner *owner = tt_owners_find(&bounded->retention.owners, process);
    return owner && owner->descriptions > 4 + bounded->retention.slots.room / 16;
}

void tt_bounded_end_process(struct tt_bounded *bounded, uint64_t process) {
    struct tt_owner *owner = tt_owners_find(&bounded->retention.owners, process);
    tt_wanted_close(&bounded->retention.wanted, process);
    if (owner)
        tt_owners_end(&bounded->retention.owners, owner);
}

int tt_bounded_tend(struct tt_bounded *bounded) {
    struct tt_slots *slots = &bounded->retention.slots;
    tt_retention_age_stragglers(&bounded->retention);
    if (tt_notice_is_behind(&bounded->notice, &bounded->retention))
        tt_notice_write(&bounded->notice, &bounded->retention);
    if (slots->room < slots->limit && tt_clock_raw_ns() >= bounded->next_growth_ns) {
        slots->room = slots->limit;
        bounded->next_growth_ns = tt_clock_raw_ns() + GROWTH_PAUSE_NS;
    }
    return slots->status;
}

int tt_bounded_finish(struct tt_bounded *bounded) {
    tt_retention_age_stragglers(&bounded->retention);
    tt_notice_write(&bounded->notice, &bounded->retention);
    return tt_slots_finish(&bounded->retention.slots);
}

void tt_bounded_free(struct tt_bounded *bounded) {
    if (bounded)
        tt_retention_free(&bounded->retention);
    free(bounded);
}
