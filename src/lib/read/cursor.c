#include "read/cursor.h"

#include <stdlib.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/heap.h"
#include "read/faults.h"
#include "read/labels.h"
#include "read/placement.h"
#include "read/requests.h"
#include "read/source.h"
#include "read/steps.h"

enum { EVENTS_PER_PROGRESS = 1 << 14 };

struct input {
    struct tt_feed *feed;
    struct tt_event event; /* its next */
};

struct thread {
    struct tt_steps steps;
    /* It has a previous event, and nothing waits for the next: no gap, layer, cut span or hidden event. */
    bool is_plain;
};

struct cursor {
    struct tt_cursor outside;
    unsigned options;
    int status;

    TT_ARRAY(struct input) inputs;
    tt_heap heap;        /* of the inputs that have an event */
    bool first_is_spent; /* the event of the heap's first input has been used */

    TT_ARRAY(struct thread) threads;
    struct tt_spans spans;
    struct tt_requests requests;
    bool has_counters;

    uint64_t events_read;
    int until_progress;
};

static int lay_out(struct tt_trace *trace) {
    if (trace->is_laid_out)
        return 0;
    int status = tt_place_processes(trace);
    status = status ? status : tt_labels_assign(trace);
    trace->is_laid_out = !status;
    return status;
}

struct tt_cursor *tt_cursor_create(struct tt_trace *trace) {
    if (!trace || lay_out(trace))
        return NULL;
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor) {
        (void)tt_error_no_memory();
        return NULL;
    }
    cursor->outside = (struct tt_cursor){.trace = trace, .activity = "reading"};
    cursor->requests.spans = &cursor->spans;
    return &cursor->outside;
}

const struct tt_span *tt_cursor_cut_spans(struct tt_cursor *outside, const struct tt_thread *thread) {
    struct cursor *cursor = (struct cursor *)outside;
    tt_requests_break_off(&cursor->requests, thread->index);
    return tt_spans_hand_out(&cursor->spans, &cursor->requests.threads.items[thread->index].cut);
}

int tt_cursor_note_faults(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    for (size_t i = 0; i < cursor->threads.count; i++)
        tt_requests_break_off(&cursor->requests, i);
    outside->has_misplaced_ends = cursor->spans.faults.stranded;
    return tt_faults_note(outside->trace, &cursor->spans.faults, cursor->requests.in_doubt);
}

static void stop(struct cursor *cursor) {
    for (size_t i = 0; i < cursor->inputs.count; i++) {
        struct tt_feed *feed = cursor->inputs.items[i].feed;
        if (feed && feed->close)
            feed->close(feed);
    }
    for (size_t i = 0; i < cursor->threads.count; i++)
        free(cursor->threads.items[i].steps.counts);
    tt_requests_free(&cursor->requests);
    cursor->inputs.count = cursor->threads.count = cursor->heap.count = 0;
}

void tt_cursor_close(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    if (!cursor)
        return;
    stop(cursor);
    free(cursor->inputs.items);
    free(cursor->threads.items);
    free(cursor->heap.items);
    free(cursor);
}

int tt_cursor_status(const struct tt_cursor *cursor) {
    return ((const struct cursor *)cursor)->status;
}

/* Opens the feed of a source that has none, or resumes it, and puts it in the heap if it has an event. */
static int ready_input(struct cursor *cursor, size_t index) {
    struct tt_source *source = cursor->outside.trace->sources.items[index];
    struct input *input = &cursor->inputs.items[index];
    if (input->feed && !input->feed->resume)
        return 0;
    int status = input->feed ? input->feed->resume(input->feed) : source->open_feed(source, &input->feed);
    int got = status ? status : input->feed->next(input->feed, &input->event);
    if (got <= 0)
        return got;
    return tt_heap_push(&cursor->heap, (struct tt_heap_entry){input->event.time, index, input}) ? 0 : -ENOMEM;
}

static int ready_inputs(struct cursor *cursor) {
    struct tt_trace *trace = cursor->outside.trace;
    TT_ASSERT(!cursor->heap.count);
    int status = lay_out(trace);
    if (status)
        return status;
    if (!tt_array_extend(&cursor->threads, trace->threads.count) ||
        !tt_array_extend(&cursor->requests.threads, trace->threads.count) ||
        !tt_array_extend(&cursor->inputs, trace->sources.count))
        return -ENOMEM;
    cursor->first_is_spent = false;
    cursor->has_counters = trace->counters.keys.count;
    for (size_t i = 0; i < cursor->inputs.count && !status; i++)
        status = ready_input(cursor, i);
    return status;
}

