/* What the other headers need of libPerfUtils.a. Not API. */
#ifndef PERFUTILS_DETAIL_H
#define PERFUTILS_DETAIL_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Relative, since some clients have only this folder on their include path. */
#include "../timetrace/detail/api.h"

/** Writes "timetrace: ...\n" on stderr: PerfUtils' calls have no other way to report a failure. */
TIMETRACE_API void tt_perfutils_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
TIMETRACE_API const char *tt_perfutils_cause(void); /* errno, in words */

/* A rate of 0 means the mock one, or else the clock's. */
TIMETRACE_API double tt_perfutils_rate(double rate);
TIMETRACE_API uint64_t tt_perfutils_to_ns(uint64_t cycles, double rate);
TIMETRACE_API uint64_t tt_perfutils_from_ns(double nanoseconds, double rate);
TIMETRACE_API uint64_t tt_perfutils_from_seconds(double seconds, double rate);
TIMETRACE_API void tt_perfutils_sleep(uint64_t microseconds);

/* The calls below take `events`, an array of TimeTrace::Buffer's, or NULL for the process's own trace. The
 * text is the caller's to free, and NULL after a failure. */
TIMETRACE_API void tt_perfutils_print(const void *events, size_t count);
TIMETRACE_API char *tt_perfutils_text(const void *events, size_t count);
TIMETRACE_API void tt_perfutils_reset(void);
TIMETRACE_API void tt_perfutils_set_output(const char *path);

/* A NULL path is stdout. Failures are reported. Until the stream is closed, or abandoned for some cause, the
 * thread cannot be cancelled and its writes raise no signal. */
TIMETRACE_API FILE *tt_perfutils_open(const char *path, const char *mode);
TIMETRACE_API void tt_perfutils_close(FILE *stream, const char *path);
TIMETRACE_API void tt_perfutils_abandon(FILE *stream, const char *path, const char *cause);

TIMETRACE_API int tt_perfutils_make_folders(const char *path, mode_t mode, bool only_parents);

TIMETRACE_API void tt_perfutils_pin(int cpu);
TIMETRACE_API void tt_perfutils_pin_next(void);
TIMETRACE_API uint64_t tt_perfutils_read_pmc(int index);
TIMETRACE_API uint64_t tt_perfutils_cache_misses(void);

#endif
