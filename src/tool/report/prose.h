/* Sentences for people, in plain text or HTML. */
#ifndef TT_REPORT_PROSE_H
#define TT_REPORT_PROSE_H

#include <string.h>

#include "analyze/finding.h"
#include "base/number.h"

/* Where the words go. Our own need no escaping anywhere; the trace's go through these. */
struct tt_prose {
    struct tt_output *output;
    void (*put_name)(struct tt_output *output, const char *name); /* of a step or a span */
    void (*put_text)(struct tt_output *output,
                     const char *text); /* of a thread, a function, a lock or a file */
};

/* Names between backticks, and nothing escaped. */
struct tt_prose tt_plain_prose(struct tt_output *output);

/* For functions that have a `prose`. */
#define SAY(...) tt_output_printf(prose->output, __VA_ARGS__)
#define TIME(time) tt_duration_text((char[TT_NUMBER_ROOM]){0}, (double)(time) / TT_TIME_PER_NS)

/* In these, `before` is our own words. */
void tt_say_name(const struct tt_prose *prose, const char *before, const char *name);
void tt_say_text(const struct tt_prose *prose, const char *before, const char *text);

/* "thread saver", "one of the worker threads" or "one of several threads". */
void tt_say_thread(const struct tt_prose *prose, const char *before, const struct tt_thread *thread,
                   enum tt_company company);

/* "96%", "nearly all" or "all". */
void tt_say_share(const struct tt_prose *prose, double share, bool starts_sentence);

/* "request" or "turn". */
static inline const char *tt_request_word(const struct tt_slow *slow) {
    return slow->found->rule.is_turns ? "turn" : "request";
}

static inline const char *tt_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
