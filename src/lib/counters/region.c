/* Regions and scopes. */
#include "base/error.h"
#include "base/warn.h"
#include "counters/switch.h"
#include "counters/tally.h"

enum { EMPTY_REGIONS = 500 };

/* A scope's `depth` holds its serial number too, above these bits. */
enum { DEPTH_BITS = 16, DEPTH_MASK = (1 << DEPTH_BITS) - 1 };

/* The usual case is inline, because the way to a pause is part of every count. */
static inline int get(TimeTraceCounters *counters, struct tt_tally **tally) {
    struct tt_tally *first = tt_tally_first;
    *tally = first;
    if (TIMETRACE_LIKELY_(first && counters &&
                          __atomic_load_n(&first->counters, __ATOMIC_RELAXED) == counters && first->reader))
        return 0;
    return tt_tally_get(counters, tally);
}

/* Leaves the tally paused. On a failure it returns NULL with the message set, and the tally is as it was. */
static struct tt_tally_frame *push(struct tt_tally *tally) {
    bool was_running = tt_tally_pause(tally);
    if (tally->frames.count >= TT_TALLY_MAX_DEPTH && !tally->is_calibrating) {
        tt_error_describe("at most %d regions may be open at once; is a stop missing?", TT_TALLY_MAX_DEPTH);
    } else if (tt_array_reserve(&tally->frames, tally->frames.count + 1)) {
        struct tt_tally_frame *frame = &tally->frames.items[tally->frames.count++];
        frame->at_start = tally->totals;
        frame->was_running = was_running;
        frame->is_ignored = frame->is_scope = false;
        return frame;
    }
    tt_tally_resume(tally, was_running);
    return NULL;
}

static void subtract(struct tt_tally_sums *result, const struct tt_tally_sums *end,
                     const struct tt_tally_sums *start) {
    result->counts.seen = end->counts.seen;
    result->counts.lost = end->counts.lost;
    TT_PMU_EACH(i, end->counts.seen) {
        result->counts.counts[i] = end->counts.counts[i] - start->counts.counts[i];
        result->counts.running_ns[i] = end->counts.running_ns[i] - start->counts.running_ns[i];
        result->counts.waiting_ns[i] = end->counts.waiting_ns[i] - start->counts.waiting_ns[i];
    }
    result->ticks = end->ticks - start->ticks;
    result->stretches = end->stretches - start->stretches;
    result->regions = end->regions - start->regions;
    result->operations = end->operations - start->operations;
}

/* The tally is paused. The frame stays good until the next push. */
static struct tt_tally_frame *pop(struct tt_tally *tally) {
    struct tt_tally_frame *frame = &tally->frames.items[--tally->frames.count];
    if (!frame->is_ignored) {
        tally->totals.regions++;
        subtract(&tally->last, &tally->totals, &frame->at_start);
    }
    return frame;
}

/* Never inlined, so that calibration runs the very instructions that the user's calls do. */
__attribute__((noinline)) int TimeTraceCounters_start(TimeTraceCounters *counters) {
    struct tt_tally *tally;
    int status = get(counters, &tally);
    if (status)
        return status;
    struct tt_tally_frame *frame = push(tally);
    if (!frame)
        return tally->frames.count >= TT_TALLY_MAX_DEPTH ? -EOVERFLOW : -ENOMEM;
    frame->is_ignored = !tt_switch_is_on() && !tally->is_calibrating;
    tt_tally_resume(tally, !frame->is_ignored || frame->was_running);
    return 0;
}

__attribute__((noinline)) int TimeTraceCounters_stop(TimeTraceCounters *counters) {
    struct tt_tally *tally;
    int status = get(counters, &tally);
    if (status)
        return status;
    bool was_running = tt_tally_pause(tally);
    if (tally->frames.count && !tally->frames.items[tally->frames.count - 1].is_scope)
        was_running = pop(tally)->was_running;
    else
        status = tt_error(EINVAL, "there is no region to stop: this thread has started none%s",
                          tally->frames.count ? " inside its innermost scope" : "");
    tt_tally_resume(tally, was_running);
    return status;
}

