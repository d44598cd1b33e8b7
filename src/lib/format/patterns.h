/* Patterns that switch call sites, as in "-*,+items.c:*,+*resized*". Each has a sign, and the last that
 * matches a site wins; a site that none matches is on. `*` is any text, `?` any byte, and `\` makes the next
 * byte plain. A pattern must match the whole of the site's format, or of its "file:line" or file, less any
 * leading folders. Safe in a signal handler. */
#ifndef TT_FORMAT_PATTERNS_H
#define TT_FORMAT_PATTERNS_H

#include "format/layout.h"

enum { TT_MAX_PATTERNS = 2047 }; /* bytes of a list */

struct tt_pattern {
    const char *text, *end; /* after the sign */
    bool is_on;
};

struct tt_site_names {
    const char *format, *file;
    uint32_t line;
};

/* Returns NULL, or what is wrong with the list. The other calls are safe on any text. */
const char *tt_patterns_check(const char *list);

/* Takes the next pattern off the front of *list. Returns false at its end. */
bool tt_patterns_next(const char **list, struct tt_pattern *pattern);

bool tt_pattern_matches(struct tt_pattern pattern, const struct tt_site_names *site);
bool tt_patterns_allow(const char *list, const struct tt_site_names *site);

/* TT_RECORD_SELECTION: from this moment on, the list that follows as text is in force. */
struct tt_selection_record {
    uint64_t ticks;
    int64_t wall_ns;
};

#endif
