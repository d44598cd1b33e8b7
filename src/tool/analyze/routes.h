/* A summary's short cut. All the ordinary events of a site go to the same rows, so once one has gone the long
 * way, its *route* is remembered. An ordinary event is a point, a value, or the begin or end of a span, with
 * a step that holds no overhead. Routes know nothing of counters, timelines or merged steps. */
#ifndef TT_ANALYZE_ROUTES_H
#define TT_ANALYZE_ROUTES_H

#include "analyze/intervals.h"

struct tt_route {
    struct tt_gathered_row *step; /* NULL as long as the route is unknown */
    struct tt_gathered_row *span; /* of a begin or an end */
};

/* Zeroed, it knows none. Release with free(by_site.items). */
struct tt_routes {
    TT_ARRAY(struct tt_route) by_site;
    size_t rows_capacity; /* when that changes, the rows may have moved */
};

/* Call it after each event that went the long way. Returns 0 or -ENOMEM. */
int tt_routes_learn(struct tt_routes *routes, struct tt_rows *rows, const struct tt_names *names,
                    const struct tt_event *event);

static inline bool tt_event_is_ordinary(const struct tt_event *event) {
    return (event->flags & ~TT_EVENT_HAS_KEY) == TT_EVENT_HAS_STEP && !event->overhead;
}

/* NULL for an event that must go the long way. */
static inline const struct tt_route *tt_routes_find(const struct tt_routes *routes,
                                                    const struct tt_event *event) {
    if (!tt_event_is_ordinary(event) || event->site->index >= routes->by_site.count)
        return NULL;
    const struct tt_route *route = &routes->by_site.items[event->site->index];
    return route->step ? route : NULL;
}

/* Returns 0 or -ENOMEM. */
static inline int tt_route_follow(const struct tt_route *route, const struct tt_event *event) {
    if (tt_samples_add(&route->step->time, event->step))
        return -ENOMEM;
    if (!route->span)
        return 0;
    if (event->kind == TT_EVENT_END)
        return event->span->is_kept ? 0 : tt_intervals_finish_span(route->span, event->span, event->duration);
    event->span->name = route->span->name;
    route->span->unfinished++;
    return 0;
}

#endif
