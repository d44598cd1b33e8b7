/* The function or the wait that a verdict names, or why it names none, in words. */
#ifndef TT_REPORT_CAUSE_WORDS_H
#define TT_REPORT_CAUSE_WORDS_H

#include "report/prose.h"

/* Whole sentences, after a space: " 97% of that is on the CPU in keysCommand." */
void tt_say_causes(const struct tt_slow *slow, const struct tt_prose *prose);

/* "blocked on db_mutex at Get (db.cc:1121), held by thread compaction, which was in fsync" */
void tt_say_chain(const struct tt_slow *slow, const struct tt_prose *prose);

/* Whether the step holds a good part of the first cause. */
bool tt_step_holds_cause(const struct tt_slow *slow, size_t step);

/* Whole sentences, after a space; nothing if there is no doubt. */
void tt_say_doubt(const struct tt_slow *slow, const struct tt_prose *prose);

#endif
