#include "record/strings.h"

#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* A pointer that is not to characters may be a mistake, so the kernel reads it for us. */
static size_t copy_doubtful(char *to, const char *text, size_t limit) {
    size_t to_page_end = 4096 - (uintptr_t)text % 4096, first = to_page_end < limit ? to_page_end : limit;
    struct iovec local = {to, limit},
                 parts[] = {{(void *)text, first}, {(void *)((uintptr_t)text + first), limit - first}};
    ssize_t got = limit ? process_vm_readv(getpid(), &local, 1, parts, 2, 0) : 0;
    return got >= 0 ? strnlen(to, got) : (size_t)snprintf(to, TT_WHOLE_STRING, "%p", (const void *)text);
}

static uint32_t pack_string(uint32_t *words, const char *text, size_t limit, bool is_characters) {
    char *to = (char *)words + 2;
    size_t length;
    if (text && !is_characters) {
        length = copy_doubtful(to, text, limit);
    } else {
        text = text ? text : limit >= strlen("(null)") ? "(null)" : "";
        length = strnlen(text, limit);
        memcpy(to, text, length);
    }
    uint16_t header = (uint16_t)length;
    if (length > TT_MAX_STRING) {
        length = TT_MAX_STRING;
        while (length > TT_MAX_STRING - 3 && (to[length] & 0xc0) == 0x80) /* not inside a character */
            length--;
        header = (uint16_t)(length | TT_STRING_CUT);
    }
    memcpy(words, &header, sizeof header);
    for (size_t at = length; at < tt_string_size(length) - 2; at++)
        to[at] = '\0';
    return (uint32_t)(tt_string_size(length) / 4);
}

uint32_t tt_strings_pack(uint32_t to[TT_MAX_ARGUMENT_WORDS], const struct tt_string_plan *plan,
                         uint32_t types, const uint32_t *packed) {
    uint32_t used = 0;
    int32_t previous = -1;
    while (used < plan->id_words)
        to[used++] = *packed++;
    for (int i = 0; types; i++, types >>= 4) {
        uint32_t words = TimeTraceDetail_words(types, 0);
        int limit = plan->limits[i];
        if (limit == TT_NOT_A_STRING) {
            for (uint32_t j = 0; j < words; j++)
                to[used++] = packed[j];
        } else {
            if (limit == TT_PRECISION_BEFORE)
                limit = previous < 0 || previous > TT_MAX_STRING ? TT_WHOLE_STRING : previous;
            used += pack_string(to + used, (const char *)(uintptr_t)tt_get_wide(packed), limit,
                                (types & 15) == TIMETRACE_CHARS_);
        }
        previous = (int32_t)packed[0];
        packed += words;
    }
    return used;
}
