#include "analyze/absence.h"

#include "base/error.h"
#include "base/map.h"
#include "base/number.h"

static int explain_absent_span(const struct tt_trace *trace, const char *wanted) {
    enum { MOST_SHOWN = 5 };
    char list[MOST_SHOWN * 64 + 16] = "";
    struct tt_map seen = {0};
    size_t length = 0, count = 0;
    for (size_t i = 0; i < trace->sites.count && count <= MOST_SHOWN; i++) {
        const struct tt_site *site = trace->sites.items[i];
        if (!site->end || tt_map_get(&seen, site->name_index) || tt_map_set(&seen, site->name_index, 1))
            continue;
        if (count++ == MOST_SHOWN)
            tt_snprintf(list + length, sizeof list - length, " and more");
        else
            length += tt_snprintf(list + length, sizeof list - length, "%s\"%.60s\"", length ? ", " : "",
                                  site->name);
    }
    tt_map_free(&seen);
    if (!count)
        return tt_error(ENOENT,
                        "no span is named \"%s\": the trace has no spans (a text trace never does); "
                        "use --from and --to",
                        wanted);
    return tt_error(ENOENT, "no span named \"%s\" is among the events read; the trace has %s", wanted, list);
}

int tt_explain_absence(const struct tt_trace *trace, const struct tt_request_words *words,
                       const struct tt_hindsight *seen) {
    if (words->span && !seen->starts)
        return explain_absent_span(trace, words->span);
    if (words->span)
        return tt_error(ENOENT, "no span named \"%s\" ends before a gap or the end of the trace",
                        words->span);
    if (!words->from)
        return tt_error(ENOENT, "no request ends before a gap or the end of the trace");
    if (!seen->starts || !seen->ends)
        return tt_error(ENOENT, "no event contains \"%s\"; `timetrace summary` lists the names",
                        seen->starts ? words->to : words->from);
    if (seen->starts == seen->starts_with_no_id)
        return tt_error(ENOENT,
                        "--by-id follows the first argument, but the events that contain \"%s\" have none",
                        words->from);
    if (words->by_id)
        return tt_error(ENOENT, "no \"%s\" is followed by a \"%s\" with the same first argument", words->from,
                        words->to);
    return tt_error(ENOENT, "no \"%s\" is followed by a \"%s\" on its thread%s", words->from, words->to,
                    trace->threads.count > 1 ? "; --by-id follows a request from thread to thread" : "");
}
