/* The input is what people type after --since, --until and --last. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analyze/when.h"
#include "base/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int64_t first_ns = INT64_C(1824940000) * 1000000000, hour_ns = INT64_C(3600) * 1000000000;
    char *text = strndup((const char *)data, size);
    struct tt_daytime typed, shown;
    struct tt_when when;
    int64_t moment_ns, again_ns;
    double length_ns;
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 0);
    tt_when_parse(&when, text, "14:03", NULL);
    tt_when_parse(&when, NULL, text, text);
    bool is_daytime = tt_daytime_parse(text, &typed);
    if (tt_parse_duration(text, &length_ns) && (is_daytime || !__builtin_isfinite(length_ns)))
        abort();
    /* Whatever is found must print as a text that means the same, in any trace. */
    if (is_daytime &&
        !tt_daytime_find(&typed, size % 2, first_ns, first_ns + (int64_t)(size % 40) * hour_ns, &moment_ns) &&
        moment_ns > 0) {
        bool is_too_late = moment_ns >= INT64_C(7289000000) * 1000000000;
        if (!is_too_late && (!tt_daytime_parse(tt_daytime_text(moment_ns).text, &shown) ||
                             tt_daytime_find(&shown, TT_DAYTIME_START, 1, 2, &again_ns) ||
                             again_ns != moment_ns - moment_ns % 1000))
            abort();
    }
    free(text);
    return 0;
}
