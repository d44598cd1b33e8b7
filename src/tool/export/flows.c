#include "export/flows.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"

/* An end may start or finish a request, but has no arrow of its own. */
static bool can_have_arrow(const struct tt_event *event) {
    return event->kind == TT_EVENT_POINT || event->kind == TT_EVENT_BEGIN ||
           event->kind == TT_EVENT_REQUEST_BEGIN;
}

static int join_step(void *context, const struct tt_request_step *step) {
    struct tt_flows *flows = context;
    uint8_t mark = flows->found.hindsight.marks.items[step->number];
    if (!(mark & TT_MARK_FINISHED) || mark & TT_MARK_PARTIAL || !can_have_arrow(step->event))
        return 0;
    uint64_t *id = &flows->by_request[step->number];
    if (flows->current.role) {
        /* An event that ends one request and starts the next has an arrow each way. */
        *id = flows->current.id;
        flows->current.role = flows->current.role == TT_FLOW_END ? TT_FLOW_STEP : flows->current.role;
    } else if (*id) {
        flows->current = (struct tt_flow){step->is_last ? TT_FLOW_END : TT_FLOW_STEP, *id};
    } else {
        *id = ++flows->count;
        flows->current = (struct tt_flow){TT_FLOW_START, *id};
    }
    return 0;
}

int tt_flows_open(struct tt_flows *flows, struct tt_cursor *cursor, const char *from, const char *to) {
    *flows = (struct tt_flows){0};
    if (!from)
        return 0;
    struct tt_latencies *found = &flows->found;
    int status = tt_latencies_find(found, cursor,
                                   &(struct tt_request_words){.from = from, .to = to, .by_id = true}, NULL);
    if (status == -ENOENT) {
        tt_snprintf(flows->absence, sizeof flows->absence, "%s", TimeTrace_errorMessage());
        return 0;
    }
    if (status)
        return status;
    flows->by_request = calloc(found->count, sizeof *flows->by_request);
    flows->tracker = tt_tracker_open(cursor->trace, &found->rule, &found->hindsight, join_step, flows);
    return flows->by_request && flows->tracker ? 0 : tt_error_no_memory();
}

void tt_flows_close(struct tt_flows *flows) {
    tt_tracker_close(flows->tracker);
    tt_latencies_free(&flows->found);
    tt_chains_free(&flows->chains);
    free(flows->by_request);
}

static int follow_chain(struct tt_flows *flows, const struct tt_event *event) {
    uint64_t chain = 0, known = flows->chains.count;
    int status = tt_chains_follow(&flows->chains, event, can_have_arrow(event), &chain);
    if (chain)
        flows->current = (struct tt_flow){chain > known ? TT_FLOW_START : TT_FLOW_STEP, chain};
    return status;
}

int tt_flows_follow(struct tt_flows *flows, const struct tt_event *event, struct tt_flow *flow) {
    flows->current = (struct tt_flow){0};
    int status = flows->tracker    ? tt_tracker_follow(flows->tracker, event)
                 : *flows->absence ? 0
                                   : follow_chain(flows, event);
    flows->has_arrows |= flows->current.role > TT_FLOW_START;
    *flow = flows->current;
    return status;
}
