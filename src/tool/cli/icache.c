/* timetrace icache: the cost of fetching code, as its footprint grows. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/parse.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "clock/clock.h"
#include "icache/code.h"
#include "icache/print.h"
#include "pmu/sample.h"
#include "timetrace/cpu.h"

/* A row's blocks are run in this many sweeps over all the rows, and its fastest sweep is shown. So whatever
 * else the machine does must last all the while to bend the curve. */
enum { SWEEPS = 16, KIB = 1024, FINE_UP_TO = 128 * KIB, ROWS_A_DOUBLING = 8 };
#define MOST_BLOCKS (UINT64_C(1) << 40)

enum { CYCLES, INSTRUCTIONS, REFERENCES, MISSES, COUNTERS };
#define COUNTER_LIST "cycles:u,instructions:u,L1-icache-loads:u,L1-icache-load-misses:u"

static struct { const char *affinity, *from, *to, *step, *blocks; } given;

static const struct tt_option options[] = {
    {"affinity", 'a', "N", "run on this CPU", &given.affinity, 0},
    {"from", 0, "SIZE", "the first footprint (1K)", &given.from, 0},
    {"to", 0, "SIZE", "the last footprint (128K; at most 128M)", &given.to, 0},
    {"step", 0, "SIZE", "between footprints (1K up to 128K, then 8 steps to a doubling)", &given.step, 0},
    {"blocks", 0, "N", "how many blocks to run for each footprint (8388608)", &given.blocks, 0},
    {0},
};

struct probe {
    uint64_t from, to, step, blocks;
    TT_ARRAY(struct tt_icache_row) rows;
    struct tt_icache_code code;
    struct tt_pmu_plan *plan;
    struct tt_pmu_reader *reader;
};

static int read_size(const char *option, const char *text, uint64_t *size) {
    uint64_t bare;
    if (text && (tt_parse_u64(text, &bare) || !tt_parse_size(text, size) || !*size || *size % KIB ||
                 *size > TT_ICACHE_MOST_BYTES))
        return tt_command_misused("bad --%s \"%s\": give whole KiB from 1K to 128M, with the unit", option,
                                  text);
    return TT_EXIT_OK;
}

static int read_options(struct probe *probe) {
    uint64_t cpu;
    if (read_size("from", given.from, &probe->from) || read_size("to", given.to, &probe->to) ||
        read_size("step", given.step, &probe->step))
        return TT_EXIT_ERROR;
    if (probe->from > probe->to)
        return tt_command_misused("--from is past --to, which is %" PRIu64 "K", probe->to / KIB);
    if (given.blocks &&
        (!tt_parse_u64(given.blocks, &probe->blocks) || !probe->blocks || probe->blocks > MOST_BLOCKS))
        return tt_command_misused("bad --blocks \"%s\": give a number from 1 to 2^40", given.blocks);
    if (given.affinity && (!tt_parse_u64(given.affinity, &cpu) || cpu > INT32_MAX))
        return tt_command_misused("bad --affinity \"%s\": give the number of a CPU", given.affinity);
    return given.affinity && TimeTraceCpu_pin((int)cpu) ? tt_command_fail() : TT_EXIT_OK;
}

static uint64_t next_size(const struct probe *probe, uint64_t size) {
    if (probe->step)
        return size + probe->step;
    uint64_t step = size < FINE_UP_TO ? KIB : (UINT64_C(1) << (63 - __builtin_clzll(size))) / ROWS_A_DOUBLING;
    uint64_t next = size - size % step + step;
    return size < probe->to && next > probe->to ? probe->to : next;
}

static int list_rows(struct probe *probe) {
    for (uint64_t size = probe->from; size <= probe->to; size = next_size(probe, size)) {
        struct tt_icache_row *row = tt_array_push(&probe->rows);
        if (!row)
            return -ENOMEM;
        *row = (struct tt_icache_row){.size = size, .ns = INFINITY};
    }
    return 0;
}

