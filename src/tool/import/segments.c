#include "import/segments.h"

#include <math.h>

#include "read/source.h"

int tt_segments_read_header(struct tt_segments *segments, struct tt_slice text) {
    int found = tt_dialect_read_header(text, &segments->header);
    if (found > 0) {
        segments->has_header = true;
        segments->is_settled = false;
    }
    return found;
}

static tt_time time_of(const struct tt_header *header, uint64_t ticks) {
    double ticks_since = (double)(int64_t)(ticks - header->start_ticks);
    return tt_time_round(ticks_since * (1e9 * TT_TIME_PER_NS / header->ticks_per_second));
}

static bool share_a_clock(const struct tt_header *a, const struct tt_header *b) {
    return tt_segments_has_clock(a) && tt_segments_has_clock(b) &&
           fabs(a->ticks_per_second / b->ticks_per_second - 1) < TT_RATE_TOLERANCE;
}

/* A trace goes where its header says, unless time would then run backwards. */
static void choose_base(struct tt_segments *segments, tt_time first_time) {
    if (share_a_clock(&segments->first, &segments->current)) {
        segments->base = time_of(&segments->first, segments->current.start_ticks) - segments->current.shift;
        if (segments->base + first_time >= segments->latest && segments->base < TT_TEXT_TIME_LIMIT / 2)
            return;
    }
    segments->base = segments->latest - first_time;
    segments->moved++;
}

bool tt_segments_settle(struct tt_segments *segments, struct tt_line *line, bool is_raw) {
    /* Among other events, "cpu_khz:" is the program's own output. */
    bool has_header = segments->has_header && segments->header.is_raw == is_raw;
    bool starts = has_header || !segments->count ||
                  (!is_raw && (segments->current.is_raw || tt_segments_restarts(segments, line)));
    if (starts)
        segments->current = has_header ? segments->header : (struct tt_header){0};
    if (starts && is_raw) {
        segments->current.start_ticks = line->ticks;
        segments->current.has_start = true;
    }
    if (is_raw)
        line->time = time_of(&segments->current, line->ticks);
    segments->header = (struct tt_header){0};
    segments->has_header = false;
    segments->is_settled = !is_raw;
    if (!starts)
        return false;
    if (segments->count++) {
        choose_base(segments, line->time);
        return true;
    }
    segments->first = segments->current;
    segments->base = -segments->current.shift;
    segments->latest = segments->base + line->time;
    return false;
}
