/* What `slow` found, in words. It says what the verdict supports, and no more. */
#ifndef TT_REPORT_WORDING_H
#define TT_REPORT_WORDING_H

#include "report/prose.h"

/* The first paragraph, with no newline: "The slowest 1% take 412 µs more. 96% of that is in `table resized`."
 */
void tt_slow_paragraph(const struct tt_slow *slow, const struct tt_prose *prose);

/* For a step that the verdict names, a few words on how it is slow; else nothing. */
void tt_slow_cause(const struct tt_slow *slow, size_t step, const struct tt_prose *prose);

/* What was taken for a request: "the program's requests `get` and `put`". */
void tt_slow_subject(const struct tt_slow *slow, const struct tt_prose *prose);

#endif
