/* In a process of its own, since the rate is measured once: how far conversions and printed times are from
 * the kernel's clock. Prints the conversion's error in ppm, its wait in ms, and a trace's error as a share of
 * 1 ppm + 100 ns. */
#include <time.h>

#include "clock/clock.h"
#include "read/cursor.h"
#include "runtime/dump.h"
#include "timetrace.h"

static struct tt_anchor mark(void) {
    struct tt_anchor anchor = tt_clock_anchor();
    TimeTrace_recordAt(anchor.ticks, "mark");
    return anchor;
}

int main(void) {
    uint64_t before = tt_clock_raw_ns();
    double rate = TimeTraceClock_ticksPerSecond(), wait_ms = (double)(tt_clock_raw_ns() - before) / 1e6;
    struct tt_anchor first = mark();
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    struct tt_anchor last = mark();
    double true_ns = (double)(last.raw_ns - first.raw_ns);
    struct tt_trace *trace = tt_dump_snapshot();
    struct tt_cursor *cursor = tt_cursor_create(trace);
    const struct tt_event *event =
        cursor && !tt_cursor_start(cursor, 0) && tt_cursor_next(cursor) ? tt_cursor_next(cursor) : NULL;
    if (!event)
        return 1;
    printf("%f %f %f\n", __builtin_fabs((double)(last.ticks - first.ticks) / rate * 1e9 / true_ns - 1) * 1e6,
           wait_ms, __builtin_fabs((double)event->time / TT_TIME_PER_NS - true_ns) / (true_ns / 1e6 + 100));
    return 0;
}