int tt_cursor_start(struct tt_cursor *outside, unsigned options) {
    struct cursor *cursor = (struct cursor *)outside;
    stop(cursor);
    cursor->options = options;
    cursor->events_read = 0;
    cursor->until_progress = EVENTS_PER_PROGRESS;
    return cursor->status = ready_inputs(cursor);
}

int tt_cursor_resume(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    return cursor->status = cursor->status ? cursor->status : ready_inputs(cursor);
}

/* `got` is what the first input's next() returned. */
__attribute__((noinline)) static struct tt_event *reorder_inputs(struct cursor *cursor, int got) {
    tt_heap *heap = &cursor->heap;
    heap->items[0].time = ((struct input *)heap->items[0].item)->event.time;
    if (got > 0)
        tt_heap_settle(heap);
    else
        tt_heap_pop(heap);
    if (got < 0) {
        cursor->status = got;
        heap->count = 0;
    }
    return heap->count ? &((struct input *)heap->items[0].item)->event : NULL;
}

/* A feed's event is valid only until its next is read, so reading that waits until the next call. */
static inline struct tt_event *next_merged(struct cursor *cursor) {
    if (!cursor->heap.count || cursor->status)
        return NULL;
    struct input *input = cursor->heap.items[0].item;
    if (__builtin_expect(!cursor->first_is_spent, 0)) {
        cursor->first_is_spent = true;
        return &input->event;
    }
    int got = input->feed->next(input->feed, &input->event);
    return got > 0 && cursor->heap.count == 1 ? &input->event : reorder_inputs(cursor, got);
}

static inline bool is_wanted(const struct cursor *cursor, const struct tt_event *event) {
    return !cursor->outside.keep || cursor->outside.keep(cursor->outside.keep_context, event);
}

static bool take_layer(const struct cursor *cursor, struct thread *thread, struct tt_event *event) {
    tt_steps_add_layer(&thread->steps, event);
    thread->is_plain = false;
    event->gap = TT_GAP_NONE;
    event->step = event->off_cpu = 0;
    return cursor->options & TT_CURSOR_LAYERS && is_wanted(cursor, event);
}

static inline void finish_step(struct cursor *cursor, struct thread *thread, struct tt_whereabouts *where,
                               struct tt_event *event) {
    if (thread->is_plain && !event->overhead) {
        tt_steps_finish_plain(&thread->steps, event);
        return;
    }
    if (tt_steps_finish(&thread->steps, event))
        cursor->spans.status = -ENOMEM;
    if (!(event->flags & TT_EVENT_HAS_STEP) || !(event->overhead || cursor->has_counters))
        return;
    tt_spans_charge(&cursor->spans, tt_whereabouts_stack(where), event);
    if (where->request)
        where->request->overhead = tt_time_add(where->request->overhead, event->overhead);
}

/* The filter must see an end as its begin's, and a step belongs to where the thread was before the event. So
 * an event is first described, then filtered and given its step, and only then opens, closes, enters or
 * leaves. */
static inline bool take_event(struct cursor *cursor, struct thread *thread, struct tt_whereabouts *where,
                              struct tt_event *event) {
    struct tt_span_stack *stack = tt_whereabouts_stack(where);
    struct tt_ending ending = {0};
    if (event->kind == TT_EVENT_BEGIN && stack->size >= TT_EVENT_MAX_DEPTH) {
        tt_spans_make_room(&cursor->spans, stack, &where->cut);
        event->depth = stack->depth;
        event->flags |= stack->size == TT_EVENT_MAX_DEPTH ? TT_EVENT_TOO_DEEP : 0;
    } else if (event->kind == TT_EVENT_END) {
        tt_requests_find_span(&cursor->requests, event, &ending);
        tt_spans_describe_end(ending, event);
    } else if (tt_event_marks_request(event)) {
        tt_requests_describe(&cursor->requests, event);
    }

    bool is_shown = !event->site->is_unshown && is_wanted(cursor, event);
    if (is_shown)
        finish_step(cursor, thread, where, event);
    else if (tt_steps_pass_over(&thread->steps, event))
        cursor->spans.status = -ENOMEM;

    if (tt_event_opens_span(event))
        tt_spans_begin(&cursor->spans, stack, event, is_shown, where->strand);
    else if (event->kind == TT_EVENT_BEGIN)
        stack->too_deep++;
    else if (ending.span)
        tt_spans_end(&cursor->spans, ending, is_shown, event->duration, &where->cut);
    else if (tt_event_marks_request(event))
        tt_requests_follow(&cursor->requests, event, is_shown);

    if (is_shown && where->cut.first) {
        event->flags |= TT_EVENT_HAS_CUT;
        event->cut = tt_spans_hand_out(&cursor->spans, &where->cut);
    }
    thread->is_plain = is_shown && !cursor->outside.keep && !cursor->has_counters;
    cursor->status = cursor->spans.status;
    return is_shown;
}

