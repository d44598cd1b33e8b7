#include "align/links.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Up to a tenth of a link's crossings may be outliers. Each pair of them costs a pass over the rest. */
enum { MOST_OUTLIERS = 400, CROSSINGS_PER_OUTLIER = 10 };

static int add_crossing(struct tt_crossing_sink *sink, const struct tt_id_mark *earlier,
                        const struct tt_id_mark *later, int guess) {
    bool is_certain = guess == TT_CROSSING_CERTAIN;
    struct tt_links *links = (struct tt_links *)sink;
    bool arrives = later->clock > earlier->clock;
    const struct tt_id_mark *first = arrives ? earlier : later, *second = arrives ? later : earlier;
    uint64_t key = (uint64_t)first->clock << 32 | second->clock;
    size_t place = tt_map_get(&links->places, key);
    if (!place) {
        place = links->all.count + 1;
        if (!tt_array_push(&links->all) || tt_map_set(&links->places, key, place))
            return -ENOMEM;
        links->all.items[place - 1] = (struct tt_link){.clocks = {first->clock, second->clock}};
    }
    struct tt_link *link = &links->all.items[place - 1];
    link->crossings += is_certain;
    struct tt_point point = {(double)(second->time - links->marks->clocks.items[second->clock].first),
                             (double)(first->time - second->time)};
    return tt_corridor_add(is_certain ? &link->certain : &link->guesses[guess],
                           arrives ? TT_FLOOR : TT_CEILING, point);
}

static void remove_worst(struct tt_corridor *points, enum tt_wall side, struct tt_line line) {
    tt_points *wall = &points->walls[side];
    size_t worst = 0;
    if (!wall->count)
        return;
    for (size_t i = 1; i < wall->count; i++)
        if (tt_line_overshoot(line, side, wall->items[i]) > tt_line_overshoot(line, side, wall->items[worst]))
            worst = i;
    memmove(wall->items + worst, wall->items + worst + 1, (--wall->count - worst) * sizeof *wall->items);
}

static int add_all(struct tt_corridor *corridor, const struct tt_corridor *more) {
    for (int wall = 0; wall < 2; wall++)
        for (size_t i = 0; i < more->walls[wall].count; i++)
            if (tt_corridor_add(corridor, wall, more->walls[wall].items[i]))
                return -ENOMEM;
    return 0;
}

/* Replaces the points by a hull that some line fits, with all of `fixed` in it, or else by nothing.
 * Nothing tells which of two crossings that conflict is wrong, so both go. Returns how many went, -EDOM if
 * that was not enough, or -ENOMEM. */
static int reduce(struct tt_corridor *points, const struct tt_corridor *fixed) {
    size_t allowed =
        (points->walls[TT_FLOOR].count + points->walls[TT_CEILING].count) / CROSSINGS_PER_OUTLIER;
    struct tt_corridor hull = {0};
    int removed = 0, status;
    tt_corridor_sort(points);
    while (!(status = tt_corridor_hull(points, &hull)) && !(status = add_all(&hull, fixed)) &&
           tt_corridor_has_both_walls(&hull)) {
        struct tt_fit fit = tt_corridor_fit(&hull);
        if (fit.is_possible)
            break;
        removed += 2;
        if ((size_t)removed > allowed || removed > MOST_OUTLIERS) {
            tt_corridor_free(&hull);
            status = -EDOM;
            break;
        }
        remove_worst(points, TT_FLOOR, fit.line);
        remove_worst(points, TT_CEILING, fit.line);
    }
    tt_corridor_free(points);
    *points = hull;
    return status ? status : removed;
}

/* The best is the one that the most crossings agree with, and then the one nearest to the wall clocks. */
static int choose_guess(struct tt_link *link) {
    size_t most_agreeing = 0;
    double least_offset = INFINITY;
    for (struct tt_corridor *guess = link->guesses; guess < link->guesses + TT_MOST_GUESSES; guess++) {
        size_t count = guess->walls[TT_FLOOR].count + guess->walls[TT_CEILING].count;
        int removed = count && count >= most_agreeing ? reduce(guess, &link->certain) : -EDOM;
        if (removed == -ENOMEM)
            return removed;
        if (removed < 0 || count - removed < most_agreeing)
            continue;
        double offset =
            tt_corridor_has_both_walls(guess) ? fabs(tt_corridor_fit(guess).line.offset) : INFINITY;
        if (count - removed == most_agreeing && offset >= least_offset)
            continue;
        most_agreeing = count - removed;
        least_offset = offset;
        tt_corridor_free(&link->likely);
        link->likely = *guess;
        *guess = (struct tt_corridor){0};
    }
    return most_agreeing ? 0 : add_all(&link->likely, &link->certain);
}

static void free_guesses(struct tt_link *link) {
    for (int guess = 0; guess < TT_MOST_GUESSES; guess++)
        tt_corridor_free(&link->guesses[guess]);
}

static int settle(struct tt_link *link) {
    int removed = reduce(&link->certain, &(struct tt_corridor){0});
    if (removed == -ENOMEM)
        return removed;
    link->contradicts = removed < 0;
    link->outliers = link->contradicts ? 0 : removed;
    int status = link->contradicts ? 0 : choose_guess(link);
    free_guesses(link);
    return status;
}

int tt_links_find(struct tt_links *links, const struct tt_marks *marks) {
    *links = (struct tt_links){.sink.add = add_crossing, .marks = marks};
    int status = tt_crossings_find(marks, &links->sink);
    for (size_t i = 0; !status && i < links->all.count; i++)
        status = settle(&links->all.items[i]);
    return status;
}

void tt_links_free(struct tt_links *links) {
    for (size_t i = 0; i < links->all.count; i++) {
        tt_corridor_free(&links->all.items[i].certain);
        tt_corridor_free(&links->all.items[i].likely);
        free_guesses(&links->all.items[i]);
    }
    free(links->all.items);
    tt_map_free(&links->places);
}
