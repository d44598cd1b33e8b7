#include "launch/slow_times.h"

#include <stdlib.h>

#include "base/map.h"
#include "format/published.h"
#include "launch/machine_time.h"

/* The margin covers the error of the rate, and takes in the sample on each side. */
enum { MOST_TIMES = 2048, MARGIN_NS = 1000000 };

static uint64_t signature_of(const struct tt_collector *collector) {
    uint64_t signature = 0;
    for (size_t i = 0; i < collector->files.count; i++) {
        struct tt_live *live = collector->files.items[i];
        tt_mapping_guard(&live->mapping);
        signature += (live->id | 1) * tt_published_generation(live->mapping.pool);
    }
    return signature;
}

static void drop_those_of_the_living(struct tt_slow_times *times, const struct tt_collector *collector) {
    struct tt_map living = {0};
    size_t kept = 0;
    for (size_t i = 0; i < collector->files.count; i++)
        tt_map_set(&living, collector->files.items[i]->id, 1);
    for (size_t i = 0; i < times->all.count; i++)
        if (!tt_map_get(&living, times->all.items[i].process))
            times->all.items[kept++] = times->all.items[i];
    times->all.count = kept;
    tt_map_free(&living);
}

static void add_published(struct tt_slow_times *times, struct tt_live *live) {
    struct tt_slow_interval intervals[TT_MOST_PUBLISHED];
    tt_mapping_guard(&live->mapping);
    size_t count = tt_published_list(live->mapping.pool, live->mapping.capacity, intervals);
    if (!count || !tt_array_reserve(&times->all, times->all.count + count))
        return;
    for (const struct tt_slow_interval *interval = intervals; interval < intervals + count; interval++) {
        int64_t from_ns = tt_machine_time(interval->from, live->has_fallback_clock),
                to_ns = tt_machine_time(interval->to, live->has_fallback_clock);
        /* A program may give its own stamps. */
        if (from_ns > MARGIN_NS && from_ns <= to_ns)
            times->all.items[times->all.count++] =
                (struct tt_slow_time){live->id, interval->from, from_ns - MARGIN_NS, to_ns + MARGIN_NS};
    }
}

static int compare_lengths(const void *left, const void *right) {
    const struct tt_slow_time *a = left, *b = right;
    return (a->to_ns - a->from_ns < b->to_ns - b->from_ns) - (a->to_ns - a->from_ns > b->to_ns - b->from_ns);
}

bool tt_slow_times_update(struct tt_slow_times *times, const struct tt_collector *collector) {
    uint64_t signature = signature_of(collector);
    if (signature == times->signature)
        return false;
    times->signature = signature;
    drop_those_of_the_living(times, collector);
    for (size_t i = 0; i < collector->files.count; i++)
        add_published(times, collector->files.items[i]);
    if (times->all.count)
        qsort(times->all.items, times->all.count, sizeof *times->all.items, compare_lengths);
    times->all.count = times->all.count < MOST_TIMES ? times->all.count : MOST_TIMES;
    return true;
}
