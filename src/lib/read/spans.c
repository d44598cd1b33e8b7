#include "read/spans.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/assert.h"
#include "base/error.h"

struct tt_open_span {
    struct tt_span span;
    struct tt_open_span *outer, *next;
    bool is_shown;
    bool has_steps; /* with counters: `sums` holds something */

    /* These outlive the span, so that the next one needs no allocation. */
    TT_ARRAY(uint8_t) arguments;
    struct tt_counts *sums;
};

void tt_counts_add(struct tt_counts *sum, const struct tt_counts *part) {
    sum->counted &= part ? part->counted : 0;
    if (!part)
        return;
    sum->scaled |= part->scaled;
    sum->missed |= part->missed;
    for (uint32_t left = sum->counted; left; left &= left - 1)
        sum->values[__builtin_ctz(left)] += part->values[__builtin_ctz(left)];
}

static void append(struct tt_span_list *list, struct tt_open_span *span) {
    span->next = NULL;
    span->span.next_cut = NULL;
    if (list->first) {
        list->last->next = span;
        list->last->span.next_cut = &span->span;
    } else {
        list->first = span;
    }
    list->last = span;
}

static int add_counts(struct tt_open_span *span, const struct tt_counts *counts) {
    if (span->has_steps) {
        if (span->span.counts)
            tt_counts_add(span->sums, counts);
        return 0;
    }
    span->has_steps = true;
    if (!counts)
        return 0;
    if (!span->sums && !(span->sums = malloc(sizeof *span->sums)))
        return tt_error_no_memory();
    *span->sums = *counts;
    span->span.counts = span->sums;
    return 0;
}

int tt_spans_charge(struct tt_span_stack *stack, const struct tt_event *event) {
    struct tt_open_span *span = stack->innermost;
    if (!span)
        return 0;
    span->span.overhead = tt_time_add(span->span.overhead, event->overhead);
    return add_counts(span, event->counts);
}

void tt_spans_preview_begin(const struct tt_span_stack *stack, struct tt_event *event) {
    if (stack->size == TT_EVENT_MAX_DEPTH)
        event->flags |= TT_EVENT_TOO_DEEP;
}

int tt_spans_begin(struct tt_span_supply *supply, struct tt_span_stack *stack, struct tt_event *event,
                   bool is_shown) {
    if (event->flags & TT_EVENT_TOO_DEEP) {
        stack->too_deep++;
        return 0;
    }
    TT_ASSERT(stack->size < TT_EVENT_MAX_DEPTH && !stack->too_deep);
    if (!supply->free && !(supply->free = calloc(1, sizeof *supply->free)))
        return tt_error_no_memory();
    struct tt_open_span *span = supply->free;
    if (!tt_array_reserve(&span->arguments, event->arguments_size + 1))
        return -ENOMEM;
    supply->free = span->next;
    span->span =
        (struct tt_span){.site = event->site,
                         .begin = event->time,
                         .arguments = memcpy(span->arguments.items, event->arguments, event->arguments_size),
                         .arguments_size = event->arguments_size,
                         .depth = stack->depth,
                         .is_kept = event->flags & TT_EVENT_KEPT};
    span->outer = stack->innermost;
    span->is_shown = is_shown;
    span->has_steps = false;
    stack->innermost = span;
    stack->size++;
    stack->depth += is_shown;
    event->span = &span->span;
    return 0;
}

struct tt_open_span *tt_spans_preview_end(const struct tt_span_stack *stack, struct tt_event *event) {
    struct tt_open_span *span = stack->too_deep ? NULL : stack->innermost;
    bool closes = span && span->is_shown;
    event->flags |= closes ? 0 : TT_EVENT_ORPHAN;
    event->duration = closes ? event->time - span->span.begin : 0;
    if (span) {
        event->site = span->span.site->end;
        event->arguments = span->span.arguments;
        event->arguments_size = span->span.arguments_size;
        event->depth = span->span.depth;
        event->span = &span->span;
    }
    return span;
}

/* `time` is the part of the innermost span that counts as inner time of the one around it. */
static int pop(struct tt_span_stack *stack, double time) {
    struct tt_open_span *span = stack->innermost, *outer = span->outer;
    stack->innermost = outer;
    stack->size--;
    stack->depth -= span->is_shown;
    TT_ASSERT(stack->depth == span->span.depth && !outer == !stack->size);
    if (!outer)
        return 0;
    outer->span.inner_time += time;
    outer->span.overhead = tt_time_add(outer->span.overhead, span->span.overhead);
    return span->has_steps ? add_counts(outer, span->span.counts) : 0;
}

static void spend(struct tt_span_supply *supply, struct tt_open_span *span) {
    span->next = supply->spent;
    supply->spent = span;
}

static void cut_off(struct tt_span_supply *supply, struct tt_open_span *span, struct tt_span_list *cut) {
    if (span->is_shown)
        append(cut, span);
    else
        spend(supply, span);
}

int tt_spans_end(struct tt_span_supply *supply, struct tt_span_stack *stack, struct tt_open_span *span,
                 bool is_shown, tt_time duration, struct tt_span_list *cut) {
    if (!span) {
        stack->too_deep -= stack->too_deep > 0;
        return 0;
    }
    TT_ASSERT(span == stack->innermost);
    if (!is_shown || !span->is_shown) {
        cut_off(supply, span, cut);
        return pop(stack, span->span.inner_time);
    }
    spend(supply, span);
    return pop(stack, (double)tt_time_subtract(duration, span->span.overhead));
}

void tt_spans_cut_all(struct tt_span_supply *supply, struct tt_span_stack *stack, struct tt_span_list *cut) {
    for (struct tt_open_span *span = stack->innermost; span; span = span->outer)
        cut_off(supply, span, cut);
    *stack = (struct tt_span_stack){0};
}

const struct tt_span *tt_spans_hand_out(struct tt_span_supply *supply, struct tt_span_list *cut) {
    struct tt_open_span *first = cut->first;
    if (!first)
        return NULL;
    cut->last->next = supply->spent;
    supply->spent = first;
    *cut = (struct tt_span_list){0};
    return &first->span;
}

void tt_spans_recycle(struct tt_span_supply *supply) {
    while (supply->spent) {
        struct tt_open_span *span = supply->spent;
        supply->spent = span->next;
        span->next = supply->free;
        supply->free = span;
    }
}

void tt_spans_free(struct tt_span_supply *supply) {
    tt_spans_recycle(supply);
    for (struct tt_open_span *span = supply->free, *next; span; span = next) {
        next = span->next;
        free(span->arguments.items);
        free(span->sums);
        free(span);
    }
    supply->free = NULL;
}
