/* What a timeline is drawn on: a file format that has tracks, slices and counters. Times are nanoseconds,
 * never negative. Slices on one track nest. Failures are left in output->status. */
#ifndef TT_EXPORT_CANVAS_H
#define TT_EXPORT_CANVAS_H

#include "read/event.h"

enum tt_track_kind {
    TT_TRACK_PROCESS,
    TT_TRACK_THREAD,
    TT_TRACK_LANE,    /* more slices beside a thread's own, or of a process */
    TT_TRACK_COUNTER, /* of a thread or a process */
    TT_TRACK_NOTES,
};

struct tt_track {
    uint32_t id; /* 1, 2, 3... in order of declaration */
    uint32_t parent;
    enum tt_track_kind kind;
    uint32_t pid, tid; /* unique among the tracks, so not always the real ones */
    const char *name;
};

enum tt_category {
    TT_CATEGORY_POINT,
    TT_CATEGORY_SPAN,
    TT_CATEGORY_STEP,
    TT_CATEGORY_OFF_CPU,
    TT_CATEGORY_GAP,
    TT_CATEGORY_CUT,
    TT_CATEGORY_NOTE,
    TT_CATEGORY_REQUEST,
    TT_CATEGORY_RUN,
    TT_CATEGORY_QUEUE,
    TT_CATEGORY_SAMPLE,
    TT_CATEGORY_WAIT,
    TT_CATEGORY_IDLE,
    TT_CATEGORY_TURN,
    TT_CATEGORY_COUNT,
};
extern const char *const tt_category_names[TT_CATEGORY_COUNT];

extern const char *const tt_argument_names[TT_MAX_ARGUMENTS];

enum tt_flow_role { TT_FLOW_NONE, TT_FLOW_START, TT_FLOW_STEP, TT_FLOW_END };

struct tt_flow {
    enum tt_flow_role role;
    uint64_t id;
};

/* A remark on a slice, shown beside its arguments. */
struct tt_detail {
    const char *name;
    enum { TT_DETAIL_TEXT, TT_DETAIL_NUMBER, TT_DETAIL_ID } kind;
    union {
        const char *text;
        double number;
        uint64_t id;
    };
};

enum { TT_MAX_DETAILS = 5 };

struct tt_details {
    int count;
    struct tt_detail items[TT_MAX_DETAILS];
};

/* A slice or an instant. */
struct tt_mark {
    uint32_t track;
    enum tt_category category;
    int64_t time;
    const char *name;
    uint32_t name_id;                 /* small, and the same for every use of the name; 0 for a rare name */
    const struct tt_event *event;     /* gives the arguments and the source line; or NULL */
    const struct tt_details *details; /* or NULL */
    struct tt_flow flow;
};

struct tt_canvas {
    struct tt_output *output;
    void (*track)(struct tt_canvas *canvas, const struct tt_track *track);
    void (*instant)(struct tt_canvas *canvas, const struct tt_mark *mark);
    void (*slice)(struct tt_canvas *canvas, const struct tt_mark *mark, int64_t end);
    void (*begin)(struct tt_canvas *canvas, const struct tt_mark *mark);
    void (*end)(struct tt_canvas *canvas, uint32_t track, int64_t time, const struct tt_details *details);
    /* The value is SIGNED or a finite DOUBLE. */
    void (*sample)(struct tt_canvas *canvas, uint32_t track, int64_t time, const struct tt_argument *value);
    /* For a format that has a place of its own for samples of stacks; else NULL. */
    void (*stack)(struct tt_canvas *canvas, uint32_t pid, uint32_t tid, int64_t time,
                  const struct tt_event *sample);
};

#endif
