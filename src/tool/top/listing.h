/* What a board shows at one moment: its rows with their figures, and its slowest requests, filtered and in
 * order. It points into the board, and is valid until that changes. */
#ifndef TT_TOP_LISTING_H
#define TT_TOP_LISTING_H

#include "top/scoreboard.h"

/* In the order of the columns. */
enum tt_sort { TT_SORT_NAME, TT_SORT_RATE, TT_SORT_MEDIAN, TT_SORT_P99, TT_SORT_MAX, TT_SORTS };
extern const char *const tt_sort_names[TT_SORTS];

struct tt_choice {
    enum tt_sort sort; /* the largest first, or by the alphabet */
    bool is_reversed;
    char filter[128]; /* that a name or message must contain, in either case */
};

struct tt_listed_row {
    const struct tt_scoreboard_row *row;
    struct tt_figures figures; /* in the window */
};

struct tt_listing {
    tt_time window; /* how far back the figures reach */
    TT_ARRAY(struct tt_listed_row) rows;
    size_t story_count;
    const struct tt_story *stories[TT_SCOREBOARD_PERIODS * TT_SCOREBOARD_SLOWEST]; /* slowest first */
};

/* The listing is zeroed, or was made before; free its rows in the end. Returns 0 or -ENOMEM. */
int tt_listing_make(struct tt_listing *listing, const struct tt_scoreboard *board,
                    const struct tt_choice *choice);

#endif
