#include "analyze/spans.h"

#include <stdlib.h>

#include "base/error.h"

static uint64_t *counts_at(const struct tt_spans *spans, const struct tt_rows *rows, size_t depth) {
    return spans->counts.items + depth * rows->counters->keys.count;
}

static void add_to_innermost(struct tt_spans *spans, const struct tt_rows *rows, tt_time overhead,
                             uint32_t counted, const uint64_t *values) {
    size_t depth = spans->open.count - 1;
    struct tt_open_span *span = &spans->open.items[depth];
    span->overhead = tt_time_sum(span->overhead, overhead);
    span->counted &= counted;
    for (size_t i = 0; span->counted && i < rows->counters->keys.count; i++)
        if (span->counted >> i & 1)
            counts_at(spans, rows, depth)[i] += values[i];
}

void tt_spans_add_step(struct tt_spans *spans, const struct tt_rows *rows, const struct tt_event *event) {
    static const struct tt_counts none;
    const struct tt_counts *counts = event->counts ? event->counts : &none;
    if (spans->open.count)
        add_to_innermost(spans, rows, event->overhead, counts->counted, counts->values);
}

/* Hands what the innermost span gathered to the one around it. */
static inline void pop(struct tt_spans *spans, const struct tt_rows *rows, double time) {
    size_t depth = --spans->open.count;
    if (!depth)
        return;
    const struct tt_open_span *span = &spans->open.items[depth];
    spans->open.items[depth - 1].child_total += time;
    if (span->overhead || rows->counters->keys.count)
        add_to_innermost(spans, rows, span->overhead, span->counted,
                         span->counted ? counts_at(spans, rows, depth) : NULL);
}

int tt_spans_abandon(struct tt_spans *spans, struct tt_rows *rows, size_t depth) {
    while (spans->open.count > depth) {
        const struct tt_open_span *span = &spans->open.items[spans->open.count - 1];
        if (!span->is_kept) {
            struct tt_gathered_row *row = tt_rows_find(rows, TT_ROW_SPAN, span->name, span->site);
            if (!row)
                return -ENOMEM;
            row->unfinished++;
        }
        pop(spans, rows, span->child_total);
    }
    return 0;
}

int tt_spans_begin(struct tt_spans *spans, struct tt_rows *rows, const struct tt_event *event,
                   uint32_t name) {
    if (event->flags & TT_EVENT_TOO_DEEP)
        return 0;
    if (spans->open.count > event->depth && tt_spans_abandon(spans, rows, event->depth))
        return -ENOMEM;
    size_t depth = spans->open.count, counters = rows->counters->keys.count;
    if (!tt_array_reserve(&spans->open, depth + 1) ||
        (counters && !tt_array_reserve(&spans->counts, (depth + 1) * counters)))
        return -ENOMEM;
    if (counters)
        memset(counts_at(spans, rows, depth), 0, counters * sizeof(uint64_t));
    spans->open.items[spans->open.count++] = (struct tt_open_span){.site = event->site,
                                                                   .name = name,
                                                                   .counted = counters ? UINT32_MAX : 0,
                                                                   .is_kept = event->flags & TT_EVENT_KEPT};
    return 0;
}

int tt_spans_end(struct tt_spans *spans, struct tt_rows *rows, const struct tt_event *event) {
    size_t depth = event->depth;
    if (spans->open.count > depth + 1 && tt_spans_abandon(spans, rows, depth + 1))
        return -ENOMEM;
    if (spans->open.count != depth + 1)
        return 0;
    const struct tt_open_span *span = &spans->open.items[depth];
    tt_time time = tt_time_less(event->duration, span->overhead);
    if (!span->is_kept && !(event->flags & TT_EVENT_KEPT)) {
        struct tt_gathered_row *row = tt_rows_find(rows, TT_ROW_SPAN, span->name, span->site);
        /* Long spans are the likeliest to hold the recorder's work, so leaving those out would bias more. */
        if (!row || tt_samples_add(&row->time, time) ||
            (span->counted &&
             tt_rows_add_counts(rows, row, span->counted, counts_at(spans, rows, depth), true)))
            return -ENOMEM;
        row->self += (double)time - span->child_total;
    }
    pop(spans, rows, (double)time);
    return 0;
}

void tt_spans_free(struct tt_spans *spans) {
    free(spans->open.items);
    free(spans->counts.items);
}
