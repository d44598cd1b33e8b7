/* meddler PID ROUNDS: reads and switches a patient with writers, at random moments. Any torn or repeated
 * event, and any end that has lost its begin with no gap to explain it, ends the program. */
#include "import/runs.h"
#include "lib/runtime/audit.h"
#include "live/poster.h"

static struct tt_trace *read_process(const char *pid) {
    struct tt_trace *trace = tt_trace_create();
    EXPECT(trace);
    if (tt_import_add_inputs(trace, &(struct tt_inputs){.pids = &pid, .pid_count = 1}))
        fprintf(stderr, "%s\n", TimeTrace_errorMessage());
    return trace;
}

/* From a thread's second item after a gap, every end has had its begin in the trace. */
static uint64_t count_paired_ends(struct tt_trace *trace) {
    unsigned items[MOST_SERIES] = {0};
    uint64_t ends = 0;
    EXPECT_EQUAL(start_reading(trace), 0);
    for (const struct tt_event *event; (event = read_event(trace));) {
        unsigned *seen = &items[event->thread->index];
        *seen = (event->gap ? 0 : *seen) + (strcmp(event->site->format, ITEM_FORMAT) == 0);
        if (*seen < 2 || (event->kind != TT_EVENT_END && event->kind != TT_EVENT_REQUEST_END))
            continue;
        EXPECT_EQUAL(event->flags & (TT_EVENT_ORPHAN | TT_EVENT_HAS_CUT | TT_EVENT_LATE), 0);
        ends++;
    }
    stop_reading(trace);
    return ends;
}

int main(int count, char **arguments) {
    pid_t pid;
    struct tt_attachment *attachment;
    EXPECT_EQUAL(count, 3);
    EXPECT_EQUAL(tt_attach_parse_pid(arguments[1], &pid), 0);
    EXPECT_EQUAL(tt_attach_pid(&attachment, pid), 0);
    unsigned long long items = 0, ends = 0;
    for (long round = strtol(arguments[2], NULL, 10); round > 0; round--) {
        char patterns[128];
        snprintf(patterns, sizeof patterns, "%c*request,%c*span,%c*scope,%cnoise: %%s", "+-"[random_below(2)],
                 "+-"[random_below(2)], "+-"[random_below(2)], "+-"[random_below(2)]);
        EXPECT(tt_poster_switch(attachment, patterns) >= 0);
        usleep(random_below(300));
        struct audit audit = {0};
        audit_trace(&audit, read_process(arguments[1]));
        items += audit.series[1].count + audit.series[2].count;
        ends += count_paired_ends(read_process(arguments[1]));
    }
    tt_attach_close(attachment);
    printf("%llu %llu\n", items, ends);
    return 0;
}
