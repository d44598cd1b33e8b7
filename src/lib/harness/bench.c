/* The public calls: describing implementations, running them by groups, and ending. */
#include "harness/bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"
#include "base/shield.h"
#include "base/warn.h"
#include "harness/publish.h"
#include "harness/rounds.h"

enum { EXIT_WRONG = 1, EXIT_FAILED = 2, MOST_VALUE_BYTES = 255 };

/* Makes a failure stick, with its message. */
static int keep(TimeTraceBench *bench, int status) {
    if (status && !bench->status) {
        bench->status = status;
        bench->failure = strdup(TimeTrace_errorMessage());
    }
    return status;
}

static int earlier_failure(const TimeTraceBench *bench) {
    if (!bench)
        return tt_error_no_memory();
    return bench->status ? tt_error(-bench->status, "%s", bench->failure ? bench->failure : "out of memory")
                         : 0;
}

int TimeTraceBench_create(TimeTraceBench **result, int argc, char *const *argv) {
    TimeTraceBench *bench = *result = calloc(1, sizeof *bench);
    if (!bench)
        return tt_error_no_memory();
    bench->program = strdup(argc > 0 ? argv[0] : program_invocation_name);
    return keep(bench, bench->program ? tt_bench_settings_parse(&bench->settings, argc, argv)
                                      : tt_error_no_memory());
}

int TimeTraceBench_set(TimeTraceBench *bench, const char *name, const char *value) {
    int status = earlier_failure(bench);
    return status ? status
                  : keep(bench, tt_bench_settings_set(&bench->settings, name, value, bench->has_run));
}

static int start_describing(TimeTraceBench *bench) {
    int status = earlier_failure(bench);
    if (!status)
        bench->is_description_unused = true;
    return status;
}

int TimeTraceBench_parameter(TimeTraceBench *bench, const char *name, const char *format, ...) {
    int status = start_describing(bench);
    if (status)
        return status;
    if (!name || !*name || !format)
        return keep(bench, tt_error(EINVAL, "a parameter needs a name and a value"));
    char value[MOST_VALUE_BYTES + 1];
    va_list arguments;
    va_start(arguments, format);
    int length = tt_vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    if (length < 0 || length > MOST_VALUE_BYTES)
        return keep(bench, tt_error(EINVAL, "the value of parameter \"%s\" is over %d bytes", name,
                                    MOST_VALUE_BYTES));
    return keep(bench, tt_bench_description_set(&bench->description, name, value));
}

int TimeTraceBench_work(TimeTraceBench *bench, TimeTraceBenchUnit unit, double amount) {
    int status = start_describing(bench);
    if (status)
        return status;
    if ((unsigned)unit >= TT_BENCH_UNITS || !isfinite(amount) || amount < 0)
        return keep(bench, tt_error(EINVAL, "work needs a TimeTraceBenchUnit and a finite amount from 0 up"));
    bench->description.work[unit] = amount;
    return 0;
}

int TimeTraceBench_onSetup(TimeTraceBench *bench, int (*setup)(void *), void (*teardown)(void *)) {
    int status = start_describing(bench);
    if (!status) {
        bench->description.setup = setup;
        bench->description.teardown = teardown;
    }
    return status;
}

int TimeTraceBench_onAnalysis(TimeTraceBench *bench, void (*analysis)(void *)) {
    int status = start_describing(bench);
    if (!status)
        bench->description.analysis = analysis;
    return status;
}

int TimeTraceBench_onPrepare(TimeTraceBench *bench, void (*prepare)(void *)) {
    int status = start_describing(bench);
    if (!status)
        bench->description.prepare = prepare;
    return status;
}

int TimeTraceBench_onVerify(TimeTraceBench *bench, double (*verify)(void *), double threshold) {
    int status = start_describing(bench);
    if (status)
        return status;
    if (!(threshold >= 0))
        return keep(bench, tt_error(EINVAL, "the threshold of an error must be a number from 0 up"));
    bench->description.verify = verify;
    bench->description.threshold = threshold;
    return 0;
}

