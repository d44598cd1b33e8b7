#include "clock/clock.h"

enum { CALIBRATION_NS = 2000000 };

static double rate_between(struct tt_anchor from, struct tt_anchor to) {
    return (double)(int64_t)(to.ticks - from.ticks) * 1e9 / (double)(to.raw_ns - from.raw_ns);
}

static double measure_rate(void) {
    if (tt_clock_fallback_reason())
        return 1e9;
    struct tt_anchor first = tt_clock_first_anchor(), now = tt_clock_anchor_at_age(CALIBRATION_NS);
    double rate = rate_between(first, now);
    /* The wall clock runs through a suspend and the raw one does not. If they disagree by more than NTP can
     * slew, the counter may have jumped, so measure afresh. */
    double raw_age = (double)(now.raw_ns - first.raw_ns),
           drift = (double)(now.wall_ns - first.wall_ns) - raw_age;
    if (rate <= 0 || tt_is_step(drift, raw_age))
        rate = rate_between(now, tt_clock_anchor_at_age(now.raw_ns - first.raw_ns + CALIBRATION_NS));
    return rate;
}

double TimeTraceClock_ticksPerSecond(void) {
    static double known;
    double rate, unknown = 0;
    __atomic_load(&known, &rate, __ATOMIC_RELAXED);
    if (rate > 0)
        return rate;
    rate = measure_rate();
    return __atomic_compare_exchange(&known, &unknown, &rate, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
               ? rate
               : unknown;
}

/* A long double holds every 64-bit count exactly on x86-64 and aarch64, but is slow on the latter. */
static uint64_t scale(uint64_t count, double times, double over) {
    double result = (double)count * times / over;
    if (result < 0x1p50 && count < UINT64_C(1) << 53)
        return (uint64_t)(result + 0.5);
    long double wide = (long double)count * ((long double)times / over) + 0.5L;
    return wide >= 0x1p64L ? UINT64_MAX : (uint64_t)wide;
}

uint64_t TimeTraceClock_toNanoseconds(uint64_t ticks) {
    return scale(ticks, 1e9, TimeTraceClock_ticksPerSecond());
}

uint64_t TimeTraceClock_fromNanoseconds(uint64_t nanoseconds) {
    return scale(nanoseconds, TimeTraceClock_ticksPerSecond(), 1e9);
}

double TimeTraceClock_toSeconds(uint64_t ticks) {
    return (double)ticks / TimeTraceClock_ticksPerSecond();
}

uint64_t TimeTraceClock_fromSeconds(double seconds) {
    double ticks = seconds * TimeTraceClock_ticksPerSecond() + 0.5;
    return ticks >= 0x1p64 ? UINT64_MAX : ticks >= 1 ? (uint64_t)ticks : 0;
}

/* On the kernel's clock, so that a short wait early in the process need not wait for calibration. */
void TimeTraceClock_busyWait(uint64_t nanoseconds) {
    for (uint64_t start = tt_clock_raw_ns(); tt_clock_raw_ns() - start < nanoseconds;)
        continue;
}
