#include "report/lane.h"

#include "report/html.h"

/* Of spans, and of calls. Where there are more levels, those around the one that holds most of the time. */
enum { MOST_ROWS = 5, ROWS_ABOVE_THE_BUSIEST = 2 };
#define NARROWEST_LABELLED 0.025

struct lane {
    const struct tt_episode *episode;
    const struct tt_episode_stretch *first, *end;
    struct tt_output *html;
    int row;
    bool is_row_used;
};

static tt_time within(const struct tt_episode *episode, tt_time time) {
    return time < episode->from ? episode->from : time > episode->to ? episode->to : time;
}

static tt_time shown_length(const struct lane *lane, const struct tt_episode_stretch *stretch) {
    return within(lane->episode, stretch->to) - within(lane->episode, stretch->from);
}

static void write_label(const struct tt_episode_stretch *stretch, struct tt_output *html) {
    if (stretch->kind == TT_STRETCH_QUEUE && stretch->name)
        tt_output_string(html, "in the queue");
    else if (!stretch->name)
        tt_output_string(html, "(short steps)");
    else
        tt_html_text(html, stretch->name);
    if (stretch->kind == TT_STRETCH_WAIT && *stretch->wait.object) {
        tt_output_string(html, " on ");
        tt_html_text(html, stretch->wait.object);
    }
    const struct tt_thread *other = stretch->name && stretch->thread ? stretch->thread : stretch->wait.other;
    if (!other)
        return;
    tt_output_string(html, stretch->kind == TT_STRETCH_STEP     ? ", on "
                           : stretch->kind == TT_STRETCH_QUEUE  ? ", for "
                           : stretch->wait.kind == TT_WAIT_LOCK ? ", held by "
                           : stretch->wait.kind == TT_WAIT_JOIN ? ", for "
                                                                : ", woken by ");
    tt_html_text(html, other->label);
    tt_output_string(html, stretch->wait.has_others ? " among others" : "");
}

static void write_box(struct lane *lane, const struct tt_episode_stretch *stretch) {
    static const char *const classes[] = {
        [TT_STRETCH_STEP] = "usual",     [TT_STRETCH_QUEUE] = "state", [TT_STRETCH_SPAN] = "usual",
        [TT_STRETCH_SAMPLE] = "call",    [TT_STRETCH_WAIT] = "state",  [TT_STRETCH_BLOCKED] = "state off",
        [TT_STRETCH_PREEMPTED] = "state"};
    const struct tt_episode *episode = lane->episode;
    double whole = (double)(episode->to - episode->from);
    tt_output_printf(lane->html, "<div class=\"box %s\" style=\"--x:%.4f;--w:%.4f;--y:%d\" title=\"",
                     stretch->wait.is_idle ? "state off" : classes[stretch->kind],
                     (double)(within(episode, stretch->from) - episode->from) / whole,
                     (double)shown_length(lane, stretch) / whole, lane->row);
    write_label(stretch, lane->html);
    tt_output_string(lane->html, stretch->kind == TT_STRETCH_SAMPLE ? "&#10;about " : "&#10;");
    tt_html_time(lane->html, (double)tt_time_subtract(stretch->to, stretch->from));
    tt_output_string(lane->html, "\">");
    if ((double)shown_length(lane, stretch) >= NARROWEST_LABELLED * whole)
        write_label(stretch, lane->html);
    tt_output_string(lane->html, "</div>\n");
    lane->is_row_used = true;
}

static void end_row(struct lane *lane) {
    lane->row += lane->is_row_used;
    lane->is_row_used = false;
}

/* The boxes are out of the flow, so this gives the lane its height. */
static void end_lane(const struct lane *lane) {
    tt_output_printf(lane->html, "<div class=rows style=--rows:%d></div>", lane->row);
}

static void write_row(struct lane *lane, enum tt_stretch_kind kind, enum tt_stretch_kind other_kind,
                      uint32_t depth) {
    for (const struct tt_episode_stretch *stretch = lane->first; stretch < lane->end; stretch++)
        if ((stretch->kind == kind || stretch->kind == other_kind) && stretch->depth == depth)
            write_box(lane, stretch);
    end_row(lane);
}

static uint32_t first_level_shown(uint32_t busiest, uint32_t outermost, uint32_t deepest) {
    uint32_t first =
        busiest > outermost + ROWS_ABOVE_THE_BUSIEST ? busiest - ROWS_ABOVE_THE_BUSIEST : outermost;
    while (first > outermost && first + MOST_ROWS > deepest + 1)
        first--;
    return first;
}

static void write_spans(struct lane *lane) {
    uint32_t busiest = 0, deepest = 0;
    for (const struct tt_episode_stretch *span = lane->first; span < lane->end; span++) {
        deepest = span->depth > deepest ? span->depth : deepest;
        if (span->depth > busiest && shown_length(lane, span) > (lane->episode->to - lane->episode->from) / 2)
            busiest = span->depth;
    }
    uint32_t first = first_level_shown(busiest, 0, deepest);
    for (uint32_t depth = first; depth < first + MOST_ROWS; depth++)
        write_row(lane, TT_STRETCH_SPAN, TT_STRETCH_SPAN, depth);
}

