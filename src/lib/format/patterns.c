#include "format/patterns.h"

#include <string.h>

#include "base/number.h"

#define BLANKS " \t\r\n"

/* A site's file and what comes after it, which are matched as one text without being joined on the stack. */
struct subject {
    const char *head, *tail;
    size_t head_length, length;
};

static bool is_sign(char byte) {
    return byte == '+' || byte == '-';
}

static const char *skip_separators(const char *list) {
    return list + strspn(list, "," BLANKS);
}

bool tt_patterns_next(const char **list, struct tt_pattern *pattern) {
    const char *next = skip_separators(*list);
    if (!*next)
        return false;
    pattern->is_on = *next != '-';
    pattern->text = pattern->end = next += is_sign(*next);
    while (*next && *next != ',') {
        bool is_blank = strchr(BLANKS, *next);
        next += next[0] == '\\' && next[1] ? 2 : 1;
        pattern->end = is_blank ? pattern->end : next;
    }
    *list = next;
    return true;
}

const char *tt_patterns_check(const char *list) {
    if (strnlen(list, TT_MAX_PATTERNS + 1) > TT_MAX_PATTERNS)
        return "the patterns must fit in 2,047 bytes";
    for (struct tt_pattern pattern; *(list = skip_separators(list));) {
        if (!is_sign(*list))
            return "each pattern must start with + or -, as in -*,+items.c:*; write a comma within one as "
                   "\\,";
        if (tt_patterns_next(&list, &pattern) && pattern.text == pattern.end)
            return "a sign has no pattern after it";
    }
    return NULL;
}

static char byte_at(const struct subject *subject, size_t at) {
    return *(at < subject->head_length ? subject->head + at : subject->tail + (at - subject->head_length));
}

/* After a mismatch only the latest star takes a byte more, so the time is at most the product of the lengths.
 */
static bool matches_from(struct tt_pattern pattern, const struct subject *subject, size_t at) {
    const char *next = pattern.text, *after_star = NULL;
    for (size_t star_end = 0; at < subject->length;) {
        bool has_next = next < pattern.end, is_escaped = has_next && *next == '\\' && next + 1 < pattern.end;
        if (has_next && *next == '*') {
            after_star = ++next;
            star_end = at;
        } else if (has_next && (*next == '?' || next[is_escaped] == byte_at(subject, at))) {
            next += 1 + is_escaped;
            at++;
        } else if (after_star) {
            next = after_star;
            at = ++star_end;
        } else {
            return false;
        }
    }
    while (next < pattern.end && *next == '*')
        next++;
    return next == pattern.end;
}

bool tt_pattern_matches(struct tt_pattern pattern, const struct tt_site_names *site) {
    size_t length = strnlen(site->format, TT_MAX_FORMAT);
    if (matches_from(pattern, &(struct subject){site->format, "", length, length}, 0))
        return true;
    char line[1 + TT_NUMBER_ROOM] = ":";
    length = strlen(site->file);
    struct subject file = {site->file, "", length, length};
    struct subject place = {site->file, line, length, length + (tt_put_u64(line + 1, site->line) - line)};
    /* No more of the file than a trace holds, so that the process and its readers agree. */
    size_t first = length > TT_MAX_FILE_NAME ? length - TT_MAX_FILE_NAME : 0;
    for (size_t at = first; at < length; at++)
        if ((at == first || site->file[at - 1] == '/') &&
            (matches_from(pattern, &place, at) || matches_from(pattern, &file, at)))
            return true;
    return false;
}

bool tt_patterns_allow(const char *list, const struct tt_site_names *site) {
    bool is_on = true;
    for (struct tt_pattern pattern; tt_patterns_next(&list, &pattern);)
        if (pattern.is_on != is_on && tt_pattern_matches(pattern, site))
            is_on = pattern.is_on;
    return is_on;
}
