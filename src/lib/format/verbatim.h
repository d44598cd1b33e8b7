/* The numbers in a line of a text trace, which stand in for its arguments. */
#ifndef TT_FORMAT_VERBATIM_H
#define TT_FORMAT_VERBATIM_H

#include "format/message.h"

/* Finds the first decimal, fractional and 0x numbers. Returns how many. */
int tt_verbatim_numbers(const char *text, size_t length, struct tt_argument numbers[TT_MAX_ARGUMENTS]);

#endif
