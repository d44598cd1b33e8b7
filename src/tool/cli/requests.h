/* The options that say what a request is, for `slow` and `report`. */
#ifndef TT_CLI_REQUESTS_H
#define TT_CLI_REQUESTS_H

#include "analyze/slow.h"
#include "cli/command.h"

struct tt_request_words {
    const char *span, *from, *to, *by_id, *percentile, *worst;
};
extern struct tt_request_words tt_request_words;

/* Entries for a command's list of options. */
/* clang-format off */
#define TT_REQUEST_OPTIONS                                                                                  \
    {.name = "span", .value = "NAME", .help = "a request is a span with this name",                         \
     .given = &tt_request_words.span},                                                                      \
    {.name = "from", .value = "TEXT", .help = "a request starts at an event that contains this text",       \
     .given = &tt_request_words.from},                                                                      \
    {.name = "to", .value = "TEXT", .help = "and ends at the thread's next event that contains this",       \
     .given = &tt_request_words.to},                                                                        \
    {.name = "by-id", .help = "follow the first argument across threads and processes",                     \
     .given = &tt_request_words.by_id},                                                                     \
    {.name = "percentile", .value = "P", .help = "requests at or above it are slow (default 99)",           \
     .given = &tt_request_words.percentile},                                                                \
    {.name = "worst", .value = "N", .help = "show the N slowest requests in full, kept ones included",      \
     .given = &tt_request_words.worst}
/* clang-format on */

/* Whether any of them was given. */
bool tt_requests_are_asked_for(void);

/* Fills in `options`; `worst` is left alone unless given. Returns TT_EXIT_OK, or TT_EXIT_ERROR after saying
 * why on stderr. */
int tt_requests_parse(struct tt_slow_options *options);

/* Says on stderr which requests were left out, and whether there are too few. */
void tt_requests_report_notes(const struct tt_slow *slow);

#endif
