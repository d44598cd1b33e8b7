/* The public collection of samples. */
#include "timetrace/stats.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "stats/stats.h"

/* A few percentiles are cheaper to select than a sort is; many are not. */
enum { SELECTIONS_BEFORE_SORTING = 8 };

struct TimeTraceStats {
    TT_ARRAY(uint64_t) samples;
    struct tt_totals_u64 totals;
    size_t totalled; /* the count that `totals` were made at */
    int selections;  /* since the last sample came */
};

int TimeTraceStats_create(TimeTraceStats **stats) {
    *stats = calloc(1, sizeof **stats);
    return *stats ? 0 : tt_error_no_memory();
}

void TimeTraceStats_destroy(TimeTraceStats *stats) {
    if (stats)
        free(stats->samples.items);
    free(stats);
}

int TimeTraceStats_addAll(TimeTraceStats *stats, const uint64_t *samples, size_t count) {
    size_t total = stats->samples.count + count;
    if (!count)
        return 0;
    if (total < count || !tt_array_reserve(&stats->samples, total))
        return tt_error_no_memory();
    memcpy(stats->samples.items + stats->samples.count, samples, count * sizeof *samples);
    stats->samples.count = total;
    stats->selections = 0;
    return 0;
}

int TimeTraceStats_add(TimeTraceStats *stats, uint64_t sample) {
    return TimeTraceStats_addAll(stats, &sample, 1);
}

size_t TimeTraceStats_count(const TimeTraceStats *stats) {
    return stats->samples.count;
}

static const struct tt_totals_u64 *totals_of(TimeTraceStats *stats) {
    if (stats->totalled != stats->samples.count)
        stats->totals = tt_stats_totals_u64(stats->samples.items, stats->samples.count);
    stats->totalled = stats->samples.count;
    return &stats->totals;
}

uint64_t TimeTraceStats_min(TimeTraceStats *stats) {
    return totals_of(stats)->min;
}

uint64_t TimeTraceStats_max(TimeTraceStats *stats) {
    return totals_of(stats)->max;
}

double TimeTraceStats_mean(TimeTraceStats *stats) {
    return totals_of(stats)->mean;
}

double TimeTraceStats_deviation(TimeTraceStats *stats) {
    return tt_stats_spread_u64(stats->samples.items, stats->samples.count, totals_of(stats)).deviation;
}

uint64_t TimeTraceStats_percentile(TimeTraceStats *stats, double q) {
    size_t count = stats->samples.count, rank = tt_stats_rank(count, q);
    if (stats->selections < SELECTIONS_BEFORE_SORTING)
        tt_stats_select_u64(stats->samples.items, count, &rank, 1);
    else if (stats->selections == SELECTIONS_BEFORE_SORTING)
        tt_stats_sort_u64(stats->samples.items, count);
    stats->selections += stats->selections <= SELECTIONS_BEFORE_SORTING;
    return count ? stats->samples.items[rank] : 0;
}

int TimeTraceStats_histogram(const TimeTraceStats *stats, uint64_t lower, uint64_t width, size_t *counts,
                             size_t buckets) {
    if (!width || !buckets)
        return tt_error(EINVAL, "a histogram needs at least one bucket, and a width of at least 1");
    tt_stats_histogram_u64(stats->samples.items, stats->samples.count, lower, width, counts, buckets);
    return 0;
}
