#include "pmu/sample.h"

static uint64_t waiting_of(const struct tt_pmu_sample *sample, uint32_t index) {
    return sample->reading.has_times ? sample->times[index].enabled - sample->times[index].running : 0;
}

static uint64_t growth(uint64_t before, uint64_t after) {
    return after > before ? after - before : 0;
}

void tt_pmu_totals_add(struct tt_pmu_totals *totals, const struct tt_pmu_sample *before,
                       const struct tt_pmu_sample *after, uint64_t wall_ns) {
    uint32_t valid = before->reading.valid & after->reading.valid;
    totals->seen |= valid;
    totals->lost |= ~valid;
    TT_PMU_EACH(i, valid) {
        int64_t count = (int64_t)(after->counts[i] - before->counts[i]);
        uint64_t waiting = growth(waiting_of(before, i), waiting_of(after, i)), running = wall_ns;
        if (before->reading.has_times) {
            running = growth(before->times[i].running, after->times[i].running);
        } else if (waiting) {
            /* Multiplexing began in this interval, and only a count proves that the counter ran in it. */
            running = count ? growth(waiting, wall_ns) : 0;
            if (running > after->times[i].running)
                running = after->times[i].running;
        }
        totals->counts[i] += count;
        totals->running_ns[i] += running;
        totals->waiting_ns[i] += waiting;
    }
}

enum tt_pmu_quality tt_pmu_totals_get(const struct tt_pmu_totals *totals, int index, uint64_t *count) {
    uint64_t running = totals->running_ns[index], waiting = totals->waiting_ns[index];
    *count = 0;
    if (!((totals->seen & ~totals->lost) >> index & 1) || (waiting && !running))
        return TT_PMU_NOT_COUNTED;
    if (totals->counts[index] > 0)
        *count = totals->counts[index];
    if (!waiting)
        return TT_PMU_EXACT;
    double scaled = (double)*count * (1 + (double)waiting / (double)running) + 0.5;
    *count = scaled < 0x1p64 ? (uint64_t)scaled : UINT64_MAX;
    return TT_PMU_SCALED;
}
