#include "read/muted.h"

#include <stdio.h>

#include "base/number.h"
#include "read/source.h"

enum { MOST_NAMED = 3, LONGEST_NAME = 100 };

int tt_muted_note(struct tt_trace *trace) {
    char list[(MOST_NAMED + 1) * (LONGEST_NAME + TT_NUMBER_ROOM + 20)], *end = list,
                                                                        time_text[TT_NUMBER_ROOM];
    size_t count = trace->has_noted_muted ? 0 : trace->muted.count;
    for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
        const struct tt_muted *muted = &trace->muted.items[i];
        tt_time time = tt_process_time(muted->process, muted->ticks);
        end += sprintf(end, "%s%.*s from %s", i ? ", " : "", LONGEST_NAME, muted->site->name,
                       time > 0 ? tt_duration_text(time_text, (double)time / TT_TIME_PER_NS) : "the start");
    }
    if (count > MOST_NAMED)
        sprintf(end, ", and %zu more that `timetrace print` lists", count - MOST_NAMED);
    if (!count)
        return 0;
    trace->has_noted_muted = true;
    return tt_trace_note(
        trace, TT_NOTE_INFO,
        "short and frequent functions were muted: %s. Their later calls are not recorded, and "
        "that time falls to their callers; TIMETRACE_FUNCTIONS=all records every call",
        list);
}
