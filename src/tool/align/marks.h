/* The clocks of a trace, and the events on each that name a request. Before clocks are aligned, one request's
 * events may come in any order, so they are gathered by id and not followed by the cursor. */
#ifndef TT_ALIGN_MARKS_H
#define TT_ALIGN_MARKS_H

#include "read/cursor.h"

/* As `slow` takes them. Zeroed, only the request calls are followed, or first arguments if there are none. */
struct tt_align_options {
    bool by_id;
    const char *from, *to; /* with by_id: both, or neither */
};

/* The counter of one boot of one host, or the times of one text trace. */
struct tt_host_clock {
    const char *name;
    tt_time first, last; /* of its events */
};

enum tt_mark_role { TT_ID_ANY, TT_ID_BEGIN, TT_ID_END, TT_ID_ENTER, TT_ID_LEAVE };

struct tt_id_mark {
    uint64_t id;
    tt_time time;
    uint32_t clock;
    uint8_t role;     /* enum tt_mark_role */
    bool is_argument; /* the id is a first argument, which is not a request call's id of the same value */
};

struct tt_marks {
    TT_ARRAY(struct tt_host_clock) clocks; /* in the order of their files */
    uint32_t *clock_of_process;            /* of those that have events */
    TT_ARRAY(struct tt_id_mark) all;       /* by request, then by clock, then by time */
    bool has_ends;                         /* first arguments come with --from and --to */
    bool is_guess;                         /* first arguments are followed for lack of anything else */
};

/* Reads the trace only if it has several clocks. Returns 0, or -errno with the message set. Free it either
 * way. */
int tt_marks_gather(struct tt_marks *marks, struct tt_cursor *cursor, const struct tt_align_options *options);
void tt_marks_free(struct tt_marks *marks);

#endif
