/* Which clock is in use, and anchors that tie it to the kernel's. Safe in a signal handler. */
#ifndef TT_CLOCK_CLOCK_H
#define TT_CLOCK_CLOCK_H

#include <stdbool.h>

#include "format/anchor.h"
#include "timetrace/clock.h"

enum tt_clock_choice { TT_CLOCK_AUTO, TT_CLOCK_CYCLES, TT_CLOCK_MONOTONIC };

bool tt_clock_parse_choice(const char *text, enum tt_clock_choice *choice);

/* The clock is settled at its first use. Returns false if it is settled on another one already. */
bool tt_clock_choose(enum tt_clock_choice choice);

/* Why ticks are tt_clock_machine_ns(), as a clause; NULL if they come from the cycle counter. */
const char *tt_clock_fallback_reason(void);

/* Why the cycle counter should not be used, whatever was chosen; NULL if it is sound. `folder` is the
 * kernel's clock source in sysfs. */
#define TT_CLOCK_SOURCE_FOLDER "/sys/devices/system/clocksource/clocksource0"
const char *tt_clock_distrust(const char *folder);

/* CLOCK_MONOTONIC_RAW and CLOCK_REALTIME. */
uint64_t tt_clock_raw_ns(void);
uint64_t tt_clock_wall_ns(void);

/* The raw clock as it reads outside any time namespace. Anchors, the fallback clock and the kernel's context
 * switches are on this one, so that all processes of a machine line up. */
uint64_t tt_clock_machine_ns(void);

/* What the process's time namespace adds to that. It is looked up once, and again after it is forgotten. */
int64_t tt_clock_namespace_ns(void);
void tt_clock_forget_namespace(void);

/* In a forked child, which may be in another time namespace than its parent. */
void tt_clock_after_fork(void);

/* An anchor of the clock in use, and one of either clock. */
struct tt_anchor tt_clock_anchor(void);
struct tt_anchor tt_clock_anchor_of(bool counter);

/* An anchor of the clock in use that costs a tenth as much, and is good to a microsecond or so. */
struct tt_anchor tt_clock_glance(void);

/* The anchor from when the library was loaded. */
struct tt_anchor tt_clock_first_anchor(void);

/* An anchor at least `age_ns` after the first, waiting if need be. */
struct tt_anchor tt_clock_anchor_at_age(uint64_t age_ns);

#endif
