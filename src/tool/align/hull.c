#include "align/hull.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { SEARCH_STEPS = 100 };

int tt_corridor_add(struct tt_corridor *corridor, enum tt_wall wall, struct tt_point point) {
    struct tt_point *added = tt_array_push(&corridor->walls[wall]);
    if (!added)
        return -ENOMEM;
    *added = point;
    return 0;
}

void tt_corridor_free(struct tt_corridor *corridor) {
    free(corridor->walls[TT_FLOOR].items);
    free(corridor->walls[TT_CEILING].items);
    *corridor = (struct tt_corridor){0};
}

static int compare_points(const void *left, const void *right) {
    const struct tt_point *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

void tt_corridor_sort(struct tt_corridor *corridor) {
    for (tt_points *wall = corridor->walls; wall < corridor->walls + 2; wall++)
        if (wall->count)
            qsort(wall->items, wall->count, sizeof *wall->items, compare_points);
}

/* Whether a line that clears `a` and `c` clears `b`, which lies between them. */
static bool is_hidden(enum tt_wall wall, struct tt_point a, struct tt_point b, struct tt_point c) {
    double turn = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    return wall == TT_FLOOR ? turn >= 0 : turn <= 0;
}

/* Andrew's monotone chain. */
int tt_corridor_hull(const struct tt_corridor *corridor, struct tt_corridor *hull) {
    for (int wall = 0; wall < 2; wall++) {
        tt_points *chain = &hull->walls[wall];
        chain->count = 0;
        for (size_t i = 0; i < corridor->walls[wall].count; i++) {
            struct tt_point next = corridor->walls[wall].items[i];
            while (chain->count >= 2 &&
                   is_hidden(wall, chain->items[chain->count - 2], chain->items[chain->count - 1], next))
                chain->count--;
            if (tt_corridor_add(hull, wall, next))
                return -ENOMEM;
        }
    }
    return 0;
}

double tt_corridor_overshoot(const struct tt_corridor *corridor, enum tt_wall wall, struct tt_line line) {
    double most = -INFINITY;
    for (size_t i = 0; i < corridor->walls[wall].count; i++)
        most = fmax(most, tt_line_overshoot(line, wall, corridor->walls[wall].items[i]));
    return most;
}

/* The offsets between which a line of this slope fits. */
static double least_offset(const struct tt_corridor *corridor, double slope) {
    return tt_corridor_overshoot(corridor, TT_FLOOR, (struct tt_line){0, slope});
}

static double most_offset(const struct tt_corridor *corridor, double slope) {
    return -tt_corridor_overshoot(corridor, TT_CEILING, (struct tt_line){0, slope});
}

/* Each of these is concave in the slope, and so has one peak. */
struct measure {
    const struct tt_corridor *corridor;
    enum { WIDTH, ROOM_ABOVE, ROOM_BELOW } kind;
    double x; /* where the room is measured, from a y of 0 */
};

static double measure_at(struct measure measure, double slope) {
    if (measure.kind == WIDTH)
        return most_offset(measure.corridor, slope) - least_offset(measure.corridor, slope);
    return measure.kind == ROOM_ABOVE ? most_offset(measure.corridor, slope) + slope * measure.x
                                      : -least_offset(measure.corridor, slope) - slope * measure.x;
}

static double find_peak(struct measure measure, double low, double high) {
    for (int i = 0; i < SEARCH_STEPS; i++) {
        double left = low + (high - low) / 3, right = high - (high - low) / 3;
        if (measure_at(measure, left) < measure_at(measure, right))
            low = left;
        else
            high = right;
    }
    return (low + high) / 2;
}

/* The last slope that fits on the way from `inside`, which does, to `outside`. */
static double find_edge(struct measure width, double inside, double outside) {
    if (measure_at(width, outside) >= 0)
        return outside;
    for (int i = 0; i < SEARCH_STEPS; i++) {
        double middle = (inside + outside) / 2;
        if (measure_at(width, middle) >= 0)
            inside = middle;
        else
            outside = middle;
    }
    return inside;
}

struct tt_fit tt_corridor_fit(const struct tt_corridor *corridor) {
    const struct measure width = {corridor, WIDTH, 0};
    double slope = find_peak(width, -TT_MOST_SLOPE, TT_MOST_SLOPE);
    struct tt_fit fit = {.is_possible = measure_at(width, slope) >= 0};
    if (fit.is_possible) {
        fit.least_slope = find_edge(width, slope, -TT_MOST_SLOPE);
        fit.most_slope = find_edge(width, slope, TT_MOST_SLOPE);
        fit.has_slope = fit.least_slope > -TT_MOST_SLOPE && fit.most_slope < TT_MOST_SLOPE;
        slope = fit.has_slope ? (fit.least_slope + fit.most_slope) / 2
                              : fmin(fmax(0, fit.least_slope), fit.most_slope);
    }
    fit.line = (struct tt_line){(least_offset(corridor, slope) + most_offset(corridor, slope)) / 2, slope};
    return fit;
}

/* Two lines are furthest apart at one end of the range. */
double tt_corridor_error(const struct tt_corridor *corridor, const struct tt_fit *fit, struct tt_line line,
                         double end) {
    double error = 0;
    for (int at_end = 0; at_end < 2; at_end++) {
        double x = at_end ? end : 0, y = line.offset + line.slope * x;
        const struct measure above = {corridor, ROOM_ABOVE, x}, below = {corridor, ROOM_BELOW, x};
        error = fmax(error, measure_at(above, find_peak(above, fit->least_slope, fit->most_slope)) - y);
        error = fmax(error, measure_at(below, find_peak(below, fit->least_slope, fit->most_slope)) + y);
    }
    return error;
}
