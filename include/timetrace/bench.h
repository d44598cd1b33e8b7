/* Times functions, and compares implementations of one job.
 *
 *     TimeTraceBench *bench;
 *     TimeTraceBench_create(&bench, argc, argv);
 *     TimeTraceBench_add(bench, "parse", parse, "12345");
 *     return TimeTraceBench_finish(bench);
 *
 * Calls return 0 or -errno. The first failure sticks: later calls do nothing and return it, and
 * TimeTraceBench_finish() reports it, so none needs checking. Text is copied. One thread may use a bench at a
 * time, and the functions that it is given must not call it.
 *
 * In C++ each function may be a lambda or another callable, which takes no `data`, and must not throw:
 *
 *     TimeTraceBench_add(bench, "sort", [&] { std::sort(items.begin(), items.end()); });
 *
 * The bench keeps a copy until it finishes. What a body returns is kept, and a setup may return nothing. */
#ifndef TIMETRACE_BENCH_H
#define TIMETRACE_BENCH_H

#include "clock.h"
#include "detail/keep.h"

typedef struct TimeTraceBench TimeTraceBench;

/** Makes the compiler compute a value, and finish every store before this point. The name of a variable that
 * is not const also counts as changed, so work on it cannot leave a loop. So does whatever a pointer points
 * to. */
#define TimeTraceBench_keep(...) TIMETRACE_BENCH_KEEP_(__VA_ARGS__)

/** Takes the settings on a command line, which may be 0 and NULL. Returns 0, -EINVAL, -ENOMEM, or -ECANCELED
 *  once it has answered --help. Whatever it returns, pass `*bench` to TimeTraceBench_finish(). */
TIMETRACE_API int TimeTraceBench_create(TimeTraceBench **bench, int argc, char *const *argv);

/** Changes a setting for later runs, unless the command line gave it: "filter", "trials", "warmup", "batch",
 *  "time", "flush", "cpu", and before the first run "counters", "format", "output" and "list". */
TIMETRACE_API int TimeTraceBench_set(TimeTraceBench *bench, const char *name, const char *value);

/* The next seven describe the implementations that are added after them, up to the next TimeTraceBench_run().
 * Each function gets the implementation's `data`, and may be NULL. */

/** A parameter to show beside the results. Its value is formatted as by printf. */
TIMETRACE_API int TimeTraceBench_parameter(TimeTraceBench *bench, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

typedef enum TimeTraceBenchUnit {
    TIMETRACE_BENCH_OPERATIONS,
    TIMETRACE_BENCH_BYTES,
    TIMETRACE_BENCH_FLOPS
} TimeTraceBenchUnit;

/** How much one call of the body does, to be shown as a rate. */
TIMETRACE_API int TimeTraceBench_work(TimeTraceBench *bench, TimeTraceBenchUnit unit, double amount);

/** Called before and after the whole run, once for implementations that share both them and their data.
 *  A `setup` that returns anything but 0 fails the run, and gets no teardown. */
TIMETRACE_API int TimeTraceBench_onSetup(TimeTraceBench *bench, int (*setup)(void *data),
                                         void (*teardown)(void *data));

/** Called once for each implementation, after every setup, and timed apart. */
TIMETRACE_API int TimeTraceBench_onAnalysis(TimeTraceBench *bench, void (*analysis)(void *data));

/** Called, untimed, before each trial, which then calls the body once unless "batch" is set. */
TIMETRACE_API int TimeTraceBench_onPrepare(TimeTraceBench *bench, void (*prepare)(void *data));

/** Called, untimed, before each trial and its prepare step, to spoil the answer, so that no implementation
 * passes on another's. The verify step is run once on a cleared answer too, and must find it wrong. */
TIMETRACE_API int TimeTraceBench_onClear(TimeTraceBench *bench, void (*clear)(void *data));

/** Called, untimed, after each trial. The answer is wrong if the error that it returns is NaN, or is further
 *  from 0 than `threshold`. */
TIMETRACE_API int TimeTraceBench_onVerify(TimeTraceBench *bench, double (*verify)(void *data),
                                          double threshold);

/** Adds an implementation. The cost of calling `body` is taken off its time. */
TIMETRACE_API int TimeTraceBench_add(TimeTraceBench *bench, const char *name, void (*body)(void *data),
                                     void *data);

/** Adds one that does its job `count` times itself, for jobs so short that a call would blur them. */
TIMETRACE_API int TimeTraceBench_addLoop(TimeTraceBench *bench, const char *name,
                                         void (*body)(void *data, uint64_t count), void *data);

/** Adds one that times itself, and returns ticks of timetrace/clock.h. Nothing is taken off them. */
TIMETRACE_API int TimeTraceBench_addSelfTimed(TimeTraceBench *bench, const char *name,
                                              uint64_t (*body)(void *data), void *data);

/** Measures the implementations added since the last run, and compares each with the first. Their data is not
 *  used afterwards. `group` names them as a whole, and may be NULL. A wrong answer gives -EDOM, which alone
 *  does not stick. */
TIMETRACE_API int TimeTraceBench_run(TimeTraceBench *bench, const char *group);

/** Runs what is still to run, completes the report on stdout, and frees the bench. Returns an exit status: 0;
 *  1 if an answer was wrong; 2 after any other failure. Both are explained on stderr. */
TIMETRACE_API int TimeTraceBench_finish(TimeTraceBench *bench);

/* Not API: gives the step or body that was set last `closure` in place of `data`. The bench destroys it. */
typedef enum TimeTraceDetailBenchStep {
    TIMETRACE_STEP_SETUP_,
    TIMETRACE_STEP_TEARDOWN_,
    TIMETRACE_STEP_ANALYSIS_,
    TIMETRACE_STEP_CLEAR_,
    TIMETRACE_STEP_PREPARE_,
    TIMETRACE_STEP_VERIFY_,
    TIMETRACE_STEP_BODY_
} TimeTraceDetailBenchStep;

TIMETRACE_API int TimeTraceDetail_bindBenchStep_v1(TimeTraceBench *bench, TimeTraceDetailBenchStep step,
                                                   void *closure, void (*destroy)(void *closure));

#if defined(__cplusplus) && __cplusplus >= 201103L
#include "detail/bench_cxx.h"
#endif

#endif
