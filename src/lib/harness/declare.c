/* The public calls that describe implementations and add them. */
#include <math.h>
#include <stdarg.h>

#include "base/error.h"
#include "base/number.h"
#include "harness/bench.h"

enum { MOST_VALUE_BYTES = 255 };

static int start_describing(TimeTraceBench *bench) {
    int status = tt_bench_earlier_failure(bench);
    if (!status)
        bench->is_description_unused = true;
    return status;
}

int TimeTraceBench_parameter(TimeTraceBench *bench, const char *name, const char *format, ...) {
    int status = start_describing(bench);
    if (status)
        return status;
    if (!name || !*name || !format)
        return tt_bench_stick(bench, tt_error(EINVAL, "a parameter needs a name and a value"));
    char value[MOST_VALUE_BYTES + 1];
    va_list arguments;
    va_start(arguments, format);
    int length = tt_vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    if (length < 0 || length > MOST_VALUE_BYTES)
        return tt_bench_stick(bench, tt_error(EINVAL, "the value of parameter \"%s\" is over %d bytes", name,
                                              MOST_VALUE_BYTES));
    return tt_bench_stick(bench, tt_bench_description_set(&bench->description, name, value));
}

int TimeTraceBench_work(TimeTraceBench *bench, TimeTraceBenchUnit unit, double amount) {
    int status = start_describing(bench);
    if (status)
        return status;
    if ((unsigned)unit >= TT_BENCH_UNITS || !isfinite(amount) || amount < 0)
        return tt_bench_stick(
            bench, tt_error(EINVAL, "work needs a TimeTraceBenchUnit and a finite amount from 0 up"));
    bench->description.work[unit] = amount;
    return 0;
}

static int start_step(TimeTraceBench *bench, TimeTraceDetailBenchStep step) {
    int status = start_describing(bench);
    if (!status)
        bench->description.closures[step] = NULL;
    return status;
}

int TimeTraceBench_onSetup(TimeTraceBench *bench, int (*setup)(void *), void (*teardown)(void *)) {
    int status = start_step(bench, TIMETRACE_STEP_SETUP_);
    if (!status) {
        bench->description.setup = setup;
        bench->description.teardown = teardown;
        bench->description.closures[TIMETRACE_STEP_TEARDOWN_] = NULL;
    }
    return status;
}

int TimeTraceBench_onAnalysis(TimeTraceBench *bench, void (*analysis)(void *)) {
    int status = start_step(bench, TIMETRACE_STEP_ANALYSIS_);
    if (!status)
        bench->description.analysis = analysis;
    return status;
}

int TimeTraceBench_onPrepare(TimeTraceBench *bench, void (*prepare)(void *)) {
    int status = start_step(bench, TIMETRACE_STEP_PREPARE_);
    if (!status)
        bench->description.prepare = prepare;
    return status;
}

int TimeTraceBench_onClear(TimeTraceBench *bench, void (*clear)(void *)) {
    int status = start_step(bench, TIMETRACE_STEP_CLEAR_);
    if (!status)
        bench->description.clear = clear;
    return status;
}

int TimeTraceBench_onVerify(TimeTraceBench *bench, double (*verify)(void *), double threshold) {
    int status = start_step(bench, TIMETRACE_STEP_VERIFY_);
    if (status)
        return status;
    if (!(threshold >= 0))
        return tt_bench_stick(bench,
                              tt_error(EINVAL, "the threshold of an error must be a number from 0 up"));
    bench->description.verify = verify;
    bench->description.threshold = threshold;
    return 0;
}

static int add(TimeTraceBench *bench, const char *name, struct tt_bench_body body) {
    int status = tt_bench_earlier_failure(bench);
    if (status)
        return status;
    if (!name || !*name || !(body.call || body.loop || body.self_timed))
        return tt_bench_stick(bench, tt_error(EINVAL, "an implementation needs a name and a body"));
    bench->is_description_unused = false;
    struct tt_bench_case *item = tt_array_push(&bench->cases);
    return tt_bench_stick(bench, item ? tt_bench_case_init(item, name, body, &bench->description) : -ENOMEM);
}

int TimeTraceBench_add(TimeTraceBench *bench, const char *name, void (*body)(void *), void *data) {
    return add(bench, name, (struct tt_bench_body){.call = body, .data = data});
}

int TimeTraceBench_addLoop(TimeTraceBench *bench, const char *name, void (*body)(void *, uint64_t),
                           void *data) {
    return add(bench, name, (struct tt_bench_body){.loop = body, .data = data});
}

int TimeTraceBench_addSelfTimed(TimeTraceBench *bench, const char *name, uint64_t (*body)(void *),
                                void *data) {
    return add(bench, name, (struct tt_bench_body){.self_timed = body, .data = data});
}

int TimeTraceDetail_bindBenchStep_v1(TimeTraceBench *bench, TimeTraceDetailBenchStep step, void *closure,
                                     void (*destroy)(void *)) {
    int status = tt_bench_earlier_failure(bench);
    struct tt_bench_closure *owned = status || !closure ? NULL : tt_array_push(&bench->closures);
    if (!owned) {
        destroy(closure);
        return status ? status : tt_bench_stick(bench, tt_error_no_memory());
    }
    *owned = (struct tt_bench_closure){closure, destroy};
    if (step == TIMETRACE_STEP_BODY_) {
        struct tt_bench_case *item = &bench->cases.items[bench->cases.count - 1];
        item->body.closure = closure;
    } else {
        bench->description.closures[step] = closure;
    }
    return 0;
}
