/* What the benchmarks share: interleaved rounds, the printf baseline, and one layout for rows. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stddef.h>

/* One contender. `run` does a round of work and returns its cost, usually nanoseconds an operation. */
struct contender {
    double (*run)(void *context);
    void *context;
    double cost;  /* median over the rounds */
    double ratio; /* median over the rounds of this cost over the first contender's */
    double least; /* the cost in its fastest round */
};

/* Runs the contenders in turn, so that a change in the machine's speed touches all alike. */
void measure_interleaved(struct contender *contenders, size_t count, int rounds);

double measure_now_ns(void);
double measure_median(double *values, size_t count);

/* Nanoseconds a line for one snprintf of a message and one fprintf of its line, to /dev/null. The lines are
 * those of `timetrace print` for BASELINE_FORMAT. Its context is unused. */
#define BASELINE_FORMAT "request %u read %u bytes"
double measure_printf_baseline(void *context);

/* How many times faster it is than the baseline. That is taken at its fastest, so that a disturbed
 * round of printf's cannot flatter us. */
static inline double measure_speed_up(const struct contender *baseline, const struct contender *contender) {
    return baseline->least / contender->cost;
}

/* Runs a command with stdout on /dev/null and returns its nanoseconds; exits if it fails. */
double measure_command(char *const argv[], long *peak_kib);

/* The path of something that make built. The text lasts until the process ends. */
char *measure_built(const char *name);

/* A target in clock reads, for this CPU. Intel's rdtsc hides less of the work around it, and gets 15% more.
 */
double measure_clock_target(double reads);

/* Prints the CPU's model, and its allowance if it has one. */
void report_cpu(void);

enum bound { NO_TARGET, AT_MOST, AT_LEAST };
void report_heading(const char *title);
void report_row(const char *name, double value, const char *unit, enum bound bound, double target,
                const char *detail, ...) __attribute__((format(printf, 6, 7)));
void report_skipped(const char *name, const char *reason);

#endif
