/* The pass over requests' steps. It adds up each class's steps as they come, so that only the worst requests'
 * events need be held. */
#ifndef TT_ANALYZE_COMPARISON_H
#define TT_ANALYZE_COMPARISON_H

#include "analyze/classes.h"

/* Fills in the steps, the worst requests' events and the watched requests' steps. Returns 0 or -errno. */
int tt_compare_steps(struct tt_slow *slow, struct tt_classes *classes, struct tt_cursor *cursor,
                     struct tt_latencies *found);

/* The key that the step is added up under, or -ENOMEM. */
int tt_key_of_step(struct tt_names *names, const struct tt_request_step *step);

#endif
