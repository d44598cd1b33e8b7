#include "import/sites.h"

#include <stdlib.h>

static bool is_hex_digit(char character) {
    return tt_is_digit(character) || (unsigned char)((character | 0x20) - 'a') < 6;
}

/* Returns the end of the number at `at`: 12, 0xc, 1.5 or 1.5e+06. */
static inline const char *skip_number(const char *at) {
    const char *end = tt_skip_digits(at);
    if (*end <= ' ')
        return end;
    if ((*end | 0x20) == 'x' && end == at + 1 && *at == '0' && is_hex_digit(end[1])) {
        for (end++; is_hex_digit(*end);)
            end++;
        return end;
    }
    if (*end == '.' && tt_is_digit(end[1]))
        end = tt_skip_digits(end + 1);
    if ((*end | 0x20) == 'e' && (end[1] == '+' || end[1] == '-') && tt_is_digit(end[2]))
        end = tt_skip_digits(end + 2);
    return end;
}

/* In "core-3" and "1-3" it is a hyphen. */
static inline bool follows_minus_sign(const char *first, const char *number) {
    return number > first && number[-1] == '-' && (number - 1 == first || !tt_is_alphanumeric(number[-2]));
}

/* `to` has room for the message and eight bytes more. Returns the length. */
static size_t mask_numbers(char *to, struct tt_slice message) {
    char *next = to;
    const char *at = message.start;
    while (at < message.end) {
        uint64_t digits = tt_other_than_digits(tt_eight_bytes(at)) ^ TT_EACH_BYTE(0x80);
        size_t plain = digits ? __builtin_ctzll(digits) / 8 : 8;
        memcpy(next, at, 8);
        next += plain;
        at += plain;
        if (digits && at < message.end) {
            next -= follows_minus_sign(message.start, at);
            *next++ = '?';
            at = skip_number(at);
        }
    }
    return next - to - (at - message.end);
}

static const struct tt_site *add_site(struct tt_sites *sites, const char *name, size_t length) {
    return tt_trace_add_site(sites->trace, TT_EVENT_POINT, name, length, tt_message_verbatim());
}

static const struct tt_site *site_of_others(struct tt_sites *sites) {
    static const char name[] = "(other messages)";
    if (!sites->others && tt_trace_note(sites->trace, TT_NOTE_INFO,
                                        "%s: too many different messages; tables name those after the first "
                                        "%zu \"%s\"",
                                        sites->file_name, sites->by_mask.count, name) == 0)
        sites->others = add_site(sites, name, strlen(name));
    return sites->others;
}

static const struct tt_site *add_mask(struct tt_sites *sites, const char *mask, size_t length) {
    if (sites->others || sites->by_mask.count == TT_SITES_LIMIT ||
        sites->bytes + length > TT_SITES_BYTE_LIMIT)
        return site_of_others(sites);
    if (!tt_array_reserve(&sites->by_mask, sites->by_mask.count + 1))
        return NULL;
    const struct tt_site *site = add_site(sites, mask, length);
    if (!site || tt_intern_add(&sites->masks, mask, length) < 0)
        return NULL;
    sites->bytes += length;
    return sites->by_mask.items[sites->by_mask.count++] = site;
}

const struct tt_site *tt_sites_find(struct tt_sites *sites, struct tt_slice message) {
    /* Text copied from a terminal is often padded. */
    message.end = tt_back_over_blanks(message.start, message.end);
    if (!tt_array_reserve(&sites->scratch, tt_slice_length(message) + 8))
        return NULL;
    size_t length = mask_numbers(sites->scratch.items, message);
    int known = tt_intern_find(&sites->masks, sites->scratch.items, length);
    return known >= 0 ? sites->by_mask.items[known] : add_mask(sites, sites->scratch.items, length);
}

void tt_sites_free(struct tt_sites *sites) {
    tt_intern_free(&sites->masks);
    free(sites->by_mask.items);
    free(sites->scratch.items);
}
