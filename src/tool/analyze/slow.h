/* Why the slow requests are slow: their steps against those of typical requests. */
#ifndef TT_ANALYZE_SLOW_H
#define TT_ANALYZE_SLOW_H

#include "analyze/distribution.h"
#include "read/cursor.h"

/* With fewer requests than this at or above the percentile, the comparison is mostly chance. */
enum { TT_SLOW_ENOUGH = 5 };

struct tt_slow_options {
    const char *span;      /* a request is a span of this name... */
    const char *from, *to; /* ...or runs between events with these texts */
    bool by_id;            /* and is all events with the same first argument, on any thread */
    double percentile;     /* above 0 and below 100 */
    size_t worst;          /* how many requests to give in full */
};

struct tt_latency {
    tt_time start;
    tt_time latency; /* less the recorder's own time */
};

/* Times are means over all the requests of a group, in the unit of tt_time, so the steps add up to the
 * group's mean latency. */
struct tt_slow_step {
    const char *name;             /* unescaped */
    const struct tt_site *site;   /* where it ends... */
    const struct tt_site *before; /* ...and starts, in its longest instance */
    double typical, slow, excess;
    double share;                     /* of the whole excess, which is 1; NaN if there is none */
    double off_cpu;                   /* the part of the excess spent off the CPU; NaN if unknown */
    double typical_count, slow_count; /* times a request */
};

struct tt_request_event {
    const struct tt_site *site;
    const struct tt_thread *thread;
    char *message;   /* unescaped */
    tt_time since;   /* the request's start; this and `step` leave out the recorder's own time */
    tt_time step;    /* since the request's previous event */
    tt_time off_cpu; /* the part of the step */
    double typical;  /* the mean of one such step in typical requests; NaN if they have none */
    uint32_t depth;  /* spans of the request around it */
};

struct tt_worst_request {
    struct tt_latency request;
    bool is_kept;    /* by TimeTrace_keepIfSlow() */
    bool is_partial; /* another thread's history is missing, and may have held events of it */
    TT_ARRAY(struct tt_request_event) events;
};

/* Names, sites and threads last as long as the trace. */
struct tt_slow {
    TT_ARRAY(struct tt_latency) requests; /* those that count, in order of their start */
    struct tt_distribution latency;       /* of those */
    double percentile;
    tt_time threshold; /* slow requests take this long or longer */
    size_t typical_count, slow_count;
    double typical, slow; /* each group's mean latency */
    bool has_switches;    /* some steps have an off_cpu */
    bool is_too_few;

    TT_ARRAY(struct tt_slow_step) steps;     /* largest excess first */
    TT_ARRAY(struct tt_worst_request) worst; /* slowest first */

    /* Requests that do not count. */
    size_t unfinished, partial, kept;
    tt_time slowest_kept;

    TT_ARRAY(const char *) span_names; /* that `span` matched */
};

/* Reads the trace twice from its start. Returns 0, or -errno with the message set: -ENOENT if it has no such
 * request. If it has only kept or partial ones, `requests` and `steps` are empty. Free it either way. */
int tt_slow_make(struct tt_slow *slow, struct tt_cursor *cursor, const struct tt_slow_options *options);
void tt_slow_free(struct tt_slow *slow);

/* Appends the finding, unescaped and with no newline:
 * "The slowest 1% take 412 µs more; 96% of that is in `table resized`." */
void tt_slow_sentence(const struct tt_slow *slow, struct tt_output *output);

#endif
