/* The public calls: starting, running implementations by groups, and ending. */
#include "harness/bench.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/shield.h"
#include "base/warn.h"
#include "harness/advice.h"
#include "harness/publish.h"
#include "harness/rounds.h"

enum { EXIT_WRONG = 1, EXIT_FAILED = 2 };

int tt_bench_stick(TimeTraceBench *bench, int status) {
    if (status && !bench->status) {
        bench->status = status;
        bench->failure = strdup(TimeTrace_errorMessage());
    }
    return status;
}

int tt_bench_earlier_failure(const TimeTraceBench *bench) {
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
    return tt_bench_stick(bench, bench->program ? tt_bench_settings_parse(&bench->settings, argc, argv)
                                                : tt_error_no_memory());
}

int TimeTraceBench_set(TimeTraceBench *bench, const char *name, const char *value) {
    int status = tt_bench_earlier_failure(bench);
    return status
               ? status
               : tt_bench_stick(bench, tt_bench_settings_set(&bench->settings, name, value, bench->has_run));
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

static int begin_first_run(TimeTraceBench *bench) {
    if (bench->settings.list)
        return 0;
    int status = bench->settings.output ? tt_bench_report_check_path(bench->settings.output) : 0;
    return status ? status : tt_bench_counting_open(&bench->counting, bench->settings.counters);
}

static bool output_is_stdout(const struct tt_bench_settings *settings) {
    return settings->output && strcmp(settings->output, "-") == 0;
}

int TimeTraceBench_run(TimeTraceBench *bench, const char *group) {
    TT_HOLD_CANCELLATION();
    int status = tt_bench_earlier_failure(bench);
    if (status)
        return status;
    if (bench->is_description_unused)
        return tt_bench_stick(
            bench, tt_error(EINVAL, "a parameter, work or step was given after the last implementation, "
                                    "and applies to none: give it before TimeTraceBench_add()"));
    tt_bench_description_free(&bench->description);
    status = bench->has_run ? 0 : begin_first_run(bench);
    bench->has_run = true;
    if (status || (status = choose_cases(bench, group ? group : "")) || bench->cases.count == bench->measured)
        return tt_bench_stick(bench, status);

    struct tt_bench_case *cases = bench->cases.items + bench->measured;
    struct tt_bench_report report = {cases, bench->cases.count - bench->measured, bench->counting.plan,
                                     bench->program};
    if (bench->settings.list) {
        bench->measured = bench->cases.count;
        return 0;
    }
    if ((status =
             tt_bench_run_rounds(cases, report.count, bench->measured, &bench->settings, &bench->counting)))
        return tt_bench_stick(bench, status);
    bench->measured = bench->cases.count;
    bench->families++;
    if (bench->settings.format == TT_TABLE_TEXT && !output_is_stdout(&bench->settings))
        status = tt_bench_report_print(&report, TT_TABLE_TEXT);
    if (status)
        return tt_bench_stick(bench, status);
    status = tt_bench_warn_of_problems(&report);
    bench->has_wrong_answer |= status != 0;
    return status;
}

static void publish(TimeTraceBench *bench, const struct tt_bench_report *report) {
    const struct tt_bench_settings *settings = &bench->settings;
    if (settings->list) {
        tt_bench_stick(bench, tt_bench_report_list(report));
        return;
    }
    if (settings->output)
        tt_bench_stick(bench, tt_bench_report_save(report, settings->output, settings->format));
    if (settings->format != TT_TABLE_TEXT && !output_is_stdout(settings))
        tt_bench_stick(bench, tt_bench_report_print(report, settings->format));
}

/* CSV and JSON wait for the end, when every column is known. They hold what was measured before any failure.
 */
static void complete(TimeTraceBench *bench) {
    if (bench->cases.count > bench->measured || bench->is_description_unused)
        TimeTraceBench_run(bench, NULL);
    struct tt_bench_report report = {bench->cases.items, bench->measured, bench->counting.plan,
                                     bench->program};
    if (!bench->full_names.keys.count)
        tt_bench_stick(bench, tt_error(EINVAL, "no benchmark was added"));
    else if (!report.count)
        tt_bench_stick(bench, tt_error(EINVAL, "the filter matches no benchmark; the first is called \"%s\"",
                                       bench->full_names.keys.items[0].bytes));
    else
        publish(bench, &report);
}

static void destroy(TimeTraceBench *bench) {
    for (size_t i = 0; i < bench->cases.count; i++)
        tt_bench_case_free(&bench->cases.items[i]);
    free(bench->cases.items);
    for (size_t i = bench->closures.count; i-- > 0;)
        bench->closures.items[i].destroy(bench->closures.items[i].object);
    free(bench->closures.items);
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
    int status = tt_bench_earlier_failure(bench);
    bool failed = status && status != -ECANCELED, wrong = bench && bench->has_wrong_answer;
    if (failed)
        tt_warn("%s", TimeTrace_errorMessage());
    if (bench)
        destroy(bench);
    return failed ? EXIT_FAILED : wrong ? EXIT_WRONG : 0;
}
