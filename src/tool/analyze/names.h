/* What an event, a span or a request is called: a small number, and a text for each number.
 *
 * The name is its site's, unless the whole format is "%s": then it is the argument's text. A grouping splits
 * names further, as in "get %u [arg1=7]" or "update [world.cc:20]". The end of a span has "end " before the
 * name of its begin. Most events cost one look-up by site; those named by an argument cost a hash. */
#ifndef TT_ANALYZE_NAMES_H
#define TT_ANALYZE_NAMES_H

#include "read/trace.h"

/* Of the names that arguments make. Past it, new ones share their site's name with " [other]" after it, and
 * the trace gets a note. */
enum { TT_NAMES_MOST_MADE = 20000 };

/* Zeroed, it splits nothing. */
struct tt_grouping {
    int argument;    /* from 1, or 0. Values, and events with fewer arguments, stay whole. */
    bool by_line;    /* of the source code */
    bool by_message; /* the whole message is the name, with no limit on their number */
};

/* Reads the word after --group-by, which may be NULL. Returns 0, or -EINVAL with the message set. */
int tt_grouping_parse(struct tt_grouping *grouping, const char *word);

struct tt_names {
    struct tt_trace *trace;
    struct tt_grouping grouping;
    struct tt_intern texts;     /* by number */
    TT_ARRAY(uint32_t) by_site; /* the number plus one, where all of a site's events have one name; else 0 */
    /* Of sites that are named by their text: a site's index and packed arguments, and the number for each. */
    struct tt_intern seen;
    TT_ARRAY(uint32_t) by_seen;
    size_t made;
    bool has_overflowed;
    struct tt_output scratch;
};

/* `grouping` may be NULL. Returns 0 or -ENOMEM. Close it either way; a zeroed one may be closed too. */
int tt_names_open(struct tt_names *names, struct tt_trace *trace, const struct tt_grouping *grouping);
void tt_names_close(struct tt_names *names);

/* Whether the arguments, and not the site alone, give the name when there is no grouping. */
bool tt_site_is_named_by_text(const struct tt_site *site);

int tt_names_work_out(struct tt_names *names, const struct tt_site *site, const uint8_t *arguments,
                      uint32_t arguments_size);

/* The number of all the site's events, if they have one name and it has been worked out; else -1. */
static inline int tt_names_of_site(const struct tt_names *names, const struct tt_site *site) {
    return site->index < names->by_site.count ? (int)names->by_site.items[site->index] - 1 : -1;
}

/* Both give the number, or -ENOMEM. The first is for a span or a request. `arguments` is NULL if unknown. */
static inline int tt_names_of(struct tt_names *names, const struct tt_site *site, const uint8_t *arguments,
                              uint32_t arguments_size) {
    int known = tt_names_of_site(names, site);
    return __builtin_expect(known >= 0, 1) ? known
                                           : tt_names_work_out(names, site, arguments, arguments_size);
}

static inline int tt_names_of_event(struct tt_names *names, const struct tt_event *event) {
    return tt_names_of(names, event->site, event->arguments, event->arguments_size);
}

/* The number of the name that is `prefix` and then the name `number`, or -ENOMEM. */
int tt_names_with_prefix(struct tt_names *names, const char *prefix, uint32_t number);

/* Unescaped. It lasts until `names` is closed. */
static inline const char *tt_names_text(const struct tt_names *names, uint32_t number) {
    return names->texts.keys.items[number].bytes;
}

#endif
