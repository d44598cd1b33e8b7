/* A correction for each clock, such that no crossing arrives before it left. */
#ifndef TT_ALIGN_SOLVE_H
#define TT_ALIGN_SOLVE_H

#include "align/links.h"

struct tt_solved_clock {
    /* What to add to a time, by the time since the clock's first event. */
    struct tt_line correction;
    /* The first of the clocks that it is linked to, directly or not. That one is not corrected. */
    uint32_t root;
    /* Against the root, by the certain crossings. Infinite if no chain of links to it goes both ways; the
     * second is also so if they do not bound the drift. */
    double error, slope_error;
    bool is_violated; /* links that each agree in themselves contradict each other */
    bool is_placed;
};

/* `clocks` is zeroed, and has one for each of the marks'. Returns 0 or -ENOMEM. */
int tt_solve_clocks(const struct tt_links *links, struct tt_solved_clock *clocks);

#endif
