#include "format/site.h"

#include <string.h>

#include "format/message.h"

enum { FIXED_WORDS = 4 };

static size_t at_most(size_t length, size_t limit) {
    return length < limit ? length : limit;
}

uint32_t tt_site_record_words(const struct tt_site_record *site) {
    size_t format_size =
        site->format_length > TT_MAX_FORMAT ? TT_MAX_FORMAT + sizeof "..." : site->format_length + 1;
    return FIXED_WORDS + tt_words_for(format_size + at_most(site->file_length, TT_MAX_FILE_NAME) + 1);
}

void tt_site_record_encode(const struct tt_site_record *site, uint32_t *words) {
    words[0] = site->number;
    words[1] = site->kind;
    words[2] = site->types;
    words[3] = site->line;
    char *text = mempcpy(words + FIXED_WORDS, site->format, at_most(site->format_length, TT_MAX_FORMAT));
    if (site->format_length > TT_MAX_FORMAT)
        text = stpcpy(text, "...");
    size_t file_length = at_most(site->file_length, TT_MAX_FILE_NAME);
    memcpy(text + 1, site->file + site->file_length - file_length, file_length);
}

bool tt_site_record_decode(struct tt_site_record *site, const uint32_t *words, uint32_t count) {
    if (count <= FIXED_WORDS)
        return false;
    const char *format = (const char *)(words + FIXED_WORDS), *end = (const char *)(words + count);
    const char *format_end = memchr(format, '\0', end - format);
    if (!format_end)
        return false;
    const char *file = format_end + 1;
    *site = (struct tt_site_record){
        words[0], words[1], words[2], words[3], format, file, format_end - format, strnlen(file, end - file)};
    _Static_assert(TT_TYPE_COUNT == 8, "a known type has its top bit clear");
    return site->number >= TT_FIRST_SITE && site->number <= TT_MAX_SITE && !(site->types & 0x88888888);
}
