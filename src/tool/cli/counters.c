#include <stdlib.h>

#include "cli/command.h"
#include "doctor/doctor.h"
#include "pmu/builder.h"
#include "report/stdout.h"

#define OVERVIEW "ipc,ref-cycles,branch,cache,icache,LLC-loads,LLC-load-misses,dTLB-load-misses,software"

static const char *format_text;

static int run(int count, char **operands) {
    enum tt_table_format format;
    struct tt_pmu_plan *plan;
    struct tt_output output;
    if (count > 1)
        return tt_command_misused("unexpected \"%s\": put commas between the names", operands[1]);
    const char *list = count ? operands[0] : tt_pmu_plan_has_variable() ? NULL : OVERVIEW;
    if (tt_table_parse_format(format_text, &format) || tt_pmu_plan_create(&plan, list))
        return tt_command_fail();
    int status = tt_output_open_stream(&output, stdout);
    if (status == 0)
        status = tt_stdout_close(&output, tt_doctor_print_counters(&output, format, plan));
    tt_pmu_plan_warn(plan);
    free(plan);
    return status ? tt_command_fail() : TT_EXIT_OK;
}

static const struct tt_option options[] = {
    {"format", 0, "FORMAT", "table (the default), csv or json", &format_text, 0},
    {0},
};

const struct tt_command tt_counters_command = {
    .name = "counters",
    .summary = "Show what each counter means on this CPU, and whether it counts",
    .usage = "[OPTION]... [LIST]",
    .details =
        "LIST has commas between perf's names, raw codes (r412e), PMU terms (cpu/event=0x2e,umask=0x41/),\n"
        "libpfm4's names, PAPI's presets, sets (ipc, cache, branch, icache, topdown, software) and @FILE.\n"
        "Without it, the list is TIMETRACE_COUNTERS, KPROF_COUNTER_FILE, KPROF_COUNTER_CONF or the common\n"
        "events. A counter that cannot count is no error; its cause and remedy go to stderr.",
    .example = "timetrace counters ipc,page-faults,PAPI_L2_TCM",
    .options = options,
    .run = run,
};
