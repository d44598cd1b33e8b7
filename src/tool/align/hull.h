/* Straight lines that pass above one set of points and below another. Only the convex hull of each set
 * matters, and that has a few dozen points however many the set has. */
#ifndef TT_ALIGN_HULL_H
#define TT_ALIGN_HULL_H

#include "base/array.h"

/* No line is steeper. Crystals are off by about a hundredth of this. */
#define TT_MOST_SLOPE 0.01

struct tt_point {
    double x, y;
};

struct tt_line {
    double offset, slope;
};

typedef TT_ARRAY(struct tt_point) tt_points;

/* A line must pass above the floor, and below the ceiling. Zeroed, it is empty. */
enum tt_wall { TT_FLOOR, TT_CEILING };
struct tt_corridor {
    tt_points walls[2];
};

/* These two return 0 or -ENOMEM. The second replaces `hull`; the corridor's points must be sorted. */
int tt_corridor_add(struct tt_corridor *corridor, enum tt_wall wall, struct tt_point point);
int tt_corridor_hull(const struct tt_corridor *corridor, struct tt_corridor *hull);

void tt_corridor_sort(struct tt_corridor *corridor);
void tt_corridor_free(struct tt_corridor *corridor);

static inline bool tt_corridor_has_both_walls(const struct tt_corridor *corridor) {
    return corridor->walls[TT_FLOOR].count && corridor->walls[TT_CEILING].count;
}

/* How far the line is on the wrong side of the point; negative if it is on the right side. */
static inline double tt_line_overshoot(struct tt_line line, enum tt_wall wall, struct tt_point point) {
    double above = line.offset + line.slope * point.x - point.y;
    return wall == TT_CEILING ? above : -above;
}

/* The most of that over a wall; -INFINITY if it has no points. */
double tt_corridor_overshoot(const struct tt_corridor *corridor, enum tt_wall wall, struct tt_line line);

struct tt_fit {
    bool is_possible;    /* else `line` is the one that misses by least, and the rest is unset */
    struct tt_line line; /* the middle one of those that fit; level, if the points leave the slope open */
    double least_slope, most_slope;
    bool has_slope; /* the points bound it both ways */
};

/* The corridor needs both walls. It takes some hundred passes over the points, so give it a hull. */
struct tt_fit tt_corridor_fit(const struct tt_corridor *corridor);

/* How far from `line` any line of a possible fit can be, for x from 0 to `end`. */
double tt_corridor_error(const struct tt_corridor *corridor, const struct tt_fit *fit, struct tt_line line,
                         double end);

#endif
