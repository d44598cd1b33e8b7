/* A trace: any number of sources, read as one stream of events in time order. Each thread's own order is
 * kept, so time can step back where its clock did. Memory does not grow with the number of events.
 *
 *     create -> add sources -> start -> next, next, ... [-> start again] -> close
 *
 * Calls that fail return -errno or NULL, and set the error message. */
#ifndef TT_READ_TRACE_H
#define TT_READ_TRACE_H

#include "base/array.h"
#include "base/intern.h"
#include "read/event.h"

struct tt_note {
    enum tt_note_kind kind;
    char *text; /* unescaped */
};

struct tt_stream;

/* Read these freely. All is known once started, except that a text source adds sites, and so names, as it
 * meets them. */
struct tt_trace {
    TT_ARRAY(struct tt_process *) processes;
    TT_ARRAY(struct tt_thread *) threads;
    TT_ARRAY(struct tt_site *) sites;
    TT_ARRAY(struct tt_note) notes;
    struct tt_intern names;                   /* by name_index */
    struct tt_intern counters;                /* labels */
    int cycles_counter, instructions_counter; /* which of them give IPC, or -1 */

    double ticks_per_second; /* of the first event's clock; 1e9 if it is unknown */
    uint64_t start_ticks;    /* its stamp */
    int64_t start_wall_ns;   /* its time since 1970; 0 if unknown */
    uint64_t event_count;    /* before any filter; for a text source it may be an estimate */

    /* If set, it is called now and then while sources are added and read. */
    void (*progress)(void *context, const char *activity, uint64_t done, uint64_t total);
    void *progress_context;

    struct tt_intern strings;
    struct tt_stream *stream;
};

struct tt_trace *tt_trace_create(void);
void tt_trace_close(struct tt_trace *trace);

/* Events for which `keep` is false are passed over: steps, with their overhead, time off the CPU and counts,
 * then run between the events that remain. It sees time, site, thread, kind and arguments. An END is left out
 * if its BEGIN was, unless `keep` wants it, and then it is an orphan; if only the END is refused, its span
 * is unfinished, and `depth` shows it. */
void tt_trace_set_filter(struct tt_trace *trace, bool (*keep)(void *context, const struct tt_event *event),
                         void *context);

/* Goes to the first event. */
int tt_trace_start(struct tt_trace *trace);

/* Returns NULL at the end, or on a failure: tt_trace_status() then tells which. */
const struct tt_event *tt_trace_next(struct tt_trace *trace);
int tt_trace_status(const struct tt_trace *trace);

#endif
