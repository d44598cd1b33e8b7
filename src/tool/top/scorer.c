#include "top/scorer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "read/source.h"

unsigned tt_scorer_cursor_options(const struct tt_trace *trace) {
    for (size_t i = 0; trace->has_turns && i < trace->sites.count; i++)
        if (trace->sites.items[i]->kind == TT_EVENT_BEGIN)
            return 0;
    return trace->has_turns && !tt_trace_has_requests(trace) ? TT_CURSOR_TURNS : 0;
}

int tt_scorer_open(struct tt_scorer *scorer, struct tt_scoreboard *board, struct tt_cursor *cursor) {
    *scorer = (struct tt_scorer){board, cursor, .counted_until = -1};
    return tt_names_open(&scorer->names, cursor->trace, NULL);
}

void tt_scorer_close(struct tt_scorer *scorer) {
    for (size_t i = 0; i < scorer->thread_trails.count; i++)
        tt_trail_free(&scorer->thread_trails.items[i]);
    for (size_t i = 0; i < scorer->request_trails.count; i++)
        tt_trail_free(&scorer->request_trails.items[i]);
    free(scorer->thread_trails.items);
    free(scorer->request_trails.items);
    free(scorer->free_trails.items);
    free(scorer->rows.items);
    tt_names_close(&scorer->names);
    *scorer = (struct tt_scorer){0};
}

size_t tt_scorer_burden(const struct tt_scorer *scorer) {
    enum { THREAD_WEIGHT = 16 }; /* a thread takes kilobytes, where a name takes a hundred bytes */
    const struct tt_trace *trace = scorer->cursor->trace;
    return THREAD_WEIGHT * trace->threads.count + trace->sites.count + scorer->names.made +
           scorer->request_trails.count;
}

static tt_time on_board(const struct tt_scorer *scorer, tt_time time) {
    time = tt_time_add(time, scorer->offset);
    return time > 0 ? time : 0;
}

void tt_scorer_find_start(struct tt_scorer *scorer) {
    const struct tt_trace *trace = scorer->cursor->trace;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct tt_thread *thread = trace->threads.items[i];
        tt_time start = on_board(scorer, tt_process_time(thread->process, thread->history_ticks));
        if (thread->has_wrapped && start > scorer->board->whole_since)
            scorer->board->whole_since = start;
    }
}

/* Returns NULL when memory runs out. */
static struct tt_scoreboard_row *row_of(struct tt_scorer *scorer, const struct tt_event *end) {
    bool is_request = end->kind == TT_EVENT_REQUEST_END;
    const struct tt_site *begin = is_request ? end->request->site : end->span->site;
    int name = tt_names_of(&scorer->names, begin, end->arguments, end->arguments_size);
    struct tt_scoreboard_row **row =
        name < 0 ? NULL : tt_array_at(&scorer->rows, 2 * (size_t)name + is_request);
    if (row && !*row)
        *row = tt_scoreboard_row(scorer->board, is_request, tt_names_text(&scorer->names, name));
    return row ? *row : NULL;
}

/* With a trail, which has it from the event `first` on, it may be listed among the slowest. */
static int score(struct tt_scorer *scorer, const struct tt_event *end, const struct tt_trail *trail,
                 uint64_t first) {
    struct tt_scoreboard *board = scorer->board;
    bool is_request = end->kind == TT_EVENT_REQUEST_END;
    tt_time time = on_board(scorer, end->time);
    tt_time took = tt_time_subtract(end->duration, is_request ? end->request->overhead : end->span->overhead);
    if (time <= scorer->counted_until)
        return 0;
    struct tt_scoreboard_row *row = row_of(scorer, end);
    bool is_kept = is_request ? end->request->is_kept : end->span->is_kept;
    bool counts = !is_kept && time >= board->whole_since;
    if (!row || (counts && tt_seconds_add(&row->seconds, time / TT_SECOND, took)))
        return -ENOMEM;
    row->total++;
    if (!trail || !tt_scoreboard_wants(board, time, took))
        return 0;
    struct tt_story *story = tt_trail_tell(trail, first, end, row->name, took);
    if (!story)
        return -ENOMEM;
    story->begin = on_board(scorer, tt_time_subtract(end->time, end->duration));
    story->end = time;
    /* A span that has come only once, such as main, may be the loop around the requests. */
    tt_scoreboard_add_story(board, story, !is_request && row->total > 1);
    return 0;
}

