/* All that `top` knows of the recent past: figures for each request and span, the slowest requests, and what
 * was lost. It holds no pointer into a trace, and so outlasts one. Its times are never negative. */
#ifndef TT_TOP_SCOREBOARD_H
#define TT_TOP_SCOREBOARD_H

#include "base/intern.h"
#include "top/seconds.h"
#include "top/trail.h"

enum {
    TT_SCOREBOARD_WINDOW = 10, /* seconds that the figures cover, the unfinished one included */
    /* The slowest are chosen for each period apart, so that some remain when an incident ages out. */
    TT_SCOREBOARD_PERIOD = 5,
    TT_SCOREBOARD_PERIODS = TT_SECONDS_KEPT / TT_SCOREBOARD_PERIOD,
    TT_SCOREBOARD_SLOWEST = 20,
};

struct tt_scoreboard_row {
    bool is_request;
    const char *name; /* unescaped */
    uint64_t total;   /* that have ended, at any time */
    struct tt_seconds seconds;
};

struct tt_scoreboard_period {
    int64_t number;
    size_t count;
    struct tt_story *slowest[TT_SCOREBOARD_SLOWEST]; /* slowest first */
};

enum tt_scoreboard_state { TT_SCOREBOARD_LIVE, TT_SCOREBOARD_ENDED, TT_SCOREBOARD_SAVED };

/* Zeroed, it is empty. */
struct tt_scoreboard {
    char title[256]; /* unescaped */
    enum tt_scoreboard_state state;
    tt_time now;
    tt_time whole_since;  /* before this, some thread's history is missing */
    int64_t zero_wall_ns; /* the time of day of time 0; 0 if unknown */
    bool has_requests;    /* of the program's own; else the slowest are outermost spans */

    struct tt_intern keys; /* of the rows: a letter for the kind, and the name */
    TT_ARRAY(struct tt_scoreboard_row *) rows;
    struct tt_scoreboard_period periods[TT_SCOREBOARD_PERIODS];
    uint64_t stories;

    /* Since `top` started. */
    double missed_events; /* overwritten before they were read; an estimate */
    uint64_t gaps, unpaired_ends;
    tt_time last_gap;
    uint64_t dropped_events; /* by the recorder, since its last reset */
    char damage[256];        /* the first note of any, unescaped */
};

/* Finds or adds a row. Returns NULL when memory runs out. */
struct tt_scoreboard_row *tt_scoreboard_row(struct tt_scoreboard *board, bool is_request, const char *name);

/* Whether a request that ends then would be among the slowest. */
bool tt_scoreboard_wants(const struct tt_scoreboard *board, tt_time end, tt_time took);

/* Takes a story that is wanted. If it `replaces_inner`, those of its thread that lie inside it go. */
void tt_scoreboard_add_story(struct tt_scoreboard *board, struct tt_story *story, bool replaces_inner);

/* Frees the rows that have nothing recent. Returns 0 or -ENOMEM. */
int tt_scoreboard_sweep(struct tt_scoreboard *board);

void tt_scoreboard_free(struct tt_scoreboard *board);

#endif
