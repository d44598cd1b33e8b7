#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "PerfUtils/StatsMinimal.h"
#include "base/compat.h"
#include "base/shield.h"
#include "stats/stats.h"
#include "timetrace/clock.h"

enum { MOST_BUCKETS = 1 << 20 };

struct Statistics computeStatistics(uint64_t *data, size_t count) {
    if (!count)
        return (struct Statistics){0};
    tt_stats_sort_u64(data, count);
    struct tt_totals_u64 totals = tt_stats_totals_u64(data, count);
#define AT(q) data[tt_stats_rank(count, q)]
    return (struct Statistics){count,      totals.average, tt_stats_spread_u64(data, count, &totals).whole,
                               totals.min, AT(0.5),        AT(0.1),
                               AT(0.2),    AT(0.3),        AT(0.4),
                               AT(0.5),    AT(0.6),        AT(0.7),
                               AT(0.8),    AT(0.9),        AT(0.99),
                               AT(0.999),  AT(0.9999),     totals.max};
}

struct Statistics transformStatistics(struct Statistics stats, uint64_t (*function)(uint64_t)) {
    for (size_t at = offsetof(struct Statistics, average); at < sizeof stats; at += sizeof(uint64_t)) {
        uint64_t *figure = (uint64_t *)((char *)&stats + at);
        *figure = function(*figure);
    }
    return stats;
}

void printStatistics(struct Statistics stats, const char *label) {
    static bool has_header;
    const uint64_t row[] = {stats.count, stats.average, stats.stddev, stats.median, stats.min,
                            stats.P99,   stats.P999,    stats.P9999,  stats.max};
    tt_perfutils_open(NULL, "w");
    flockfile(stdout);
    if (!__atomic_exchange_n(&has_header, true, __ATOMIC_RELAXED))
        puts("Benchmark,Count,Avg,Stddev,Median,Min,99%,99.9%,99.99%,Max");
    fputs(label ? label : "(null)", stdout);
    for (size_t i = 0; i < sizeof row / sizeof *row; i++)
        printf(",%" PRIu64, row[i]);
    putchar('\n');
    funlockfile(stdout);
    tt_perfutils_close(stdout, NULL);
}

static void write_values(const char *path, const uint64_t *data, size_t count) {
    TT_HOLD_CANCELLATION();
    tt_perfutils_make_folders(path, S_IRWXU, true);
    FILE *stream = tt_perfutils_open(path, "we");
    if (!stream)
        return;
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%" PRIu64 "\n", data[i]);
    tt_perfutils_close(stream, path);
}

void tt_perfutils_save_values(const char *folder, const char *name, const uint64_t *data, size_t count) {
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0) {
        tt_perfutils_warn("cannot write %.800s: out of memory", name);
        return;
    }
    write_values(path, data, count);
    free(path);
}

void tt_perfutils_histogram(const uint64_t *data, size_t count, uint64_t lower, uint64_t upper,
                            uint64_t step) {
    uint64_t buckets = step && upper > lower ? (upper - lower - 1) / step + 1 : 0;
    size_t *counts = step && buckets <= MOST_BUCKETS ? calloc(buckets + 1, sizeof *counts) : NULL,
           above = count;
    if (!counts) {
        tt_perfutils_warn("cannot print a histogram in steps of %" PRIu64 ": it may have at most %d lines",
                          step, MOST_BUCKETS);
        return;
    }
    if (buckets) {
        tt_stats_histogram_u64(data, count, lower, step, counts, buckets);
        for (size_t i = 0; i < count; i++)
            above -= data[i] < upper;
        counts[buckets - 1] -= above;
    }
    tt_perfutils_open(NULL, "w");
    for (uint64_t i = 0, low = lower; i < buckets; i++, low += step)
        printf("%" PRIu64 "-%" PRIu64 ": %zu\n", low, i + 1 < buckets ? low + step : upper, counts[i]);
    printf("%" PRIu64 "+: %zu\n", upper, above);
    free(counts);
    tt_perfutils_close(stdout, NULL);
}

struct Statistics tt_perfutils_bench(void (*timed)(void), void (*self_timed)(uint64_t *), int iterations) {
    size_t count = iterations > 0 ? iterations : 0;
    uint64_t *times = malloc((count + 1) * sizeof *times);
    if (!times) {
        tt_perfutils_warn("cannot keep the times of %d calls: out of memory", iterations);
        return (struct Statistics){0};
    }
    /* Faults the pages in; a memset would become calloc, which does not. */
    tt_write_zeros(times, count * sizeof *times);
    for (size_t i = 0; self_timed && i < count; i++)
        self_timed(&times[i]);
    for (size_t i = 0; timed && i < count; i++) {
        uint64_t start = TimeTraceClock_now();
        timed();
        times[i] = TimeTraceClock_now() - start;
    }
    struct Statistics stats = computeStatistics(times, count);
    free(times);
    return stats;
}
