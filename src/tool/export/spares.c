#include "export/spares.h"

#include "export/piles.h"

/* A viewer sorts edges by time, so a slice may be written after those inside it. That keeps a deep recursion
 * on one lane. Edges at one time stay in the order written, so it must start strictly before them. */
static bool take(struct tt_spare_lane *lane, int64_t start, int64_t end) {
    bool encloses = start < lane->start && start >= lane->previous_end && end >= lane->end &&
                    lane->height < TT_PILE_MOST_SPANS;
    if (!encloses && start < lane->end)
        return false;
    lane->previous_end = encloses ? lane->previous_end : lane->end;
    lane->height = encloses ? lane->height + 1 : 1;
    lane->start = start;
    lane->end = end;
    return true;
}

/* Returns its track, or 0 if there is none. */
static uint32_t find_lane(struct tt_drawing *drawing, tt_spares *spares, const struct tt_process *process,
                          int64_t start, int64_t end) {
    for (size_t i = 0; i < spares->count; i++)
        if (take(&spares->items[i], start, end))
            return spares->items[i].track;
    if (spares->count == TT_MOST_PROCESS_LANES)
        return 0;
    struct tt_spare_lane *lane = tt_array_push(spares);
    if (!lane) {
        tt_drawing_run_out_of_memory(drawing);
        return 0;
    }
    take(lane, start, end);
    return lane->track = tt_tracks_add_process_lane(&drawing->tracks, process, "overlapping spans");
}

void tt_spares_draw(struct tt_drawing *drawing, tt_spares *spares, const struct tt_event *end) {
    bool is_request = end->kind == TT_EVENT_REQUEST_END;
    int64_t start = tt_drawn_time(end->time - end->duration), time = tt_drawn_time(end->time);
    uint32_t track = start <= time ? find_lane(drawing, spares, end->thread->process, start, time) : 0;
    struct tt_details details = {0};
    if (is_request)
        tt_details_add_request(&details, end->key);
    struct tt_event begin = *end;
    begin.site = end->site->begin;
    struct tt_mark mark = {
        .track = track, .category = is_request ? TT_CATEGORY_REQUEST : TT_CATEGORY_SPAN, .time = start};
    if (!track) {
        mark = tt_mark_on(drawing, end->thread, TT_LANE_THREAD, TT_CATEGORY_POINT, time);
        tt_details_add_time(&details, "true_duration_ns", end->duration);
    }
    tt_mark_describe(drawing, &mark, track ? &begin : end);
    mark.details = &details;
    if (track)
        drawing->canvas->slice(drawing->canvas, &mark, time);
    else
        drawing->canvas->instant(drawing->canvas, &mark);
}
