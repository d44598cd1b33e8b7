/* From all that the blocks have said of their processes to the trace's view of them. */
#ifndef TT_TTRACE_SETTLE_H
#define TT_TTRACE_SETTLE_H

#include "ttrace/descriptions.h"

/* Sorts their sites, works out their clocks, and notes what they lost. It may be called again after more
 * descriptions have come. */
int tt_settle_processes(struct tt_descriptions *descriptions);

/* For one that is added afterwards. */
int tt_settle_process(struct tt_descriptions *descriptions, struct tt_described_process *described);

/* Of a settled process. Returns NULL if it has no such site. */
const struct tt_numbered_site *tt_settled_site(const struct tt_described_process *process, uint32_t number);

#endif
