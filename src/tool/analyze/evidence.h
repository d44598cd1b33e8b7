/* Whether a profile supports naming a suspect, and if it supports none, why. docs/causes.md gives the
 * thresholds and their reasons. */
#ifndef TT_ANALYZE_EVIDENCE_H
#define TT_ANALYZE_EVIDENCE_H

#include "analyze/finding.h"

/* Whether the suspect, one of `all`, holds half of `whole` beyond chance. A holder's time is compared with
 * nothing, since all of it kept the requests waiting. */
bool tt_evidence_supports(const struct tt_slow *slow, const tt_suspects *all,
                          const struct tt_suspect *suspect, double whole, bool is_holders);

/* Whether a function is merely around the work, as main() is: it would hold the excess wherever that lay. */
bool tt_suspect_is_mere_caller(const struct tt_slow *slow, const struct tt_suspect *suspect);

/* Sets `doubt` and its figures, from slow->suspects. */
void tt_evidence_explain_doubt(struct tt_slow *slow);

#endif
