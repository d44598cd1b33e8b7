#include "runtime/record.h"

#include "base/assert.h"
#include "base/signals.h"
#include "record/heritage.h"
#include "record/store.h"
#include "record/strings.h"
#include "runtime/call.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/thread.h"
#include "runtime/unshown.h"
#include "timetrace.h"

_Static_assert(TIMETRACE_END_TAG_ == (2 << 20 | TT_END_SITE), "the end of a span is tagged as files have it");

static void count_drop(struct tt_recorder *recorder) {
    struct tt_pool *pool = recorder ? recorder->thread.pool : tt_process_pool();
    __atomic_fetch_add(pool ? &pool->info->dropped : &tt_process.unstored, 1, __ATOMIC_RELAXED);
    if (recorder) {
        recorder->drops++;
        /* The next event must come here to mark the gap. The gate will not do: an interrupted record would
         * open it again. */
        TimeTraceDetail_thread_v1.block = &tt_full_block;
    }
}

static inline enum tt_gap find_gap(const struct tt_recorder *recorder, uint64_t control, uint64_t drops) {
    if (recorder->control == control && recorder->drops_marked == drops)
        return TT_GAP_NONE;
    if (tt_control_resets(recorder->control) == tt_control_resets(control))
        return recorder->drops_marked == drops ? TT_GAP_FROZEN : TT_GAP_DROPPED;
    TimeTraceDetail_thread_v1.keepAbove = 0;
    return TT_GAP_RESET;
}

/* Recent history matters more than the least slow of the kept intervals. */
__attribute__((noinline)) static void write_without_room(struct tt_ring *ring, struct tt_recorder *recorder,
                                                         struct tt_new_event *event) {
    bool is_written = false;
    bool has_lost_blocks_to_keeping = ring->sequence && recorder->keeper.count;
    if (has_lost_blocks_to_keeping) {
        sigset_t signals;
        tt_signals_block(&signals);
        while (!is_written && tt_keeper_give_up_one(&recorder->keeper, recorder->rings, event->resets))
            is_written = tt_ring_write_event(ring, event);
        tt_signals_restore(&signals);
    }
    if (!is_written) {
        count_drop(recorder);
        event->tag = 0;
    }
}

static inline void write_to(struct tt_ring *ring, const struct tt_call *call, struct tt_new_event *event) {
    TT_ASSERT(ring->thread == &call->recorder->thread);
    event->work_start = call->work_start;
    struct tt_recorder *recorder = call->recorder;
    /* Read again inside the ring, so that the ring never goes back to before a signal handler's reset. */
    uint64_t control = TimeTraceDetail_control() | TIMETRACE_ON_, drops = recorder->drops;
    event->resets = tt_control_resets(control);
    event->gap = find_gap(recorder, control, drops);
    if (!tt_ring_write_event(ring, event))
        write_without_room(ring, recorder, event);
    /* Only now, since a handler's event may yet be the first after the gap, or it may jump out of this one.
     */
    if (event->gap) {
        tt_signal_fence();
        recorder->control = control;
        recorder->drops_marked = drops;
    }
}

/* With signals blocked nothing can interrupt or jump out of this ring, so nesting needs no limit. */
__attribute__((noinline)) static void write_to_last_ring(const struct tt_call *call,
                                                         struct tt_new_event *event) {
    sigset_t signals;
    tt_signals_block(&signals);
    write_to(&call->recorder->rings[TT_RING_LAST], call, event);
    tt_signals_restore(&signals);
}

static inline void write_event(const struct tt_call *call, struct tt_new_event *event) {
    struct tt_recorder *recorder = call->recorder;
    struct TimeTraceDetail_thread *self = &TimeTraceDetail_thread_v1;
    if (self->gate != TIMETRACE_BUSY_) {
        struct tt_ring *ring = &recorder->rings[TT_RING_MAIN];
        self->gate = TIMETRACE_BUSY_;
        tt_signal_fence();
        write_to(ring, call, event);
        self->block = ring->block ? (struct TimeTraceDetail_block *)ring->block : &tt_full_block;
        /* The next interval and request look at their thresholds again, which a new window may have lowered.
         */
        self->keepAbove = 0;
        self->keepRequestsAbove = 0;
        self->counts = &recorder->quick_counts;
        tt_signal_fence();
        bool is_settled = __atomic_load_n(&TimeTraceDetail_usesCounter_v1, __ATOMIC_RELAXED) &&
                          recorder->drops == recorder->drops_marked && !tt_fork_parent &&
                          !tt_heritage_is_pending(recorder->thread.pool) && !tt_unshown_is_due(self);
        tt_signal_fence();
        uint64_t open_gate = recorder->thread.counters ? tt_gate_counting(call->control) : call->control;
        self->gate = is_settled ? open_gate : TT_GATE_SHUT;
    } else if (!recorder->second_ring_busy) {
        recorder->second_ring_busy = true;
        tt_signal_fence();
        write_to(&recorder->rings[TT_RING_SECOND], call, event);
        tt_signal_fence();
        recorder->second_ring_busy = false;
    } else {
        write_to_last_ring(call, event);
    }
}

