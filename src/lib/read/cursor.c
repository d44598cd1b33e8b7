#include "read/cursor.h"

#include <stdlib.h>

#include "base/error.h"
#include "read/faults.h"
#include "read/feeds.h"
#include "read/labels.h"
#include "read/open_span.h"
#include "read/placement.h"
#include "read/requests.h"
#include "read/steps.h"

enum { EVENTS_PER_PROGRESS = 1 << 14 };

struct thread {
    struct tt_steps steps;
    /* It has a previous event, and nothing waits for the next: no gap, layer, cut span or hidden event. */
    bool is_plain;
};

/* The plain thread whose events are taking the short cut. */
struct short_cut {
    const struct tt_streak_event *end; /* of the streak's events that may take it */
    struct tt_steps *steps;
    struct tt_span_stack *stack;
    bool is_in_request;
};

struct cursor {
    struct tt_cursor outside;
    unsigned options;
    int status;

    struct tt_feeds feeds;
    struct tt_streak streak; /* what is left of the latest */
    struct tt_event event;   /* the latest from a streak */
    struct short_cut short_cut;

    TT_ARRAY(struct thread) threads;
    struct tt_spans spans;
    struct tt_requests requests;
    bool has_counters;
    tt_span_bits unended; /* empty without hindsight */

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

static void break_off_threads(struct cursor *cursor) {
    for (size_t i = 0; i < cursor->threads.count; i++)
        tt_requests_break_off(&cursor->requests, i);
}

int tt_cursor_note_faults(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    break_off_threads(cursor);
    outside->has_unended_spans = cursor->spans.faults.cut_scopes || cursor->spans.faults.stranded;
    outside->has_misplaced_ends = cursor->spans.faults.stranded;
    return tt_faults_note(outside->trace, &cursor->spans.faults, cursor->requests.in_doubt);
}

static void stop(struct cursor *cursor) {
    tt_feeds_close(&cursor->feeds);
    for (size_t i = 0; i < cursor->threads.count; i++)
        free(cursor->threads.items[i].steps.counts);
    tt_requests_free(&cursor->requests);
    free(cursor->unended.items);
    cursor->unended = (tt_span_bits){0};
    cursor->threads.count = 0;
    cursor->short_cut.end = cursor->streak.next = cursor->streak.end = NULL;
}

void tt_cursor_close(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    if (!cursor)
        return;
    stop(cursor);
    free(cursor->threads.items);
    free(cursor);
}

int tt_cursor_status(const struct tt_cursor *cursor) {
    return ((const struct cursor *)cursor)->status;
}

static int ready_inputs(struct cursor *cursor) {
    struct tt_trace *trace = cursor->outside.trace;
    int status = lay_out(trace);
    if (status)
        return status;
    if (!tt_array_extend(&cursor->threads, trace->threads.count) ||
        !tt_array_extend(&cursor->requests.threads, trace->threads.count))
        return -ENOMEM;
    cursor->has_counters = trace->counters.keys.count;
    return tt_feeds_ready(&cursor->feeds, trace);
}

int tt_cursor_start(struct tt_cursor *outside, unsigned options) {
    struct cursor *cursor = (struct cursor *)outside;
    stop(cursor);
    cursor->options = options;
    cursor->events_read = 0;
    cursor->until_progress = EVENTS_PER_PROGRESS;
    return cursor->status = ready_inputs(cursor);
}

int tt_cursor_start_with_hindsight(struct tt_cursor *outside, unsigned options) {
    struct cursor *cursor = (struct cursor *)outside;
    tt_span_bits unended = {0};
    if (tt_cursor_start(outside, options))
        return cursor->status;
    cursor->spans.unended = &unended;
    while (tt_cursor_next(outside))
        continue;
    break_off_threads(cursor);
    cursor->spans.unended = NULL;
    cursor->status = cursor->status ? cursor->status : cursor->spans.status;
    if (cursor->status || tt_cursor_start(outside, options))
        free(unended.items);
    else
        cursor->unended = unended;
    return cursor->status;
}

int tt_cursor_resume(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    return cursor->status = cursor->status ? cursor->status : ready_inputs(cursor);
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

/* An unended span goes on its stack as a hidden one does, so that all others pair as they did without
 * hindsight. */
static void open_span(struct cursor *cursor, struct tt_whereabouts *where, struct tt_event *event,
                      bool is_shown) {
    bool never_ends = tt_span_bits_has(&cursor->unended, cursor->spans.next_number);
    event->flags |= never_ends ? TT_EVENT_NEVER_ENDS : 0;
    tt_spans_begin(&cursor->spans, tt_whereabouts_stack(where), event, is_shown && !never_ends,
                   where->strand);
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

    if (is_shown && ending.span && ending.stack && ending.stack != &where->own_stack &&
        ending.span->is_shown && !ending.span->outer)
        tt_requests_credit(where, ending.stack, event);
    if (tt_event_opens_span(event))
        open_span(cursor, where, event, is_shown);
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
    bool numbers_spans = cursor->spans.unended || cursor->unended.count;
    thread->is_plain = is_shown && !cursor->outside.keep && !cursor->has_counters && !numbers_spans;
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

static inline void count_read(struct cursor *cursor, int events) {
    if ((cursor->until_progress -= events) <= 0)
        show_progress(cursor);
}

/* Returns whether the next event is in a streak. */
static inline bool find_streak(struct cursor *cursor) {
    if (cursor->streak.next != cursor->streak.end)
        return true;
    cursor->streak = tt_feeds_next_streak(&cursor->feeds);
    cursor->short_cut.end = cursor->streak.next;
    if (cursor->streak.next)
        count_read(cursor, (int)(cursor->streak.end - cursor->streak.next));
    return cursor->streak.next;
}

static inline struct tt_event *next_of_streak(struct cursor *cursor) {
    tt_event_from_streak(&cursor->event, cursor->streak.next++);
    return &cursor->event;
}

static inline struct tt_event *next_of_feeds(struct cursor *cursor) {
    struct tt_event *event = tt_feeds_next(&cursor->feeds);
    if (event)
        count_read(cursor, 1);
    else
        cursor->status = cursor->feeds.status;
    return event;
}

/* The long way, from `event` on. It may change anything, so the short cut must be opened again. */
__attribute__((noinline)) static const struct tt_event *next_shown(struct cursor *cursor,
                                                                   struct tt_event *event) {
    while (event && !work_out(cursor, event) && !cursor->status)
        event = find_streak(cursor) ? next_of_streak(cursor) : next_of_feeds(cursor);
    cursor->short_cut.end = cursor->streak.next;
    return cursor->status ? NULL : event;
}

/* The short cut is for points and values, and for spans that nest, on a plain thread. In a trace with
 * counters every step is charged to a span, so no thread is plain. Opening it gives `event` its request. */
static inline bool open_short_cut(struct cursor *cursor, struct tt_event *event) {
    struct thread *thread = &cursor->threads.items[event->thread->index];
    struct tt_whereabouts *where = &cursor->requests.threads.items[event->thread->index];
    if (!thread->is_plain)
        return false;
    if (cursor->spans.spent)
        tt_spans_recycle(&cursor->spans);
    cursor->short_cut =
        (struct short_cut){cursor->streak.end, &thread->steps, tt_whereabouts_stack(where), where->strand};
    event->request = where->request;
    return true;
}

__attribute__((noinline)) static const struct tt_event *begin_plainly(struct cursor *cursor,
                                                                      struct tt_event *event) {
    const struct short_cut *cut = &cursor->short_cut;
    if (event->site->is_unshown ||
        !tt_spans_begin_plainly(&cursor->spans, cut->stack, event, cut->is_in_request))
        return next_shown(cursor, event);
    event->depth = event->span->depth;
    tt_steps_finish_plain(cut->steps, event);
    return event;
}

__attribute__((noinline)) static const struct tt_event *end_plainly(struct cursor *cursor,
                                                                    struct tt_event *event) {
    if (!tt_spans_end_plainly(&cursor->spans, cursor->short_cut.stack, event))
        return next_shown(cursor, event);
    if (cursor->short_cut.is_in_request && !cursor->short_cut.stack->innermost)
        tt_requests_credit(&cursor->requests.threads.items[event->thread->index], cursor->short_cut.stack,
                           event);
    tt_steps_finish_plain(cursor->short_cut.steps, event);
    return event;
}

__attribute__((always_inline)) static inline const struct tt_event *take_short_cut(struct cursor *cursor,
                                                                                   struct tt_event *event) {
    if (event->kind == TT_EVENT_BEGIN)
        return begin_plainly(cursor, event);
    if (event->kind == TT_EVENT_END)
        return end_plainly(cursor, event);
    if (event->kind != TT_EVENT_POINT && event->kind != TT_EVENT_VALUE)
        return next_shown(cursor, event);
    event->depth = cursor->short_cut.stack->depth;
    tt_steps_finish_plain(cursor->short_cut.steps, event);
    return event;
}

__attribute__((noinline)) static const struct tt_event *next_after_short_cut(struct cursor *cursor) {
    if (cursor->status)
        return NULL;
    struct tt_event *event = find_streak(cursor) ? next_of_streak(cursor) : next_of_feeds(cursor);
    bool is_plain = event && !event->gap && !event->overhead && open_short_cut(cursor, event);
    return is_plain ? take_short_cut(cursor, event) : next_shown(cursor, event);
}

const struct tt_event *tt_cursor_next(struct tt_cursor *outside) {
    struct cursor *cursor = (struct cursor *)outside;
    if (cursor->streak.next == cursor->short_cut.end)
        return next_after_short_cut(cursor);
    /* The event before was of the same streak, and has left its thread and request. */
    tt_event_from_same_streak(&cursor->event, cursor->streak.next++);
    return take_short_cut(cursor, &cursor->event);
}
