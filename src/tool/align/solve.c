#include "align/solve.h"

#include <errno.h>
#include <math.h>

enum { MOST_SWEEPS = 200 };

/* Times are rounded to this. */
static const double TOLERANCE = 1;

struct solver {
    const struct tt_links *links;
    const struct tt_host_clock *hosts;
    struct tt_solved_clock *clocks;
    size_t count;
    struct tt_corridor corridor; /* of the clock in hand, against corrected time */
};

static double correction_at(const struct solver *solver, uint32_t clock, double since_first) {
    struct tt_line line = solver->clocks[clock].correction;
    return line.offset + line.slope * since_first;
}

/* Adds a hull of the link as its end `side` sees it, with the other end corrected. */
static int add_view(struct solver *solver, const struct tt_link *link, const struct tt_corridor *hull,
                    int side) {
    double apart = (double)(solver->hosts[link->clocks[1]].first - solver->hosts[link->clocks[0]].first);
    for (int wall = 0; wall < 2; wall++) {
        for (size_t i = 0; i < hull->walls[wall].count; i++) {
            struct tt_point point = hull->walls[wall].items[i];
            double on_first = apart + point.y + point.x;
            if (side)
                point.y += correction_at(solver, link->clocks[0], on_first);
            else
                point =
                    (struct tt_point){on_first, correction_at(solver, link->clocks[1], point.x) - point.y};
            if (tt_corridor_add(&solver->corridor, side ? wall : !wall, point))
                return -ENOMEM;
        }
    }
    return 0;
}

static void clear_view(struct solver *solver) {
    solver->corridor.walls[TT_FLOOR].count = solver->corridor.walls[TT_CEILING].count = 0;
}

static int view_placed_neighbours(struct solver *solver, uint32_t clock) {
    clear_view(solver);
    for (size_t i = 0; i < solver->links->all.count; i++) {
        const struct tt_link *link = &solver->links->all.items[i];
        int side = link->clocks[1] == clock;
        if (link->clocks[side] == clock && solver->clocks[link->clocks[!side]].is_placed &&
            add_view(solver, link, &link->likely, side))
            return -ENOMEM;
    }
    return 0;
}

static double overshoot(const struct solver *solver, uint32_t clock, enum tt_wall wall) {
    return fmax(0, tt_corridor_overshoot(&solver->corridor, wall, solver->clocks[clock].correction));
}

/* With one wall there is no middle, so the clock moves only as far as it must. */
static void fit_to_view(struct solver *solver, uint32_t clock) {
    struct tt_line *correction = &solver->clocks[clock].correction;
    if (tt_corridor_has_both_walls(&solver->corridor))
        *correction = tt_corridor_fit(&solver->corridor).line;
    else
        correction->offset += overshoot(solver, clock, TT_FLOOR) - overshoot(solver, clock, TT_CEILING);
}

/* Of the links from a placed clock to one that is not: one that goes both ways, if there is one. */
static const struct tt_link *choose_link(const struct solver *solver) {
    const struct tt_link *chosen = NULL;
    for (size_t i = 0; i < solver->links->all.count; i++) {
        const struct tt_link *link = &solver->links->all.items[i];
        if (link->contradicts ||
            solver->clocks[link->clocks[0]].is_placed == solver->clocks[link->clocks[1]].is_placed)
            continue;
        if (tt_corridor_has_both_walls(&link->likely))
            return link;
        chosen = chosen ? chosen : link;
    }
    return chosen;
}

static int place_from(struct solver *solver, uint32_t root) {
    solver->clocks[root] = (struct tt_solved_clock){.root = root, .is_placed = true};
    for (const struct tt_link *link; (link = choose_link(solver));) {
        uint32_t clock = link->clocks[solver->clocks[link->clocks[0]].is_placed];
        if (view_placed_neighbours(solver, clock))
            return -ENOMEM;
        solver->clocks[clock] = (struct tt_solved_clock){
            .root = root, .error = INFINITY, .slope_error = INFINITY, .is_placed = true};
        fit_to_view(solver, clock);
    }
    return 0;
}

/* Where links form a circle, the clock that closes it may find no room. Fitting each again shares that out.
 */
static int relax(struct solver *solver) {
    bool has_moved = true;
    for (int sweep = 0; has_moved && sweep <= MOST_SWEEPS; sweep++) {
        has_moved = false;
        for (uint32_t clock = 0; clock < solver->count; clock++) {
            struct tt_solved_clock *solved = &solver->clocks[clock];
            if (solved->root == clock)
                continue;
            if (view_placed_neighbours(solver, clock))
                return -ENOMEM;
            solved->is_violated =
                fmax(overshoot(solver, clock, TT_FLOOR), overshoot(solver, clock, TT_CEILING)) > TOLERANCE;
            if (solved->is_violated && sweep < MOST_SWEEPS) {
                fit_to_view(solver, clock);
                has_moved = true;
            }
        }
    }
    return 0;
}

/* Returns whether the link gives its end `side` a smaller error than it had, or -ENOMEM. */
static int bound_through(struct solver *solver, const struct tt_link *link, int side) {
    struct tt_solved_clock *solved = &solver->clocks[link->clocks[side]];
    const struct tt_solved_clock *other = &solver->clocks[link->clocks[!side]];
    const struct tt_host_clock *host = &solver->hosts[link->clocks[side]];
    if (other->error >= solved->error || !tt_corridor_has_both_walls(&link->certain))
        return false;
    clear_view(solver);
    if (add_view(solver, link, &link->certain, side))
        return -ENOMEM;
    struct tt_fit fit = tt_corridor_fit(&solver->corridor);
    if (!fit.is_possible)
        return false;
    double error = other->error + tt_corridor_error(&solver->corridor, &fit, solved->correction,
                                                    (double)(host->last - host->first));
    if (error >= solved->error)
        return false;
    double slope = solved->correction.slope;
    solved->error = error;
    solved->slope_error =
        fit.has_slope ? other->slope_error + fmax(fit.most_slope - slope, slope - fit.least_slope) : INFINITY;
    return true;
}

/* Errors add up along a chain of links, and the best chain counts. */
static int bound_errors(struct solver *solver) {
    for (bool has_improved = true; has_improved;) {
        has_improved = false;
        for (size_t i = 0; i < 2 * solver->links->all.count; i++) {
            int improves = bound_through(solver, &solver->links->all.items[i / 2], (int)(i % 2));
            if (improves < 0)
                return improves;
            has_improved |= improves;
        }
    }
    return 0;
}

int tt_solve_clocks(const struct tt_links *links, struct tt_solved_clock *clocks) {
    struct solver solver = {.links = links,
                            .hosts = links->marks->clocks.items,
                            .clocks = clocks,
                            .count = links->marks->clocks.count};
    int status = 0;
    for (uint32_t clock = 0; !status && clock < solver.count; clock++)
        if (!clocks[clock].is_placed)
            status = place_from(&solver, clock);
    status = status ? status : relax(&solver);
    status = status ? status : bound_errors(&solver);
    tt_corridor_free(&solver.corridor);
    return status;
}
