/* UTF-16 to UTF-8, for files that were saved on Windows. */
#ifndef TT_BASE_UTF16_H
#define TT_BASE_UTF16_H

#include <stdbool.h>
#include <sys/types.h>

struct tt_utf16 {
    const char *bytes;
    size_t size;
    bool is_big_endian;
    /* Otherwise they become what lone low surrogates do: three bytes that are not valid UTF-8. */
    bool drops_lone_high_surrogates;
};

#define TT_UTF16_ROOM(size) ((size) / 2 * 3)

/* Writes at most TT_UTF16_ROOM(text->size) bytes and returns how many, or -errno with the message set. An
 * unfinished last character, of at most 3 bytes, stays in `text`. */
ssize_t tt_utf16_to_utf8(struct tt_utf16 *text, char *to);

#endif
