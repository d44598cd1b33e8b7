/* An episode: what every thread did while the worst request ran, and which of them it waited for. Whatever
 * would be too narrow to see is left out as it is read, so memory does not follow the number of events. */
#ifndef TT_REPORT_EPISODE_H
#define TT_REPORT_EPISODE_H

#include "analyze/finding.h"

/* Nothing is kept that is shorter than the request's latency divided by this. */
enum { TT_EPISODE_GRAINS = 500, TT_EPISODE_MOST_THREADS = 8 };

enum tt_stretch_kind {
    TT_STRETCH_STEP, /* this and the next are the request's own */
    TT_STRETCH_QUEUE,
    TT_STRETCH_SPAN,
    TT_STRETCH_SAMPLE,
    TT_STRETCH_WAIT,
    TT_STRETCH_BLOCKED,
    TT_STRETCH_PREEMPTED,
};

/* It may reach beyond the request. */
struct tt_episode_stretch {
    enum tt_stretch_kind kind;
    tt_time from, to;
    const char *name;               /* unescaped; of a wait, its call; NULL for a sample */
    uint32_t depth;                 /* of a span */
    const struct tt_thread *thread; /* of the request's own: where it ends */
    const struct tt_stack *stack;   /* of a sample or a wait; may be NULL */
    struct tt_wait wait;
};

typedef TT_ARRAY(struct tt_episode_stretch) tt_episode_stretches;

enum tt_role { TT_ROLE_RUNS_IT, TT_ROLE_AWAITED, TT_ROLE_MEANWHILE };

struct tt_actor {
    const struct tt_thread *thread;
    enum tt_role role;
    const struct tt_thread *waiter; /* if it is awaited: by whom, and in which wait */
    const struct tt_episode_stretch *wait;
    const tt_episode_stretches *stretches; /* spans by their ends, and the rest by their starts */
};

/* Zeroed, it has no actors, and there is nothing to draw. */
struct tt_episode {
    tt_time from, to;
    tt_episode_stretches steps;
    size_t actor_count, actors_left_out;
    struct tt_actor actors[TT_EPISODE_MOST_THREADS];

    TT_ARRAY(tt_episode_stretches) threads;
    struct tt_names names;
};

/* Of slow->worst's first. It reads the trace from its start. Returns 0 or -errno; free it either way. */
int tt_episode_make(struct tt_episode *episode, struct tt_cursor *cursor, struct tt_latencies *found,
                    const struct tt_slow *slow);
void tt_episode_free(struct tt_episode *episode);

#endif
