#include "read/spans.h"

#include <stdlib.h>

#include "base/error.h"
#include "read/open_span.h"

void tt_counts_add(struct tt_counts *sum, const struct tt_counts *part) {
    sum->counted &= part ? part->counted : 0;
    if (!part)
        return;
    sum->scaled |= part->scaled;
    sum->missed |= part->missed;
    for (uint32_t left = sum->counted; left; left &= left - 1)
        sum->values[__builtin_ctz(left)] += part->values[__builtin_ctz(left)];
}

static void add_counts(struct tt_spans *spans, struct tt_open_span *span, const struct tt_counts *counts) {
    if (span->span.counts) {
        tt_counts_add(span->sums, counts);
    } else if (!span->has_steps && counts) {
        if (span->sums || (span->sums = malloc(sizeof *span->sums)))
            span->span.counts = memcpy(span->sums, counts, sizeof *counts);
        else
            spans->status = tt_error_no_memory();
    }
    span->has_steps = true;
}

void tt_spans_charge(struct tt_spans *spans, struct tt_span_stack *stack, const struct tt_event *event) {
    struct tt_open_span *span = stack->innermost;
    if (!span)
        return;
    span->span.overhead = tt_time_add(span->span.overhead, event->overhead);
    add_counts(spans, span, event->counts);
}

void tt_spans_begin(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_event *event,
                    bool is_shown, bool is_in_request) {
    struct tt_open_span *span = spans->free ? spans->free : (spans->free = calloc(1, sizeof *span));
    size_t size = event->arguments_size;
    if (!span || (size > TT_FEW_ARGUMENTS && !tt_array_reserve(&span->many_arguments, size))) {
        spans->status = tt_error_no_memory();
        return;
    }
    uint8_t *arguments = size > TT_FEW_ARGUMENTS ? span->many_arguments.items : span->few_arguments;
    span->number = spans->next_number++;
    tt_spans_push(spans, stack, event, memcpy(arguments, event->arguments, size), is_shown, is_in_request);
}

static bool found(struct tt_ending *ending, struct tt_open_span *span, struct tt_span_stack *stack) {
    *ending = (struct tt_ending){span, stack, NULL};
    return span;
}

bool tt_spans_find_key(struct tt_span_stack *stack, uint32_t key, struct tt_ending *ending) {
    struct tt_open_span *span = stack->innermost;
    while (span && (uint32_t)span->key != key)
        span = span->outer;
    return found(ending, span, stack);
}

bool tt_spans_find_plain(struct tt_span_stack *stack, struct tt_ending *ending) {
    struct tt_open_span *span = stack->innermost;
    while (span && span->span.site->is_scope)
        span = span->outer;
    struct tt_open_span *outliving = stack->outliving;
    if (!outliving || (span && span->span.begin >= outliving->span.begin))
        return found(ending, span, stack);
    *ending = (struct tt_ending){outliving, .outlived = stack};
    return true;
}

bool tt_spans_find_innermost(struct tt_span_stack *stack, struct tt_ending *ending) {
    struct tt_open_span *span = stack->innermost;
    while (span && span->span.site->is_function)
        span = span->outer;
    return found(ending, span, stack);
}

bool tt_spans_find_aside(const struct tt_spans *spans, const struct tt_event *end, struct tt_ending *ending) {
    size_t place = tt_map_get(&spans->aside_places, tt_open_span_key_of(end));
    return found(ending, place ? spans->aside.items[place - 1] : NULL, NULL);
}

void tt_spans_describe_end(struct tt_ending ending, struct tt_event *event) {
    struct tt_open_span *span = ending.span;
    bool closes = span && span->is_shown;
    event->flags |= !closes ? TT_EVENT_ORPHAN : ending.stack ? 0 : TT_EVENT_LATE;
    event->duration = closes ? event->time - span->span.begin : 0;
    if (!span)
        return;
    tt_open_span_describe_end(span, event);
    event->depth = ending.stack ? span->span.depth : event->depth;
}

