#include "ttrace/calls.h"

#include <errno.h>
#include <stdlib.h>

#include "format/layout.h"

enum {
    /* Frames that are closer than this are on one stack. It is more than most functions use, buffers of
     * BUFSIZ included, and less than a fiber's stack is given. */
    NEAR_BYTES = 12 << 10,
    /* More than a cursor keeps. */
    MOST_SUSPENDED = 1 << 20,
};

struct tt_thread_calls {
    TT_ARRAY(struct tt_hook_event) open; /* outermost first */
    int64_t own_spans;                   /* the program's that have begun, less those that have ended */
    bool should_look_further;
    tt_time last;     /* of its last event that was handed out */
    bool is_kept;     /* that one was */
    uint32_t counted; /* and it had these counts */
    bool has_lost_history;

    /* Of returns that were left out, for its next event. */
    bool has_skipped;
    uint8_t gap;
    tt_time overhead;
};

static uint32_t key_of(const struct tt_site *begin, uint32_t frame) {
    return tt_span_key(begin->index, frame);
}

static uint64_t suspended_key(const struct tt_thread *thread, uint32_t key) {
    return (uint64_t)thread->process->index << 32 | key;
}

static bool is_just_below(uint32_t frame, uint32_t other) {
    return other - frame - 1 < NEAR_BYTES;
}

/* gcc pushes a word around the first hook of a nested function. */
static bool is_end_of(struct tt_hook_event event, struct tt_hook_event call) {
    if (event.site == call.site->end)
        return event.frame == call.frame || event.frame == call.frame + sizeof(uint64_t);
    return event.frame == call.frame && event.site->hook == TT_HOOK_OF_STRAY_RETURN;
}

/* The usual case, in which no call is over but by its own return. */
static inline bool follows_plainly(const struct tt_thread_calls *own, struct tt_hook_event event) {
    if (!own->open.count)
        return true;
    struct tt_hook_event innermost = own->open.items[own->open.count - 1];
    return event.site->hook == TT_HOOK_OF_CALL ? is_just_below(event.frame, innermost.frame)
                                               : is_end_of(event, innermost);
}

static int suspend_from(struct tt_calls *calls, const struct tt_thread *thread, size_t first) {
    struct tt_thread_calls *own = &calls->threads.items[thread->index];
    if (calls->suspended.count > MOST_SUSPENDED)
        tt_map_free(&calls->suspended);
    while (own->open.count > first) {
        struct tt_hook_event call = own->open.items[--own->open.count];
        if (tt_map_set(&calls->suspended, suspended_key(thread, key_of(call.site, call.frame)), 1))
            return -ENOMEM;
    }
    return 0;
}

static int schedule_jump(struct tt_calls *calls, const struct tt_thread *thread, size_t ends) {
    calls->ending = thread;
    calls->ends_left = ends;
    if (!ends || calls->has_noted_jumps)
        return 0;
    calls->has_noted_jumps = true;
    return tt_trace_note(
        calls->trace, TT_NOTE_INFO,
        "some calls did not return, as after a longjmp or an exception; each ends at the last "
        "call or return inside it, and the rest of its time falls to its caller");
}

/* Suspends the calls that are on other stacks than the event, if it shows that the thread has come back from
 * them, and schedules the ends of those that it shows to be over. */
static int repair(struct tt_calls *calls, const struct tt_thread *thread, struct tt_hook_event event) {
    struct tt_thread_calls *own = &calls->threads.items[thread->index];
    const struct tt_hook_event *open = own->open.items;
    size_t count = own->open.count, first_over = count;
    for (size_t i = count; i--;) {
        if (event.site->hook != TT_HOOK_OF_CALL && is_end_of(event, open[i])) {
            first_over = i + 1;
            break;
        }
        if (event.frame - open[i].frame < NEAR_BYTES)
            first_over = i;
    }
    if (first_over == count)
        return 0;
    bool is_inside_ended = first_over && is_end_of(event, open[first_over - 1]);
    size_t end = is_inside_ended ? first_over : first_over + 1;
    while (end < count && is_just_below(open[end].frame, open[end - 1].frame))
        end++;
    if (schedule_jump(calls, thread, end - first_over))
        return -ENOMEM;
    return suspend_from(calls, thread, end);
}

