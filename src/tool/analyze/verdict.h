/* How much the comparison shows. docs/slow.md gives the thresholds and their reasons. */
#ifndef TT_ANALYZE_VERDICT_H
#define TT_ANALYZE_VERDICT_H

#include "analyze/classes.h"

/* What has less chance than this is taken to be no accident. */
#define TT_UNLIKELY 0.001

/* Judges by the steps alone, and sets `incidents`. */
void tt_verdict_judge(struct tt_slow *slow, const struct tt_classes *classes);

/* What other threads did may settle a doubt. */
void tt_verdict_weigh_activities(struct tt_slow *slow);

/* Of a typical request, outside the queue. */
double tt_typical_running_time(const struct tt_slow *slow);

/* At most the chance that something which has the share `usual` gets the share `seen`, or more, in so many
 * trials. */
double tt_chance_of_share(double seen, double usual, double trials);

/* The same for a count of independent events, such as samples, whose mean is `usual`. */
double tt_chance_of_count(double seen, double usual);

#endif
