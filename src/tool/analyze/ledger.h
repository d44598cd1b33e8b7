/* Charges a stretch of a thread's time to frames, by its history, and follows each wait to the thread that it
 * was for. */
#ifndef TT_ANALYZE_LEDGER_H
#define TT_ANALYZE_LEDGER_H

#include "analyze/estimate.h"
#include "analyze/history.h"

struct tt_ledger {
    struct tt_tree tree;
    struct tt_estimate estimate;
    struct tt_history *histories; /* by thread */
};

/* All that the threads did before `to` must be in their histories. A failure is left in tree.status. */
void tt_ledger_charge(struct tt_ledger *ledger, const struct tt_claim *claim, const struct tt_thread *thread,
                      tt_time from, tt_time to);

#endif
