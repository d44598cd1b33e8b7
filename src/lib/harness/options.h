/* What the command line and TimeTraceBench_set() control. Calls return 0, or -errno with the message set. */
#ifndef TT_HARNESS_OPTIONS_H
#define TT_HARNESS_OPTIONS_H

#include <regex.h>

#include "base/table.h"
#include "timetrace/cpu.h"

enum { TT_BENCH_MOST_TRIALS = 1000000, TT_BENCH_MOST_BATCH = 1000000000 };
#define TT_BENCH_AUTO UINT64_MAX

struct tt_bench_settings {
    uint64_t trials, warmup, batch; /* each may be TT_BENCH_AUTO */
    double time_ns;
    bool flush, list;
    enum tt_table_format format;
    regex_t *filter; /* or NULL */
    char *counters;  /* or NULL */
    char *output;    /* or NULL */
    TimeTraceCpuSet cpus;
    unsigned on_command_line; /* a bit for each setting */
};

/* Starts from the defaults. Gives -ECANCELED after printing the help. */
int tt_bench_settings_parse(struct tt_bench_settings *settings, int count, char *const *words);

int tt_bench_settings_set(struct tt_bench_settings *settings, const char *name, const char *value,
                          bool has_run);
void tt_bench_settings_free(struct tt_bench_settings *settings);

#endif
