/* What process blocks and catalogs say of a process: its sites, counters, clock and losses. A description may
 * come any number of times; what it adds to the trace is added once. */
#ifndef TT_TTRACE_DESCRIPTIONS_H
#define TT_TTRACE_DESCRIPTIONS_H

#include "ttrace/frames.h"
#include "ttrace/functions.h"
#include "ttrace/lapses.h"
#include "ttrace/wait_tables.h"

enum { TT_CHECK_IN_FULL = INT32_MAX };

struct tt_numbered_site {
    uint32_t number;
    uint32_t least_words; /* of an event, or TT_CHECK_IN_FULL if it has strings */
    const struct tt_site *site;
};

/* A process, as its blocks know it. */
struct tt_described_process {
    struct tt_process *process;
    struct tt_process_info info;
    uint32_t threads_seen;                   /* that have a block, even a stale one */
    TT_ARRAY(struct tt_numbered_site) sites; /* once settled: by number, each once */
    TT_ARRAY(struct tt_anchor) anchors;
    TT_ARRAY(struct tt_epoch) epochs;        /* once settled: all but the last */
    struct tt_anchor anchor;                 /* once settled: the latest */
    uint8_t counter_places[TT_MAX_COUNTERS]; /* in the trace's labels, plus one */
    struct tt_wait_tables waits;
    struct tt_described_process *host; /* whose `process` this shares (companions.h), or NULL */
    struct tt_frames frames;
    struct tt_function_tables functions;
    struct tt_lapse_lists lapses;
    bool is_observer;         /* then `process` is its own, not the trace's */
    struct tt_map task_names; /* an observer's: a thread's id -> the number of its name */
};

static inline bool tt_described_is_companion(const struct tt_described_process *described) {
    return described->info.flags & TT_PROCESS_WAITS_ONLY;
}

/* Where descriptions go. */
struct tt_descriptions {
    struct tt_trace *trace;
    const char *name;             /* of the input, for notes */
    bool has_switches;            /* context switches were recorded for every process */
    bool has_samples;             /* and so were samples */
    struct tt_lapse_lists lapses; /* of every process */
    bool has_dropped;             /* a bounded file has a note of its own on the events that it lacks */
    bool has_noted_step;          /* of the wall clock */
    struct tt_intern ids;
    TT_ARRAY(struct tt_described_process *) processes; /* in order of first sight */
    struct tt_map threads_by_tid; /* a process's index and a tid -> the latest such tt_indexed_thread */
};

/* Returns the place of the process with this id, adding it if it is new, or -ENOMEM. */
int tt_descriptions_find(struct tt_descriptions *descriptions, uint64_t id);

/* The same for the process or the observer that a block is of, and for a process that only an observer saw.
 */
int tt_descriptions_find_owner(struct tt_descriptions *descriptions, const struct tt_block *block);
int tt_descriptions_find_observed(struct tt_descriptions *descriptions, uint32_t observer_place,
                                  uint32_t pid);

/* Takes in a process block or a catalog. */
int tt_descriptions_read(struct tt_descriptions *descriptions, const struct tt_block *block);

void tt_descriptions_free(struct tt_descriptions *descriptions);

#endif