/* NULL if the stack is not that deep. */
static const struct tt_function *function_at(const struct tt_stack *stack, uint32_t depth) {
    while (stack && stack->depth > depth)
        stack = stack->caller;
    return stack && stack->depth == depth ? stack->function : NULL;
}

/* Whether one function of the program at that depth has over half the time that has a stack. The first loop
 * is Boyer and Moore's vote, by weight. */
static bool is_busy_at(const struct lane *lane, uint32_t depth) {
    const struct tt_function *leader = NULL;
    tt_time lead = 0, balance = 0;
    for (const struct tt_episode_stretch *stretch = lane->first; stretch < lane->end; stretch++) {
        const struct tt_function *function = function_at(stretch->stack, depth);
        tt_time length = stretch->stack ? shown_length(lane, stretch) : 0;
        lead = tt_time_add(lead, function == leader ? length : -length);
        leader = lead < 0 ? function : leader;
        lead = lead < 0 ? tt_time_subtract(0, lead) : lead;
    }
    for (const struct tt_episode_stretch *stretch = lane->first; stretch < lane->end; stretch++) {
        tt_time length = stretch->stack ? shown_length(lane, stretch) : 0;
        balance = tt_time_add(balance, function_at(stretch->stack, depth) == leader ? length : -length);
    }
    return leader && !leader->is_system && balance > 0;
}

/* With `takes_shallower`, a stack that ends above the row gives its innermost call, so that it is not left
 * out.
 */
static const char *call_at(const struct tt_stack *stack, uint32_t depth, bool takes_shallower) {
    while (stack && stack->depth > depth)
        stack = stack->caller;
    return stack && (stack->depth == depth || takes_shallower) ? stack->function->name : NULL;
}

static void write_call(struct lane *lane, const struct tt_episode_stretch *box) {
    if (box->name && box->to > box->from)
        write_box(lane, box);
}

/* Neighbours in one function become one box, also across the time that the thread was preempted. */
static void write_calls_at(struct lane *lane, uint32_t depth, bool takes_shallower) {
    struct tt_episode_stretch box = {TT_STRETCH_SAMPLE, .name = NULL};
    tt_time preempted = 0; /* since the box's last sample */
    for (const struct tt_episode_stretch *stretch = lane->first; stretch < lane->end; stretch++) {
        if (stretch->kind == TT_STRETCH_PREEMPTED)
            preempted = tt_time_add(preempted, shown_length(lane, stretch));
        if (stretch->kind != TT_STRETCH_SAMPLE && stretch->kind != TT_STRETCH_WAIT)
            continue;
        /* A wait is measured. A sample only stands for the time around it, and samples are not evenly spaced.
         */
        bool is_wait = stretch->kind == TT_STRETCH_WAIT;
        tt_time hole = tt_time_subtract(stretch->from, tt_time_add(box.to, preempted));
        const char *name = call_at(stretch->stack, depth, takes_shallower);
        if (name != box.name || hole > (is_wait ? 0 : shown_length(lane, stretch))) {
            box.to = is_wait && box.to > stretch->from ? stretch->from : box.to;
            write_call(lane, &box);
            box = (struct tt_episode_stretch){TT_STRETCH_SAMPLE,
                                              box.to > stretch->from ? box.to : stretch->from, .name = name};
        }
        box.to = stretch->to > box.to ? stretch->to : box.to;
        preempted = 0;
    }
    write_call(lane, &box);
    end_row(lane);
}

static void write_calls(struct lane *lane) {
    uint32_t outermost = UINT32_MAX,
             deepest = 0; /* the first is the program's, and not the thread's start-up */
    for (const struct tt_episode_stretch *stretch = lane->first; stretch < lane->end; stretch++) {
        for (const struct tt_stack *frame = stretch->stack; frame; frame = frame->caller) {
            deepest = frame->depth > deepest ? frame->depth : deepest;
            outermost = !frame->function->is_system && frame->depth < outermost ? frame->depth : outermost;
        }
    }
    uint32_t busiest = deepest;
    while (busiest > 1 && !is_busy_at(lane, busiest))
        busiest--;
    uint32_t first = first_level_shown(busiest, outermost <= deepest ? outermost : 1, deepest);
    for (uint32_t depth = first; depth < first + MOST_ROWS; depth++)
        write_calls_at(lane, depth, depth == first);
}

void tt_lane_write_steps(const struct tt_episode *episode, struct tt_output *html) {
    struct lane lane = {episode, episode->steps.items, episode->steps.items + episode->steps.count,
                        .html = html};
    write_row(&lane, TT_STRETCH_STEP, TT_STRETCH_QUEUE, 0);
    end_lane(&lane);
}

void tt_lane_write_thread(const struct tt_episode *episode, const tt_episode_stretches *stretches,
                          struct tt_output *html) {
    struct lane lane = {episode, stretches->items, stretches->items + stretches->count, .html = html};
    write_spans(&lane);
    write_calls(&lane);
    write_row(&lane, TT_STRETCH_WAIT, TT_STRETCH_WAIT, 0);
    write_row(&lane, TT_STRETCH_BLOCKED, TT_STRETCH_PREEMPTED, 0);
    end_lane(&lane);
}
