#include "export/flows.h"

#include "base/error.h"

/* In place of a flow: the request started at the end of a span. */
#define NOT_DRAWN_YET UINT64_MAX

int tt_flows_open(struct tt_flows *flows, const char *from, const char *to) {
    *flows = (struct tt_flows){0};
    return from ? tt_match_open(&flows->from, from) | tt_match_open(&flows->to, to) : 0;
}

void tt_flows_close(struct tt_flows *flows) {
    tt_match_close(&flows->from);
    tt_match_close(&flows->to);
    tt_map_free(&flows->recent);
    tt_map_free(&flows->older);
}

/* Memory stays bounded because an id that is not seen in the life of one map goes with the older one. */
static int remember(struct tt_flows *flows, uint64_t id, uint64_t flow) {
    if (flows->recent.count == TT_FLOWS_REMEMBERED) {
        tt_map_free(&flows->older);
        flows->older = flows->recent;
        flows->recent = (struct tt_map){0};
    }
    return tt_map_set(&flows->recent, id, flow);
}

int tt_flows_follow(struct tt_flows *flows, const struct tt_event *event, struct tt_flow *flow) {
    uint64_t id;
    bool can_draw = event->kind != TT_EVENT_END;
    if ((!can_draw && !flows->from.text) || !tt_request_id_of(event, &id))
        return 0;
    uint64_t recent = tt_map_get(&flows->recent, id);
    uint64_t known = recent ? recent : tt_map_get(&flows->older, id);
    int starts = flows->from.text ? tt_match_test(&flows->from, event) : !known;
    int ends = flows->to.text && known ? tt_match_test(&flows->to, event) : 0;
    if (starts < 0 || ends < 0)
        return -ENOMEM;
    flows->has_met_end |= ends;
    if (!starts && !known)
        return 0;
    if (ends && !starts) {
        if (can_draw && known != NOT_DRAWN_YET)
            *flow = (struct tt_flow){TT_FLOW_END, known};
        tt_map_remove(&flows->recent, id);
        tt_map_remove(&flows->older, id);
        return 0;
    }
    if (!can_draw)
        return starts ? remember(flows, id, NOT_DRAWN_YET) : 0;
    /* An event that ends one request and starts the next has an arrow each way. */
    bool is_first = (starts && !ends) || known == NOT_DRAWN_YET;
    *flow =
        is_first ? (struct tt_flow){TT_FLOW_START, ++flows->count} : (struct tt_flow){TT_FLOW_STEP, known};
    return flow->id == recent ? 0 : remember(flows, id, flow->id);
}
