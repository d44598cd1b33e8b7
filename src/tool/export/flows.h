/* Arrows that follow a request: each event is joined to the last one with the same first argument. */
#ifndef TT_EXPORT_FLOWS_H
#define TT_EXPORT_FLOWS_H

#include "analyze/match.h"
#include "base/map.h"
#include "export/canvas.h"

/* A request is remembered until at least this many others, all unfinished, have had an event since its last.
 */
enum { TT_FLOWS_REMEMBERED = 65536 };

struct tt_flows {
    struct tt_match from, to;
    struct tt_map recent, older; /* from ids to flows */
    uint64_t count;
    bool has_met_end;
};

/* With `from` and `to`, only the events from one to the other are joined, and an id may be used again; both
 * may be NULL. Returns 0 or -ENOMEM. Close it either way. */
int tt_flows_open(struct tt_flows *flows, const char *from, const char *to);
void tt_flows_close(struct tt_flows *flows);

/* Sets `flow` if the event is part of one. The end of a span may start or end a request, but has no arrow of
 * its own. Returns 0 or -ENOMEM. */
int tt_flows_follow(struct tt_flows *flows, const struct tt_event *event, struct tt_flow *flow);

#endif