static void spend(struct tt_spans *spans, struct tt_open_span *span) {
    if (span->is_waiting)
        return;
    span->is_waiting = true;
    span->next = spans->spent;
    spans->spent = span;
}

static void add_to_cut(struct tt_spans *spans, struct tt_open_span *span, struct tt_cut_spans *cut) {
    if (!span->is_shown) {
        spend(spans, span);
        return;
    }
    span->is_waiting = true;
    span->next = NULL;
    if (cut->first) {
        cut->last->next = span;
        cut->last->span.next_cut = &span->span;
    } else {
        cut->first = span;
    }
    cut->last = span;
}

static void take_from_aside(struct tt_spans *spans, struct tt_open_span *span) {
    spans->aside.items[tt_map_get(&spans->aside_places, span->key) - 1] = NULL;
    tt_map_remove(&spans->aside_places, span->key);
    span->is_aside = false;
    spend(spans, span);
}

static void set_aside(struct tt_spans *spans, struct tt_open_span *span) {
    size_t place = spans->aside_count++ % TT_SPANS_MOST_ASIDE,
           twin = tt_map_get(&spans->aside_places, span->key);
    if (twin)
        take_from_aside(spans, spans->aside.items[twin - 1]);
    if (place < spans->aside.count && spans->aside.items[place])
        take_from_aside(spans, spans->aside.items[place]);
    if (!tt_array_extend(&spans->aside, place + 1) ||
        tt_map_set(&spans->aside_places, span->key, place + 1)) {
        spans->status = -ENOMEM;
        return;
    }
    spans->aside.items[place] = span;
    span->is_aside = true;
    span->span.counts = NULL; /* its later steps are charged elsewhere */
}

static struct tt_open_span *pop(struct tt_spans *spans, struct tt_span_stack *stack, bool has_finished,
                                double time) {
    struct tt_open_span *span = tt_spans_pop(stack, has_finished, time);
    if (span->outer && span->has_steps)
        add_counts(spans, span->outer, span->span.counts);
    return span;
}

static void set_unended(struct tt_spans *spans, const struct tt_open_span *span, bool is_unended) {
    if (!spans->unended)
        return;
    uint8_t *bits = tt_array_at(spans->unended, span->number / 8), bit = (uint8_t)(1 << span->number % 8);
    if (bits)
        *bits = is_unended ? *bits | bit : *bits & ~bit;
    else
        spans->status = -ENOMEM;
}

static void count_fault(struct tt_spans *spans, const struct tt_open_span *span) {
    struct tt_span_faults *faults = &spans->faults;
    const struct tt_site *site = span->span.site;
    set_unended(spans, span, true);
    ++*(site->is_scope ? &faults->cut_scopes : &faults->stranded);
    *(site->is_scope ? &faults->cut_site : &faults->stranded_site) = site;
}

static void cut_innermost(struct tt_spans *spans, struct tt_span_stack *stack, enum tt_cut cause,
                          struct tt_cut_spans *cut) {
    struct tt_open_span *span = pop(spans, stack, false, 0);
    span->span.cut_by = cause;
    count_fault(spans, span);
    if (span->span.site->is_scope)
        set_aside(spans, span);
    add_to_cut(spans, span, cut);
}

/* The function that called TimeTrace_begin() returns. Without the hooks, the span would still be open. */
static void let_outlive(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_cut_spans *cut) {
    struct tt_open_span *span = pop(spans, stack, false, 0), **place = &stack->outliving;
    while (*place && (*place)->span.begin >= span->span.begin)
        place = &(*place)->outer;
    span->outer = *place;
    *place = span;
    stack->outliving_count++;
    span->is_aside = true;
    span->span.cut_by = TT_CUT_BY_OUTER;
    span->span.counts = NULL; /* its later steps are charged elsewhere */
    add_to_cut(spans, span, cut);
}

