/* A cursor reads a trace as one stream of events in time order. It merges the sources, pairs spans, follows
 * requests, filters, and works out each event's step. Each thread's own order is kept, so time can step back
 * where its clock did. Memory does not grow with the number of events.
 *
 *     create -> start -> next, next, ... [-> start again, or resume] -> close
 *
 * All that changes while reading belongs to the cursor. So several can read one trace's blocks at once, on
 * different threads, if they are started one at a time. A text source serves only one cursor at a time. */
#ifndef TT_READ_CURSOR_H
#define TT_READ_CURSOR_H

#include "read/trace.h"

/* Set any of these before reading. */
struct tt_cursor {
    struct tt_trace *trace;

    /* Events for which `keep` is false are passed over: steps, with their overhead, time off the CPU and
     * counts, then run between the events that remain. It sees time, site, thread, kind and arguments. An END
     * whose BEGIN was refused is an orphan, and a span whose END is refused is cut. */
    bool (*keep)(void *context, const struct tt_event *event);
    void *keep_context;

    tt_progress_call *progress;
    void *progress_context;
    const char *activity; /* what `progress` is told */

    /* Set by tt_cursor_note_faults(). */
    bool has_unended_spans;  /* some never ended though their threads went on, as after a longjmp */
    bool has_misplaced_ends; /* some TimeTrace_end() may have closed the wrong span */
};

enum tt_cursor_option {
    /* Hand out each layer as an event too. They always count towards their steps. */
    TT_CURSOR_LAYERS = 1,
    /* The turns of event loops are the requests, and the program's own are left out. Without this, or the
     * next, turns are not seen at all. */
    TT_CURSOR_TURNS = 2,
    /* Hand out the begins and ends of turns as the source gives them, with no effect on anything else. */
    TT_CURSOR_BARE_TURNS = 4,
};

/* Lays the trace out, so that its threads have labels. Returns NULL on failure, or if `trace` is NULL. */
struct tt_cursor *tt_cursor_create(struct tt_trace *trace);
void tt_cursor_close(struct tt_cursor *cursor);

/* Goes to the first event. */
int tt_cursor_start(struct tt_cursor *cursor, unsigned options);

/* The same, but first reads the whole trace to learn which spans are unended, at a bit for each span. Nothing
 * shows when such a span was left, so its BEGIN is flagged TT_EVENT_NEVER_ENDS, and later events are in the
 * span around it. For readers that charge time to the spans that are open. */
int tt_cursor_start_with_hindsight(struct tt_cursor *cursor, unsigned options);

/* Returns NULL at the end, or on a failure: tt_cursor_status() then tells which. */
const struct tt_event *tt_cursor_next(struct tt_cursor *cursor);
int tt_cursor_status(const struct tt_cursor *cursor);

/* At the end: goes on with the events that the sources have gained since. Steps and spans carry over. */
int tt_cursor_resume(struct tt_cursor *cursor);

/* At the end: cuts off the spans that the thread has left open, and returns them as an event's `cut` does. */
const struct tt_span *tt_cursor_cut_spans(struct tt_cursor *cursor, const struct tt_thread *thread);

/* At the end: adds notes to the trace on the spans and requests that did not pair plainly. The cursor cannot
 * resume afterwards. Returns 0 or -ENOMEM. */
int tt_cursor_note_faults(struct tt_cursor *cursor);

#endif
