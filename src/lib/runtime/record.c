/* The out-of-line record path, and the other calls that write to a thread's rings. */
#include <string.h>

#include "base/error.h"
#include "record/store.h"
#include "record/strings.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/signals.h"
#include "runtime/thread.h"
#include "timetrace.h"

#define BARRIER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

_Static_assert(TIMETRACE_END_TAG_ == (2 << 20 | TT_END_SITE), "the end of a span is tagged as files have it");

/* The gate of a thread that could record inline but for its counters. */
static inline uint64_t counting_gate(uint64_t control) {
    return ~control;
}

/* One out-of-line call. */
struct call {
    struct tt_recorder *recorder;
    uint64_t control;
    uint64_t work_start; /* if not 0, when work of the recorder's own began */
    int saved_errno;
};

/* The control word is read first. If a signal handler forks after that, the word is stale, and so cannot open
 * the gate to a block of the parent's. */
static inline bool start_call(struct call *call, bool even_if_off) {
    if (tt_process_forking)
        tt_process_notice_fork();
    tt_process_enter();
    call->saved_errno = errno;
    call->work_start = 0;
    call->control = TimeTraceDetail_control();
    BARRIER();
    call->recorder = tt_thread_recorder;
    if (!call->recorder) {
        tt_process_start();
        call->control = TimeTraceDetail_control();
        BARRIER();
        if (even_if_off || call->control & TIMETRACE_ON_)
            call->recorder = tt_thread_attach();
    }
    return even_if_off || call->control & TIMETRACE_ON_;
}

static inline void end_call(const struct call *call) {
    errno = call->saved_errno;
    tt_process_leave();
}

static void count_drop(struct tt_recorder *recorder) {
    struct tt_pool *pool = recorder ? recorder->writer.pool : tt_process_pool();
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
                                                         const struct tt_new_event *event) {
    bool is_written = false;
    if (ring->sequence && recorder->keeper.count) {
        sigset_t signals;
        tt_signals_block(&signals);
        while (!is_written && tt_keeper_give_up_one(&recorder->keeper, recorder->rings, event->resets))
            is_written = tt_ring_write_event(ring, event);
        tt_signals_restore(&signals);
    }
    if (!is_written)
        count_drop(recorder);
}

static inline void write_to(struct tt_ring *ring, const struct call *call, struct tt_new_event *event) {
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
        BARRIER();
        recorder->control = control;
        recorder->drops_marked = drops;
    }
}

/* With signals blocked nothing can interrupt or jump out of this ring, so nesting needs no limit. */
__attribute__((noinline)) static void write_to_last_ring(const struct call *call,
                                                         struct tt_new_event *event) {
    sigset_t signals;
    tt_signals_block(&signals);
    write_to(&call->recorder->rings[TT_RINGS - 1], call, event);
    tt_signals_restore(&signals);
}

static inline void write_event(const struct call *call, struct tt_new_event *event) {
    struct tt_recorder *recorder = call->recorder;
    struct TimeTraceDetail_thread *self = &TimeTraceDetail_thread_v1;
    if (self->gate != TIMETRACE_BUSY_) {
        struct tt_ring *ring = &recorder->rings[0];
        self->gate = TIMETRACE_BUSY_;
        BARRIER();
        write_to(ring, call, event);
        self->block = ring->block ? (struct TimeTraceDetail_block *)ring->block : &tt_full_block;
        BARRIER();
        bool is_settled = __atomic_load_n(&TimeTraceDetail_usesCounter_v1, __ATOMIC_RELAXED) &&
                          recorder->drops == recorder->drops_marked && !tt_process_forking;
        BARRIER();
        self->gate = !is_settled                 ? 0
                     : recorder->writer.counters ? counting_gate(call->control)
                                                 : call->control;
    } else if (!recorder->second_ring_busy) {
        recorder->second_ring_busy = true;
        BARRIER();
        write_to(&recorder->rings[1], call, event);
        BARRIER();
        recorder->second_ring_busy = false;
    } else {
        write_to_last_ring(call, event);
    }
}

/* Apart, so that other events do not need its stack. Strings are read before a ring is entered, so a bad
 * pointer faults with the ring free and signals open. */
__attribute__((noinline)) static void write_with_strings(const struct call *call, struct tt_new_event *event,
                                                         uint32_t number, uint32_t types) {
    uint32_t words[TT_MAX_ARGUMENT_WORDS];
    event->tag |=
        tt_event_tag(number, 2 + tt_strings_pack(words, tt_site_strings(number), types, event->arguments));
    event->arguments = words;
    write_event(call, event);
    event->arguments = NULL;
}

static struct tt_site_key register_site(struct call *call, struct TimeTraceDetail_site *site,
                                        const char *format, uint32_t types) {
    struct tt_pool *pool = call->recorder->writer.pool;
    call->work_start = TimeTraceClock_now();
    struct tt_site_key key = tt_site_register(pool, site, format, types);
    /* A signal handler forked meanwhile, and this is the child, whose pool will not have the site. */
    if (pool != tt_process_pool())
        tt_site_forget(site, format);
    return key;
}

