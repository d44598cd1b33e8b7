/* A pile is a track and the slices that are open on it. A viewer closes the innermost slice at each end, so
 * whatever does not nest must be closed early, and nothing may start before the track's last edge. */
#ifndef TT_EXPORT_PILES_H
#define TT_EXPORT_PILES_H

#include "export/drawing.h"

/* Perfetto drops slices at depth 255, and then pairs the ends wrongly. */
enum { TT_PILE_MOST_SPANS = 250, TT_PILE_MOST_SLICES = 253 };

struct tt_open_slice {
    struct tt_span *span; /* or NULL for a request. The span's mark is its pile, until the slice is closed. */
    uint64_t request;     /* that request's mark */
    bool is_whole;        /* it stands for the whole request, and not for one run */
};

/* Zeroed but for its track, it is empty. Release with free(pile.open.items). */
struct tt_pile {
    uint32_t track;
    int64_t floor; /* the time of its last edge */
    TT_ARRAY(struct tt_open_slice) open;
    bool is_queued; /* it is the lane of a request that no thread has been in since `floor` */
};

/* Returns NULL if the span has no open slice. */
static inline struct tt_pile *tt_pile_of(const struct tt_span *span) {
    return (struct tt_pile *)(uintptr_t)span->mark;
}

/* Draws the time in the queue up to `time`. */
void tt_pile_draw_queue(struct tt_drawing *drawing, struct tt_pile *pile, int64_t time);

/* Fills in the mark's track, time and details. If the edge cannot be at `time`, the details say so. */
static inline void tt_pile_open(struct tt_drawing *drawing, struct tt_pile *pile, struct tt_open_slice slice,
                                struct tt_mark *mark, tt_time time, struct tt_details *details) {
    if (!tt_array_reserve(&pile->open, pile->open.count + 1)) {
        tt_drawing_run_out_of_memory(drawing);
        return;
    }
    pile->open.items[pile->open.count++] = slice;
    if (slice.span)
        slice.span->mark = (uintptr_t)pile;
    if (tt_drawn_time(time) < pile->floor)
        tt_details_add_time(details, "true_begin_ns", time);
    mark->track = pile->track;
    mark->time = pile->floor = tt_later(tt_drawn_time(time), pile->floor);
    mark->details = details->count ? details : NULL;
    drawing->canvas->begin(drawing->canvas, mark);
}

/* Closes the innermost slice at `time`, or as soon after as it can. `details` may be NULL. */
static inline void tt_pile_close(struct tt_drawing *drawing, struct tt_pile *pile, int64_t time,
                                 const struct tt_details *details) {
    if (pile->is_queued)
        tt_pile_draw_queue(drawing, pile, time);
    struct tt_span *span = pile->open.items[--pile->open.count].span;
    if (span)
        span->mark = 0;
    pile->floor = tt_later(time, pile->floor);
    drawing->canvas->end(drawing->canvas, pile->track, pile->floor, details);
}

/* The same at the slice's own end. */
static inline void tt_pile_finish(struct tt_drawing *drawing, struct tt_pile *pile, tt_time time) {
    struct tt_details details;
    details.count = 0;
    if (tt_drawn_time(time) < pile->floor)
        tt_details_add_time(&details, "true_end_ns", time);
    tt_pile_close(drawing, pile, tt_drawn_time(time), details.count ? &details : NULL);
}

/* Closes slices as unfinished until `count` are left. */
void tt_pile_cut(struct tt_drawing *drawing, struct tt_pile *pile, size_t count, int64_t time,
                 const char *reason);

/* Returns whether another span fits, after cutting the scopes on top of a full pile: longjmp may have left
 * them there. */
bool tt_pile_make_room(struct tt_drawing *drawing, struct tt_pile *pile, int64_t time);

#endif
