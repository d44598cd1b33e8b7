/* A trace: any number of sources, and the tables that their events refer to. Cursors (cursor.h) read it.
 *
 *     create -> add sources -> read with cursors -> close them -> close
 *
 * Nothing leaves a table or moves, so pointers to processes, threads and sites last as long as the trace.
 * Calls that fail return -errno or NULL, and set the error message. */
#ifndef TT_READ_TRACE_H
#define TT_READ_TRACE_H

#include <pthread.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/task.h"
#include "read/event.h"

struct tt_note {
    enum tt_note_kind kind;
    char *text; /* unescaped */
};

typedef void tt_progress_call(void *context, const char *activity, uint64_t done, uint64_t total);

/* A function whose calls were not recorded from these ticks of its process on. */
struct tt_muted {
    const struct tt_site *site;
    const struct tt_process *process;
    uint64_t ticks;
};

struct tt_trace;
struct tt_module_record;

/* Finds the function that starts at an address in a module's file. Returns 1, or 0 with a note in the trace
 * that says why not, or -ENOMEM. The frame's texts last until the next call. */
typedef int tt_code_namer(struct tt_trace *trace, const struct tt_module_record *module, const char *path,
                          uint64_t address, struct tt_named_frame *frame);

/* Read these freely. All is known once a cursor has started, except that reading may add notes, and that a
 * text source adds sites, and so names, as it meets them. */
struct tt_trace {
    TT_ARRAY(struct tt_process *) processes;
    TT_ARRAY(struct tt_thread *) threads;
    TT_ARRAY(struct tt_site *) sites;
    TT_ARRAY(struct tt_function *) functions;
    TT_ARRAY(struct tt_stack *) stacks;
    TT_ARRAY(struct tt_note) notes;
    TT_ARRAY(struct tt_muted) muted;
    struct tt_intern names;                   /* by name_index */
    struct tt_intern counters;                /* labels */
    int cycles_counter, instructions_counter; /* which of them give IPC, or -1 */

    double ticks_per_second; /* of the first event's clock; 1e9 if it is unknown */
    uint64_t start_ticks;    /* its stamp */
    int64_t start_wall_ns;   /* its time since 1970; 0 if unknown */
    uint64_t event_count;    /* before any filter; for a text source it may be an estimate */
    bool has_turns;          /* of event loops */

    /* If set, it is called now and then while sources are added. */
    tt_progress_call *progress;
    void *progress_context;
    tt_code_namer *name_code; /* if set, it names the functions that sources have only addresses for */
    /* If set, it checks and loads blocks ahead. Nothing that they refer to may then change while a cursor is
     * between its start and its end. */
    struct tt_crew *crew;

    struct tt_intern strings, function_keys, stack_keys;
    TT_ARRAY(struct tt_source *) sources;
    bool is_laid_out; /* every process has its place in time, and every thread its label */
    bool has_noted_muted;
    pthread_mutex_t notes_lock; /* also over `read_strings` */
    struct tt_intern read_strings;
};

struct tt_trace *tt_trace_create(void);
void tt_trace_close(struct tt_trace *trace);

/* Whether the program has made any of the request calls. */
bool tt_trace_has_requests(const struct tt_trace *trace);

#endif
