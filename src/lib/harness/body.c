#include "harness/body.h"

#include <stdlib.h>

#include "stats/stats.h"
#include "stats/step.h"
#include "timetrace/clock.h"

/* The compiler must not make a faster copy of these loops for the empty bodies. */
#define OPAQUE __attribute__((noinline, aligned(64)))
#define HIDE(variable) __asm__ __volatile__("" : "+r"(variable))

static OPAQUE uint64_t time_calls(void (*call)(void *), void *data, uint64_t batch) {
    HIDE(call);
    HIDE(batch);
    uint64_t start = TimeTraceClock_nowFenced();
    for (; batch; batch--)
        call(data);
    return TimeTraceClock_nowFenced() - start;
}

static OPAQUE void decoy(void *data) {
    HIDE(data);
}

/* Some CPUs reach the first target that they learn for an indirect call a few cycles sooner than any other.
 * The decoy takes that place, so that the empty body and every real one pay alike. */
static uint64_t time_calls_fairly(void (*call)(void *), void *data, uint64_t batch) {
    time_calls(decoy, NULL, 4);
    return time_calls(call, data, batch);
}

static OPAQUE uint64_t time_loop(void (*loop)(void *, uint64_t), void *data, uint64_t batch) {
    HIDE(loop);
    uint64_t start = TimeTraceClock_nowFenced();
    loop(data, batch);
    return TimeTraceClock_nowFenced() - start;
}

static OPAQUE struct tt_bench_ticks add_reports(uint64_t (*self_timed)(void *), void *data, uint64_t batch) {
    HIDE(self_timed);
    uint64_t reported = 0, start = TimeTraceClock_nowFenced();
    for (; batch; batch--)
        reported += self_timed(data);
    return (struct tt_bench_ticks){TimeTraceClock_nowFenced() - start, reported};
}

struct tt_bench_ticks tt_bench_body_run(const struct tt_bench_body *body, uint64_t batch) {
    void *data = body->closure ? body->closure : body->data;
    if (body->self_timed)
        return add_reports(body->self_timed, data, batch);
    uint64_t ticks =
        body->call ? time_calls_fairly(body->call, data, batch) : time_loop(body->loop, data, batch);
    return (struct tt_bench_ticks){ticks, ticks};
}

static void empty_call(void *data) {
    (void)data;
}

static void empty_loop(void *data, uint64_t count) {
    (void)data;
    (void)count;
}

static uint64_t empty_report(void *data) {
    (void)data;
    return 0;
}

struct tt_bench_body tt_bench_body_emptied(const struct tt_bench_body *body) {
    return (struct tt_bench_body){.call = body->call ? empty_call : NULL,
                                  .loop = body->loop ? empty_loop : NULL,
                                  .self_timed = body->self_timed ? empty_report : NULL};
}

/* Signed, since a thread may move to a core whose clock is a little behind. */
double tt_bench_nanoseconds(uint64_t ticks) {
    return (double)(int64_t)ticks * 1e9 / TimeTraceClock_ticksPerSecond();
}

double tt_bench_clock_step_ns(void) {
    enum { SAMPLES = 1000 };
    uint64_t single, *intervals = malloc(SAMPLES * sizeof *intervals);
    uint64_t step = intervals ? tt_stats_clock_step(intervals, SAMPLES) : tt_stats_clock_step(&single, 1);
    free(intervals);
    return tt_bench_nanoseconds(step);
}

/* The mean of the middle half. A median would be off by up to a step of a coarse clock. */
static double typical_empty_batch(uint64_t batch) {
    enum { SAMPLES = 16, FIRST = SAMPLES / 4, KEPT = SAMPLES / 2 };
    int64_t ticks[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        ticks[i] = (int64_t)time_calls_fairly(empty_call, NULL, batch);
    tt_stats_sort_i64(ticks, SAMPLES);
    return tt_bench_nanoseconds((uint64_t)tt_stats_totals_i64(ticks + FIRST, KEPT).sum) / KEPT;
}

struct tt_bench_overhead tt_bench_overhead_measure(void) {
    enum { MANY = 500 };
    double one = typical_empty_batch(1), call = (typical_empty_batch(1 + MANY) - one) / MANY;
    return (struct tt_bench_overhead){.clock_ns = one - call, .call_ns = call};
}

double tt_bench_overhead_of(struct tt_bench_overhead overhead, const struct tt_bench_body *body,
                            uint64_t batch) {
    if (body->self_timed)
        return 0;
    return (overhead.clock_ns + overhead.call_ns * (body->call ? (double)batch : 1)) / (double)batch;
}
