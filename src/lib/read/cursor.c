/* Merges the sources, pairs spans, filters, and works out each event's step. */
#include "read/cursor.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/heap.h"

enum { EVENTS_PER_PROGRESS = 1 << 14 };

struct input {
    struct tt_source *source;
    struct tt_event event;
};

struct open_span {
    const struct tt_site *site;
    tt_time time;
    uint32_t arguments_at;
    bool is_shown;
};

struct thread_state {
    tt_time previous;
    bool has_previous;
    bool is_plain; /* it has a previous event, and nothing is carried over to the next */
    /* Since the last event that was handed out: */
    uint8_t gap;
    bool has_passed_over;
    tt_time overhead, off_cpu;
    struct tt_counts *counts;

    uint32_t shown_depth;
    uint64_t too_deep;
    TT_ARRAY(struct open_span) spans;
    TT_ARRAY(uint8_t) arguments; /* of the open spans */
};

struct tt_stream {
    TT_ARRAY(struct input) inputs;
    tt_heap heap;
    struct thread_state *threads;
    size_t thread_count;
    bool (*keep)(void *context, const struct tt_event *event);
    void *keep_context;
    bool is_laid_out, first_is_spent;
    int status;
    uint64_t events_read;
    int until_progress;
};

struct tt_stream *tt_stream_create(void) {
    return calloc(1, sizeof(struct tt_stream));
}

static void release_threads(struct tt_stream *stream) {
    for (size_t i = 0; i < stream->thread_count; i++) {
        free(stream->threads[i].spans.items);
        free(stream->threads[i].arguments.items);
        free(stream->threads[i].counts);
    }
    free(stream->threads);
    stream->threads = NULL;
    stream->thread_count = 0;
}

void tt_stream_close(struct tt_stream *stream) {
    for (size_t i = 0; i < stream->inputs.count; i++)
        stream->inputs.items[i].source->close(stream->inputs.items[i].source);
    release_threads(stream);
    free(stream->inputs.items);
    free(stream->heap.items);
    free(stream);
}

int tt_trace_add_source(struct tt_trace *trace, struct tt_source *source) {
    struct input *input = tt_array_push(&trace->stream->inputs);
    if (!input) {
        source->close(source);
        return -ENOMEM;
    }
    input->source = source;
    return 0;
}

void tt_trace_set_filter(struct tt_trace *trace, bool (*keep)(void *context, const struct tt_event *event),
                         void *context) {
    trace->stream->keep = keep;
    trace->stream->keep_context = context;
}

int tt_trace_status(const struct tt_trace *trace) {
    return trace->stream->status;
}

static int start(struct tt_trace *trace, struct tt_stream *stream) {
    int status = 0;
    if (!stream->is_laid_out && ((status = tt_timeline_build(trace)) || (status = tt_tags_assign(trace))))
        return status;
    stream->is_laid_out = true;
    stream->first_is_spent = false;
    stream->until_progress = EVENTS_PER_PROGRESS;
    stream->heap.count = stream->events_read = 0;
    release_threads(stream);
    if (!(stream->threads = calloc(trace->threads.count + 1, sizeof *stream->threads)))
        return tt_error_no_memory();
    stream->thread_count = trace->threads.count;
    for (size_t i = 0; i < stream->inputs.count; i++) {
        struct input *input = &stream->inputs.items[i];
        if ((status = input->source->start(input->source)) ||
            (status = input->source->next(input->source, &input->event)) < 0)
            return status;
        if (status && !tt_heap_push(&stream->heap, (struct tt_heap_entry){input->event.time, i, input}))
            return -ENOMEM;
    }
    return 0;
}

int tt_trace_start(struct tt_trace *trace) {
    return trace->stream->status = start(trace, trace->stream);
}

/* `got` is what the first input's next() returned. */
__attribute__((noinline)) static struct tt_event *reorder_inputs(struct tt_stream *stream, int got) {
    tt_heap *heap = &stream->heap;
    heap->items[0].time = ((struct input *)heap->items[0].item)->event.time;
    if (got > 0)
        tt_heap_settle(heap);
    else
        tt_heap_pop(heap);
    if (got < 0) {
        stream->status = got;
        heap->count = 0;
    }
    return heap->count ? &((struct input *)heap->items[0].item)->event : NULL;
}

/* A source's event stays valid until its next one is read, so that waits until the next call. */
static inline struct tt_event *next_merged(struct tt_stream *stream) {
    if (!stream->heap.count || stream->status)
        return NULL;
    struct input *input = stream->heap.items[0].item;
    if (__builtin_expect(!stream->first_is_spent, 0)) {
        stream->first_is_spent = true;
        return &input->event;
    }
    int got = input->source->next(input->source, &input->event);
    return got > 0 && stream->heap.count == 1 ? &input->event : reorder_inputs(stream, got);
}

static inline bool is_wanted(const struct tt_stream *stream, const struct tt_event *event) {
    return !stream->keep || stream->keep(stream->keep_context, event);
}

static bool open_span(struct tt_stream *stream, struct thread_state *thread, struct tt_event *event) {
    bool is_shown = is_wanted(stream, event);
    if (thread->spans.count == TT_EVENT_MAX_DEPTH) {
        thread->too_deep++;
        event->flags |= TT_EVENT_TOO_DEEP;
        return is_shown;
    }
    size_t at = thread->arguments.count;
    if (!tt_array_reserve(&thread->spans, thread->spans.count + 1) ||
        !tt_array_reserve(&thread->arguments, at + event->arguments_size + 1)) {
        stream->status = -ENOMEM;
        return false;
    }
    memcpy(thread->arguments.items + at, event->arguments, event->arguments_size);
    thread->arguments.count += event->arguments_size;
    thread->spans.items[thread->spans.count++] =
        (struct open_span){event->site, event->time, (uint32_t)at, is_shown};
    thread->shown_depth += is_shown;
    return is_shown;
}

