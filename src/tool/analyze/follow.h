/* The rules that a tracker applies to each event. All return 0 or -errno. */
#ifndef TT_ANALYZE_FOLLOW_H
#define TT_ANALYZE_FOLLOW_H

#include "analyze/tracked.h"

/* structure.c: the program's own requests, and spans. Without marks, spans are only gathered, from the events
 * that open and close them. */
int tt_follow_structure(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                        const struct tt_event *event);
int tt_gather_span(struct tt_tracker *tracker, const struct tt_event *event);

/* texts.c: from one text to another, on one thread or by id. */
int tt_follow_texts(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                    const struct tt_event *event);

#endif
