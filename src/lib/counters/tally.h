/* A set of counters, and one thread's use of it. */
#ifndef TT_COUNTERS_TALLY_H
#define TT_COUNTERS_TALLY_H

#include <pthread.h>

#include "base/array.h"
#include "counters/pin.h"
#include "pmu/sample.h"
#include "timetrace/clock.h"
#include "timetrace/counters.h"
#include "timetrace/cpu.h"

enum { TT_TALLY_MAX_DEPTH = 1024 };

struct TimeTraceCounters {
    struct tt_pmu_plan *plan;
    const char
        *lasting_names[TT_PMU_MAX_COUNTERS][2]; /* for the trace, exact and scaled; made on first use */
};

/* Counting pauses around our own work, so a region is one or more stretches, each with one overhead. */
struct tt_tally_sums {
    struct tt_pmu_totals counts;
    uint64_t ticks, stretches, regions, operations;
};

struct tt_tally_frame {
    struct tt_tally_sums at_start;
    bool is_ignored; /* the switch was off */
    bool was_running, is_scope;
    size_t serial; /* of a scope, so that one which has already ended is not taken for a later one */
    TimeTraceCountersCallback *callback;
    void *context;
    struct tt_pin pin;
};

struct tt_tally {
    TimeTraceCounters *counters; /* NULL once the set is closed, which another thread may do */
    struct tt_tally *next_of_thread;
    struct tt_tally *next, **link; /* among all threads' */
    struct tt_pmu_reader *reader;  /* NULL in a forked child, until it is needed */

    bool counts_all_threads;
    int64_t
        others_cpu_ns; /* at most this much had been used by other threads when the totals were last zero */
    size_t scopes_begun;

    bool is_running;
    uint64_t start_ticks;
    struct tt_pmu_sample before, after;
    struct tt_tally_sums totals, last;
    TT_ARRAY(struct tt_tally_frame) frames;

    bool is_calibrating, has_overhead;
    uint64_t overhead[TT_PMU_MAX_COUNTERS], overhead_ticks;
};

/* The calling thread's tallies, the last used first. */
extern __thread struct tt_tally *tt_tally_first;

/* Guards the list of all tallies, their readers, and the lasting names. It is held across fork. */
extern pthread_mutex_t tt_tally_lock;

/* Finds or makes the calling thread's tally. Returns 0, or -errno with the message set. */
int tt_tally_get(TimeTraceCounters *counters, struct tt_tally **tally);

/* Adds the stretch that has just been sampled to the totals. */
void tt_tally_add_stretch(struct tt_tally *tally, uint64_t ticks);

/* The clock is read inside the counters, since reading those can take a system call. */
static inline void tt_tally_resume(struct tt_tally *tally, bool should_run) {
    tally->is_running = should_run;
    if (should_run) {
        tt_pmu_sample_take(tally->reader, &tally->before);
        tally->start_ticks = TimeTraceClock_nowFenced();
    }
}

/* Brings the totals up to date. Returns whether it was running, for tt_tally_resume(). */
static inline bool tt_tally_pause(struct tt_tally *tally) {
    if (!tally->is_running)
        return false;
    uint64_t now = TimeTraceClock_nowFenced();
    tt_pmu_sample_take(tally->reader, &tally->after);
    tt_tally_add_stretch(tally, now - tally->start_ticks);
    return true;
}

void tt_tally_reset(struct tt_tally *tally);

/* The CPU time, at least, that threads which are not counted have used since the totals were zero. */
int64_t tt_tally_uncounted_cpu_ns(const struct tt_tally *tally);

/* Measures the overhead of a stretch, once. The tally is paused. */
int tt_tally_calibrate(struct tt_tally *tally);

#endif
