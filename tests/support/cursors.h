/* For tests that read each trace with one cursor: the cursor is found by its trace. */
#ifndef TESTS_CURSORS_H
#define TESTS_CURSORS_H

#include <stdlib.h>

#include "read/cursor.h"

static __thread struct tt_cursor *open_cursors[4];

static inline struct tt_cursor **cursor_slot(const struct tt_trace *trace) {
    for (size_t i = 0; i < TT_COUNT(open_cursors); i++)
        if ((open_cursors[i] ? open_cursors[i]->trace : NULL) == trace)
            return &open_cursors[i];
    return NULL;
}

static inline struct tt_cursor *cursor_of(struct tt_trace *trace) {
    struct tt_cursor **slot = cursor_slot(trace) ? cursor_slot(trace) : cursor_slot(NULL);
    if (!slot || (!*slot && !(*slot = tt_cursor_create(trace))))
        abort();
    return *slot;
}

static inline int start_reading(struct tt_trace *trace) {
    return tt_cursor_start(cursor_of(trace), TT_CURSOR_LAYERS);
}

static inline const struct tt_event *read_event(struct tt_trace *trace) {
    return tt_cursor_next(cursor_of(trace));
}

static inline int reading_status(struct tt_trace *trace) {
    return tt_cursor_status(cursor_of(trace));
}

static inline void stop_reading(struct tt_trace *trace) {
    struct tt_cursor **slot = cursor_slot(trace);
    if (slot) {
        tt_cursor_close(*slot);
        *slot = NULL;
    }
    tt_trace_close(trace);
}

#endif
