/* iconv is asked for UCS-2, which is UTF-16 without surrogates, because glibc has that built in. Its UTF-16
 * is a module on disk, which a static program or a small system may lack. */
#include "base/utf16.h"

#include <iconv.h>
#include <stdint.h>

#include "base/error.h"

enum { SURROGATE_KIND = 0xfc00, HIGH = 0xd800, LOW = 0xdc00 };

static uint32_t unit_at(const struct tt_utf16 *text, size_t offset) {
    const unsigned char *bytes = (const unsigned char *)text->bytes + offset;
    return bytes[text->is_big_endian] | bytes[!text->is_big_endian] << 8;
}

/* Takes the surrogate or the pair at which iconv stopped. Returns false if more input is needed. */
static bool take_surrogates(struct tt_utf16 *text, char **to) {
    uint32_t code = unit_at(text, 0);
    bool is_high = (code & SURROGATE_KIND) == HIGH;
    if (is_high && text->size < 4)
        return false;
    bool is_pair = is_high && (unit_at(text, 2) & SURROGATE_KIND) == LOW;
    if (is_pair)
        code = 0x10000 + ((code - HIGH) << 10) + (unit_at(text, 2) - LOW);
    if (is_pair || !is_high || !text->drops_lone_high_surrogates) {
        *(*to)++ = (char)(is_pair ? 0xf0 | code >> 18 : 0xe0 | code >> 12);
        for (int shift = is_pair ? 12 : 6; shift >= 0; shift -= 6)
            *(*to)++ = (char)(0x80 | (code >> shift & 0x3f));
    }
    text->bytes += is_pair ? 4 : 2;
    text->size -= is_pair ? 4 : 2;
    return true;
}

ssize_t tt_utf16_to_utf8(struct tt_utf16 *text, char *to) {
    iconv_t converter = iconv_open("UTF-8", text->is_big_endian ? "UCS-2BE" : "UCS-2LE");
    if ((intptr_t)converter == -1)
        return tt_error(errno, "cannot convert UTF-16: %s", tt_error_text(errno));
    char *end = to;
    do {
        size_t room = TT_UTF16_ROOM(text->size);
        iconv(converter, (char **)&text->bytes, &text->size, &end, &room);
    } while (text->size >= 2 && take_surrogates(text, &end));
    iconv_close(converter);
    return end - to;
}
