/* What `slow` finds: the steps of slow requests against those of typical ones, and how much that shows. */
#ifndef TT_ANALYZE_FINDING_H
#define TT_ANALYZE_FINDING_H

#include "analyze/distribution.h"
#include "analyze/latencies.h"
#include "analyze/suspect.h"

/* With fewer requests than this at or above the percentile, the comparison is mostly chance. */
enum { TT_SLOW_ENOUGH = 5 };
#define TT_SINGLE_INCIDENT 1.5 /* see `incidents` */

/* Times are means over all the requests of a group, in the unit of tt_time, so the steps add up to the
 * group's mean latency. */
struct tt_slow_step {
    const char *name; /* unescaped */
    uint32_t key;     /* see tt_step_key() */
    enum tt_step_kind kind;
    /* Where it ends and starts, on the way into it that holds most of its excess. A step of the queue, or up
     * to it, has only a start, and both are that. */
    const struct tt_site *site, *before;
    const char *event; /* the name of the event that ends it, or that it comes after */
    uint32_t hop;      /* from 2, if earlier queues came after the same event; else 0 */
    double typical, slow, excess;
    double share;                     /* of the whole excess, which is 1; NaN if there is none */
    double off_cpu, preempted;        /* parts of the excess, the second within the first; NaN if unknown */
    double typical_count, slow_count; /* times a request */
    double
        *counters; /* for each of the trace's, a mean for typical requests and one for slow ones; or NULL */
    bool follows_others; /* most of its time ended just after another thread had left the request */
};

struct tt_request_event {
    const struct tt_site *site;
    const struct tt_thread *thread;
    char *message;   /* unescaped */
    uint32_t key;    /* of the step */
    tt_time since;   /* the request's start; this and `step` leave out the recorder's own time */
    tt_time step;    /* since the request's previous event */
    tt_time off_cpu; /* the part of the step */
    double typical;  /* the mean of one such step in typical requests; NaN if they have none */
    uint32_t depth;  /* spans of the request around it */
};

struct tt_worst_request {
    struct tt_latency request;
    bool is_kept, is_partial;
    int64_t wall_ns; /* of its start; 0 if unknown */
    TT_ARRAY(struct tt_request_event) events;
};

/* Something that another thread did while slow requests waited. There is none if `name` is NULL. */
struct tt_activity {
    const char *name;
    const struct tt_site *site;
    const struct tt_thread *thread; /* that did most of it */
    enum tt_company company;
    uint32_t key;    /* of a step: see tt_step_key() */
    bool is_idle;    /* a step up to where the thread took up a request, and so outside it */
    double cover;    /* the part of the wait, or for a span of the slow requests' excess, that it fills */
    double typical;  /* the part of typical requests that a span touches, or that a step fills */
    double off_cpu;  /* the part of it that was spent so; NaN if unknown */
    bool is_backlog; /* a run of short steps rather than a long one: `name` is only the largest */
};

enum tt_verdict_kind {
    /* These name no cause. */
    TT_SLOW_NOTHING,         /* no request counts, or none is slower than the rest */
    TT_SLOW_TANGLED,         /* the requests interleave, or their ends may be mispaired */
    TT_SLOW_MISSING_HISTORY, /* the requests that matter most are not whole */
    TT_SLOW_TOO_FEW,
    TT_SLOW_FAN_OUT,     /* the top step may only have waited for another thread in the same request */
    TT_SLOW_ORDINARY,    /* the steps only vary as they always do */
    TT_SLOW_SPREAD,      /* no step holds much of the excess */
    TT_SLOW_LIKE_STALLS, /* it falls where the time usually goes, as stalls from outside would */
    TT_SLOW_PERHAPS,     /* a step holds it, but that could be chance */
    TT_SLOW_UNEXPLAINED, /* the steps cannot tell, and no function or wait stands out */
    /* These do. */
    TT_SLOW_PREEMPTED,
    TT_SLOW_STEP,
    TT_SLOW_INSIDE, /* a function, a span or a wait: see `causes` */
};

/* Why samples and waits name no cause. */
enum tt_doubt {
    TT_DOUBT_NONE,
    TT_DOUBT_SAMPLER, /* the slow requests are those that were sampled */
    TT_DOUBT_DROPPED,
    TT_DOUBT_BLOCKED,     /* in no wait that was recorded */
    TT_DOUBT_NOT_SAMPLED, /* the run took no samples */
    TT_DOUBT_FEW_SAMPLES,
    TT_DOUBT_UNSAMPLED, /* there should have been many more */
};

/* The slow requests' own link, and those of the threads along a chain of waits. */
enum { TT_MOST_CAUSES = 5 };

/* Names, sites and threads last as long as the trace and the latencies. */
struct tt_slow {
    const struct tt_latencies *found;
    const struct tt_intern *counters;     /* the trace's labels */
    const char *group;                    /* or NULL */
    struct tt_distribution latency;       /* of the requests that count */
    TT_ARRAY(struct tt_latency) requests; /* those, in order of their start, if they were asked for */
    double percentile;
    tt_time threshold; /* slow requests take this long or longer */
    size_t typical_count, slow_count;
    double typical, slow; /* each group's mean latency */
    bool has_switches;    /* some steps have an off_cpu */
    bool is_too_few, is_tangled;
    bool has_concurrent_steps; /* so how often a step is taken says little */
    bool is_recent_only;       /* a ring has wrapped, so there may have been earlier requests */

    TT_ARRAY(struct tt_slow_step) steps;     /* largest excess first */
    TT_ARRAY(struct tt_worst_request) worst; /* slowest first */
    struct tt_worst_request slowest;         /* even if none was asked for; it has no events */
    struct tt_profile profile;
    tt_suspects suspects; /* in the profile, but not among holders; largest excess first */

    /* Requests that do not count. */
    size_t unfinished, partial, kept;
    tt_time slowest_kept, slowest_partial;
    size_t kept_as_slow; /* not among `kept`: they are among the slow, though in no other figure */

    /* The slow requests come in incidents, each a run that overlap in time. This is how many equal incidents
     * would share the excess as unevenly as they do, and so how many independent trials the evidence is
     * worth. */
    double incidents;
    double preempted_share; /* of the whole excess */
    enum tt_verdict_kind verdict;
    size_t steps_named;                     /* under TT_SLOW_STEP: the first, or the first two */
    struct tt_activity awaited;             /* a step of the thread that the step `waiting` waited for */
    size_t waiting;                         /* the first step, or the second if only that is the queue */
    struct tt_activity overlap;             /* a span of any other thread */
    struct tt_cause causes[TT_MOST_CAUSES]; /* under TT_SLOW_INSIDE, or TT_SLOW_PREEMPTED for the rest */
    size_t cause_count;
    enum tt_doubt doubt;
    double doubt_share; /* of the whole excess */

    /* A few slow requests may be so far above the others that they hide what those have in common. */
    size_t outliers;
    struct tt_slow *rest; /* the finding without them, if that names another cause; or NULL */

    struct tt_names names;
    struct tt_intern made_names;
};

/* Steps of the queue, and up to it, bear the name of the last event before them. */
static inline uint32_t tt_step_key(enum tt_step_kind kind, uint32_t name) {
    return name * TT_STEP_KINDS + kind;
}

#endif
