/* Counts cycles, instructions, misses, page faults and the like over regions of code.
 *
 *     TimeTraceCounters *counters;
 *     if (TimeTraceCounters_open(&counters, "ipc,page-faults") != 0)
 *         return puts(TimeTrace_errorMessage());
 *     TimeTraceCounters_start(counters);
 *     work();
 *     TimeTraceCounters_stop(counters);
 *     TimeTraceCounters_report(counters, stdout, 0);
 *     TimeTraceCounters_close(counters);
 *
 * Any number of threads may share a set. Each has totals of its own, and a call acts on the calling thread's.
 * A forked child's totals start from zero. No call here is safe in a signal handler. One that fails returns
 * -errno and leaves the cause in TimeTrace_errorMessage(); a NULL set gives -EINVAL.
 *
 * C++ also has the classes TimeTraceCounterSet and TimeTraceCounterScope: see detail/counters_cxx.h. */
#ifndef TIMETRACE_COUNTERS_H
#define TIMETRACE_COUNTERS_H

#include <stdio.h>

#include "detail/api.h"

typedef struct TimeTraceCounters TimeTraceCounters;

/** Options, to be joined with |. */
enum {
    /** Less what starting and stopping add, which is the least of many empty regions. Never below zero. */
    TIMETRACE_COUNTERS_NET = 1,
    /** Of the region or scope that ended last, not the totals. */
    TIMETRACE_COUNTERS_LAST = 2,
    /** A report's format, in place of `label : value` lines. */
    TIMETRACE_COUNTERS_CSV = 4,
    TIMETRACE_COUNTERS_JSON = 8
};

/** Returned for an estimate: a counter had the hardware for only part of the time, and was scaled up. */
#define TIMETRACE_COUNTERS_SCALED 1

/** Makes a set from a list such as "cycles,instructions,page-faults" or "@counters.csv". A NULL list means
 *  TIMETRACE_COUNTERS, else KPROF_COUNTER_FILE, else KPROF_COUNTER_CONF, else usual ones that count here.
 *  It fails, and sets *counters to NULL, only if the list cannot be understood or memory runs out: a counter
 *  that cannot count says why when it is read or reported, and the others still work. */
TIMETRACE_API int TimeTraceCounters_open(TimeTraceCounters **counters, const char *list);

/** Releases the set for every thread, none of which may be using it or be in one of its scopes. Takes NULL.
 */
TIMETRACE_API void TimeTraceCounters_close(TimeTraceCounters *counters);

/** Makes the calling thread's regions count every thread of the process, those of pools and those still to
 * start included, and zeroes its totals; a second call does nothing. Starting and stopping then take a system
 * call for each thread that there is now. Returns 0, -EBUSY inside a region, or -EAGAIN if the threads cannot
 * be listed. */
TIMETRACE_API int TimeTraceCounters_countAllThreads(TimeTraceCounters *counters);

/** Begins a region. Regions nest, and what they share is added to the totals once.
 *  Returns 0, -ENOMEM, or -EOVERFLOW with 1024 already open. */
TIMETRACE_API int TimeTraceCounters_start(TimeTraceCounters *counters);

/** Ends the innermost region. Returns 0, or -EINVAL if there is none. */
TIMETRACE_API int TimeTraceCounters_stop(TimeTraceCounters *counters);

/** Zeroes the totals. Open regions go on from zero. */
TIMETRACE_API int TimeTraceCounters_reset(TimeTraceCounters *counters);

/** Adds to the count of your own operations, such as flops or requests, that figures per operation divide by.
 *  Those added inside a region belong to it. */
TIMETRACE_API int TimeTraceCounters_addOperations(TimeTraceCounters *counters, uint64_t operations);

/** Gets the total so far of the counter with this label, or of "Wall-time" (ns), "Regions" or "Operations".
 *  Returns 0 or TIMETRACE_COUNTERS_SCALED; or -ENOENT for an unknown label, or -ENODATA if it was not
 * counted, and then leaves *count alone. */
TIMETRACE_API int TimeTraceCounters_read(TimeTraceCounters *counters, const char *label, int options,
                                         uint64_t *count);

/** The same for any line of the report, such as "IPC", "branch-MPKI" or "cycles/op". */
TIMETRACE_API int TimeTraceCounters_figure(TimeTraceCounters *counters, const char *label, int options,
                                           double *value);

/** The label of the set's counter at `index`, from 0, or NULL past the last. It lasts as long as the set. */
TIMETRACE_API const char *TimeTraceCounters_label(const TimeTraceCounters *counters, int index);

/** Writes the counts, the wall time and the figures that follow from them. Returns 0 or -errno. */
TIMETRACE_API int TimeTraceCounters_report(TimeTraceCounters *counters, FILE *stream, int options);

/** Gets a set whose totals include the scope that has just ended. It may use the set, but not close it. */
typedef void TimeTraceCountersCallback(TimeTraceCounters *counters, void *context);

/** A region that ends with the enclosing block, in C and C++. It pins the thread to its current CPU, and at
 *  the end restores the mask, for threads that started in it too, and calls `callback`, unless that is NULL.
 * Do not leave it with longjmp. */
#define TimeTraceCounters_scope(counters, callback, context)                      \
    TimeTraceDetailCounterScope TIMETRACE_JOIN_(timetrace_counters_, __COUNTER__) \
        __attribute__((cleanup(TimeTraceDetail_endCounterScope_v1), unused)) =    \
            TimeTraceDetail_beginCounterScope_v1(counters, callback, context)

/** A callback that writes each counter's total into the trace, as TimeTrace_value() does. It needs no
 * context. */
TIMETRACE_API void TimeTraceCounters_trace(TimeTraceCounters *counters, void *context);

/** The switch for every set, which starts on. Regions and scopes begun while it is off do nothing. Turning it
 *  off waits until other threads have left their scopes, callbacks included, or until it is turned on again.
 */
TIMETRACE_API void TimeTraceCounters_disable(void);
TIMETRACE_API void TimeTraceCounters_enable(void);

/* Not API: the two ends of a scope. */
typedef struct TimeTraceDetailCounterScope {
    void *tally;
    size_t depth;
} TimeTraceDetailCounterScope;

TIMETRACE_API TimeTraceDetailCounterScope TimeTraceDetail_beginCounterScope_v1(
    TimeTraceCounters *counters, TimeTraceCountersCallback *callback, void *context);
TIMETRACE_API void TimeTraceDetail_endCounterScope_v1(const TimeTraceDetailCounterScope *scope);

#if defined(__cplusplus) && __cplusplus >= 201103L
#include "detail/counters_cxx.h"
#endif

#endif
