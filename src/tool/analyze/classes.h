/* Sorts requests by their latency into the typical, the slow and the worst, and picks some to look at
 * closely. */
#ifndef TT_ANALYZE_CLASSES_H
#define TT_ANALYZE_CLASSES_H

#include "analyze/finding.h"
#include "base/map.h"

enum tt_class {
    TT_TYPICAL = 1,
    TT_SLOW = 2,
    TT_WORST = 4,
    TT_WATCHED = 8,
    TT_NEARLY_TYPICAL = 16, /* it may be a typical one that was stopped for a sample */
};

/* So many of each of the first two classes are watched: enough to tell a half from a tenth. */
enum { TT_MOST_WATCHED = 256 };

/* The longest instance of one of a request's steps. */
struct tt_watched_step {
    uint32_t key;
    tt_time start, end;
    const struct tt_thread *from, *to;
    bool may_wait; /* other steps of those threads lie in it */
    tt_time ready; /* from when it may have been waiting for `to` */
};

/* Slow ones are picked in proportion to their excess, so each pick stands for as much of it as any other. */
struct tt_watched {
    tt_time start, end;
    bool is_slow;
    uint32_t picks;
    TT_ARRAY(struct tt_watched_step) steps; /* for the pass over steps to fill in */
};

struct tt_classes {
    uint8_t *by_request;
    struct tt_map worst_places, watched_places; /* number -> place + 1 */
    TT_ARRAY(struct tt_watched) watched;        /* in order of their start */
};

struct tt_class_options {
    int group;
    size_t worst;
    bool takes_kept; /* kept requests may be among the slow */
    bool skips_outliers;
};

/* Fills in all that `slow` says of whole requests. Returns 0 or -ENOMEM. Free it either way. */
int tt_classes_make(struct tt_classes *classes, struct tt_slow *slow, struct tt_class_options options);
void tt_classes_free(struct tt_classes *classes);

#endif
