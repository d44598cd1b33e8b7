/* The options that say what a request is, for `slow`, `report` and `diff`. */
#ifndef TT_CLI_REQUESTS_H
#define TT_CLI_REQUESTS_H

#include "analyze/slow.h"
#include "cli/command.h"

struct tt_request_flags {
    const char *span, *from, *to, *by_id, *percentile, *worst;
};
extern struct tt_request_flags tt_request_flags;

/* Entries for a command's list of options. */
/* clang-format off */
#define TT_REQUEST_OPTIONS                                                                                  \
    {.name = "span", .value = "NAME", .help = "a request is a span or request so named",                     \
     .given = &tt_request_flags.span},                                                                      \
    {.name = "from", .value = "TEXT", .help = "a request starts at an event that contains this text",       \
     .given = &tt_request_flags.from},                                                                      \
    {.name = "to", .value = "TEXT", .help = "and ends at the thread's next event that contains this",       \
     .given = &tt_request_flags.to},                                                                        \
    {.name = "by-id", .help = "follow the first argument across threads and processes",                     \
     .given = &tt_request_flags.by_id}
#define TT_ANALYSIS_OPTIONS                                                                                 \
    {.name = "percentile", .value = "P", .help = "requests at or above it are slow (default 99)",           \
     .given = &tt_request_flags.percentile},                                                                \
    {.name = "worst", .value = "N", .help = "show the N slowest requests in full, kept ones included",      \
     .given = &tt_request_flags.worst}
/* clang-format on */

/* Whether any of them was given. */
bool tt_requests_are_asked_for(void);

/* Each reads one of those lists, and returns TT_EXIT_OK, or TT_EXIT_ERROR after saying why on stderr. `worst`
 * is left alone unless given. */
int tt_requests_parse(struct tt_request_words *words);
int tt_requests_parse_analysis(struct tt_slow_options *options);

#endif
