#include "read/cursor.h"

#include <stdlib.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/heap.h"
#include "read/labels.h"
#include "read/placement.h"
#include "read/source.h"
#include "read/spans.h"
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
    struct tt_span_stack spans;
    struct tt_span_list cut; /* since its last event that was handed out */
};

struct cursor {
    struct tt_cursor outside;
    unsigned options;
    int status;

    TT_ARRAY(struct input) inputs;
    tt_heap heap;        /* of the inputs that have an event */
    bool first_is_spent; /* the event of the heap's first input has been used */

    TT_ARRAY(struct thread) threads;
    struct tt_span_supply span_supply;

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
    return &cursor->outside;
}

const struct tt_span *tt_cursor_cut_spans(struct tt_cursor *outside, const struct tt_thread *which) {
    struct cursor *cursor = (struct cursor *)outside;
    struct thread *thread = &cursor->threads.items[which->index];
    tt_spans_cut_all(&cursor->span_supply, &thread->spans, &thread->cut);
    return tt_spans_hand_out(&cursor->span_supply, &thread->cut);
}

static void stop(struct cursor *cursor) {
    for (size_t i = 0; i < cursor->inputs.count; i++) {
        struct tt_feed *feed = cursor->inputs.items[i].feed;
        if (feed && feed->close)
            feed->close(feed);
    }
    for (size_t i = 0; i < cursor->threads.count; i++) {
        tt_cursor_cut_spans(&cursor->outside, cursor->outside.trace->threads.items[i]);
        free(cursor->threads.items[i].steps.counts);
    }
    cursor->inputs.count = cursor->threads.count = cursor->heap.count = 0;
}

void tt_cursor_close(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    if (!cursor)
        return;
    stop(cursor);
    tt_spans_free(&cursor->span_supply);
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
        !tt_array_extend(&cursor->inputs, trace->sources.count))
        return -ENOMEM;
    cursor->first_is_spent = false;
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

/* The step that ends at a BEGIN lies outside its span, and the one that ends at an END lies inside. */
static int take_event(struct cursor *cursor, struct thread *thread, struct tt_event *event, bool *is_shown) {
    struct tt_span_supply *supply = &cursor->span_supply;
    struct tt_open_span *ending = NULL;
    if (event->kind == TT_EVENT_BEGIN)
        tt_spans_preview_begin(&thread->spans, event);
    else if (event->kind == TT_EVENT_END)
        ending = tt_spans_preview_end(&thread->spans, event);

    *is_shown = is_wanted(cursor, event);
    int status =
        (*is_shown ? tt_steps_finish(&thread->steps, event) : tt_steps_pass_over(&thread->steps, event));
    bool has_counters = cursor->outside.trace->counters.keys.count;
    if (!status && (event->overhead || has_counters) && event->flags & TT_EVENT_HAS_STEP)
        status = tt_spans_charge(&thread->spans, event);

    if (!status && event->kind == TT_EVENT_BEGIN)
        status = tt_spans_begin(supply, &thread->spans, event, *is_shown);
    else if (!status && event->kind == TT_EVENT_END)
        status = tt_spans_end(supply, &thread->spans, ending, *is_shown, event->duration, &thread->cut);
    if (*is_shown && thread->cut.first) {
        event->flags |= TT_EVENT_HAS_CUT;
        event->cut = tt_spans_hand_out(supply, &thread->cut);
    }
    thread->is_plain = !cursor->outside.keep && !has_counters;
    return status;
}

/* Returns whether to hand the event out. */
static bool work_out(struct cursor *cursor, struct tt_event *event) {
    struct thread *thread = &cursor->threads.items[event->thread->index];
    tt_spans_recycle(&cursor->span_supply);
    if (event->gap) {
        thread->steps.gap = event->gap;
        tt_spans_cut_all(&cursor->span_supply, &thread->spans, &thread->cut);
    }
    event->depth = thread->spans.depth;
    if (tt_event_is_layer(event))
        return take_layer(cursor, thread, event);
    bool is_shown;
    cursor->status = take_event(cursor, thread, event, &is_shown);
    return is_shown;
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

/* A short cut for a point event with a plain step. In a trace with counters every step is charged to a span,
 * so no thread is plain. */
const struct tt_event *tt_cursor_next(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    struct tt_event *event = next_merged(cursor);
    if (!event)
        return NULL;
    struct thread *thread = &cursor->threads.items[event->thread->index];
    if (event->kind != TT_EVENT_POINT || event->gap || event->overhead || !thread->is_plain ||
        --cursor->until_progress <= 0)
        return next_shown(cursor, event);
    event->flags |= TT_EVENT_HAS_STEP;
    event->depth = thread->spans.depth;
    event->step = event->time - thread->steps.previous;
    event->off_cpu = 0;
    thread->steps.previous = event->time;
    return event;
}