static int add(TimeTraceBench *bench, const char *name, struct tt_bench_body body) {
    int status = earlier_failure(bench);
    if (status)
        return status;
    if (!name || !*name || !(body.call || body.loop || body.self_timed))
        return keep(bench, tt_error(EINVAL, "an implementation needs a name and a body"));
    bench->is_description_unused = false;
    struct tt_bench_case *item = tt_array_push(&bench->cases);
    return keep(bench, item ? tt_bench_case_init(item, name, body, &bench->description) : -ENOMEM);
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

static int name_case(TimeTraceBench *bench, struct tt_bench_case *item, const char *group) {
    size_t known = bench->full_names.keys.count;
    int number = tt_bench_case_join_group(item, group);
    if (number || (number = tt_intern_add(&bench->full_names, item->full_name, strlen(item->full_name))) < 0)
        return number;
    if ((size_t)number < known)
        return tt_error(EINVAL, "two benchmarks are called \"%s\": give one another name or parameter",
                        item->full_name);
    return 0;
}

/* Names the waiting cases, and drops those that the filter does not match. */
static int choose_cases(TimeTraceBench *bench, const char *group) {
    struct tt_bench_case *cases = bench->cases.items;
    size_t kept = bench->measured;
    int status = 0;
    for (size_t i = kept; i < bench->cases.count; i++) {
        status = status ? status : name_case(bench, &cases[i], group);
        if (status ||
            (bench->settings.filter && regexec(bench->settings.filter, cases[i].full_name, 0, NULL, 0))) {
            tt_bench_case_free(&cases[i]);
            continue;
        }
        cases[i].family = bench->families;
        cases[i].place = kept - bench->measured;
        cases[kept++] = cases[i];
    }
    bench->cases.count = kept;
    return status;
}

static void warn_of_missed_threads(const struct tt_pmu_plan *plan, const struct tt_bench_case *item) {
    TT_PMU_EACH(i, plan->countable) {
        if (plan->counters[i].from_usage)
            tt_warn("\"%s\" of \"%s\" leaves out threads that started during a trial, since perf may not "
                    "count it here; start them in the setup",
                    plan->counters[i].label, item->full_name);
    }
}

static int report_problems(TimeTraceBench *bench, const struct tt_bench_case *cases, size_t count) {
    int status = 0;
    for (const struct tt_bench_case *item = cases; item < cases + count; item++) {
        if (item->starts_threads)
            warn_of_missed_threads(bench->counting.plan, item);
        if (!item->summary.wrong)
            continue;
        char figures[100];
        tt_snprintf(figures, sizeof figures, "the error is %g, and the threshold %g", item->summary.error,
                    item->description.threshold);
        status = tt_error(EDOM, "\"%s\" gave a wrong answer: %s", item->full_name, figures);
        tt_warn("%s", TimeTrace_errorMessage());
        bench->has_wrong_answer = true;
    }
    return status;
}

int TimeTraceBench_run(TimeTraceBench *bench, const char *group) {
    TT_HOLD_CANCELLATION();
    int status = earlier_failure(bench);
    if (status)
        return status;
    if (bench->is_description_unused)
        return keep(bench,
                    tt_error(EINVAL, "a parameter, work or step was given after the last implementation, "
                                     "and applies to none: give it before TimeTraceBench_add()"));
    tt_bench_description_free(&bench->description);
    status = bench->has_run ? 0 : tt_bench_counting_open(&bench->counting, bench->settings.counters);
    bench->has_run = true;
    if (status || (status = choose_cases(bench, group ? group : "")) || bench->cases.count == bench->measured)
        return keep(bench, status);

    struct tt_bench_case *cases = bench->cases.items + bench->measured;
    struct tt_bench_report report = {cases, bench->cases.count - bench->measured, bench->counting.plan,
                                     bench->program};
    if ((status = tt_bench_run_rounds(cases, report.count, &bench->settings, &bench->counting)))
        return keep(bench, status);
    bench->measured = bench->cases.count;
    bench->families++;
    if (bench->settings.format == TT_TABLE_TEXT)
        status = tt_bench_report_print(&report, TT_TABLE_TEXT);
    return status ? keep(bench, status) : report_problems(bench, cases, report.count);
}

/* CSV and JSON wait for the end, when every column is known. They hold what was measured before any failure.
 */
static void complete(TimeTraceBench *bench) {
    if (bench->cases.count > bench->measured || bench->is_description_unused)
        TimeTraceBench_run(bench, NULL);
    struct tt_bench_report report = {bench->cases.items, bench->measured, bench->counting.plan,
                                     bench->program};
    if (!bench->full_names.keys.count)
        keep(bench, tt_error(EINVAL, "no benchmark was added"));
    else if (!report.count)
        keep(bench, tt_error(EINVAL, "the filter matches no benchmark; the first is called \"%s\"",
                             bench->full_names.keys.items[0].bytes));
    else if (bench->settings.format != TT_TABLE_TEXT)
        keep(bench, tt_bench_report_print(&report, bench->settings.format));
}

static void destroy(TimeTraceBench *bench) {
    for (size_t i = 0; i < bench->cases.count; i++)
        tt_bench_case_free(&bench->cases.items[i]);
    free(bench->cases.items);
    tt_intern_free(&bench->full_names);
    tt_bench_description_free(&bench->description);
    tt_bench_counting_close(&bench->counting);
    tt_bench_settings_free(&bench->settings);
    free(bench->program);
    free(bench->failure);
    free(bench);
}

int TimeTraceBench_finish(TimeTraceBench *bench) {
    TT_HOLD_CANCELLATION();
    if (bench)
        complete(bench);
    int status = earlier_failure(bench);
    bool failed = status && status != -ECANCELED, wrong = bench && bench->has_wrong_answer;
    if (failed)
        tt_warn("%s", TimeTrace_errorMessage());
    if (bench)
        destroy(bench);
    return failed ? EXIT_FAILED : wrong ? EXIT_WRONG : 0;
}
