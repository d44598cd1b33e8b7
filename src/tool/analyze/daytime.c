#include "analyze/daytime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/number.h"
#include "base/parse.h"

enum { SECOND_NS = 1000000000, MINUTE = 60, HOUR = 3600, DAY = 86400, FIRST_YEAR = 1970, LAST_YEAR = 2200 };

/* Each reader moves `*text` past what it takes. */
static bool read_number(const char **text, int least_digits, int most_digits, int limit, int *number) {
    int digits = 0;
    for (*number = 0; digits < most_digits && **text >= '0' && **text <= '9'; digits++)
        *number = *number * 10 + *(*text)++ - '0';
    return digits >= least_digits && *number <= limit;
}

static bool read_any_of(const char **text, const char *characters) {
    bool is_there = **text && strchr(characters, **text);
    *text += is_there;
    return is_there;
}

static time_t seconds_as_if_utc(const struct tt_daytime *typed, struct tm *date) {
    *date = (struct tm){.tm_year = typed->year - 1900, .tm_mon = typed->month - 1, .tm_mday = typed->day};
    return timegm(date);
}

static bool read_date(const char **text, struct tt_daytime *typed) {
    struct tm date;
    if (!read_number(text, 4, 4, LAST_YEAR, &typed->year) || typed->year < FIRST_YEAR ||
        !read_any_of(text, "-") || !read_number(text, 1, 2, 12, &typed->month) || !read_any_of(text, "-") ||
        !read_number(text, 1, 2, 31, &typed->day))
        return false;
    /* That would turn February 30 into a day in March. */
    seconds_as_if_utc(typed, &date);
    return date.tm_mday == typed->day && date.tm_mon == typed->month - 1;
}

static bool read_fraction(const char **text, int32_t *nanosecond) {
    const char *start = *text;
    for (int32_t unit = SECOND_NS / 10; **text >= '0' && **text <= '9'; unit /= 10)
        *nanosecond += unit * (*(*text)++ - '0');
    return *text > start;
}

static bool read_clock(const char **text, struct tt_daytime *typed) {
    if (!read_number(text, 1, 2, 23, &typed->hour) || !read_any_of(text, ":") ||
        !read_number(text, 2, 2, 59, &typed->minute))
        return false;
    if (!read_any_of(text, ":"))
        return true;
    /* Some logs have a comma. */
    return read_number(text, 2, 2, 60, &typed->second) &&
           (!read_any_of(text, ".,") || read_fraction(text, &typed->nanosecond));
}

static bool read_zone(const char *text, struct tt_daytime *typed) {
    typed->has_offset = !tt_parse_is_word(text, "");
    if (!typed->has_offset || tt_parse_is_word(text, "Z") || tt_parse_is_word(text, "UTC"))
        return true;
    text += strspn(text, " ");
    int sign = *text == '-' ? -1 : 1, hours, minutes = 0;
    if (!read_any_of(&text, "+-") || !read_number(&text, 2, 2, 23, &hours))
        return false;
    bool has_minutes = read_any_of(&text, ":") || !tt_parse_is_word(text, "");
    if (has_minutes && !read_number(&text, 2, 2, 59, &minutes))
        return false;
    typed->offset = sign * (hours * HOUR + minutes * MINUTE);
    return tt_parse_is_word(text, "");
}

bool tt_daytime_parse(const char *text, struct tt_daytime *typed) {
    *typed = (struct tt_daytime){0};
    text += strspn(text, " ");
    if (strspn(text, "0123456789") > 2) {
        if (!read_date(&text, typed))
            return false;
        if (tt_parse_is_word(text, ""))
            return true;
        if (!read_any_of(&text, "Tt "))
            return false;
        text += strspn(text, " ");
    }
    return read_clock(&text, typed) && read_zone(text, typed);
}

static long offset_at(time_t moment) {
    struct tm date;
    return localtime_r(&moment, &date) ? date.tm_gmtoff : 0;
}

bool tt_daytime_is_same_day(int64_t moment_ns, int64_t other_ns) {
    return strncmp(tt_daytime_text(moment_ns).text, tt_daytime_text(other_ns).text, strlen("2026-12-29")) ==
           0;
}

struct search {
    int64_t first_ns, last_ns;
    bool stops_on_first_day, stops_on_last_day;
    int inside;           /* how many moments lie between those */
    int64_t inside_ns[2]; /* the first two */
    int64_t nearest_ns;
    uint64_t distance_ns; /* of that one; UINT64_MAX while there is none */
};

