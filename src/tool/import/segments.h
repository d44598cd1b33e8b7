/* The traces that one file holds, each placed on the timeline of the first. */
#ifndef TT_IMPORT_SEGMENTS_H
#define TT_IMPORT_SEGMENTS_H

#include "import/dialect.h"

/* Two measurements of one machine's rate differ by far less than this. */
#define TT_RATE_TOLERANCE 1e-3

/* A zeroed one is at the start of a file. */
struct tt_segments {
    bool is_settled; /* the next event belongs to the current trace, unless its time says otherwise */
    bool has_header;
    struct tt_header header; /* of the next trace */
    struct tt_header current, first;
    tt_time base;     /* where the current trace's zero lies */
    tt_time previous; /* the last event's time, as written */
    tt_time latest;
    uint64_t count;
    uint64_t moved; /* traces that no header could place */
};

/* Returns what tt_dialect_read_header() does. */
int tt_segments_read_header(struct tt_segments *segments, struct tt_slice text);

static inline bool tt_segments_expect_raw(const struct tt_segments *segments) {
    return segments->has_header ? segments->header.is_raw : segments->current.is_raw;
}

static inline bool tt_segments_has_clock(const struct tt_header *header) {
    return header->has_start && header->ticks_per_second > 0;
}

/* With no header between two traces, the time goes back while the delta does not. */
static inline bool tt_segments_restarts(const struct tt_segments *segments, const struct tt_line *line) {
    return line->time < segments->previous && !line->steps_back;
}

/* For a raw event, or any that may start a trace. Gives a raw event its time, and returns whether the event
 * starts a trace after the first. */
bool tt_segments_settle(struct tt_segments *segments, struct tt_line *line, bool is_raw);

/* Moves the event's time to the file's timeline. Returns false if it is out of range there. */
static inline bool tt_segments_place(struct tt_segments *segments, struct tt_line *line) {
    segments->previous = line->time;
    line->time += segments->base;
    if (line->time >= TT_TEXT_TIME_LIMIT || line->time <= -TT_TEXT_TIME_LIMIT)
        return false;
    segments->latest = line->time > segments->latest ? line->time : segments->latest;
    return true;
}

#endif
