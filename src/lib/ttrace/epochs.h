/* What a suspend does to a process's ticks. The kernel's raw clock stands still meanwhile. The counter may do
 * so too, go on, or start again. An *epoch* is a stretch in which the two kept step. After a restart, every
 * later stamp is raised by a multiple of 2³², about as much as the wall clock says, so that all other code
 * sees ticks go forward. */
#ifndef TT_TTRACE_EPOCHS_H
#define TT_TTRACE_EPOCHS_H

#include "ttrace/descriptions.h"

/* Finds the epochs from the sorted anchors and the clock's rate, and gives the clock its latest anchor.
 * Returns 0 or -ENOMEM. */
int tt_epochs_settle(struct tt_described_process *described);

/* The ticks of an anchor or a reading, as raised. */
uint64_t tt_epochs_ticks(const struct tt_described_process *described, const struct tt_anchor *anchor);

/* Raises the stamps of a block of events that has just been fetched, but not those of its readings. */
void tt_epochs_raise(const struct tt_described_process *described, struct tt_block *block);

#endif
