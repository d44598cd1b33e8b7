/* Values as people type them. White space around a value is allowed. Each returns false for anything else,
 * or for a value out of range, and sets no message. */
#ifndef TT_BASE_PARSE_H
#define TT_BASE_PARSE_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal, or hex after 0x. */
bool tt_parse_u64(const char *text, uint64_t *value);

/* A finite decimal number. */
bool tt_parse_double(const char *text, double *value);

/* Bytes: "4096", "256K", "1.5 MiB", "2gb". K is 1024. */
bool tt_parse_size(const char *text, uint64_t *bytes);

/* "1.5ms" or "1h30m", in ns, us, µs, ms, s, m, min, h or d, the largest first. Only zero needs no unit. */
bool tt_parse_duration(const char *text, double *nanoseconds);

/* 1, on, yes or true; 0, off, no or false. */
bool tt_parse_switch(const char *text, bool *on);

/* Whether `text` is `word`, in either case. */
bool tt_parse_is_word(const char *text, const char *word);

#endif