/* A call that was open when its function was muted gets no return. Left open, it would take in what follows.
 */
static inline bool is_cut_by_muting(const struct tt_thread *thread, struct tt_hook_event call,
                                    struct tt_hook_event next, tt_time time) {
    return call.site->is_muted && !(next.site && is_end_of(next, call)) &&
           time >= tt_process_time(thread->process, call.site->muted_ticks);
}

static inline int foresee(struct tt_calls *calls, const struct tt_thread *thread,
                          const struct tt_thread_calls *own, struct tt_hook_event next, tt_time time) {
    size_t left = own->open.count;
    while (left && is_cut_by_muting(thread, own->open.items[left - 1], next, time))
        left--;
    if (left == own->open.count)
        return !next.site || follows_plainly(own, next) ? 0 : repair(calls, thread, next);
    calls->ending = thread;
    calls->ends_left = own->open.count - left;
    return 0;
}

bool tt_calls_may_foresee(const struct tt_calls *calls, const struct tt_thread *thread) {
    const struct tt_thread_calls *own = &calls->threads.items[thread->index];
    return own->open.count && own->open.items[own->open.count - 1].ring == calls->ring;
}

int tt_calls_foresee(struct tt_calls *calls, const struct tt_thread *thread, struct tt_hook_event next,
                     tt_time time) {
    return foresee(calls, thread, &calls->threads.items[thread->index], next, time);
}

bool tt_calls_look_further(const struct tt_calls *calls, const struct tt_thread *thread) {
    const struct tt_thread_calls *own = &calls->threads.items[thread->index];
    return own->should_look_further && !calls->ends_left;
}

/* A call in which the program has begun a span of its own stays open until that has ended. */
int tt_calls_foresee_hook(struct tt_calls *calls, const struct tt_thread *thread, struct tt_hook_event hook) {
    struct tt_thread_calls *own = &calls->threads.items[thread->index];
    size_t left = own->open.count;
    own->should_look_further = false;
    for (; left && hook.site; left--) {
        struct tt_hook_event call = own->open.items[left - 1];
        if (is_end_of(hook, call) || hook.frame - call.frame >= NEAR_BYTES || call.site->is_muted)
            break;
        if ((int32_t)((uint32_t)own->own_spans - call.own_spans) > 0) {
            own->should_look_further = true;
            break;
        }
    }
    return schedule_jump(calls, thread, own->open.count - left);
}

/* Returns whether to hand it out. The begin of a return that has none may have been lost, unless its function
 * was muted, or was entered by the parent of a fork. */
static bool take_return(struct tt_calls *calls, struct tt_thread_calls *own, struct tt_hook_event hook,
                        struct tt_event *event) {
    bool is_innermost = own->open.count && is_end_of(hook, own->open.items[own->open.count - 1]);
    struct tt_hook_event call = {.site = hook.site->begin, .frame = hook.frame};
    if (is_innermost)
        call = own->open.items[--own->open.count];
    const struct tt_site *begin = call.site;
    event->site = begin->end;
    event->key = key_of(begin, call.frame);
    event->flags |= TT_EVENT_HAS_KEY;
    if (is_innermost)
        return true;
    uint64_t key = suspended_key(event->thread, (uint32_t)event->key);
    if (!tt_map_get(&calls->suspended, key))
        return own->has_lost_history && !begin->is_muted && hook.site->hook == TT_HOOK_OF_RETURN;
    tt_map_remove(&calls->suspended, key);
    return true;
}

