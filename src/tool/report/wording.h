/* What `slow` found, in words. It says what the verdict supports, and no more. */
#ifndef TT_REPORT_WORDING_H
#define TT_REPORT_WORDING_H

#include "analyze/finding.h"

/* Where the words go. Our own need no escaping anywhere; the trace's go through these. */
struct tt_prose {
    struct tt_output *output;
    void (*put_name)(struct tt_output *output, const char *name); /* of a step or a span */
    void (*put_text)(struct tt_output *output, const char *text); /* a thread's label */
};

/* Names between backticks, and nothing escaped. */
struct tt_prose tt_plain_prose(struct tt_output *output);

/* The first paragraph, with no newline: "The slowest 1% take 412 µs more; 96% of that is in `table resized`."
 */
void tt_slow_paragraph(const struct tt_slow *slow, const struct tt_prose *prose);

/* For a step that the verdict names, a few words on how it is slow; else nothing. */
void tt_slow_cause(const struct tt_slow *slow, size_t step, const struct tt_prose *prose);

/* What was taken for a request: "the program's requests `get` and `put`". */
void tt_slow_subject(const struct tt_slow *slow, const struct tt_prose *prose);

#endif