static int give_trail(struct tt_scorer *scorer, struct tt_request *request) {
    if (scorer->free_trails.count) {
        request->mark = scorer->free_trails.items[--scorer->free_trails.count];
        return 0;
    }
    if (!tt_array_push(&scorer->request_trails) ||
        !tt_array_reserve(&scorer->free_trails, scorer->request_trails.count))
        return -ENOMEM;
    request->mark = scorer->request_trails.count;
    return 0;
}

static int see_in_request(struct tt_scorer *scorer, const struct tt_event *event) {
    struct tt_request *request = event->request;
    if (!request->mark && give_trail(scorer, request))
        return -ENOMEM;
    struct tt_trail *trail = &scorer->request_trails.items[request->mark - 1];
    int status = tt_trail_add(trail, event);
    if (status || event->kind != TT_EVENT_REQUEST_END)
        return status;
    status = tt_event_closes_request(event) ? score(scorer, event, trail, 0) : 0;
    tt_trail_clear(trail);
    scorer->free_trails.items[scorer->free_trails.count++] = request->mark;
    request->mark = 0;
    return status;
}

static int see_on_thread(struct tt_scorer *scorer, const struct tt_event *event) {
    struct tt_trail *trail = tt_array_at(&scorer->thread_trails, event->thread->index);
    if (!trail)
        return -ENOMEM;
    if (tt_event_opens_span(event))
        event->span->mark = tt_trail_length(trail);
    if (tt_trail_add(trail, event))
        return -ENOMEM;
    return tt_event_closes_span(event) ? score(scorer, event, trail, event->span->mark) : 0;
}

static void see_losses(struct tt_scorer *scorer, const struct tt_event *event) {
    struct tt_scoreboard *board = scorer->board;
    tt_time time = on_board(scorer, event->time);
    bool is_news = scorer->counts_losses || time > board->whole_since;
    if (time <= scorer->counted_until || !is_news)
        return;
    board->unpaired_ends += scorer->counts_losses && event->flags & TT_EVENT_ORPHAN;
    if (event->gap && event->gap != TT_GAP_RESET) {
        board->gaps++;
        board->last_gap = time;
    }
}

static int see(struct tt_scorer *scorer, const struct tt_event *event) {
    if (event->gap || event->flags & TT_EVENT_ORPHAN)
        see_losses(scorer, event);
    if (!scorer->board->has_requests)
        return see_on_thread(scorer, event);
    /* A request whose begin is missing has no end that would give its trail back. */
    if (event->request && event->request->site && see_in_request(scorer, event))
        return -ENOMEM;
    return tt_event_closes_span(event) ? score(scorer, event, NULL, 0) : 0;
}

int tt_scorer_read(struct tt_scorer *scorer) {
    struct tt_scoreboard *board = scorer->board;
    const struct tt_trace *trace = scorer->cursor->trace;
    board->has_requests = tt_trace_has_requests(trace) || tt_scorer_cursor_options(trace);
    int status = 0;
    for (const struct tt_event *event; !status && (event = tt_cursor_next(scorer->cursor));) {
        tt_time time = on_board(scorer, event->time);
        board->now = time > board->now ? time : board->now;
        status = see(scorer, event);
    }
    for (size_t i = 0; i < trace->notes.count && !board->damage[0]; i++)
        if (trace->notes.items[i].kind == TT_NOTE_DAMAGE)
            snprintf(board->damage, sizeof board->damage, "%s", trace->notes.items[i].text);
    return status ? status : tt_cursor_status(scorer->cursor);
}