static int take_call(struct tt_calls *calls, struct tt_thread_calls *own, struct tt_hook_event hook,
                     struct tt_event *event) {
    if ((own->open.count == TT_EVENT_MAX_DEPTH && suspend_from(calls, event->thread, 0)) ||
        !tt_array_reserve(&own->open, own->open.count + 1))
        return -ENOMEM;
    hook.ring = calls->ring;
    hook.own_spans = (uint32_t)own->own_spans;
    own->open.items[own->open.count++] = hook;
    event->key = key_of(hook.site, hook.frame);
    return 1;
}

static int pass_on(struct tt_thread_calls *own, struct tt_event *event) {
    if (own->has_skipped) {
        event->gap = event->gap ? event->gap : own->gap;
        event->overhead = tt_time_add(event->overhead, own->overhead);
        event->counts = NULL;
        own->has_skipped = false;
        own->gap = TT_GAP_NONE;
        own->overhead = 0;
    }
    own->last = event->time;
    own->is_kept = event->flags & TT_EVENT_KEPT;
    own->counted = event->counts ? event->counts->counted : 0;
    return 1;
}

/* The source has taken the word after the stamp for an end's key, or a begin's argument. */
static uint32_t frame_of(const struct tt_event *event) {
    uint32_t frame = event->flags & TT_EVENT_HAS_KEY ? (uint32_t)event->key : 0;
    if (event->arguments_size >= sizeof frame)
        memcpy(&frame, event->arguments, sizeof frame);
    return frame;
}

int tt_calls_take(struct tt_calls *calls, struct tt_event *event) {
    struct tt_thread_calls *own = tt_array_at(&calls->threads, event->thread->index);
    if (!own)
        return -ENOMEM;
    if (event->gap) {
        own->open.count = 0;
        own->has_lost_history = true;
    }
    struct tt_hook_event hook = {0};
    if (event->site->hook)
        hook = (struct tt_hook_event){.site = event->site, .frame = frame_of(event)};
    if (foresee(calls, event->thread, own, hook, event->time))
        return -ENOMEM;
    if (calls->ends_left) {
        calls->held = *event;
        calls->has_held = true;
        return 0;
    }
    if (!hook.site) {
        own->own_spans += (event->kind == TT_EVENT_BEGIN) - (event->kind == TT_EVENT_END);
        return pass_on(own, event);
    }
    own->should_look_further = true;
    event->arguments_size = 0;
    int status = hook.site->hook == TT_HOOK_OF_CALL ? take_call(calls, own, hook, event)
                                                    : take_return(calls, own, hook, event);
    if (status)
        return status < 0 ? status : pass_on(own, event);
    own->has_skipped = true;
    own->gap = event->gap ? event->gap : own->gap;
    own->overhead = tt_time_add(own->overhead, event->overhead);
    return 0;
}

int tt_calls_give(struct tt_calls *calls, struct tt_event *event) {
    if (!calls->ends_left) {
        calls->has_held = false;
        *event = calls->held;
        return tt_calls_take(calls, event);
    }
    struct tt_thread_calls *own = &calls->threads.items[calls->ending->index];
    struct tt_hook_event call = own->open.items[--own->open.count];
    calls->ends_left--;
    calls->zeros.counted = own->counted;
    *event = (struct tt_event){.time = own->last,
                               .site = call.site->end,
                               .thread = calls->ending,
                               .arguments = (const uint8_t *)"",
                               .kind = TT_EVENT_END,
                               .flags = TT_EVENT_HAS_KEY | (own->is_kept ? TT_EVENT_KEPT : 0),
                               .counts = own->counted ? &calls->zeros : NULL,
                               .key = key_of(call.site, call.frame)};
    return 1;
}

void tt_calls_free(struct tt_calls *calls) {
    for (size_t i = 0; i < calls->threads.count; i++)
        free(calls->threads.items[i].open.items);
    free(calls->threads.items);
    tt_map_free(&calls->suspended);
}
