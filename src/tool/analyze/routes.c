#include "analyze/routes.h"

int tt_routes_learn(struct tt_routes *routes, struct tt_rows *rows, const struct tt_names *names,
                    const struct tt_event *event) {
    if (routes->rows_capacity != rows->all.capacity)
        routes->by_site.count = 0;
    routes->rows_capacity = rows->all.capacity;
    if (!tt_event_is_ordinary(event) || tt_event_marks_request(event))
        return 0;
    bool has_span = event->kind == TT_EVENT_BEGIN || event->kind == TT_EVENT_END;
    int step_name = tt_names_of_site(names, event->site);
    int span_name = has_span ? tt_names_of_site(names, event->span->site) : 0;
    if (step_name < 0 || span_name < 0 || (has_span && event->span->is_kept))
        return 0;
    struct tt_route *route = tt_array_at(&routes->by_site, event->site->index);
    if (!route)
        return -ENOMEM;
    /* The event has just been added to these, so they are there. */
    route->step = tt_rows_find(rows, TT_ROW_STEP, step_name, event->site);
    route->span = has_span ? tt_rows_find(rows, TT_ROW_SPAN, span_name, event->span->site) : NULL;
    return 0;
}
