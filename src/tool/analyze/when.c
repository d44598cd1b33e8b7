#include "analyze/when.h"

#include "base/error.h"
#include "base/parse.h"
#include "read/source.h"

static int read_bound(struct tt_when_bound *bound, tt_time *time) {
    double nanoseconds;
    if (!bound->text)
        return 0;
    if (tt_parse_duration(bound->text, &nanoseconds))
        *time = tt_time_round(nanoseconds * TT_TIME_PER_NS);
    else if (!(bound->is_daytime = tt_daytime_parse(bound->text, &bound->daytime)))
        return tt_error(
            EINVAL,
            "--%s: \"%.100s\" is not a time; give a number and a unit (ns, us, ms, s, m, h, d), as in 1.5ms "
            "or 1h30m; or a time of day, as in 14:03:07.5 or \"2026-12-29 14:03\"",
            bound->option, bound->text);
    return 0;
}

static int refuse_order(const struct tt_when *when) {
    return tt_error(EINVAL, "--since %.100s is later than --until %.100s", when->since_bound.text,
                    when->until_bound.text);
}

int tt_when_parse(struct tt_when *when, const char *since, const char *until, const char *last) {
    *when = (struct tt_when){{"since", since, .role = TT_DAYTIME_START},
                             {"until", until, .role = TT_DAYTIME_END},
                             .since = INT64_MIN,
                             .until = INT64_MAX,
                             .since_wall_ns = INT64_MIN,
                             .until_wall_ns = INT64_MAX};
    int status = read_bound(&when->since_bound, &when->since);
    if (status || (status = read_bound(&when->until_bound, &when->until)))
        return status;
    when->uses_wall = when->since_bound.is_daytime || when->until_bound.is_daytime;
    double nanoseconds = 0;
    if (last && (!tt_parse_duration(last, &nanoseconds) || nanoseconds < 1))
        return tt_error(
            EINVAL, "--last: \"%.100s\" is not a length of time; give one such as 30s, 5m or 1h30m", last);
    when->last = tt_time_round(nanoseconds * TT_TIME_PER_NS);
    if (last && since)
        return tt_error(EINVAL, "--last and --since both say where to start; give one of them");
    return when->since > when->until ? refuse_order(when) : 0;
}

int tt_when_need_daytime(const struct tt_trace *trace, const char *option) {
    for (size_t i = 0; i < trace->processes.count; i++)
        if (trace->processes.items[i]->has_events && !trace->processes.items[i]->wall.count)
            return tt_error(
                EINVAL, "--%s: a trace has no time of day: it is text, or was made from text, or is damaged",
                option);
    return 0;
}

static void see_wall(struct tt_when *when, int64_t wall_ns) {
    when->first_wall_ns =
        !when->first_wall_ns || wall_ns < when->first_wall_ns ? wall_ns : when->first_wall_ns;
    when->last_wall_ns = wall_ns > when->last_wall_ns ? wall_ns : when->last_wall_ns;
}

/* A clock that was set back has its extremes in the middle. */
static void find_wall_range(struct tt_when *when, const struct tt_process *process) {
    tt_time first = tt_process_time(process, process->first_ticks),
            last = tt_process_time(process, process->last_ticks);
    see_wall(when, tt_wall_time(process, first));
    see_wall(when, tt_wall_time(process, last));
    for (size_t i = 0; i < process->wall.count; i++) {
        tt_time time = tt_process_time(process, process->wall.items[i].ticks);
        if (time > first && time < last)
            see_wall(when, process->wall.items[i].wall_ns);
    }
}

static int find_moment(const struct tt_when_bound *bound, int64_t first_ns, int64_t last_ns,
                       int64_t *moment_ns) {
    if (!bound->is_daytime || !tt_daytime_find(&bound->daytime, bound->role, first_ns, last_ns, moment_ns))
        return 0;
    return tt_error(EINVAL, "--%s %.100s: %s", bound->option, bound->text, TimeTrace_errorMessage());
}

/* From 23:50 to 00:10 passes midnight, but from 15:00 to 14:00 is a slip, unless the trace lasts that long.
 */
static int find_end_after_start(struct tt_when *when) {
    const int64_t day_ns = INT64_C(86400000000000),
                  start_ns = when->since_wall_ns > 0 ? when->since_wall_ns : 0;
    int status = find_moment(&when->until_bound, start_ns, start_ns + day_ns - 1, &when->until_wall_ns);
    if (status)
        return status;
    bool passes_midnight = !tt_daytime_is_same_day(start_ns, when->until_wall_ns);
    bool is_slip = passes_midnight && when->until_wall_ns > start_ns + day_ns / 2 &&
                   when->until_wall_ns > when->last_wall_ns;
    return is_slip ? refuse_order(when) : 0;
}

static int resolve_daytimes(struct tt_when *when, const struct tt_trace *trace) {
    int status = tt_when_need_daytime(trace, when->since_bound.is_daytime ? "since" : "until");
    for (size_t i = 0; !status && i < trace->processes.count; i++)
        if (trace->processes.items[i]->has_events)
            find_wall_range(when, trace->processes.items[i]);
    if (status || !when->last_wall_ns ||
        (status =
             find_moment(&when->since_bound, when->first_wall_ns, when->last_wall_ns, &when->since_wall_ns)))
        return status;
    bool follows_start =
        when->since_bound.is_daytime && when->until_bound.is_daytime && !when->until_bound.daytime.year;
    status = follows_start ? find_end_after_start(when)
                           : find_moment(&when->until_bound, when->first_wall_ns, when->last_wall_ns,
                                         &when->until_wall_ns);
    return status || when->since_wall_ns <= when->until_wall_ns ? status : refuse_order(when);
}

/* Of the last event before --until. Only a pass can tell that, or where a text trace ends. */
static int find_end(const struct tt_when *when, struct tt_cursor *cursor, tt_time *end) {
    bool is_known = !when->until_bound.text;
    for (size_t i = 0; is_known && i < cursor->trace->processes.count; i++) {
        const struct tt_process *process = cursor->trace->processes.items[i];
        is_known = process->knows_last || !process->has_events;
        if (process->knows_last && tt_process_time(process, process->last_ticks) > *end)
            *end = tt_process_time(process, process->last_ticks);
    }
    if (is_known || tt_cursor_start(cursor, TT_CURSOR_LAYERS))
        return tt_cursor_status(cursor);
    *end = 0;
    for (const struct tt_event *event; (event = tt_cursor_next(cursor));)
        if (event->time > *end && tt_when_holds(when, event))
            *end = event->time;
    return tt_cursor_status(cursor);
}

int tt_when_resolve(struct tt_when *when, struct tt_cursor *cursor) {
    tt_time end = 0;
    int status = when->uses_wall ? resolve_daytimes(when, cursor->trace) : 0;
    if (status || !when->last || (status = find_end(when, cursor, &end)))
        return status;
    when->since = end - when->last;
    return 0;
}
