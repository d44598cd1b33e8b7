/* The input is a list of patterns, a format and a file, a line each. */
#include <stdlib.h>
#include <string.h>

#include "live/poster.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size), *rest = text, joined[TT_MAX_PATTERNS + 1] = "";
    if (!text)
        abort();
    const char *list = strsep(&rest, "\n"), *format = rest ? strsep(&rest, "\n") : "";
    struct tt_site_names site = {format, rest ? rest : "", (uint32_t)size};
    bool is_sound = !tt_patterns_check(list), is_on = tt_patterns_allow(list, &site);
    /* Leaving out the patterns that later ones undo changes nothing. */
    for (struct tt_pattern pattern; is_sound && tt_patterns_next(&list, &pattern);)
        is_sound = tt_patterns_append(joined, pattern);
    if (is_sound && (tt_patterns_check(joined) || tt_patterns_allow(joined, &site) != is_on))
        abort();
    free(text);
    return 0;
}
