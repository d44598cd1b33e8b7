/* The inside of a span while it is open, and how it goes on and off a stack. It is in a header so that the
 * cursor's short cuts for spans that nest need no call. */
#ifndef TT_READ_OPEN_SPAN_H
#define TT_READ_OPEN_SPAN_H

#include "base/assert.h"
#include "read/spans.h"

enum { TT_FEW_ARGUMENTS = 32 }; /* bytes */

struct tt_open_span {
    struct tt_span span;
    struct tt_open_span *outer; /* in its stack, shown or not */
    struct tt_open_span *next;  /* among the free, the spent or the cut */
    uint64_t outer_names;       /* a bit for the name of each span around it; names share bits */
    uint64_t key;               /* with its process */
    uint64_t number;            /* unless it took the short cut */
    bool is_shown;
    bool has_steps;            /* with counters: span.counts says all there is to say of its steps so far */
    bool has_namesake;         /* a span of its name was inside it */
    bool is_aside, is_waiting; /* it may be both set aside and in a list of the cut or the spent */
    _Alignas(uint64_t) uint8_t few_arguments[TT_FEW_ARGUMENTS];

    /* These outlive the span, so that the next one needs no allocation. */
    TT_ARRAY(uint8_t) many_arguments;
    struct tt_counts *sums;
};

static inline uint64_t tt_open_span_name_bit(const struct tt_open_span *span) {
    return UINT64_C(1) << span->span.name % 64;
}

static inline uint64_t tt_open_span_key_of(const struct tt_event *event) {
    return (uint64_t)event->thread->process->index << 32 | (uint32_t)event->key;
}

/* Opens the first of the free spans, which has the event's arguments at `arguments`. */
static inline void tt_spans_push(struct tt_spans *spans, struct tt_span_stack *stack, struct tt_event *event,
                                 const uint8_t *arguments, bool is_shown, bool is_in_request) {
    TT_ASSERT(stack->size < TT_EVENT_MAX_DEPTH && !stack->too_deep);
    struct tt_open_span *span = spans->free, *outer = stack->innermost;
    spans->free = span->next;
    /* Field by field, since GCC clears a whole structure of this size with an instruction that is slow to
     * start. */
    struct tt_span *shown = &span->span;
    shown->site = event->site;
    shown->begin = event->time;
    shown->arguments = arguments;
    shown->arguments_size = event->arguments_size;
    shown->depth = stack->depth;
    shown->is_kept = event->flags & TT_EVENT_KEPT;
    shown->is_in_request = is_in_request;
    shown->end_is_hidden = false;
    shown->cut_by = 0;
    shown->outer = !outer ? NULL : outer->is_shown ? &outer->span : outer->span.outer;
    shown->name = event->site->name_index;
    shown->mark = 0;
    shown->overhead = 0;
    shown->inner_time = shown->repeated_time = 0;
    shown->counts = NULL;
    shown->next_cut = NULL;
    span->outer = outer;
    span->outer_names = outer ? outer->outer_names | tt_open_span_name_bit(outer) : 0;
    span->key = tt_open_span_key_of(event);
    span->is_shown = is_shown;
    span->has_steps = span->has_namesake = false;
    stack->innermost = span;
    stack->size++;
    stack->depth += is_shown;
    event->span = &span->span;
}

/* Tells the nearest span of the same name how much of its time has been counted already. */
static inline void tt_open_span_tell_namesake(const struct tt_open_span *span, double time) {
    struct tt_open_span *outer = span->outer;
    while (outer && outer->span.name != span->span.name)
        outer = outer->outer;
    if (!outer)
        return;
    outer->span.repeated_time += time;
    outer->has_namesake = true;
}

/* Takes the innermost span off, and hands its times, but not its counts, to the one around it. `time` is its
 * own, if it has finished. An unfinished one hands on what had finished inside it. */
static inline struct tt_open_span *tt_spans_pop(struct tt_span_stack *stack, bool has_finished, double time) {
    struct tt_open_span *span = stack->innermost, *outer = span->outer;
    stack->innermost = outer;
    stack->size--;
    stack->depth -= span->is_shown;
    stack->too_deep = 0;
    TT_ASSERT(stack->depth == span->span.depth && !outer == !stack->size);
    if (!outer)
        return span;
    outer->span.inner_time += has_finished ? time : span->span.inner_time;
    outer->span.overhead = tt_time_add(outer->span.overhead, span->span.overhead);
    if (span->outer_names & tt_open_span_name_bit(span))
        tt_open_span_tell_namesake(span, has_finished ? time : span->span.repeated_time);
    return span;
}

static inline void tt_open_span_describe_end(struct tt_open_span *span, struct tt_event *event) {
    event->site = span->span.site->end;
    event->arguments = span->span.arguments;
    event->arguments_size = span->span.arguments_size;
    event->span = &span->span;
}

/* The short cuts, for events that are shown. Each returns false, having done nothing, if it will not do. The
 * first is for a BEGIN with a few words of arguments. */
static inline bool tt_spans_begin_plainly(struct tt_spans *spans, struct tt_span_stack *stack,
                                          struct tt_event *event, bool is_in_request) {
    const uint32_t word = sizeof(uint32_t), size = event->arguments_size;
    struct tt_open_span *span = spans->free;
    if (!span || size > TT_FEW_ARGUMENTS || size % word || stack->size >= TT_EVENT_MAX_DEPTH)
        return false;
    const uint8_t *arguments = event->arguments;
    tt_spans_push(spans, stack, event, span->few_arguments, true, is_in_request);
    for (size_t at = 0; at < size; at += word)
        memcpy(span->few_arguments + at, arguments + at, word);
    return true;
}

/* For an END that closes the innermost span, which is shown and has been charged nothing. It also describes
 * the END. The span is free at once, since only a later event can open another. */
static inline bool tt_spans_end_plainly(struct tt_spans *spans, struct tt_span_stack *stack,
                                        struct tt_event *event) {
    struct tt_open_span *span = stack->innermost;
    if (!span || !span->is_shown || span->has_steps || stack->too_deep)
        return false;
    if (event->flags & TT_EVENT_HAS_KEY ? (uint32_t)span->key != event->key
                                        : span->span.site->is_scope || stack->outliving)
        return false;
    event->duration = event->time - span->span.begin;
    tt_spans_pop(stack, true, (double)tt_time_subtract(event->duration, span->span.overhead));
    tt_open_span_describe_end(span, event);
    event->depth = span->span.depth;
    span->next = spans->free;
    spans->free = span;
    return true;
}

#endif