static void consider(struct search *search, time_t moment, int32_t nanosecond) {
    if (moment < -DAY || moment >= INT64_MAX / SECOND_NS)
        return;
    int64_t moment_ns = moment * SECOND_NS + nanosecond;
    if ((search->stops_on_first_day && moment_ns < search->first_ns &&
         !tt_daytime_is_same_day(moment_ns, search->first_ns)) ||
        (search->stops_on_last_day && moment_ns > search->last_ns &&
         !tt_daytime_is_same_day(moment_ns, search->last_ns)))
        return;
    uint64_t distance_ns = moment_ns < search->first_ns  ? (uint64_t)search->first_ns - (uint64_t)moment_ns
                           : moment_ns > search->last_ns ? (uint64_t)moment_ns - (uint64_t)search->last_ns
                                                         : 0;
    if (!distance_ns && search->inside < 2)
        search->inside_ns[search->inside++] = moment_ns;
    if (distance_ns < search->distance_ns) {
        search->distance_ns = distance_ns;
        search->nearest_ns = moment_ns;
    }
}

/* Where the zone changes its offset, a local time may come twice or never. `midnight` is as if the zone were
 * UTC. */
static void consider_day(struct search *search, const struct tt_daytime *typed, time_t midnight) {
    time_t local = midnight + typed->hour * HOUR + typed->minute * MINUTE + typed->second;
    if (typed->has_offset) {
        consider(search, local - typed->offset, typed->nanosecond);
        return;
    }
    long before = offset_at(local - DAY), after = offset_at(local + DAY);
    if (offset_at(local - before) == before)
        consider(search, local - before, typed->nanosecond);
    if (after != before && offset_at(local - after) == after)
        consider(search, local - after, typed->nanosecond);
}

int tt_daytime_find(const struct tt_daytime *typed, enum tt_daytime_role role, int64_t first_ns,
                    int64_t last_ns, int64_t *moment_ns) {
    struct search search = {first_ns, last_ns, .stops_on_first_day = !typed->year && role == TT_DAYTIME_END,
                            .stops_on_last_day = !typed->year && role == TT_DAYTIME_START,
                            .distance_ns = UINT64_MAX};
    struct tm date;
    tzset();
    if (typed->year)
        consider_day(&search, typed, seconds_as_if_utc(typed, &date));
    for (time_t day = first_ns / SECOND_NS / DAY - 2;
         !typed->year && day <= last_ns / SECOND_NS / DAY + 2 && search.inside < 2; day++)
        consider_day(&search, typed, day * DAY);
    if (search.inside > 1)
        return tt_error(EINVAL, "the trace has that time more than once, as at %s and %s; add the %s",
                        tt_daytime_text(search.inside_ns[0]).text, tt_daytime_text(search.inside_ns[1]).text,
                        search.inside_ns[1] - search.inside_ns[0] < (int64_t)DAY / 2 * SECOND_NS ? "offset"
                                                                                                 : "date");
    if (search.distance_ns == UINT64_MAX)
        return tt_error(
            EINVAL,
            "this time zone skips that time, as when summer time begins; give another, or add an offset");
    *moment_ns = search.nearest_ns;
    return 0;
}

/* Printing asks for one second again and again. */
struct tt_daytime_text tt_daytime_text(int64_t moment_ns) {
    static __thread struct tt_daytime_text known;
    static __thread time_t known_second;
    moment_ns = moment_ns > 0 ? moment_ns : 0;
    time_t second = moment_ns / SECOND_NS;
    if (!*known.text || second != known_second) {
        struct tm date = {0};
        localtime_r(&second, &date);
        size_t length = strftime(known.text, sizeof known.text, "%Y-%m-%d %H:%M:%S.000000", &date);
        int minutes = abs((int)(date.tm_gmtoff / MINUTE));
        snprintf(known.text + length, sizeof known.text - length, date.tm_gmtoff ? "%c%02d:%02d" : "Z",
                 date.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
        known_second = second;
    }
    struct tt_daytime_text result = known;
    uint32_t microseconds = (uint32_t)(moment_ns % SECOND_NS / 1000);
    char figures[8];
    tt_put_triple(tt_put_triple(figures, microseconds / 1000), microseconds % 1000);
    memcpy(result.text + strlen("2026-12-29 14:03:07."), figures, 6);
    return result;
}
