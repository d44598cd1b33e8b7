#include "cli/requests.h"

#include <math.h>

#include "base/error.h"
#include "base/number.h"
#include "base/percent.h"
#include "base/warn.h"
#include "report/view.h"

struct tt_request_words tt_request_words;

bool tt_requests_are_asked_for(void) {
    const struct tt_request_words *words = &tt_request_words;
    return words->span || words->from || words->to || words->by_id || words->percentile || words->worst;
}

/* "99.9", or as people also write it, "p99.9" or "99.9%". */
static bool parse_percentile(const char *text, double *percentile) {
    return tt_parse_percent(text + (*text == 'p' || *text == 'P'), percentile) && *percentile > 0 &&
           *percentile < 100;
}

int tt_requests_parse(struct tt_slow_options *options) {
    const struct tt_request_words *words = &tt_request_words;
    if (words->span && (words->from || words->to || words->by_id))
        return tt_command_misused("--span does not go with --from, --to or --by-id");
    if (!words->span && !(words->from && words->to))
        return tt_command_misused("say what a request is: --span NAME, or --from TEXT and --to TEXT");
    if (words->span ? !*words->span : !*words->from || !*words->to)
        return tt_command_misused("--%s needs some text", words->span    ? "span"
                                                          : *words->from ? "to"
                                                                         : "from");
    options->span = words->span;
    options->from = words->from;
    options->to = words->to;
    options->by_id = words->by_id;
    options->percentile = 99;
    if (words->percentile && !parse_percentile(words->percentile, &options->percentile))
        return tt_command_misused("--percentile takes a number between 0 and 100, such as 99.9, not \"%s\"",
                                  words->percentile);
    if (options->percentile < 1)
        return tt_command_misused("--percentile is in percent: write %g rather than %s",
                                  100 * options->percentile, words->percentile);
    uint64_t worst = options->worst;
    if (words->worst && !tt_parse_u64(words->worst, &worst))
        return tt_command_misused("--worst takes a number of requests, not \"%s\"", words->worst);
    options->worst = worst < SIZE_MAX ? worst : SIZE_MAX;
    return TT_EXIT_OK;
}

void tt_requests_report_notes(const struct tt_slow *slow) {
    char time[TT_NUMBER_ROOM];
    const char *const *names = slow->span_names.items;
    if (slow->span_names.count > 1)
        tt_warn("--span matches %zu names, and all count as requests: \"%.80s\", \"%.80s\"%s",
                slow->span_names.count, names[0], names[1], slow->span_names.count > 2 ? ", ..." : "");
    if (slow->unfinished)
        tt_warn("left out: %zu request%s with no end in the trace", slow->unfinished,
                tt_plural(slow->unfinished));
    if (slow->partial)
        tt_warn("left out: %zu request%s from a time when some thread's history is missing", slow->partial,
                tt_plural(slow->partial));
    if (slow->kept)
        tt_warn("left out of the comparison: %zu request%s kept for being slow, of up to %s%s", slow->kept,
                tt_plural(slow->kept), tt_duration_text(time, (double)slow->slowest_kept / TT_TIME_PER_NS),
                slow->worst.count ? "" : "; --worst shows them");
    if (slow->is_too_few)
        tt_warn("warning: too few requests (%zu) to tell p%g from chance; record %.0f or more, or lower "
                "--percentile",
                slow->requests.count, slow->percentile,
                ceil(TT_SLOW_ENOUGH * 100 / (100 - slow->percentile) - 1e-3));
}
