/* Which events --from, --to and --span mean. Most sites can be judged once, with no message rendered. */
#ifndef TT_ANALYZE_MATCH_H
#define TT_ANALYZE_MATCH_H

#include "read/trace.h"

enum tt_match_verdict { TT_MATCH_UNJUDGED, TT_MATCH_NEVER, TT_MATCH_ALWAYS, TT_MATCH_BY_MESSAGE };

/* Of a name to the text that was asked for. */
enum tt_closeness { TT_CLOSE_NOT, TT_CLOSE_INSIDE, TT_CLOSE_PREFIX, TT_CLOSE_WHOLE };

enum tt_closeness tt_closeness_of(const char *name, const char *text);

struct tt_match {
    const char *text;
    const char
        *after_begin; /* or NULL: the rest of a text that starts with "begin ", as `print` shows spans */
    TT_ARRAY(uint8_t) verdicts; /* by site */
    struct tt_output message;
    enum tt_closeness
        closeness; /* that a name made at run time needs; TT_CLOSE_NOT if any message may match */
};

/* Matches events whose message or name contains the text. The end of a span repeats the message of its begin,
 * so it matches only a text that starts as it does, with "end". Returns 0 or -ENOMEM. */
int tt_match_open(struct tt_match *match, const char *text);

/* Matches the begins of the spans and requests named `text`; failing that, of those whose name starts with
 * it; failing that, of those whose name or message contains it. `at_run_time` is the closest of the
 * names that are made then. */
int tt_match_open_span(struct tt_match *match, const char *text, const struct tt_trace *trace,
                       enum tt_closeness at_run_time);

/* The name of a span or a request whose site is named by its text, or NULL when memory runs out. */
const char *tt_run_time_name_of(const struct tt_event *begin, struct tt_output *scratch);

/* A zeroed one may be closed. */
void tt_match_close(struct tt_match *match);

int tt_match_judge(struct tt_match *match, const struct tt_event *event);

/* Returns 1, 0 or -ENOMEM. */
static inline int tt_match_test(struct tt_match *match, const struct tt_event *event) {
    uint32_t site = event->site->index;
    enum tt_match_verdict verdict =
        site < match->verdicts.count ? match->verdicts.items[site] : TT_MATCH_UNJUDGED;
    if (verdict == TT_MATCH_NEVER)
        return 0;
    return verdict == TT_MATCH_ALWAYS ? 1 : tt_match_judge(match, event);
}

/* Puts the event's message, with what `print` has before that of an end or a request, in `scratch`, a memory
 * output. Returns it, or NULL when memory runs out. */
const char *tt_message_of(const struct tt_event *event, struct tt_output *scratch);

bool tt_request_id_of_any(const struct tt_event *event, uint64_t *id);

/* What --by-id follows: the first argument, or a string's hash. Returns false if the event has none. */
static inline bool tt_request_id_of(const struct tt_event *event, uint64_t *id) {
    return (event->kind <= TT_EVENT_END &&
            tt_message_first_integer(event->site->message, event->arguments, id)) ||
           tt_request_id_of_any(event, id);
}

#endif
