#include "pmu/fields.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/utf16.h"

#define SEPARATORS ",;\t|{}"

/* What editors and word processors put in place of what was typed. */
static void make_plain(char *text) {
    static const struct {
        const char *found, *meant;
    } swaps[] = {{"\r\n", "\n"},
                 {"\r", "\n"},
                 {"\xef\xbb\xbf", ""},
                 {"\xe2\x80\x8b", ""},
                 {"\xc2\xa0", " "},
                 {"\xe2\x80\x9c", "\""},
                 {"\xe2\x80\x9d", "\""},
                 {"\xe2\x80\x98", "'"},
                 {"\xe2\x80\x99", "'"},
                 {"\x1a", ""},
                 {"\f", ""}};
    char *to = text;
    for (const char *from = text; *from;) {
        size_t i = 0;
        while (i < TT_COUNT(swaps) && strncmp(from, swaps[i].found, strlen(swaps[i].found)) != 0)
            i++;
        if (i == TT_COUNT(swaps)) {
            *to++ = *from++;
            continue;
        }
        from += strlen(swaps[i].found);
        if (*swaps[i].meant)
            *to++ = *swaps[i].meant;
    }
    *to = '\0';
}

char *tt_pmu_fields_decode(const char *bytes, size_t size) {
    const unsigned char *from = (const unsigned char *)bytes;
    char *text = calloc(size * 3 / 2 + 1, 1);
    if (!text) {
        tt_error_describe("out of memory");
        return NULL;
    }
    bool is_big_endian = size >= 2 && ((from[0] == 0xfe && from[1] == 0xff) || (!from[0] && from[1]));
    bool is_little_endian = size >= 2 && ((from[0] == 0xff && from[1] == 0xfe) || (from[0] && !from[1]));
    struct tt_utf16 utf16 = {bytes, size, is_big_endian, .drops_lone_high_surrogates = true};
    ssize_t length = (ssize_t)size;
    if ((is_big_endian || is_little_endian) && size % 2 == 0)
        length = tt_utf16_to_utf8(&utf16, text);
    else
        memcpy(text, bytes, size);
    if ((ssize_t)strlen(text) != length) {
        free(text);
        if (length >= 0)
            tt_error_describe("this is not text; save it as CSV or plain text");
        return NULL;
    }
    make_plain(text);
    return text;
}

static bool starts_comment(const char *at) {
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

/* Commas between a PMU's two slashes belong to its terms. A slash in κProf's label opens none. */
static const char *end_of_terms(const char *slash) {
    const char *end = slash + 1 + strcspn(slash + 1, "/:;\n");
    return *end == '/' && !memmem(slash, end - slash, "PERF_TYPE", 9) ? end : slash;
}

static size_t bare_length(const struct tt_pmu_scanner *scanner) {
    const char *start = scanner->at, *at = start;
    bool is_path = *start == '@';
    for (; *at && *at != '\n' && !strchr(SEPARATORS, *at); at++) {
        if (*at == ' ' &&
            (scanner->splits_at_spaces || at[1] == '#' || at[1] == '"' || starts_comment(at + 1)))
            break;
        if (!is_path && starts_comment(at))
            break;
        if (!is_path && *at == '/')
            at = end_of_terms(at);
    }
    return at - start;
}

static int add_field(struct tt_pmu_fields *fields, const char *text, size_t length) {
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    if (!length)
        return 0;
    char **slot = tt_array_push(&fields->texts);
    return slot && (*slot = strndup(text, length)) ? 0 : tt_error_no_memory();
}

/* As in CSV, a doubled quote stands for one. */
static int scan_quoted(struct tt_pmu_scanner *scanner, struct tt_pmu_fields *fields) {
    const char quote = *scanner->at, *start = scanner->at + 1, *at = start;
    for (; *at != quote || at[1] == quote; at += 1 + (*at == quote))
        if (!*at || *at == '\n')
            return tt_error(EINVAL, "a quote is not closed");
    scanner->at = at + 1;
    size_t count = fields->texts.count;
    int status = add_field(fields, start, at - start);
    if (status || fields->texts.count == count)
        return status;
    char *to = fields->texts.items[count];
    for (const char *from = to; (*to++ = *from); from += 1 + (*from == quote))
        continue;
    return 0;
}

static int skip_block_comment(struct tt_pmu_scanner *scanner) {
    const char *end = strstr(scanner->at + 2, "*/");
    if (!end)
        return tt_error(EINVAL, "a /* comment is not closed");
    for (; scanner->at < end; scanner->at++)
        scanner->lines_passed += *scanner->at == '\n';
    scanner->at += 2;
    return 0;
}

/* perf's {a,b}:u gives the modifiers to each member. We choose the groups ourselves. */
static int scan_group_modifiers(struct tt_pmu_scanner *scanner, struct tt_pmu_fields *fields, size_t first) {
    int length = (int)strspn(scanner->at += 2, "ukhpP");
    for (size_t i = first; i < fields->texts.count && length; i++) {
        char **text = &fields->texts.items[i], *longer;
        if (asprintf(&longer, "%s%s%.*s", *text, strpbrk(*text, ":/") ? "" : ":", length > 8 ? 8 : length,
                     scanner->at) < 0)
            return tt_error_no_memory();
        free(*text);
        *text = longer;
    }
    scanner->at += length;
    return 0;
}

static void clear(struct tt_pmu_fields *fields) {
    while (fields->texts.count)
        free(fields->texts.items[--fields->texts.count]);
}

int tt_pmu_fields_scan(struct tt_pmu_scanner *scanner, struct tt_pmu_fields *fields) {
    size_t group_start = SIZE_MAX;
    int status = 0;
    clear(fields);
    while (*scanner->at && status == 0) {
        const char *at = scanner->at;
        bool starts_block = at[0] == '/' && at[1] == '*';
        if (fields->texts.count && (*at == '\n' || fields->line != scanner->lines_passed + 1))
            break;
        fields->line = scanner->lines_passed + 1;
        if (starts_block) {
            status = skip_block_comment(scanner);
        } else if (*at == '#' || starts_comment(at)) {
            scanner->at += strcspn(at, "\n");
        } else if (*at == '"' || *at == '\'') {
            status = scan_quoted(scanner, fields);
        } else if (at[0] == '}' && at[1] == ':' && group_start != SIZE_MAX) {
            status = scan_group_modifiers(scanner, fields, group_start);
            group_start = SIZE_MAX;
        } else if (strchr(SEPARATORS " \n", *at)) {
            scanner->lines_passed += *at == '\n';
            group_start = *at == '{' ? fields->texts.count : group_start;
            scanner->at++;
        } else {
            size_t length = bare_length(scanner);
            scanner->at += length;
            status = add_field(fields, at, length);
        }
    }
    return status ? status : (int)fields->texts.count;
}

void tt_pmu_fields_free(struct tt_pmu_fields *fields) {
    clear(fields);
    free(fields->texts.items);
}
