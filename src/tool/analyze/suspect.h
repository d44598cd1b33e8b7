/* What may explain the excess: one function, span, wait or state, wherever in a profile's tree it comes. */
#ifndef TT_ANALYZE_SUSPECT_H
#define TT_ANALYZE_SUSPECT_H

#include "analyze/profile.h"

struct tt_suspect {
    const struct tt_frame *frame; /* the one of its frames with the most slow time */
    struct tt_frame_times times;  /* of them all; in a recursion, each moment once */
    double own_typical, own_slow; /* the part outside the waits, spans and program's functions inside it */
};

typedef TT_ARRAY(struct tt_suspect) tt_suspects;

/* Whether other threads did the same as the one that is named. */
enum tt_company { TT_ALONE, TT_WITH_NAMESAKES, TT_WITH_OTHERS };

/* One link of a chain: what the slow requests did, or what the thread that the link before waited for did.
 * Pointers are NULL where nothing holds most of the link's time. */
struct tt_cause {
    const struct tt_thread *thread; /* NULL in the first link */
    enum tt_company company;
    struct tt_suspect suspect; /* its frame is NULL if all that is known is the thread */
    double share;              /* of the excess, or in a later link of the wait before */
    double preempted; /* the same share, if the suspect holds most only of what that leaves; else 0 */
    bool has_one_object, has_one_caller; /* of a wait: its frame's stand for the rest */
    const struct tt_frame *span;         /* the innermost around it that is no function */
    const struct tt_frame *caller;       /* of a function: the nearest with a name */
    double caller_share;
    const struct tt_frame *callee; /* of a function: the system's function that it spends its time in */
};

static inline double tt_suspect_excess(const struct tt_suspect *suspect) {
    return suspect->times.slow - suspect->times.typical;
}

#endif
