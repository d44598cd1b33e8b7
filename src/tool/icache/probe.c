#include "icache/probe.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/terminal.h"
#include "base/warn.h"
#include "clock/clock.h"
#include "icache/code.h"
#include "icache/print.h"
#include "pmu/builder.h"
#include "pmu/sample.h"
#include "timetrace/cpu.h"

/* A row's blocks are run in this many sweeps over all the rows, and its fastest sweep is shown. So whatever
 * else the machine does must last all the while to bend the curve. */
enum { SWEEPS = 16, KIB = 1024, FINE_UP_TO = 128 * KIB, ROWS_A_DOUBLING = 8 };

enum { CYCLES, INSTRUCTIONS, REFERENCES, MISSES, COUNTERS };
#define COUNTER_LIST "cycles:u,instructions:u,L1-icache-loads:u,L1-icache-load-misses:u"

struct probe {
    struct tt_icache_range range;
    TT_ARRAY(struct tt_icache_row) rows;
    struct tt_icache_code code;
    struct tt_pmu_plan *plan;
    struct tt_pmu_reader *reader;
};

static uint64_t next_size(const struct probe *probe, uint64_t size) {
    if (probe->range.step)
        return size + probe->range.step;
    uint64_t step = size < FINE_UP_TO ? KIB : (UINT64_C(1) << (63 - __builtin_clzll(size))) / ROWS_A_DOUBLING;
    uint64_t next = size - size % step + step;
    return size < probe->range.to && next > probe->range.to ? probe->range.to : next;
}

static int list_rows(struct probe *probe) {
    for (uint64_t size = probe->range.from; size <= probe->range.to; size = next_size(probe, size)) {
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
    uint64_t laps = (probe->range.blocks + SWEEPS * lap_blocks - 1) / (SWEEPS * lap_blocks);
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
        if (done / probe->rows.count * (row->size / TT_ICACHE_BLOCK) >= probe->range.blocks)
            continue;
        if (!(status = tt_icache_code_resize(&probe->code, row->size)))
            measure_row(probe, row);
    }
    tt_progress_clear(&progress);
    return status;
}

int tt_icache_probe(const struct tt_icache_range *range) {
    struct probe probe = {.range = *range};
    int status = list_rows(&probe);
    status = status ? status : tt_icache_code_open(&probe.code, range->to);
    status = status ? status : open_counters(&probe);
    status = status ? status : sweep(&probe);
    if (!status)
        tt_icache_print(probe.rows.items, probe.rows.count, TimeTraceCpu_current());
    tt_pmu_reader_close(probe.reader);
    tt_icache_code_close(&probe.code);
    free(probe.plan);
    free(probe.rows.items);
    return status;
}
