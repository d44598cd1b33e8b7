/* Finds in a profile the deepest cause that it supports, and follows a wait along its chain of holders. */
#ifndef TT_ANALYZE_CULPRIT_H
#define TT_ANALYZE_CULPRIT_H

#include "analyze/finding.h"

/* Fills in the suspects, and the causes or else the doubt, and brings the verdict up to date. Returns 0 or
 * -ENOMEM. */
int tt_find_culprit(struct tt_slow *slow);

#endif
