/* Pairs the ends of spans with their begins, and adds up what happens in between. This is the only place that
 * knows which spans are open.
 *
 * A stack holds every open span, shown or hidden by a filter, since a hidden one must still take its own end.
 * A step is charged to the innermost span, which hands its sums to the one around it as it leaves the stack.
 * So a step costs the same at any depth. */
#ifndef TT_READ_SPANS_H
#define TT_READ_SPANS_H

#include "read/event.h"

struct tt_open_span;

/* Zeroed, each of these is empty. */
struct tt_span_stack {
    struct tt_open_span *innermost;
    uint32_t size;     /* at most TT_EVENT_MAX_DEPTH */
    uint32_t depth;    /* how many of them are shown */
    uint64_t too_deep; /* begins that found it full, and have not ended */
};

struct tt_span_list {
    struct tt_open_span *first, *last;
};

/* The spans that are in no stack. */
struct tt_span_supply {
    struct tt_open_span *free;
    struct tt_open_span *spent; /* the event that was last handed out may still point to these */
};

/* For a BEGIN: flags it if it is too deep. */
void tt_spans_preview_begin(const struct tt_span_stack *stack, struct tt_event *event);

/* For an END: finds its span, and gives it that span's site, arguments, depth and duration, or flags it as an
 * orphan. Returns the span, or NULL. */
struct tt_open_span *tt_spans_preview_end(const struct tt_span_stack *stack, struct tt_event *event);

/* Charges the step that ends at this event. Returns 0 or -ENOMEM, as do those below. */
int tt_spans_charge(struct tt_span_stack *stack, const struct tt_event *event);

int tt_spans_begin(struct tt_span_supply *supply, struct tt_span_stack *stack, struct tt_event *event,
                   bool is_shown);

/* `span` is what the preview found. A shown span whose END is hidden goes to `cut`. */
int tt_spans_end(struct tt_span_supply *supply, struct tt_span_stack *stack, struct tt_open_span *span,
                 bool is_shown, tt_time duration, struct tt_span_list *cut);

/* Empties the stack. Its shown spans go to `cut`. */
void tt_spans_cut_all(struct tt_span_supply *supply, struct tt_span_stack *stack, struct tt_span_list *cut);

/* Empties the list, and returns its first span, or NULL. They last until tt_spans_recycle(). */
const struct tt_span *tt_spans_hand_out(struct tt_span_supply *supply, struct tt_span_list *cut);

void tt_spans_recycle(struct tt_span_supply *supply);
void tt_spans_free(struct tt_span_supply *supply);

/* Adds one step's counts to a sum over several. `part` is NULL for a step that has none. */
void tt_counts_add(struct tt_counts *sum, const struct tt_counts *part);

#endif
