/* Pairs the ends of spans with their begins, and adds up what happens in between. This is the only place that
 * knows which spans are open.
 *
 * A stack holds every open span, shown or hidden by a filter, since a hidden one must still take its own end.
 * A step is charged to the innermost span, which hands its sums to the one around it as it leaves the stack.
 * So a step costs the same at any depth.
 *
 * An end may find its span below others. Those are *cut*: a longjmp has left them, or they belong to a
 * coroutine that is suspended. Nothing tells the two apart yet, so a scope is *set aside* in case its end
 * comes. A span that TimeTrace_begin() opened may also *outlive* the function that called it. */
#ifndef TT_READ_SPANS_H
#define TT_READ_SPANS_H

#include "base/array.h"
#include "base/map.h"
#include "read/event.h"

/* The oldest that is set aside makes room for the next. */
enum { TT_SPANS_MOST_ASIDE = 65536 };

struct tt_open_span;

/* Zeroed, each of these is empty. */
struct tt_span_stack {
    struct tt_open_span *innermost;
    uint32_t size;                  /* at most TT_EVENT_MAX_DEPTH */
    uint32_t depth;                 /* how many of them are shown */
    uint64_t too_deep;              /* begins that found it full, and have not ended */
    struct tt_open_span *outliving; /* the latest to begin first; they are no longer on the stack */
    uint32_t outliving_count;
};

/* Shown spans that were cut, and wait for their thread's next event. */
struct tt_cut_spans {
    struct tt_open_span *first, *last;
};

/* Spans that did not nest. Each count has the site of one of them. */
struct tt_span_faults {
    uint64_t cut_scopes, late_scopes;
    uint64_t stranded; /* opened by TimeTrace_begin(), and left open where that shifts other spans' ends */
    uint64_t outliving;
    const struct tt_site *cut_site, *late_site, *stranded_site, *outliving_site;
};

/* A bit for each span that tt_spans_begin() opened, by its number: it is unended. */
typedef TT_ARRAY(uint8_t) tt_span_bits;

static inline bool tt_span_bits_has(const tt_span_bits *bits, uint64_t number) {
    return number / 8 < bits->count && bits->items[number / 8] >> number % 8 & 1;
}

/* What a cursor's stacks share. */
struct tt_spans {
    struct tt_open_span *free;
    struct tt_open_span *spent;            /* the event that was last handed out may still point to these */
    TT_ARRAY(struct tt_open_span *) aside; /* a ring; NULL where one has ended */
    uint64_t aside_count;
    struct tt_map aside_places; /* process and key -> place + 1 */
    struct tt_span_faults faults;
    uint64_t next_number;
    tt_span_bits *unended; /* where to list them, or NULL; while it is set, no span takes a short cut */
    int status;            /* 0, or -ENOMEM if any call below ran out of memory */
};

/* What an END closes. `stack` is NULL for a span that was set aside, or that has outlived its function. */
struct tt_ending {
    struct tt_open_span *span;
    struct tt_span_stack *stack;
    struct tt_span_stack *outlived; /* where the second kind is listed */
};

/* Each returns whether it found one: the span with the key; the innermost that is no scope; the innermost
 * that is no function. */
bool tt_spans_find_key(struct tt_span_stack *stack, uint32_t key, struct tt_ending *ending);
bool tt_spans_find_plain(struct tt_span_stack *stack, struct tt_ending *ending);
bool tt_spans_find_innermost(struct tt_span_stack *stack, struct tt_ending *ending);
bool tt_spans_find_aside(const struct tt_spans *spans, const struct tt_event *end, struct tt_ending *ending);

/* Gives an END its span's site, arguments, depth and duration, or flags it as an orphan. */
void tt_spans_describe_end(struct tt_ending ending, struct tt_event *event);

/* For a stack that has reached its limit: cuts its innermost scopes, which longjmp may have piled up. */
void tt_spans_make_room(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_cut_spans *cut);

/* Charges the step that ends at this event. */
void tt_spans_charge(struct tt_spans *spans, struct tt_span_stack *stack, const struct tt_event *event);

/* The stack must have room. */
void tt_spans_begin(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_event *event,
                    bool is_shown, bool is_in_request);

/* A shown span whose END is hidden is cut too. */
void tt_spans_end(struct tt_spans *spans, struct tt_ending ending, bool is_shown, tt_time duration,
                  struct tt_cut_spans *cut);

/* Both empty the stack: the first when its request is over, and the second when its history breaks off. */
void tt_spans_leave_behind(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_cut_spans *cut);
void tt_spans_break_off(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_cut_spans *cut);

/* Empties the list, and returns its first span, or NULL. They last until tt_spans_recycle(). */
const struct tt_span *tt_spans_hand_out(struct tt_spans *spans, struct tt_cut_spans *cut);

void tt_spans_recycle(struct tt_spans *spans);

/* Every stack and list must be empty. Leaves it zeroed. */
void tt_spans_free(struct tt_spans *spans);

/* Adds one step's counts to a sum over several. `part` is NULL for a step that has none. */
void tt_counts_add(struct tt_counts *sum, const struct tt_counts *part);

#endif
