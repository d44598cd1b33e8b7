#include "report/slow_notes.h"

#include "base/number.h"
#include "base/warn.h"
#include "report/view.h"
#include "report/wording.h"

void tt_slow_report_notes(const struct tt_slow *groups, size_t count, bool has_paragraph) {
    const struct tt_latencies *found = groups->found;
    const struct tt_hindsight *seen = &found->hindsight;
    char time[TT_NUMBER_ROOM];
    struct tt_slow all = {0};
    for (const struct tt_slow *slow = groups; slow < groups + count; slow++) {
        all.unfinished += slow->unfinished;
        all.partial += slow->partial;
        all.kept += slow->kept;
        all.slowest_kept = slow->slowest_kept > all.slowest_kept ? slow->slowest_kept : all.slowest_kept;
    }
    if (!found->rule.is_chosen && seen->names.count > 1)
        tt_warn("--span matches %zu names, and all count as requests: \"%.80s\", \"%.80s\"%s",
                seen->names.count, seen->names.items[0], seen->names.items[1],
                seen->names.count > 2 ? ", ..." : "");
    if (all.unfinished)
        tt_warn("left out: %zu %s%s with no end in the trace", all.unfinished, tt_request_word(groups),
                tt_plural(all.unfinished));
    if (all.partial)
        tt_warn("left out: %zu request%s from a time when some thread's history is missing", all.partial,
                tt_plural(all.partial));
    if (all.kept)
        tt_warn("left out of the comparison: %zu %s%s kept for being slow, of up to %s%s", all.kept,
                tt_request_word(groups), tt_plural(all.kept),
                tt_duration_text(time, (double)all.slowest_kept / TT_TIME_PER_NS),
                groups->worst.count ? "" : "; --worst shows them");
    if (seen->entries_with_no_begin && !seen->holes.all.count)
        tt_warn("%llu entries into requests have no begin before them; if that is on another host, give its "
                "trace and --align",
                (unsigned long long)seen->entries_with_no_begin);
    struct tt_output text;
    if (has_paragraph || tt_output_open_memory(&text))
        return;
    /* CSV and JSON have no place for a doubt. */
    struct tt_prose prose = tt_plain_prose(&text);
    for (const struct tt_slow *slow = groups; slow < groups + count; slow++) {
        if (slow->verdict >= TT_SLOW_PREEMPTED && !found->rule.is_chosen)
            continue;
        tt_output_clear(&text);
        if (found->rule.is_chosen || slow->group) {
            tt_slow_subject(slow, &prose);
            tt_output_string(&text, ": ");
        }
        tt_slow_paragraph(slow, &prose);
        tt_warn("%s", tt_output_text(&text));
    }
    tt_output_close(&text);
}
