/* Copies an event's %s arguments. */
#ifndef TT_RECORD_STRINGS_H
#define TT_RECORD_STRINGS_H

#include "record/sites.h"

/* The most words that an event's arguments can take. */
enum { TT_MAX_ARGUMENT_WORDS = TT_ID_WORDS + TT_MAX_ARGUMENTS * ((2 + TT_WHOLE_STRING + 3) / 4) };

/* Turns the caller's packed arguments into stored ones, and returns their words. */
uint32_t tt_strings_pack(uint32_t to[TT_MAX_ARGUMENT_WORDS], const struct tt_string_plan *plan,
                         uint32_t types, const uint32_t *packed);

#endif
