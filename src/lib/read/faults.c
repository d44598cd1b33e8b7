#include "read/faults.h"

#include <errno.h>

#include "read/source.h"

static int note_spans(struct tt_trace *trace, uint64_t count, const struct tt_site *site, const char *fault) {
    if (!count)
        return 0;
    return tt_trace_note(trace, TT_NOTE_INFO, "%llu span%s, %s\"%.200s\", %s", (unsigned long long)count,
                         count == 1 ? "" : "s", count == 1 ? "" : "such as ", site->name, fault);
}

int tt_faults_note(struct tt_trace *trace, const struct tt_span_faults *spans, uint64_t requests_in_doubt) {
    if (note_spans(trace, spans->cut_scopes, spans->cut_site,
                   "never ended, as after a longjmp or a goto, and so count as unfinished") ||
        note_spans(
            trace, spans->late_scopes, spans->late_site,
            "did not nest, as coroutines do not: each has its own time, but holds the steps of others; "
            "TimeTrace_beginRequest() and enterRequest() keep them apart") ||
        note_spans(trace, spans->outliving, spans->outliving_site,
                   "outlived the function that began them: each has its own time, but what followed that "
                   "function's return is not shown inside it") ||
        note_spans(trace, spans->stranded, spans->stranded_site,
                   "never ended, and TimeTrace_end() closes the innermost span, so others may have the wrong "
                   "times; a TimeTrace_scope(), built with this release, names its own end"))
        return -ENOMEM;
    if (!requests_in_doubt)
        return 0;
    return tt_trace_note(
        trace, TT_NOTE_INFO,
        "requests that shared an id with another open one count as unfinished (%llu); give each "
        "its own",
        (unsigned long long)requests_in_doubt);
}
