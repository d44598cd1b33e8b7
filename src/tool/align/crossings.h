/* From one request's marks to pairs of moments on two clocks, of which one came before the other.
 *
 * Two kinds are *certain*: a request begins before it reaches another host, and reaches it before it ends.
 * Others are only *likely*, and much closer together: it leaves one host before it enters the next. A program
 * that sends first and leaves the request afterwards breaks those.
 *
 * A caller that waits several times gives one *guess* for each wait: that it was the wait for this host. Only
 * the right guess holds for request after request. */
#ifndef TT_ALIGN_CROSSINGS_H
#define TT_ALIGN_CROSSINGS_H

#include "align/marks.h"

enum { TT_CROSSING_CERTAIN = -1, TT_MOST_GUESSES = 8 };

struct tt_crossing_sink {
    /* `guess` is from 0 for a likely one, or TT_CROSSING_CERTAIN. Returns 0 or -ENOMEM. */
    int (*add)(struct tt_crossing_sink *sink, const struct tt_id_mark *earlier,
               const struct tt_id_mark *later, int guess);
    size_t reused; /* requests that were passed over, since their id was used more than once */
};

/* Returns 0 or -ENOMEM. */
int tt_crossings_find(const struct tt_marks *marks, struct tt_crossing_sink *sink);

#endif
