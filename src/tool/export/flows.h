/* The arrows of --by-id: they join the events of each request that `slow` finds, or else of each chain. */
#ifndef TT_EXPORT_FLOWS_H
#define TT_EXPORT_FLOWS_H

#include "analyze/chains.h"
#include "analyze/latencies.h"
#include "export/canvas.h"

struct tt_flows {
    struct tt_chains chains;
    struct tt_latencies found;
    struct tt_tracker *tracker;
    uint64_t *by_request; /* its flow; 0 until one of its events is drawn */
    struct tt_flow current;
    uint64_t count;
    bool has_arrows;
    char absence[512]; /* why no request was found, or "" */
};

/* With `from` and `to` it reads the trace, to find the requests. Returns 0 or -errno. Close it either way. */
int tt_flows_open(struct tt_flows *flows, struct tt_cursor *cursor, const char *from, const char *to);

/* A zeroed one may be closed too. */
void tt_flows_close(struct tt_flows *flows);

/* Takes each event of one more pass, layers too, and gives its part in a flow. Returns 0 or -ENOMEM. */
int tt_flows_follow(struct tt_flows *flows, const struct tt_event *event, struct tt_flow *flow);

#endif
