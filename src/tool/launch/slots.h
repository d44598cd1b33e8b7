/* A .ttrace file of bounded size, as a row of slots that each hold a block and are overwritten in place. A
 * slot is known by its place in the file; 0 is the header, and so means none.
 *
 * Each write is one whole aligned block, which no signal can cut in two, so the file can be read at any
 * moment. A slot that is given back keeps its block until it is taken again, and slots are taken again in the
 * order that they were given back. */
#ifndef TT_LAUNCH_SLOTS_H
#define TT_LAUNCH_SLOTS_H

#include "base/array.h"
#include "format/layout.h"

/* What a block of events or layers covers. Times are tt_clock_machine_ns(). */
struct tt_coverage {
    int64_t from_ns, to_ns;
    uint16_t ends, begins; /* of spans that began before the block, and of those that it leaves open */
};

enum tt_slot_use { TT_SLOT_DESCRIPTION, TT_SLOT_RECENT, TT_SLOT_KEPT };

/* All but `next` are for the slot's taker. */
struct tt_slot {
    uint64_t key, process;
    struct tt_coverage coverage;
    int64_t until_ns; /* it bears on what happens until then, though it has no later record */
    uint32_t next;    /* in the list that it is in */
    uint16_t used : 12, use : 2, is_sealed : 1;
    uint16_t request; /* that it is kept for */
};

struct tt_slots {
    int fd;
    int status;     /* 0, or the first failure to overwrite a slot, as -errno */
    int shortage;   /* 0, or why the file could not grow at some time, as errno */
    uint32_t limit; /* of its blocks, with the header */
    uint32_t room;  /* the same, or less while the disk is full */
    TT_ARRAY(struct tt_slot) all;
    uint32_t first_free, last_free;
};

/* Writes the header of an empty file, and locks the file to tell readers that it is changing. Returns 0 or
 * -errno. */
int tt_slots_open(struct tt_slots *slots, int fd, uint64_t most_bytes);

/* Writes the block to a new slot, or else to a free one. Returns 0 if there is neither. Slots may move. */
uint32_t tt_slots_add(struct tt_slots *slots, struct tt_block *block);

/* Both writers may change the block. */
void tt_slots_write(struct tt_slots *slots, uint32_t slot, struct tt_block *block);
bool tt_slots_read(struct tt_slots *slots, uint32_t slot, struct tt_block *block);

void tt_slots_give_back(struct tt_slots *slots, uint32_t slot);

/* Erases the events in free slots, and marks the file as complete. Returns the status. */
int tt_slots_finish(struct tt_slots *slots);

void tt_slots_free(struct tt_slots *slots);

#endif
