/* Lines on stderr. Safe in a signal handler; they raise no signal and are no cancellation point. */
#ifndef TT_BASE_WARN_H
#define TT_BASE_WARN_H

/* Writes "timetrace: ...\n" to stderr in one piece, with control characters escaped. The hooks of
 * `run --waits` write nothing: their program has not asked for us, and its descriptor 2 may be a client. */
void tt_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
