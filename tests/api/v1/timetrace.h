/* timetrace: events that cost one clock read.
 *
 *     TimeTrace_printAtExit();
 *     TimeTrace_record("read %zu bytes from %s", size, path);
 *
 * Calls that can fail return 0 or a negative errno; TimeTrace_errorMessage() then says why.
 * With -DTIMETRACE_DISABLE the macros leave no code. */
#ifndef TIMETRACE_H
#define TIMETRACE_H

#include <stdio.h>

#include "timetrace/clock.h"
#include "timetrace/detail/macros.h"

/** TimeTrace_record(format, ...): one event. `format` is a printf literal, or a pointer to text that never
 *  changes. It takes up to 8 arguments, evaluated only while recording is on. A %s argument is copied, up to
 *  255 bytes. All the macros are safe in a signal handler, and leave errno alone. */
#define TimeTrace_record(...) TIMETRACE_EVENT_(TIMETRACE_POINT_, 0, __VA_ARGS__)

/** TimeTrace_recordAt(ticks, format, ...): the same at a time from TimeTraceClock_now(). It is shown at that
 *  time, even if later events were recorded first. */
#define TimeTrace_recordAt(ticks, ...) TIMETRACE_EVENT_(TIMETRACE_STAMPED_, ticks, __VA_ARGS__)

/** TimeTrace_begin(format, ...) opens a span, and TimeTrace_end() closes the thread's innermost one. */
#define TimeTrace_begin(...) TIMETRACE_EVENT_(TIMETRACE_BEGIN_, 0, __VA_ARGS__)
#define TimeTrace_end() TIMETRACE_END_()

/** TimeTrace_scope(format, ...): a span that ends with the enclosing block. It is a declaration. */
#define TimeTrace_scope(...) TIMETRACE_SCOPE_(__VA_ARGS__)

/** A sample of an integer or floating-point quantity. `name` is text that never changes, not a format. */
#define TimeTrace_value(name, ...) TIMETRACE_SAMPLE_(name, __VA_ARGS__)

/** If the time since `startTicks` is among this thread's longest so far, keeps its events however often the
 *  ring wraps. Call it after the interval's last event. */
#define TimeTrace_keepIfSlow(startTicks) TIMETRACE_KEEP_(startTicks)

/** Names the calling thread with up to 63 bytes, and readies its whole ring so that no later event faults in
 *  a page of it. Returns 0, -EINVAL for NULL, or -ENOMEM. */
TIMETRACE_API int TimeTrace_nameThread(const char *name);

/** Writes every thread's events as text, in time order. Other threads go on recording, and the events stay.
 */
TIMETRACE_API int TimeTrace_print(void);
TIMETRACE_API int TimeTrace_printTo(FILE *stream);

/** Prints once, when the process exits. */
TIMETRACE_API void TimeTrace_printAtExit(void);

/** Writes a .ttrace file, whole or not at all. Safe in a signal handler. */
TIMETRACE_API int TimeTrace_save(const char *path);

/** Stop recording and keep the history; go on; forget the history. Any thread, any time. */
TIMETRACE_API void TimeTrace_freeze(void);
TIMETRACE_API void TimeTrace_resume(void);
TIMETRACE_API void TimeTrace_reset(void);

/** Changes a setting, unless its TIMETRACE_ variable is set: the environment wins. Returns 0, -EINVAL for a
 *  bad name or value, or -EBUSY for `live`, `memory`, `counters` or `clock` once they are in use. */
TIMETRACE_API int TimeTrace_set(const char *name, const char *value);

#endif
