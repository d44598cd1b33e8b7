#include <stdlib.h>

#include "clock/clock.h"

enum { BRACKETS = 16, NOISE_NS = 10000 };

/* Its raw time is the namespace's, since looking that up at load would slow every start. */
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

static struct tt_anchor take_in_namespace(bool counter) {
    int64_t offset = wall_minus_raw();
    struct tt_anchor anchor = counter ? bracket() : (struct tt_anchor){.raw_ns = tt_clock_raw_ns()};
    anchor.wall_ns = (int64_t)anchor.raw_ns + offset;
    return anchor;
}

static struct tt_anchor on_machine_clock(struct tt_anchor anchor, bool counter) {
    anchor.raw_ns -= (uint64_t)tt_clock_namespace_ns();
    if (!counter)
        anchor.ticks = anchor.raw_ns;
    return anchor;
}

struct tt_anchor tt_clock_anchor_of(bool counter) {
    return on_machine_clock(take_in_namespace(counter), counter);
}

struct tt_anchor tt_clock_anchor(void) {
    return tt_clock_anchor_of(!tt_clock_fallback_reason());
}

/* The better of two tries, since the first may miss the caches and either may be preempted. */
struct tt_anchor tt_clock_glance(void) {
    struct tt_anchor best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < 2; i++) {
        uint64_t before = TimeTraceClock_now(), raw_ns = tt_clock_machine_ns(), wall_ns = tt_clock_wall_ns();
        uint64_t width = TimeTraceClock_now() - before;
        if (width <= tightest) {
            tightest = width;
            best = (struct tt_anchor){before + width / 2, raw_ns, (int64_t)wall_ns};
        }
    }
    return best;
}

/* Also called on demand, for a constructor that runs before this one. */
__attribute__((constructor(101))) static void anchor_at_load(void) {
    if (!at_load.raw_ns)
        at_load = take_in_namespace(true);
}

struct tt_anchor tt_clock_first_anchor(void) {
    anchor_at_load();
    return on_machine_clock(at_load, !tt_clock_fallback_reason());
}

/* NTP slews the wall clock by less than a thousandth, so a larger drift is another namespace's raw clock, or
 * a jump. Either way the parent's anchor is of no use to the child. */
void tt_clock_after_fork(void) {
    tt_clock_forget_namespace();
    int64_t age = (int64_t)(tt_clock_raw_ns() - at_load.raw_ns);
    int64_t drift = wall_minus_raw() - (at_load.wall_ns - (int64_t)at_load.raw_ns);
    if (llabs(drift) > NOISE_NS + age / 1000)
        at_load = take_in_namespace(true);
}

struct tt_anchor tt_clock_anchor_at_age(uint64_t age_ns) {
    uint64_t first = tt_clock_first_anchor().raw_ns;
    while (!tt_clock_fallback_reason() && tt_clock_machine_ns() - first < age_ns)
        TimeTraceDetail_relax();
    return tt_clock_anchor();
}