static int open_counters(struct probe *probe) {
    int status = tt_pmu_plan_create(&probe->plan, COUNTER_LIST);
    if (status)
        return status;
    tt_pmu_plan_warn(probe->plan);
    probe->reader = tt_pmu_reader_open(probe->plan, UINT32_MAX, 0);
    if (probe->reader && tt_pmu_reader_status(probe->reader))
        tt_warn("%s", TimeTrace_errorMessage());
    return probe->reader ? 0 : -ENOMEM;
}

static void measure_row(const struct probe *probe, struct tt_icache_row *row) {
    uint64_t lap_blocks = row->size / TT_ICACHE_BLOCK;
    uint64_t laps = (probe->blocks + SWEEPS * lap_blocks - 1) / (SWEEPS * lap_blocks);
    struct tt_pmu_sample before, after;
    tt_icache_code_run(&probe->code, 1);
    tt_pmu_sample_take(probe->reader, &before);
    uint64_t start = tt_clock_raw_ns();
    tt_icache_code_run(&probe->code, laps);
    uint64_t ns = tt_clock_raw_ns() - start;
    tt_pmu_sample_take(probe->reader, &after);

    double blocks = (double)(laps * lap_blocks), counts[COUNTERS];
    if ((double)ns / blocks >= row->ns)
        return;
    struct tt_pmu_totals totals = {0};
    tt_pmu_totals_add(&totals, &before, &after, ns);
    for (int i = 0; i < COUNTERS; i++) {
        uint64_t count;
        counts[i] = tt_pmu_totals_get(&totals, i, &count) == TT_PMU_NOT_COUNTED ? NAN : (double)count;
    }
    *row = (struct tt_icache_row){row->size, counts[CYCLES] / blocks, counts[REFERENCES] / blocks,
                                  1000 * counts[MISSES] / counts[INSTRUCTIONS], (double)ns / blocks};
}

static int sweep(struct probe *probe) {
    struct tt_progress progress = {0};
    int status = 0;
    for (size_t done = 0; !status && done < SWEEPS * probe->rows.count; done++) {
        struct tt_icache_row *row = &probe->rows.items[done % probe->rows.count];
        tt_progress_update(&progress, "sweeping", done, SWEEPS * probe->rows.count);
        /* A sweep runs at least one lap, so a long row gets through its blocks in fewer of them. */
        if (done / probe->rows.count * (row->size / TT_ICACHE_BLOCK) >= probe->blocks)
            continue;
        if (!(status = tt_icache_code_resize(&probe->code, row->size)))
            measure_row(probe, row);
    }
    tt_progress_clear(&progress);
    return status;
}

static int run(int count, char **operands) {
    struct probe probe = {.from = KIB, .to = FINE_UP_TO, .blocks = 1 << 23};
    if (count)
        return tt_command_misused("unexpected \"%s\"", operands[0]);
    if (read_options(&probe))
        return TT_EXIT_ERROR;
    bool failed = list_rows(&probe) || tt_icache_code_open(&probe.code, probe.to) || open_counters(&probe) ||
                  sweep(&probe);
    if (!failed)
        tt_icache_print(probe.rows.items, probe.rows.count, TimeTraceCpu_current());
    tt_pmu_reader_close(probe.reader);
    tt_icache_code_close(&probe.code);
    free(probe.plan);
    free(probe.rows.items);
    return failed ? tt_command_fail() : TT_EXIT_OK;
}

const struct tt_command tt_icache_command = {
    .name = "icache",
    .summary = "Measure the cost of fetching code as its footprint grows",
    .usage = "[-a N] [--from SIZE] [--to SIZE] [--step SIZE] [--blocks N]",
    .details =
        "Loops over straight-line code in blocks of 64 bytes. For each footprint it gives the cycles,\n"
        "L1i references and nanoseconds of a block, and L1i misses per thousand instructions.",
    .example = "timetrace icache -a 0 --to 4M",
    .options = options,
    .run = run,
};
