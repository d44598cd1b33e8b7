/* --since, --until and --last: when an event must be, to pass. Calls return 0, or -errno with the message
 * set. */
#ifndef TT_ANALYZE_WHEN_H
#define TT_ANALYZE_WHEN_H

#include "analyze/daytime.h"
#include "read/cursor.h"
#include "read/wall.h"

struct tt_when_bound {
    const char *option, *text; /* the text is NULL if it was not given */
    enum tt_daytime_role role;
    bool is_daytime;
    struct tt_daytime daytime;
};

struct tt_when {
    struct tt_when_bound since_bound, until_bound;
    tt_time last; /* or 0 */

    tt_time since, until;
    bool uses_wall;
    int64_t since_wall_ns, until_wall_ns;
    int64_t first_wall_ns, last_wall_ns; /* of the trace, if it uses the wall clock */
};

/* Each text may be NULL. */
int tt_when_parse(struct tt_when *when, const char *since, const char *until, const char *last);

/* Finds what they mean in the cursor's trace. It may read a text trace through, so the cursor must have no
 * filter. */
int tt_when_resolve(struct tt_when *when, struct tt_cursor *cursor);

/* Fails, naming the option, unless every event has a time of day. */
int tt_when_need_daytime(const struct tt_trace *trace, const char *option);

/* An event goes by its own process's wall clock, as that process's log does. */
static inline bool tt_when_holds(const struct tt_when *when, const struct tt_event *event) {
    if (event->time < when->since || event->time > when->until)
        return false;
    if (!when->uses_wall)
        return true;
    int64_t wall_ns = tt_wall_time(event->thread->process, event->time);
    return wall_ns >= when->since_wall_ns && wall_ns <= when->until_wall_ns;
}

#endif