int TimeTraceCounters_reset(TimeTraceCounters *counters) {
    struct tt_tally *tally;
    int status = get(counters, &tally);
    if (status)
        return status;
    bool was_running = tt_tally_pause(tally);
    tt_tally_reset(tally);
    tt_tally_resume(tally, was_running);
    return 0;
}

int TimeTraceCounters_addOperations(TimeTraceCounters *counters, uint64_t operations) {
    struct tt_tally *tally;
    int status = get(counters, &tally);
    if (status == 0 && (tally->is_running || tt_switch_is_on()))
        tally->totals.operations += operations;
    return status;
}

TimeTraceDetailCounterScope TimeTraceDetail_beginCounterScope_v1(TimeTraceCounters *counters,
                                                                 TimeTraceCountersCallback *callback,
                                                                 void *context) {
    struct tt_tally *tally;
    if (!counters || !tt_switch_enter())
        return (TimeTraceDetailCounterScope){0};
    struct tt_tally_frame *frame = get(counters, &tally) == 0 ? push(tally) : NULL;
    if (!frame) {
        tt_switch_leave();
        tt_warn("a scope is not counted: %s", TimeTrace_errorMessage());
        return (TimeTraceDetailCounterScope){0};
    }
    frame->is_scope = true;
    frame->callback = callback;
    frame->context = context;
    frame->serial = ++tally->scopes_begun;
    tt_pin_begin(&frame->pin);
    TimeTraceDetailCounterScope scope = {tally, frame->serial << DEPTH_BITS | tally->frames.count};
    tt_tally_resume(tally, true);
    return scope;
}

void TimeTraceDetail_endCounterScope_v1(const TimeTraceDetailCounterScope *scope) {
    struct tt_tally *tally = scope->tally;
    if (!tally)
        return;
    bool is_running = tt_tally_pause(tally);
    size_t depth = scope->depth & DEPTH_MASK;
    const struct tt_tally_frame *own = depth <= tally->frames.count ? &tally->frames.items[depth - 1] : NULL;
    /* It has ended already if a scope around it was stopped early. */
    if (!own || !own->is_scope || own->serial != scope->depth >> DEPTH_BITS) {
        tt_tally_resume(tally, is_running);
        return;
    }
    /* Regions that were left open inside the scope end with it. */
    while (tally->frames.count >= depth) {
        struct tt_tally_frame *frame = pop(tally);
        bool was_running = frame->was_running, is_scope = frame->is_scope;
        if (is_scope)
            tt_pin_end(&frame->pin);
        if (is_scope && frame->callback)
            frame->callback(tally->counters, frame->context);
        if (is_scope)
            tt_switch_leave();
        if (tally->frames.count < depth)
            tt_tally_resume(tally, was_running && tally->frames.count && tally->reader);
    }
}

static void keep_least(struct tt_tally *tally, uint32_t *measured) {
    TT_PMU_EACH(i, tally->last.counts.seen) {
        uint64_t count;
        if (tt_pmu_totals_get(&tally->last.counts, i, &count) != TT_PMU_EXACT)
            continue;
        if (!(*measured >> i & 1) || count < tally->overhead[i])
            tally->overhead[i] = count;
        *measured |= 1u << i;
    }
    if (tally->last.ticks < tally->overhead_ticks)
        tally->overhead_ticks = tally->last.ticks;
}

int tt_tally_calibrate(struct tt_tally *tally) {
    if (tally->has_overhead)
        return 0;
    struct tt_tally_sums totals = tally->totals, last = tally->last;
    TimeTraceCounters *counters = tally->counters;
    uint32_t measured = 0;
    if (!tt_array_reserve(&tally->frames, tally->frames.count + 1))
        return -ENOMEM;
    tally->overhead_ticks = UINT64_MAX;
    tally->is_calibrating = true;
    /* Nothing can fail now, and a test between the calls would count as overhead. */
    for (int i = 0; i < EMPTY_REGIONS; i++) {
        TimeTraceCounters_start(counters);
        TimeTraceCounters_stop(counters);
        keep_least(tally, &measured);
    }
    tally->is_calibrating = false;
    tally->has_overhead = true;
    tally->totals = totals;
    tally->last = last;
    return 0;
}