static void take_outliving(struct tt_spans *spans, struct tt_span_stack *stack) {
    struct tt_open_span *span = stack->outliving;
    stack->outliving = span->outer;
    stack->outliving_count--;
    span->is_aside = false;
    spend(spans, span);
}

static void empty_rest(struct tt_spans *spans, struct tt_span_stack *stack) {
    while (stack->outliving)
        take_outliving(spans, stack);
    stack->too_deep = 0;
}

void tt_spans_make_room(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_cut_spans *cut) {
    while (!stack->too_deep && stack->innermost && stack->innermost->span.site->is_scope)
        cut_innermost(spans, stack, TT_CUT_BY_DEPTH, cut);
}

void tt_spans_end(struct tt_spans *spans, struct tt_ending ending, bool is_shown, tt_time duration,
                  struct tt_cut_spans *cut) {
    struct tt_open_span *span = ending.span;
    if (ending.outlived) {
        spans->faults.outliving++;
        spans->faults.outliving_site = span->span.site;
        take_outliving(spans, ending.outlived);
        return;
    }
    if (!ending.stack) {
        set_unended(spans, span, false);
        spans->faults.cut_scopes--;
        spans->faults.late_scopes++;
        spans->faults.late_site = span->span.site;
        take_from_aside(spans, span);
        return;
    }
    for (struct tt_span_stack *stack = ending.stack; stack->innermost != span;) {
        if (span->span.site->is_function && !stack->innermost->span.site->is_scope &&
            stack->outliving_count < TT_EVENT_MAX_DEPTH)
            let_outlive(spans, stack, cut);
        else
            cut_innermost(spans, stack, TT_CUT_BY_OUTER, cut);
    }
    bool has_finished = is_shown && span->is_shown;
    pop(spans, ending.stack, has_finished, (double)tt_time_subtract(duration, span->span.overhead));
    span->span.end_is_hidden = !is_shown;
    if (has_finished)
        spend(spans, span);
    else
        add_to_cut(spans, span, cut);
}

void tt_spans_leave_behind(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_cut_spans *cut) {
    while (stack->innermost)
        cut_innermost(spans, stack, TT_CUT_BY_REQUEST, cut);
    empty_rest(spans, stack);
}

/* Some spans are open wherever history ends, and that is no fault. One whose name began again inside it was
 * probably left by a jump, though a recursion in progress looks the same. */
void tt_spans_break_off(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_cut_spans *cut) {
    while (stack->innermost) {
        struct tt_open_span *span = pop(spans, stack, false, 0);
        if (span->has_namesake && !span->span.site->is_function)
            count_fault(spans, span);
        add_to_cut(spans, span, cut);
    }
    empty_rest(spans, stack);
}

const struct tt_span *tt_spans_hand_out(struct tt_spans *spans, struct tt_cut_spans *cut) {
    struct tt_open_span *first = cut->first;
    if (!first)
        return NULL;
    cut->last->next = spans->spent;
    spans->spent = first;
    *cut = (struct tt_cut_spans){0};
    return &first->span;
}

void tt_spans_recycle(struct tt_spans *spans) {
    for (struct tt_open_span *span = spans->spent, *next; span; span = next) {
        next = span->next;
        span->is_waiting = false;
        if (span->is_aside)
            continue;
        span->next = spans->free;
        spans->free = span;
    }
    spans->spent = NULL;
}

void tt_spans_free(struct tt_spans *spans) {
    for (size_t i = 0; i < spans->aside.count; i++)
        if (spans->aside.items[i])
            take_from_aside(spans, spans->aside.items[i]);
    tt_spans_recycle(spans);
    for (struct tt_open_span *span = spans->free, *next; span; span = next) {
        next = span->next;
        free(span->many_arguments.items);
        free(span->sums);
        free(span);
    }
    free(spans->aside.items);
    tt_map_free(&spans->aside_places);
    *spans = (struct tt_spans){0};
}
