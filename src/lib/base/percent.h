/* A percentage as people type it. */
#ifndef TT_BASE_PERCENT_H
#define TT_BASE_PERCENT_H

#include <string.h>

#include "base/parse.h"

/* "5" or "5%". Returns false for anything else. */
static inline bool tt_parse_percent(const char *text, double *percent) {
    char number[64];
    size_t length = strcspn(text, "%");
    if (length >= sizeof number || (text[length] && text[length + 1]))
        return false;
    memcpy(number, text, length);
    number[length] = '\0';
    return tt_parse_double(number, percent);
}

#endif
