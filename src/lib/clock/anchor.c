#include "clock/clock.h"

enum { BRACKETS = 16 };

static struct tt_anchor at_load;

static uint64_t fenced_counter(void) {
    TimeTraceDetail_fence();
    uint64_t ticks = TimeTraceDetail_readCounter();
    TimeTraceDetail_fence();
    return ticks;
}

/* Brackets the kernel's clock between two counter reads. An interrupt or a cache miss widens a bracket, so
 * only the tightest count; averaging those gets below the step of a coarse counter. */
static struct tt_anchor bracket(void) {
    uint64_t before[BRACKETS], width[BRACKETS], raw[BRACKETS], tightest = UINT64_MAX;
    for (int i = 0; i < BRACKETS; i++) {
        before[i] = fenced_counter();
        raw[i] = tt_clock_raw_ns();
        width[i] = fenced_counter() - before[i];
        tightest = width[i] < tightest ? width[i] : tightest;
    }
    int64_t half_ticks = 0, nanoseconds = 0, used = 0;
    for (int i = 0; i < BRACKETS; i++) {
        if (width[i] - tightest <= tightest / 4) {
            half_ticks += (int64_t)(2 * (before[i] - before[0]) + width[i]);
            nanoseconds += (int64_t)(raw[i] - raw[0]);
            used++;
        }
    }
    used += !used;
    return (struct tt_anchor){before[0] + half_ticks / (2 * used), raw[0] + nanoseconds / used, 0};
}

static int64_t wall_minus_raw(void) {
    uint64_t tightest = UINT64_MAX;
    int64_t difference = 0;
    for (int i = 0; i < 3; i++) {
        uint64_t before = tt_clock_raw_ns(), wall = tt_clock_wall_ns();
        uint64_t width = tt_clock_raw_ns() - before;
        if (width < tightest) {
            tightest = width;
            difference = (int64_t)(wall - before - width / 2);
        }
    }
    return difference;
}

struct tt_anchor tt_clock_anchor_of(bool counter) {
    int64_t offset = wall_minus_raw();
    struct tt_anchor anchor;
    if (counter)
        anchor = bracket();
    else
        anchor.ticks = anchor.raw_ns = tt_clock_raw_ns();
    anchor.wall_ns = (int64_t)anchor.raw_ns + offset;
    return anchor;
}

struct tt_anchor tt_clock_anchor(void) {
    return tt_clock_anchor_of(!tt_clock_fallback_reason());
}

/* Also called on demand, for a constructor that runs before this one. */
__attribute__((constructor(101))) static void anchor_at_load(void) {
    if (!at_load.raw_ns)
        at_load = tt_clock_anchor_of(true);
}

struct tt_anchor tt_clock_first_anchor(void) {
    anchor_at_load();
    struct tt_anchor anchor = at_load;
    if (tt_clock_fallback_reason())
        anchor.ticks = anchor.raw_ns;
    return anchor;
}

struct tt_anchor tt_clock_anchor_at_age(uint64_t age_ns) {
    uint64_t first = tt_clock_first_anchor().raw_ns;
    while (!tt_clock_fallback_reason() && tt_clock_raw_ns() - first < age_ns)
        TimeTraceDetail_relax();
    return tt_clock_anchor();
}