__attribute__((noinline)) static void record_anything(struct TimeTraceDetail_site *site, const char *format,
                                                      uint32_t types, const uint32_t *packed,
                                                      uint64_t stamp) {
    struct call call;
    if (start_call(&call, false)) {
        struct tt_site_key key = {TIMETRACE_END_TAG_, TT_END_SITE};
        format = format ? format : "(null)";
        if (site && call.recorder && !(key = tt_site_find(site, format)).number)
            key = register_site(&call, site, format, types);
        struct tt_new_event event = {.tag = key.tag,
                                     .arguments = packed,
                                     .stamp = stamp,
                                     .ready_blocks = site ? site->readyBlocks : 0};
        if (!call.recorder || !key.number) {
            count_drop(call.recorder);
        } else if (key.tag) {
            write_event(&call, &event);
        } else {
            event.tag = site && site->kind == TIMETRACE_STAMPED_ ? TT_TAG_STAMPED : 0;
            write_with_strings(&call, &event, key.number, types);
        }
    }
    end_call(&call);
}

/* The inline path's steps, with a reading of the counters among them. Returns whether it stored the event. */
__attribute__((noinline)) static bool record_counted(uint64_t gate, uint32_t tag, const uint32_t *packed) {
    struct TimeTraceDetail_thread *self = &TimeTraceDetail_thread_v1;
    self->gate = TIMETRACE_BUSY_;
    BARRIER();
    struct tt_block *block = (struct tt_block *)self->block;
    const struct tt_recorder *recorder = tt_thread_recorder;
    uint32_t words = tt_tag_words(tag), high;
    bool fits = recorder &&
                block->used + tt_most_count_words(recorder->writer.counter_count) + words <= TT_BLOCK_WORDS;
    if (fits) {
        uint32_t *to = tt_store_counts(block->words + block->used, recorder->writer.counters,
                                       recorder->writer.counter_count);
        to = tt_store_word(tt_store_word(to, tag), TimeTraceDetail_readCounterHalves(&high));
        fits = high == block->stamp_high;
        if (fits)
            tt_store_commit(block, tt_store_words(to, packed, words - 2));
    }
    BARRIER();
    self->gate = gate;
    BARRIER();
    return fits;
}

void TimeTraceDetail_record_v1(struct TimeTraceDetail_site *site, const char *format, uint32_t types,
                               const uint32_t *packed, uint64_t stamp) {
    uint64_t gate = counting_gate(TimeTraceDetail_control());
    if (TimeTraceDetail_thread_v1.gate == gate) {
        uint32_t tag = site ? TimeTraceDetail_tag(site, site->isLiteral, format) : TIMETRACE_END_TAG_;
        if (tag && !(tag & TT_TAG_STAMPED) && record_counted(gate, tag, packed))
            return;
    }
    record_anything(site, format, types, packed, stamp);
}

/* With signals blocked: a bit for each ring that the thread was not interrupted in. */
static uint32_t free_rings(const struct tt_recorder *recorder) {
    return (TimeTraceDetail_thread_v1.gate != TIMETRACE_BUSY_) | !recorder->second_ring_busy << 1 | 1 << 2;
}

/* The first ring may have changed blocks, and has overhead to report, so the next event must come here. An
 * inline record that was interrupted just past the gate still finds a block that is safe to look at. */
static void leave_rings(const struct call *call, const sigset_t *signals) {
    uint32_t rings = free_rings(call->recorder);
    tt_ring_add_overhead(&call->recorder->rings[__builtin_ctz(rings)], call->work_start);
    if (rings & 1) {
        TimeTraceDetail_thread_v1.gate = 0;
        TimeTraceDetail_thread_v1.block = &tt_full_block;
    }
    tt_signals_restore(signals);
}

void TimeTraceDetail_keep_v1(uint64_t from, uint64_t to) {
    struct call call;
    sigset_t signals;
    if ((int64_t)(to - from) <= 0)
        return;
    if (start_call(&call, false) && call.recorder) {
        tt_signals_block(&signals);
        call.control = TimeTraceDetail_control();
        struct tt_keep_request request = {from, to, __atomic_load_n(&tt_process.keep, __ATOMIC_RELAXED),
                                          tt_control_resets(call.control), free_rings(call.recorder)};
        struct tt_ring *own = &call.recorder->rings[__builtin_ctz(request.free_rings)];
        uint64_t overhead = own->overhead;
        TimeTraceDetail_thread_v1.keepAbove =
            tt_keeper_offer(&call.recorder->keeper, call.recorder->rings, &request);
        own->overhead = overhead; /* the whole call is counted next */
        call.work_start = to;
        leave_rings(&call, &signals);
    }
    end_call(&call);
}

static int name_thread(struct call *call, const char *name) {
    sigset_t signals;
    struct tt_writer *writer = &call->recorder->writer;
    call->work_start = TimeTraceClock_now();
    tt_signals_block(&signals);
    call->control = TimeTraceDetail_control();
    tt_writer_set_name(writer, name);
    struct tt_ring *ring = &call->recorder->rings[__builtin_ctz(free_rings(call->recorder))];
    uint64_t overhead = ring->overhead;
    bool has_block = tt_ring_write_record(ring, tt_control_resets(call->control), TT_RECORD_NAME,
                                          writer->name, writer->name_words);
    tt_ring_fill(ring, UINT32_MAX);
    ring->overhead = overhead; /* the whole call is counted next */
    leave_rings(call, &signals);
    return has_block ? 0
                     : tt_error(ENOMEM, "there is no room for this thread's events; raise TIMETRACE_MEMORY");
}

int TimeTrace_nameThread(const char *name) {
    if (!name)
        return tt_error(EINVAL, "a thread's name cannot be NULL");
    struct call call;
    start_call(&call, true);
    int status = call.recorder ? name_thread(&call, name)
                               : tt_error(ENOMEM, "there is no memory for the recorder; raise `ulimit -v`");
    end_call(&call);
    return status;
}
