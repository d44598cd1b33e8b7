/* What the parts of a timeline share while it is drawn. A failure is left in the canvas's output. */
#ifndef TT_EXPORT_DRAWING_H
#define TT_EXPORT_DRAWING_H

#include <errno.h>

#include "analyze/names.h"
#include "export/tracks.h"

enum { TT_NAME_BLOCKED = 1, TT_NAME_PREEMPTED, TT_NAME_LOST, TT_FIRST_SITE_NAME };

struct tt_drawing {
    struct tt_canvas *canvas;
    struct tt_tracks tracks;
    struct tt_names names;
    bool is_filtered;
};

static inline void tt_drawing_run_out_of_memory(struct tt_drawing *drawing) {
    drawing->canvas->output->status = -ENOMEM;
}

static inline int64_t tt_drawn_time(tt_time time) {
    return time < 0 ? 0 : (int64_t)(((uint64_t)time + TT_TIME_PER_NS / 2) / TT_TIME_PER_NS);
}

static inline int64_t tt_later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline void tt_details_add_text(struct tt_details *details, const char *name, const char *text) {
    details->items[details->count++] = (struct tt_detail){name, TT_DETAIL_TEXT, .text = text};
}

static inline void tt_details_add_time(struct tt_details *details, const char *name, tt_time time) {
    details->items[details->count++] =
        (struct tt_detail){name, TT_DETAIL_NUMBER, .number = (double)time / TT_TIME_PER_NS};
}

static inline void tt_details_add_request(struct tt_details *details, uint64_t id) {
    details->items[details->count++] = (struct tt_detail){"request", TT_DETAIL_ID, .id = id};
}

static inline struct tt_details tt_details_unfinished(const char *reason) {
    return (struct tt_details){1, {{"unfinished", TT_DETAIL_TEXT, .text = reason}}};
}

static inline struct tt_mark tt_mark_on(struct tt_drawing *drawing, const struct tt_thread *thread,
                                        enum tt_lane lane, enum tt_category category, int64_t time) {
    return (struct tt_mark){
        .track = tt_tracks_lane(&drawing->tracks, thread, lane), .category = category, .time = time};
}

static inline void tt_mark_name(struct tt_drawing *drawing, struct tt_mark *mark, const struct tt_site *site,
                                const struct tt_event *event) {
    int number = tt_names_of(&drawing->names, site, event->arguments, event->arguments_size);
    if (number < 0)
        tt_drawing_run_out_of_memory(drawing);
    mark->name = number < 0 ? site->name : tt_names_text(&drawing->names, number);
    mark->name_id = number < 0 ? 0 : TT_FIRST_SITE_NAME + number;
}

/* Gives the mark the event's name, arguments and source line. */
static inline void tt_mark_describe(struct tt_drawing *drawing, struct tt_mark *mark,
                                    const struct tt_event *event) {
    tt_mark_name(drawing, mark, event->site, event);
    mark->event = event;
}

#endif