static bool close_span(struct tt_stream *stream, struct thread_state *thread, struct tt_event *event) {
    event->duration = 0;
    if (thread->too_deep || !thread->spans.count) {
        thread->too_deep -= thread->too_deep > 0;
        event->flags |= TT_EVENT_ORPHAN;
        return is_wanted(stream, event);
    }
    const struct open_span *span = &thread->spans.items[--thread->spans.count];
    event->site = span->site->end;
    event->arguments = thread->arguments.items + span->arguments_at;
    event->arguments_size = (uint32_t)thread->arguments.count - span->arguments_at;
    thread->arguments.count = span->arguments_at;
    event->depth = thread->shown_depth -= span->is_shown;
    if (span->is_shown)
        event->duration = event->time - span->time;
    else
        event->flags |= TT_EVENT_ORPHAN;
    return is_wanted(stream, event);
}

static tt_time add_times(tt_time a, tt_time b) {
    return a + b < TT_TIME_LIMIT ? a + b : TT_TIME_LIMIT;
}

/* Adds an event's part to a step that runs over several events. */
static void carry(struct tt_stream *stream, struct thread_state *thread, const struct tt_event *event) {
    static const struct tt_counts none;
    const struct tt_counts *counts = event->counts ? event->counts : &none;
    bool is_first = !thread->has_passed_over;
    thread->has_passed_over = true;
    thread->overhead = add_times(thread->overhead, event->overhead);
    if (!thread->counts && (!event->counts || !is_first))
        return;
    if (!thread->counts && !(thread->counts = calloc(1, sizeof *thread->counts))) {
        stream->status = tt_error_no_memory();
    } else if (is_first) {
        *thread->counts = *counts;
    } else {
        thread->counts->counted &= counts->counted;
        thread->counts->scaled |= counts->scaled;
        thread->counts->missed |= counts->missed;
        for (uint32_t left = thread->counts->counted; left; left &= left - 1)
            thread->counts->values[__builtin_ctz(left)] += counts->values[__builtin_ctz(left)];
    }
}

static inline tt_time part_of(tt_time step, tt_time part) {
    return part < step ? part : step > 0 ? step : 0;
}

static inline void finish_step(struct tt_stream *stream, struct thread_state *thread,
                               struct tt_event *event) {
    if (thread->has_passed_over) {
        carry(stream, thread, event);
        event->overhead = thread->overhead;
        event->counts = thread->counts;
        thread->has_passed_over = false;
        thread->overhead = 0;
    }
    if (thread->has_previous && !thread->gap) {
        event->flags |= TT_EVENT_HAS_STEP;
        event->step = event->time - thread->previous;
        event->overhead = part_of(event->step, event->overhead);
        event->off_cpu = part_of(event->step, thread->off_cpu);
    } else {
        event->gap = thread->gap;
        event->step = event->overhead = event->off_cpu = 0;
        event->counts = NULL;
        thread->gap = TT_GAP_NONE;
        thread->has_previous = true;
    }
    thread->previous = event->time;
    thread->off_cpu = 0;
}

/* Returns whether to hand the event out. */
static bool work_out(struct tt_stream *stream, struct tt_event *event) {
    struct thread_state *thread = &stream->threads[event->thread->index];
    if (event->gap) {
        thread->gap = event->gap;
        thread->spans.count = thread->arguments.count = thread->too_deep = thread->shown_depth = 0;
    }
    event->depth = thread->shown_depth;
    if (event->kind == TT_EVENT_OFF_CPU) {
        thread->off_cpu = add_times(thread->off_cpu, event->duration);
        thread->is_plain = false;
        event->gap = TT_GAP_NONE;
        event->step = event->off_cpu = 0;
        return is_wanted(stream, event);
    }
    bool is_shown = event->kind == TT_EVENT_BEGIN ? open_span(stream, thread, event)
                    : event->kind == TT_EVENT_END ? close_span(stream, thread, event)
                                                  : is_wanted(stream, event);
    if (is_shown)
        finish_step(stream, thread, event);
    else
        carry(stream, thread, event);
    thread->is_plain = !stream->keep;
    return is_shown;
}

__attribute__((noinline)) static const struct tt_event *next_shown(struct tt_trace *trace,
                                                                   struct tt_event *event) {
    struct tt_stream *stream = trace->stream;
    for (; event; event = next_merged(stream)) {
        if (--stream->until_progress <= 0) {
            stream->events_read += EVENTS_PER_PROGRESS - stream->until_progress;
            stream->until_progress = EVENTS_PER_PROGRESS;
            if (trace->progress)
                trace->progress(trace->progress_context, "reading", stream->events_read, trace->event_count);
        }
        if (work_out(stream, event))
            return stream->status ? NULL : event;
    }
    return NULL;
}

/* A short cut for a point event with a plain step. */
const struct tt_event *tt_trace_next(struct tt_trace *trace) {
    struct tt_stream *stream = trace->stream;
    struct tt_event *event = next_merged(stream);
    if (!event)
        return NULL;
    struct thread_state *thread = &stream->threads[event->thread->index];
    if (event->kind != TT_EVENT_POINT || event->gap || event->overhead || !thread->is_plain ||
        --stream->until_progress <= 0)
        return next_shown(trace, event);
    event->flags |= TT_EVENT_HAS_STEP;
    event->depth = thread->shown_depth;
    event->step = event->time - thread->previous;
    event->off_cpu = 0;
    thread->previous = event->time;
    return event;
}
