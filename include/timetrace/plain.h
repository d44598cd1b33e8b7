/* Recording through plain functions, with no macros or varargs, for other languages.
 *
 * Text is copied, up to 255 bytes, and is never a format. Every call is safe in a signal handler, leaves
 * errno alone, and records nothing while recording is off. The functions of <timetrace.h> are plain too. */
#ifndef TIMETRACE_PLAIN_H
#define TIMETRACE_PLAIN_H

#include "detail/api.h"

/** One event. */
TIMETRACE_ENTRY_ void TimeTracePlain_record(const char *text);

/** Opens a span, and closes the thread's innermost one. */
TIMETRACE_ENTRY_ void TimeTracePlain_begin(const char *text);
TIMETRACE_ENTRY_ void TimeTracePlain_end(void);

/** A sample of a quantity. A process may use 4,096 names; samples of any more are counted as dropped. */
TIMETRACE_ENTRY_ void TimeTracePlain_value(const char *name, double number);

/** As TimeTrace_beginRequest, TimeTrace_endRequest, TimeTrace_enterRequest and TimeTrace_leaveRequest. */
TIMETRACE_ENTRY_ void TimeTracePlain_beginRequest(uint64_t id, const char *text);
TIMETRACE_ENTRY_ void TimeTracePlain_endRequest(uint64_t id);
TIMETRACE_ENTRY_ void TimeTracePlain_enterRequest(uint64_t id);
TIMETRACE_ENTRY_ void TimeTracePlain_leaveRequest(void);

/** As TimeTraceClock_now and TimeTrace_keepIfSlow. */
TIMETRACE_ENTRY_ uint64_t TimeTracePlain_now(void);
TIMETRACE_ENTRY_ void TimeTracePlain_keepIfSlow(uint64_t startTicks);

#endif
