/* The processes that have blocks in a bounded file. A process's descriptions stay as long as it runs or has a
 * block of events or layers in the file, and are given back after the last of those. */
#ifndef TT_LAUNCH_OWNERS_H
#define TT_LAUNCH_OWNERS_H

#include "base/map.h"
#include "launch/slots.h"

struct tt_owner {
    uint64_t process;                    /* 0 for the file itself */
    uint32_t descriptions, recent, kept; /* counts of slots */
    uint32_t first_description;
    uint32_t appendix; /* the description that has room for more records, or 0 */
    bool has_ended;
    bool is_left_out; /* a description found no room, so its later events could not be read */
};

/* Set the first two, and zero the rest. */
struct tt_owners {
    struct tt_slots *slots;
    struct tt_map *slots_by_key;
    struct tt_map by_process;
    uint32_t fixed;   /* slots that describe running processes */
    uint32_t keeping; /* slots that are there only for slow requests, with their descriptions */
};

/* Adds the process if it is new. Gives NULL when memory runs out. */
struct tt_owner *tt_owners_add(struct tt_owners *owners, uint64_t process);
struct tt_owner *tt_owners_find(const struct tt_owners *owners, uint64_t process);

/* The owner has gained or lost a slot of this use. Either call may be the end of it. */
void tt_owners_count(struct tt_owners *owners, struct tt_owner *owner, enum tt_slot_use use, int change);
void tt_owners_end(struct tt_owners *owners, struct tt_owner *owner);

void tt_owners_free(struct tt_owners *owners);

#endif
