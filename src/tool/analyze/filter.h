/* --thread, --grep, --since, --until, --last and --request, as a cursor's filter. */
#ifndef TT_ANALYZE_FILTER_H
#define TT_ANALYZE_FILTER_H

#include <regex.h>

#include "analyze/when.h"

enum { TT_FILTER_MOST_THREADS = 256 };

/* As typed; NULL where absent. */
struct tt_filter_options {
    const char *threads[TT_FILTER_MOST_THREADS];
    const char *grep, *since, *until, *last, *request;
};

struct tt_filter {
    const struct tt_filter_options *options;
    struct tt_when when;
    uint64_t request;
    bool *wanted_threads; /* by index; NULL for all */
    bool has_regex;       /* else the pattern, if there is one, is plain text */
    regex_t regex;
    struct tt_output message;
    bool has_refused, has_kept;
};

/* These return 0, or -errno with the message set. Close the filter even if opening fails. */
int tt_filter_open(struct tt_filter *filter, const struct tt_filter_options *options);

int tt_filter_apply(struct tt_filter *filter, struct tt_cursor *cursor);

void tt_filter_close(struct tt_filter *filter);

#endif
