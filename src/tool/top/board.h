/* All that `top` knows of the recent past: figures for each request and span, the slowest requests, and what
 * was lost. It holds no pointer into a trace, and so outlasts one. Its times are never negative. */
#ifndef TT_TOP_BOARD_H
#define TT_TOP_BOARD_H

#include "base/intern.h"
#include "top/seconds.h"
#include "top/trail.h"

enum {
    TT_BOARD_WINDOW = 10, /* seconds that the figures cover, the unfinished one included */
    /* The slowest are chosen for each period apart, so that some remain when an incident ages out. */
    TT_BOARD_PERIOD = 5,
    TT_BOARD_PERIODS = TT_SECONDS_KEPT / TT_BOARD_PERIOD,
    TT_BOARD_SLOWEST = 20,
};

struct tt_board_row {
    bool is_request;
    const char *name; /* unescaped */
    uint64_t total;   /* that have ended, at any time */
    struct tt_seconds seconds;
};

struct tt_board_period {
    int64_t number;
    size_t count;
    struct tt_story *slowest[TT_BOARD_SLOWEST]; /* slowest first */
};

enum tt_board_state { TT_BOARD_LIVE, TT_BOARD_ENDED, TT_BOARD_SAVED };

/* Zeroed, it is empty. */
struct tt_board {
    char title[256]; /* unescaped */
    enum tt_board_state state;
    tt_time now;
    tt_time whole_since;  /* before this, some thread's history is missing */
    int64_t zero_wall_ns; /* the time of day of time 0; 0 if unknown */
    bool has_requests;    /* of the program's own; else the slowest are outermost spans */

    struct tt_intern keys; /* of the rows: a letter for the kind, and the name */
    TT_ARRAY(struct tt_board_row *) rows;
    struct tt_board_period periods[TT_BOARD_PERIODS];
    uint64_t stories;

    /* Since `top` started. */
    double missed_events; /* overwritten before they were read; an estimate */
    uint64_t gaps, unpaired_ends;
    tt_time last_gap;
    uint64_t dropped_events; /* by the recorder, since its last reset */
    char damage[256];        /* the first note of any, unescaped */
};

/* Finds or adds a row. Returns NULL when memory runs out. */
struct tt_board_row *tt_board_row(struct tt_board *board, bool is_request, const char *name);

/* Whether a request that ends then would be among the slowest. */
bool tt_board_wants(const struct tt_board *board, tt_time end, tt_time took);

/* Takes a story that is wanted. If it `replaces_inner`, those of its thread that lie inside it go. */
void tt_board_add_story(struct tt_board *board, struct tt_story *story, bool replaces_inner);

/* Frees the rows that have nothing recent. Returns 0 or -ENOMEM. */
int tt_board_sweep(struct tt_board *board);

void tt_board_free(struct tt_board *board);

#endif
