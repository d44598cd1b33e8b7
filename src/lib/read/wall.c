#include "read/wall.h"

#include <errno.h>
#include <stdlib.h>

#include "format/anchor.h"
#include "read/source.h"

enum { NOISE_NS = 5000, AGREEMENT_NS = 10000000, NOTABLE_STEP_NS = 100000000 };

/* The year 2189. Every offset that tt_time_round() gives can be added to an earlier time. */
#define LATEST_NS (INT64_MAX - TT_TIME_LIMIT / 2)

int tt_wall_add(struct tt_process *process, uint64_t ticks, int64_t wall_ns) {
    if (wall_ns <= 0 || wall_ns > LATEST_NS)
        return 0;
    struct tt_wall_point *point = tt_array_push(&process->wall);
    if (point)
        *point = (struct tt_wall_point){ticks, wall_ns};
    return point ? 0 : -ENOMEM;
}

static double ns_between(const struct tt_process *process, uint64_t from, uint64_t to) {
    return (double)(int64_t)(to - from) * 1e9 / process->clock.ticks_per_second;
}

/* How much further the wall clock went than the counter did. */
static double drift_between(const struct tt_process *process, const struct tt_wall_point *a,
                            const struct tt_wall_point *b) {
    return (double)(b->wall_ns - a->wall_ns) - ns_between(process, a->ticks, b->ticks);
}

static bool is_stepped(const struct tt_process *process, const struct tt_wall_point *a,
                       const struct tt_wall_point *b) {
    return tt_is_step(drift_between(process, a, b), ns_between(process, a->ticks, b->ticks));
}

static int compare_points(const void *left, const void *right) {
    const struct tt_wall_point *a = left, *b = right;
    if (a->ticks != b->ticks)
        return (int64_t)a->ticks < (int64_t)b->ticks ? -1 : 1;
    return (a->wall_ns > b->wall_ns) - (a->wall_ns < b->wall_ns);
}

double tt_wall_settle(struct tt_process *process) {
    struct tt_wall_point *points = process->wall.items, *last = points;
    if (!process->clock.ticks_per_second)
        process->wall.count = 0;
    size_t count = process->wall.count;
    if (count < 2)
        return 0;
    qsort(points, count, sizeof *points, compare_points);
    double largest_step = 0;
    for (const struct tt_wall_point *point = points + 1; point < points + count; point++) {
        double drift = drift_between(process, last, point);
        bool is_needless = __builtin_fabs(drift) < NOISE_NS &&
                           (point->ticks == last->ticks ||
                            (point + 1 < points + count &&
                             __builtin_fabs(drift_between(process, last, point + 1)) < NOISE_NS));
        if (is_needless)
            continue;
        if (is_stepped(process, last, point) && __builtin_fabs(drift) > __builtin_fabs(largest_step))
            largest_step = drift;
        *++last = *point;
    }
    process->wall.count = last + 1 - points;
    return __builtin_fabs(largest_step) >= NOTABLE_STEP_NS ? largest_step : 0;
}

void tt_wall_forget(struct tt_process *process, size_t most) {
    if (process->wall.count <= most)
        return;
    memmove(process->wall.items, process->wall.items + process->wall.count - most,
            most * sizeof *process->wall.items);
    process->wall.count = most;
}

int64_t tt_wall_time(const struct tt_process *process, tt_time time) {
    const struct tt_wall_point *points = process->wall.items;
    size_t count = process->wall.count, later = 0;
    if (!count || !process->time_per_tick)
        return 0;
    uint64_t ticks = tt_process_ticks(process, time);
    for (size_t high = count; later < high;) {
        size_t middle = (later + high) / 2;
        if ((int64_t)points[middle].ticks <= (int64_t)ticks)
            later = middle + 1;
        else
            high = middle;
    }
    const struct tt_wall_point *from = &points[later ? later - 1 : 0];
    double drift = 0;
    if (later && later < count) {
        const struct tt_wall_point *to = &points[later];
        double part = (double)(ticks - from->ticks) / (double)(to->ticks - from->ticks);
        if (!is_stepped(process, from, to))
            drift = part * drift_between(process, from, to);
        else if (part > 0.5)
            from = to;
    }
    int64_t wall_ns = from->wall_ns + tt_time_round(ns_between(process, from->ticks, ticks) + drift);
    return wall_ns > 0 ? wall_ns : 1;
}

int64_t tt_wall_time_of_trace(const struct tt_trace *trace, tt_time time) {
    int64_t first_ns = 0;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct tt_process *process = trace->processes.items[i];
        if (!process->has_events || time < tt_process_time(process, process->first_ticks) ||
            (process->knows_last && time > tt_process_time(process, process->last_ticks)))
            continue;
        int64_t wall_ns = tt_wall_time(process, time);
        if (!wall_ns || (first_ns && llabs(wall_ns - first_ns) > AGREEMENT_NS))
            return 0;
        first_ns = first_ns ? first_ns : wall_ns;
    }
    return first_ns;
}
