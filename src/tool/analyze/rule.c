#include "analyze/rule.h"

#include <stdlib.h>

#include "analyze/names.h"
#include "base/error.h"

/* A span is frequent if it comes this often, or at least half as often as the commonest. */
enum { FREQUENT = 100 };

struct span_use {
    uint64_t count;
    const struct tt_site *site;
    const struct tt_site *outer; /* the span of another name that it was last seen in, or NULL */
};

struct census {
    TT_ARRAY(struct span_use) spans; /* by name */
    uint64_t most;
    bool has_requests;
};

static int count_span(struct census *census, const struct tt_event *event) {
    const struct tt_site *site = event->span->site;
    struct span_use *use = tt_array_at(&census->spans, site->name_index);
    if (!use)
        return -ENOMEM;
    use->site = site;
    const struct tt_span *outer = event->kind == TT_EVENT_BEGIN ? event->span->outer : NULL;
    if (outer && outer->site->name_index != site->name_index)
        use->outer = outer->site;
    use->count += event->kind == TT_EVENT_END;
    census->most = use->count > census->most ? use->count : census->most;
    return 0;
}

static int take_census(struct census *census, struct tt_cursor *cursor) {
    int status = tt_cursor_start(cursor, 0);
    for (const struct tt_event *event;
         !status && !census->has_requests && (event = tt_cursor_next(cursor));) {
        census->has_requests = tt_event_closes_request(event);
        if (tt_event_opens_span(event) || tt_event_closes_span(event))
            status = count_span(census, event);
    }
    return status ? status : tt_cursor_status(cursor);
}

static bool is_frequent(const struct census *census, const struct span_use *use) {
    return use->count && (use->count >= FREQUENT || 2 * use->count >= census->most);
}

/* Mutual recursion makes a circle, whose members are all as outermost as each other. */
static bool is_outermost(const struct census *census, const struct span_use *use) {
    const struct span_use *around = use;
    bool is_inside_frequent = false;
    for (int depth = 0; around->outer && depth < TT_EVENT_MAX_DEPTH; depth++) {
        around = &census->spans.items[around->outer->name_index];
        if (around == use)
            return true;
        is_inside_frequent |= is_frequent(census, around);
    }
    return !is_inside_frequent;
}

static const struct span_use *choose_span(const struct census *census) {
    const struct span_use *best = NULL;
    for (size_t i = 0; i < census->spans.count; i++) {
        const struct span_use *use = &census->spans.items[i];
        if (is_frequent(census, use) && (!best || use->count > best->count) && is_outermost(census, use))
            best = use;
    }
    return best;
}

static int choose_for_user(struct tt_rule *rule, struct tt_cursor *cursor) {
    struct census census = {0};
    int status = take_census(&census, cursor);
    const struct span_use *span = status || census.has_requests ? NULL : choose_span(&census);
    *rule = (struct tt_rule){span ? TT_RULE_SPAN : TT_RULE_OWN, .words.span = span ? span->site->name : NULL,
                             .is_chosen = true};
    free(census.spans.items);
    rule->is_turns = !span && !census.has_requests && cursor->trace->has_turns;
    if (status || span || census.has_requests || rule->is_turns)
        return status;
    for (size_t i = 0; i < cursor->trace->processes.count; i++) {
        const struct tt_process *process = cursor->trace->processes.items[i];
        if (process->has_waits)
            return tt_error(
                ENOENT, "this trace has no request, span or turn of an event loop (from one poll, select or "
                        "epoll_wait to the next); mark requests with TimeTrace_request(), or see all "
                        "samples with `timetrace export -o FILE.folded`");
        if (process->has_samples)
            return tt_error(ENOENT,
                            "this trace has samples, but no request or span; `timetrace run --all` also "
                            "records the turns of an event loop");
    }
    return tt_error(ENOENT, "no request or span is whole in this trace (a text trace has none); say what a "
                            "request is with --from TEXT and --to TEXT");
}

/* A program's own name comes first. */
static bool names_turns(const char *text, const struct tt_trace *trace) {
    if (!trace->has_turns || strcmp(text, "turn") != 0)
        return false;
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i]->end && strcmp(trace->sites.items[i]->name, text) == 0)
            return false;
    return true;
}

static bool has_run_time_names(const struct tt_trace *trace) {
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i]->end && tt_site_is_named_by_text(trace->sites.items[i]))
            return true;
    return false;
}

/* Sets rule->at_run_time, and gives the same for requests alone. */
static int read_run_time_names(struct tt_rule *rule, struct tt_cursor *cursor,
                               enum tt_closeness *of_requests) {
    struct tt_output scratch;
    int status = tt_output_open_memory(&scratch);
    if (status)
        return status;
    status = tt_cursor_start(cursor, 0);
    for (const struct tt_event *event;
         !status && *of_requests != TT_CLOSE_WHOLE && (event = tt_cursor_next(cursor));) {
        if (!event->site->end || !tt_site_is_named_by_text(event->site))
            continue;
        const char *name = tt_run_time_name_of(event, &scratch);
        enum tt_closeness closeness = name ? tt_closeness_of(name, rule->words.span) : TT_CLOSE_NOT;
        status = name ? 0 : -ENOMEM;
        rule->at_run_time = closeness > rule->at_run_time ? closeness : rule->at_run_time;
        if (event->kind == TT_EVENT_REQUEST_BEGIN && closeness > *of_requests)
            *of_requests = closeness;
    }
    tt_output_close(&scratch);
    return status ? status : tt_cursor_status(cursor);
}

/* The name means requests if any has it. Only names count here, and not messages. */
static int judge_name(struct tt_rule *rule, struct tt_cursor *cursor) {
    const struct tt_trace *trace = cursor->trace;
    enum tt_closeness of_requests = TT_CLOSE_NOT;
    struct tt_match match = {0};
    int status = has_run_time_names(trace) ? read_run_time_names(rule, cursor, &of_requests) : 0;
    status = status ? status : tt_match_open_span(&match, rule->words.span, trace, rule->at_run_time);
    bool names_request = of_requests && of_requests >= match.closeness, has_spans = false,
         has_requests = false;
    for (size_t i = 0; !status && i < trace->sites.count; i++) {
        const struct tt_site *site = trace->sites.items[i];
        bool is_named = i < match.verdicts.count ? match.verdicts.items[i] == TT_MATCH_ALWAYS
                                                 : strstr(site->name, rule->words.span) != NULL;
        has_spans |= site->kind == TT_EVENT_BEGIN;
        has_requests |= site->kind == TT_EVENT_REQUEST_BEGIN && !site->is_turn;
        names_request |= is_named && site->kind == TT_EVENT_REQUEST_BEGIN && !site->is_turn;
    }
    tt_match_close(&match);
    rule->kind = names_request || (has_requests && !has_spans) ? TT_RULE_OWN : TT_RULE_SPAN;
    return status;
}

int tt_rule_choose(struct tt_rule *rule, struct tt_cursor *cursor, const struct tt_request_words *words) {
    if (!words->span && !words->from)
        return choose_for_user(rule, cursor);
    *rule = (struct tt_rule){words->by_id ? TT_RULE_BY_ID : TT_RULE_THREAD, .words = *words};
    if (words->span && names_turns(words->span, cursor->trace)) {
        *rule = (struct tt_rule){TT_RULE_OWN, .is_turns = true};
        return 0;
    }
    return words->span ? judge_name(rule, cursor) : 0;
}
