#include "ttrace/counts.h"

#include <stdlib.h>

#include "base/error.h"

enum quality { EXACT, SCALED, MISSED };

static void put_count(struct tt_counts *counts, const struct tt_described_process *described, uint32_t index,
                      enum quality quality, uint64_t value) {
    if (!described->counter_places[index])
        return;
    uint32_t place = described->counter_places[index] - 1u, bit = UINT32_C(1) << place;
    counts->values[place] = quality == MISSED ? 0 : value;
    counts->counted |= quality == MISSED ? 0 : bit;
    counts->missed |= quality == MISSED ? bit : 0;
    counts->scaled |= quality == SCALED ? bit : 0;
}

static void read_step_counts(struct tt_counts *counts, const struct tt_described_process *described,
                             const uint32_t *words, uint32_t size) {
    for (uint32_t i = 0; i < TT_MAX_COUNTERS && 5 + 2 * i <= size; i++)
        if ((words[0] | words[2]) >> i & 1)
            put_count(counts, described, i,
                      !(words[0] >> i & 1) ? MISSED
                      : words[1] >> i & 1  ? SCALED
                                           : EXACT,
                      tt_get_wide(words + 3 + 2 * i));
}

/* Without earlier times, all that is known is whether the counter has ever had to wait. */
static enum quality judge(const struct tt_counter_totals *before, uint32_t index, uint64_t enabled,
                          uint64_t running, uint64_t *count) {
    if (!before->has_times)
        return enabled == running ? EXACT : MISSED;
    int64_t enabled_ns = (int64_t)(enabled - before->enabled[index]),
            running_ns = (int64_t)(running - before->running[index]);
    if (running_ns >= enabled_ns)
        return EXACT;
    if (running_ns <= 0)
        return MISSED;
    double scaled = (double)*count * (double)enabled_ns / (double)running_ns + 0.5;
    *count = scaled < 0x1p63 ? (uint64_t)scaled : INT64_MAX;
    return SCALED;
}

static void read_totals(struct tt_counts *counts, const struct tt_described_process *described,
                        struct tt_counter_totals *totals, const uint32_t *words, uint32_t size) {
    uint32_t valid = words[0], count = words[1];
    bool has_times = size >= 2 + 6 * count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *times = words + 2 + 2 * count + 4 * i;
        uint64_t total = tt_get_wide(words + 2 + 2 * i);
        uint64_t enabled = has_times ? tt_get_wide(times) : 0,
                 running = has_times ? tt_get_wide(times + 2) : 0;
        /* A difference of two events, or a count from a signal handler, can step back a little. */
        uint64_t step = (int64_t)(total - totals->counts[i]) > 0 ? total - totals->counts[i] : 0;
        enum quality quality = !((valid & totals->valid) >> i & 1) ? MISSED
                               : has_times                         ? judge(totals, i, enabled, running, &step)
                                                                   : EXACT;
        put_count(counts, described, i, quality, step);
        totals->counts[i] = total;
        totals->enabled[i] = enabled;
        totals->running[i] = running;
    }
    totals->valid = valid;
    totals->has_times = has_times;
}

int tt_counts_read(const struct tt_described_process *described, struct tt_counter_totals **totals,
                   const uint32_t *words, struct tt_counts *counts) {
    uint32_t size = tt_tag_words(words[-1]) - 1;
    counts->counted = counts->scaled = counts->missed = 0;
    if (tt_tag_number(words[-1]) == TT_RECORD_STEP_COUNTS) {
        read_step_counts(counts, described, words, size);
    } else if (size >= 2 && words[1] <= TT_MAX_COUNTERS && size >= 2 + 2 * words[1]) {
        if (!*totals && !(*totals = calloc(1, sizeof **totals)))
            return tt_error_no_memory();
        read_totals(counts, described, *totals, words, size);
    }
    return counts->counted || counts->missed;
}
