#include "launch/machine_time.h"

#include "clock/clock.h"

enum { FIRST_CALIBRATION_NS = 2000000, RENEWAL_NS = 20000000, CALIBRATION_NS = 1000000000 };

static struct tt_anchor first, latest;
static double ns_per_tick;

/* The counter may jump at a suspend, so the anchor is always a recent one, and a stretch with a jump gives no
 * rate. */
static void renew(void) {
    if (!first.raw_ns)
        first = latest = tt_clock_anchor_of(true);
    bool is_calibrated = latest.raw_ns - first.raw_ns >= CALIBRATION_NS;
    do
        latest = tt_clock_anchor_of(true);
    while (latest.raw_ns - first.raw_ns < FIRST_CALIBRATION_NS);
    double measured = (double)(latest.raw_ns - first.raw_ns) / (double)(latest.ticks - first.ticks);
    if (!ns_per_tick || (!is_calibrated && __builtin_fabs(measured / ns_per_tick - 1) < 0.001))
        ns_per_tick = measured;
}

int64_t tt_machine_time(uint64_t ticks, bool is_fallback_clock) {
    uint64_t now_ns = tt_clock_machine_ns();
    if (is_fallback_clock)
        return (int64_t)(ticks && ticks < now_ns ? ticks : now_ns);
    if (!latest.raw_ns || (int64_t)(now_ns - latest.raw_ns) >= RENEWAL_NS)
        renew();
    double time = (double)latest.raw_ns + (double)(int64_t)(ticks - latest.ticks) * ns_per_tick;
    return time >= (double)now_ns ? (int64_t)now_ns : time >= 1 ? (int64_t)time : 1;
}
