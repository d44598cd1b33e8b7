/* What counts as a request. */
#ifndef TT_ANALYZE_RULE_H
#define TT_ANALYZE_RULE_H

#include "analyze/match.h"
#include "read/cursor.h"

/* As the user gave it. Zeroed, the trace decides. */
struct tt_request_words {
    const char *span;      /* a request is a span, or a request of the program's own, with this name... */
    const char *from, *to; /* ...or runs between events with these texts */
    bool by_id;            /* and is all events with the same first argument, on any thread */
};

enum tt_rule_kind {
    TT_RULE_OWN,    /* the program's own requests: those that match `words.span`, or all */
    TT_RULE_SPAN,   /* spans that match `words.span` */
    TT_RULE_THREAD, /* from one text to another on one thread */
    TT_RULE_BY_ID,
};

struct tt_rule {
    enum tt_rule_kind kind;
    struct tt_request_words words;
    bool is_chosen; /* by us, not by the user */
    bool is_turns;  /* under TT_RULE_OWN: the turns of event loops stand in for the program's requests */
    enum tt_closeness at_run_time; /* to `words.span`, of the closest name that is made then */
};

/* What a cursor must be started with, to give the rule's requests. */
static inline unsigned tt_rule_cursor_options(const struct tt_rule *rule) {
    return rule->is_turns ? TT_CURSOR_TURNS : 0;
}

/* With no words, it takes the program's own requests, or else its outermost frequent span, or else the turns
 * of its event loops. For that it reads the trace. Returns 0, or -errno with the message set: -ENOENT if
 * there is nothing to choose. */
int tt_rule_choose(struct tt_rule *rule, struct tt_cursor *cursor, const struct tt_request_words *words);

#endif