/* Returns whether to hand the event out. */
static inline bool work_out(struct cursor *cursor, struct tt_event *event) {
    struct thread *thread = &cursor->threads.items[event->thread->index];
    struct tt_whereabouts *where = &cursor->requests.threads.items[event->thread->index];
    bool is_left_out =
        tt_event_marks_request(event) && event->site->is_turn != !!(cursor->options & TT_CURSOR_TURNS);
    if (is_left_out && event->site->is_turn)
        return cursor->options & TT_CURSOR_BARE_TURNS && is_wanted(cursor, event);
    if (cursor->spans.spent)
        tt_spans_recycle(&cursor->spans);
    if (event->gap) {
        thread->steps.gap = event->gap;
        thread->is_plain = false;
        tt_requests_break_off(&cursor->requests, event->thread->index);
    }
    if (is_left_out)
        return false;
    event->depth = tt_whereabouts_stack(where)->depth;
    event->request = where->request;
    return tt_event_is_layer(event) ? take_layer(cursor, thread, event)
                                    : take_event(cursor, thread, where, event);
}

static void show_progress(struct cursor *cursor) {
    const struct tt_cursor *outside = &cursor->outside;
    cursor->events_read += EVENTS_PER_PROGRESS - cursor->until_progress;
    cursor->until_progress = EVENTS_PER_PROGRESS;
    if (outside->progress)
        outside->progress(outside->progress_context, outside->activity, cursor->events_read,
                          outside->trace->event_count);
}

__attribute__((noinline)) static const struct tt_event *next_shown(struct cursor *cursor,
                                                                   struct tt_event *event) {
    for (; event; event = next_merged(cursor)) {
        if (--cursor->until_progress <= 0)
            show_progress(cursor);
        if (work_out(cursor, event))
            return cursor->status ? NULL : event;
    }
    return NULL;
}

/* The event has been given its depth and request. */
__attribute__((noinline)) static const struct tt_event *next_of_plain_thread(struct cursor *cursor,
                                                                             struct thread *thread,
                                                                             struct tt_whereabouts *where,
                                                                             struct tt_event *event) {
    struct tt_span_stack *stack = tt_whereabouts_stack(where);
    if (cursor->spans.spent)
        tt_spans_recycle(&cursor->spans);
    if (event->kind == TT_EVENT_BEGIN && stack->size < TT_EVENT_MAX_DEPTH && !event->site->is_unshown)
        tt_spans_begin(&cursor->spans, stack, event, true, where->strand);
    else if (event->kind != TT_EVENT_END || !tt_spans_end_innermost(&cursor->spans, stack, event))
        return next_shown(cursor, event);
    tt_steps_finish_plain(&thread->steps, event);
    return (cursor->status = cursor->spans.status) ? NULL : event;
}

/* Short cuts for points, and for spans that nest, on a thread with a plain step. In a trace with counters
 * every step is charged to a span, so no thread is plain. */
const struct tt_event *tt_cursor_next(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    struct tt_event *event = next_merged(cursor);
    if (!event)
        return NULL;
    struct thread *thread = &cursor->threads.items[event->thread->index];
    if (event->gap || event->overhead || !thread->is_plain || --cursor->until_progress <= 0)
        return next_shown(cursor, event);
    struct tt_whereabouts *where = &cursor->requests.threads.items[event->thread->index];
    event->depth = tt_whereabouts_stack(where)->depth;
    event->request = where->request;
    if (event->kind != TT_EVENT_POINT)
        return next_of_plain_thread(cursor, thread, where, event);
    tt_steps_finish_plain(&thread->steps, event);
    return event;
}
