#include "launch/owners.h"

#include <stdlib.h>

struct tt_owner *tt_owners_find(const struct tt_owners *owners, uint64_t process) {
    return (struct tt_owner *)(uintptr_t)tt_map_get(&owners->by_process, process);
}

struct tt_owner *tt_owners_add(struct tt_owners *owners, uint64_t process) {
    struct tt_owner *owner = tt_owners_find(owners, process);
    if (owner || !(owner = calloc(1, sizeof *owner)))
        return owner;
    owner->process = process;
    if (!tt_map_set(&owners->by_process, process, (uintptr_t)owner))
        return owner; // NOLINT(clang-analyzer-unix.Malloc): the map has it
    free(owner);
    return NULL;
}

static void add_to_totals(struct tt_owners *owners, const struct tt_owner *owner, int sign) {
    bool is_only_kept = owner->has_ended && !owner->recent;
    owners->fixed += sign * (owner->has_ended ? 0 : owner->descriptions);
    owners->keeping += sign * (owner->kept + (is_only_kept ? owner->descriptions : 0));
}

static void settle(struct tt_owners *owners, struct tt_owner *owner) {
    if (!owner->has_ended || owner->recent || owner->kept) {
        add_to_totals(owners, owner, 1);
        return;
    }
    for (uint32_t slot = owner->first_description, next; slot; slot = next) {
        next = owners->slots->all.items[slot].next;
        tt_map_remove(owners->slots_by_key, owners->slots->all.items[slot].key);
        tt_slots_give_back(owners->slots, slot);
    }
    tt_map_remove(&owners->by_process, owner->process);
    free(owner);
}

void tt_owners_count(struct tt_owners *owners, struct tt_owner *owner, enum tt_slot_use use, int change) {
    add_to_totals(owners, owner, -1);
    *(use == TT_SLOT_RECENT ? &owner->recent
      : use == TT_SLOT_KEPT ? &owner->kept
                            : &owner->descriptions) += change;
    settle(owners, owner);
}

void tt_owners_end(struct tt_owners *owners, struct tt_owner *owner) {
    add_to_totals(owners, owner, -1);
    owner->has_ended = true;
    settle(owners, owner);
}

void tt_owners_free(struct tt_owners *owners) {
    for (size_t i = 0; i < owners->by_process.capacity; i++)
        free((void *)(uintptr_t)owners->by_process.entries[i].value);
    tt_map_free(&owners->by_process);
}