/* Apart, so that other events do not need its stack. Strings are read before a ring is entered, so a bad
 * pointer faults with the ring free and signals open. */
__attribute__((noinline)) static void
write_with_strings(const struct tt_call *call, struct tt_new_event *event, uint32_t number, uint32_t types) {
    uint32_t words[TT_MAX_ARGUMENT_WORDS];
    event->tag |=
        tt_event_tag(number, 2 + tt_strings_pack(words, tt_site_strings(number), types, event->arguments));
    event->arguments = words;
    write_event(call, event);
    event->arguments = NULL;
}

/* The number is 0 if the site is not in the pool's catalog. */
static struct tt_site_key find_site(struct tt_call *call, struct TimeTraceDetail_site *site,
                                    const char *format, uint32_t types, bool *is_off) {
    struct tt_pool *pool = call->recorder->thread.pool;
    struct tt_site_key key = tt_site_find(site, format);
    if (key.number)
        return key;
    call->work_start = call->work_start ? call->work_start : TimeTraceClock_now();
    key = tt_site_register(pool, site, format, types, is_off);
    /* A signal handler forked meanwhile, and this is the child, whose pool will not have the site. */
    if (pool != tt_process_pool())
        tt_site_forget(site, format);
    return key;
}

static inline struct tt_written write_keyed(struct tt_call *call, const struct TimeTraceDetail_site *site,
                                            struct tt_site_key key, uint32_t types, const uint32_t *packed,
                                            uint64_t stamp) {
    struct tt_pool *pool = call->recorder->thread.pool;
    struct tt_new_event event = {
        .tag = key.tag, .arguments = packed, .stamp = stamp, .ready_blocks = site ? site->readyBlocks : 0};
    if (!key.number ||
        (tt_heritage_is_pending(pool) && !tt_heritage_adopt(pool, key.number, &call->work_start))) {
        count_drop(call->recorder);
        event.tag = 0;
    } else if (key.tag) {
        write_event(call, &event);
    } else {
        event.tag = site && site->kind == TIMETRACE_STAMPED_ ? TT_TAG_STAMPED : 0;
        write_with_strings(call, &event, key.number, types);
    }
    return (struct tt_written){event.tag ? event.stamp : 0, event.tag};
}

static void write_marker(struct tt_call *call, struct TimeTraceDetail_site *marker, uint64_t id) {
    uint32_t words[TT_ID_WORDS];
    bool is_off;
    tt_put_wide(words, id);
    write_keyed(call, marker, find_site(call, marker, "", 0, &is_off), 0, words, 0);
    call->work_start = 0;
}

__attribute__((noinline)) static void write_markers(struct tt_call *call) {
    struct tt_markers markers = tt_unshown_take_markers(&TimeTraceDetail_thread_v1);
    if (markers.request)
        write_marker(call, markers.request, markers.id);
    for (uint32_t i = 0; i < markers.span_count; i++)
        write_marker(call, markers.span, 0);
}

/* Returns whether the hit of a site that is off has been left out. */
__attribute__((noinline)) static bool leave_out(struct tt_call *call, uint32_t kind, const uint32_t *packed) {
    tt_own_thread *self = &TimeTraceDetail_thread_v1;
    if (tt_unshown_needs_markers(self, kind))
        write_markers(call);
    /* The reader takes the thread to be in that request, so its leaving cannot wait. */
    bool was_entered = tt_unshown_needs_markers(self, kind);
    bool is_left_out = tt_unshown_take_hit(self, kind, packed);
    if (was_entered && self->unshownRequest != TT_UNSHOWN_ENTER_DUE)
        write_markers(call);
    return is_left_out;
}

static struct tt_written record_in(struct tt_call *call, struct TimeTraceDetail_site *site,
                                   const char *format, uint32_t types, const uint32_t *packed,
                                   uint64_t stamp) {
    tt_own_thread *self = &TimeTraceDetail_thread_v1;
    if (tt_selection_is_ringing()) {
        call->work_start = TimeTraceClock_now();
        tt_selection_hear(call->recorder->thread.pool);
    }
    bool is_off = false;
    struct tt_site_key key = site ? find_site(call, site, format, types, &is_off)
                                  : (struct tt_site_key){tt_end_tag(packed), TT_END_SITE};
    if (site ? is_off && leave_out(call, site->kind, packed) : !packed && tt_unshown_end_span(self))
        return (struct tt_written){0};
    if (tt_unshown_is_due(self))
        write_markers(call);
    return write_keyed(call, site, key, types, packed, stamp);
}

struct tt_written tt_record_anything(struct TimeTraceDetail_site *site, const char *format, uint32_t types,
                                     const uint32_t *packed, uint64_t stamp) {
    struct tt_written written = {0};
    struct tt_call call;
    bool is_on = tt_call_start(&call, TT_CALL_IF_ON);
    if (is_on && call.recorder)
        written = record_in(&call, site, format ? format : "(null)", types, packed, stamp);
    else if (is_on)
        count_drop(NULL);
    tt_call_end(&call);
    return written;
}

void tt_record_drop(void) {
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON))
        count_drop(call.recorder);
    tt_call_end(&call);
}
