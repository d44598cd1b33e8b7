/* Times of day as people type and read them, in the zone that TZ gives. A moment is in nanoseconds since
 * 1970. */
#ifndef TT_ANALYZE_DAYTIME_H
#define TT_ANALYZE_DAYTIME_H

#include <stdbool.h>
#include <stdint.h>

struct tt_daytime {
    int year, month, day; /* 0 if there is no date */
    int hour, minute, second;
    int32_t nanosecond;
    bool has_offset;
    int32_t offset; /* seconds east of UTC */
};

/* Takes "14:03", "14:03:07.5", "2026-12-29", "2026-12-29 14:03" and "2026-12-29T14:03:07Z". A time may end in
 * Z, UTC or an offset such as +01:00. */
bool tt_daytime_parse(const char *text, struct tt_daytime *typed);

enum tt_daytime_role { TT_DAYTIME_START, TT_DAYTIME_END };

/* Gives the moment that is meant in a trace that lasts from `first_ns` to `last_ns`: the one inside it, or
 * else the nearest. With no date, a start is never on a later day than the trace, nor an end on an earlier
 * one. Fails, with a message that has the cause alone, if there are several inside, or the zone skips that
 * time. */
int tt_daytime_find(const struct tt_daytime *typed, enum tt_daytime_role role, int64_t first_ns,
                    int64_t last_ns, int64_t *moment_ns);

bool tt_daytime_is_same_day(int64_t moment_ns, int64_t other_ns);

/* "2026-12-29 14:03:07.123456+01:00", which tt_daytime_parse() takes. Use as tt_daytime_text(moment).text. */
struct tt_daytime_text {
    char text[48];
};
struct tt_daytime_text tt_daytime_text(int64_t moment_ns);

#endif
