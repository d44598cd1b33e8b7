/* The steps that a verdict names, and what other threads did meanwhile, in words. */
#ifndef TT_REPORT_STEP_WORDS_H
#define TT_REPORT_STEP_WORDS_H

#include "report/prose.h"

/* Ends the sentence before, and adds its own: ". 96% of that is in `resized`, on the CPU." */
void tt_say_steps(const struct tt_slow *slow, const struct tt_prose *prose);

/* "in `resized`", or "in the queue after `parsed`". */
void tt_say_step(const struct tt_slow_step *step, const struct tt_prose *prose);

/* ", blocked" or ", waiting for thread ...", or nothing if it is unknown. */
void tt_say_manner(const struct tt_slow *slow, size_t step, const struct tt_prose *prose);

/* A whole sentence, after a space. */
void tt_say_overlap(const struct tt_activity *overlap, const struct tt_prose *prose);

#endif
