#include "report/prose.h"

static void put_plain(struct tt_output *output, const char *text) {
    tt_output_string(output, text);
}

static void put_in_backticks(struct tt_output *output, const char *name) {
    tt_output_char(output, '`');
    tt_output_string(output, name);
    tt_output_char(output, '`');
}

struct tt_prose tt_plain_prose(struct tt_output *output) {
    return (struct tt_prose){output, put_in_backticks, put_plain};
}

void tt_say_name(const struct tt_prose *prose, const char *before, const char *name) {
    SAY("%s", before);
    prose->put_name(prose->output, name);
}

void tt_say_text(const struct tt_prose *prose, const char *before, const char *text) {
    SAY("%s", before);
    prose->put_text(prose->output, text);
}

void tt_say_thread(const struct tt_prose *prose, const char *before, const struct tt_thread *thread,
                   enum tt_company company) {
    SAY("%s", before);
    if (company == TT_ALONE) {
        tt_say_text(prose, "thread ", thread->label);
    } else if (company == TT_WITH_NAMESAKES) {
        tt_say_text(prose, "one of the ", thread->name);
        SAY(" threads");
    } else {
        SAY("one of several threads");
    }
}

void tt_say_share(const struct tt_prose *prose, double share, bool starts_sentence) {
    if (share >= 0.9999)
        SAY("%s", starts_sentence ? "All" : "all");
    else if (share >= 0.995)
        SAY("%s", starts_sentence ? "Nearly all" : "nearly all");
    else
        SAY("%.0f%%", 100 * share);
}
