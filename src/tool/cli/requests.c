#include "cli/requests.h"

#include "base/parse.h"
#include "base/percent.h"
#include "cli/input.h"

struct tt_request_flags tt_request_flags;

bool tt_requests_are_asked_for(void) {
    const struct tt_request_flags *words = &tt_request_flags;
    return words->span || words->from || words->to || words->by_id || words->percentile || words->worst;
}

/* "99.9", or as people also write it, "p99.9" or "99.9%". */
static bool parse_percentile(const char *text, double *percentile) {
    return tt_parse_percent(text + (*text == 'p' || *text == 'P'), percentile) && *percentile > 0 &&
           *percentile < 100;
}

int tt_requests_parse(struct tt_request_words *parsed) {
    const struct tt_request_flags *words = &tt_request_flags;
    if (words->span && (words->from || words->to || words->by_id))
        return tt_command_misused("--span does not go with --from, --to or --by-id");
    if (!words->from != !words->to || (words->by_id && !words->from))
        return tt_command_misused("say what a request is: --span NAME, or --from TEXT and --to TEXT");
    if (words->span ? !*words->span : words->from && (!*words->from || !*words->to))
        return tt_command_misused("--%s needs some text", words->span    ? "span"
                                                          : *words->from ? "to"
                                                                         : "from");
    *parsed = (struct tt_request_words){words->span, words->from, words->to, words->by_id};
    tt_input_crossings = (struct tt_align_options){words->by_id, words->from, words->to};
    return TT_EXIT_OK;
}

int tt_requests_parse_analysis(struct tt_slow_options *options) {
    const struct tt_request_flags *words = &tt_request_flags;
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
