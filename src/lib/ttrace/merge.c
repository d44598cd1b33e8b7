#include "ttrace/merge.h"

#include <stdlib.h>

#include "base/assert.h"
#include "base/error.h"
#include "read/muted.h"
#include "ttrace/agenda.h"
#include "ttrace/ahead.h"
#include "ttrace/tournament.h"

struct merge {
    struct tt_feed feed;
    struct tt_tournament runs;
    tt_time next_due; /* when the next run of the agenda starts */
    struct tt_agenda agenda;
    struct tt_run *spent_run; /* the last event may still point into it */
    struct tt_event_maker maker;

    /* Only for a trace with function hooks. */
    struct tt_calls calls;
    const struct tt_run *last_run; /* that gave an event */
};

static bool is_run_due(const struct merge *merge) {
    const struct tt_heap_entry *next = tt_agenda_next(&merge->agenda);
    return next && (!merge->runs.count ||
                    tt_contestant_wins((struct tt_contestant){next->time, (uint64_t)next->order << 32},
                                       merge->runs.tree[1]));
}

__attribute__((noinline)) static int start_due_runs(struct merge *merge) {
    while (is_run_due(merge)) {
        const struct tt_heap_entry *due = tt_agenda_next(&merge->agenda);
        struct tt_run *run;
        int status = tt_agenda_take(&merge->agenda, &run);
        if (status)
            return status;
        if (run->entry->kind == TT_ENTRY_HOLE_START)
            merge->maker.threads.items[run->entry->thread->place].open_holes++;
        if (run->next == run->end ||
            (status = tt_tournament_add(&merge->runs, due->time, (uint32_t)due->order, run)))
            tt_run_retire(&merge->agenda.spares, run);
        if (status)
            return status;
    }
    const struct tt_heap_entry *next = tt_agenda_next(&merge->agenda);
    merge->next_due = next ? next->time : INT64_MAX;
    return 0;
}

/* A plain event too comes this way if its thread has a gap to tell of. */
static int make_event(struct merge *merge, struct tt_run *run, struct tt_event *event) {
    const struct tt_streak_event *next = run->next++;
    const struct tt_item plain = {.at = (uint16_t)(next->words - run->block.words)};
    return tt_event_make(&merge->maker, run->entry, &run->block, next->site ? &plain : run->next_item++,
                         run->next == run->end, merge->runs.tree[1].time, event);
}

__attribute__((noinline)) static int next_of_any_kind(struct merge *merge, struct tt_event *event) {
    for (;;) {
        int status = is_run_due(merge) ? start_due_runs(merge) : 0;
        if (status || !merge->runs.count)
            return status;
        struct tt_run *run = tt_tournament_winner(&merge->runs);
        merge->last_run = run;
        status = make_event(merge, run, event);
        if (run->next == run->end) {
            if (merge->spent_run)
                tt_run_retire(&merge->agenda.spares, merge->spent_run);
            merge->spent_run = run;
            tt_tournament_remove_winner(&merge->runs);
        } else {
            tt_tournament_retime_winner(&merge->runs, run->next->time);
        }
        if (status)
            return status;
    }
}

/* The run whose turn it is, if its next event needs no special care; else NULL. */
static inline struct tt_run *plain_winner(const struct merge *merge) {
    if (!merge->runs.count || merge->runs.tree[1].time >= merge->next_due)
        return NULL;
    struct tt_run *run = tt_tournament_winner(&merge->runs);
    return run->next->site && !(run->thread->gap | run->thread->open_holes) ? run : NULL;
}

/* A run's last event is never plain, so it has more after these. */
static inline struct tt_streak take_until(struct merge *merge, struct tt_run *run,
                                          const struct tt_streak_event *end) {
    struct tt_streak streak = {run->next, end};
    run->next = end;
    tt_tournament_retime_winner(&merge->runs, end->time);
    /* With many threads the next run has left the cache. It is fetched while the caller is busy. */
    const struct tt_run *winner = tt_tournament_winner(&merge->runs);
    __builtin_prefetch(winner->next + 2);
    __builtin_prefetch(winner->next->words + 2);
    __builtin_prefetch(winner->thread);
    return streak;
}

/* For the only run: takes its plain events up to the start of the next. */
__attribute__((noinline)) static struct tt_streak take_long_streak(struct merge *merge, struct tt_run *run) {
    if (run->streak_end <= run->next)
        tt_run_find_streak_end(run);
    const struct tt_streak_event *end = run->streak_end;
    if (end[-1].time >= merge->next_due)
        for (end = run->next + 1; end->time < merge->next_due;)
            end++;
    return take_until(merge, run, end);
}

/* Where runs take turns, a streak is one event, so that finding the next overlaps with the caller's work. */
static struct tt_streak next_streak(struct tt_feed *feed) {
    struct merge *merge = (struct merge *)feed;
    struct tt_run *run = plain_winner(merge);
    if (!run)
        return (struct tt_streak){0};
    return merge->runs.count == 1 ? take_long_streak(merge, run) : take_until(merge, run, run->next + 1);
}

static int next(struct tt_feed *feed, struct tt_event *event) {
    struct merge *merge = (struct merge *)feed;
    struct tt_run *run = plain_winner(merge);
    if (!run)
        return next_of_any_kind(merge, event);
    tt_event_from_streak(event, take_until(merge, run, run->next + 1).next);
    return 1;
}

static struct tt_coming_event look_ahead(const struct merge *merge) {
    const struct tt_run *run = merge->last_run;
    if (run->next == run->end)
        return tt_ahead_in_next_block(&merge->maker, run->entry);
    if (!run->next->site && (run->next_item->gap || run->next_item->flags & TT_ITEM_HIDDEN))
        return TT_NOTHING_AHEAD;
    return tt_ahead_in_block(&merge->maker, run->entry, run->next->words, run->next->time);
}

static int foresee(struct merge *merge, const struct tt_thread *thread) {
    if (!tt_calls_may_foresee(&merge->calls, thread))
        return 0;
    struct tt_coming_event ahead = look_ahead(merge);
    int status = tt_calls_foresee(&merge->calls, thread, ahead.hook, ahead.time);
    if (status || ahead.hook.site || !tt_calls_look_further(&merge->calls, thread))
        return status;
    return tt_calls_foresee_hook(&merge->calls, thread, tt_ahead_find_hook(&merge->maker, merge->last_run));
}

static int next_with_calls(struct tt_feed *feed, struct tt_event *event) {
    struct merge *merge = (struct merge *)feed;
    for (;;) {
        int got;
        if (tt_calls_are_waiting(&merge->calls)) {
            if ((got = tt_calls_give(&merge->calls, event)))
                return got;
            continue;
        }
        merge->last_run = merge->runs.count ? tt_tournament_winner(&merge->runs) : NULL;
        if ((got = next(feed, event)) <= 0 || tt_event_is_layer(event) || event->site->is_turn)
            return got;
        merge->calls.ring = merge->last_run ? merge->last_run->entry->ring : 0;
        if ((got = tt_calls_take(&merge->calls, event)) > 0)
            return foresee(merge, event->thread) ? -ENOMEM : 1;
        if (got)
            return got;
    }
}

/* A trace without hooks pays nothing for the repair of their stacks. */
static int resume(struct tt_feed *feed) {
    struct merge *merge = (struct merge *)feed;
    const struct tt_descriptions *descriptions = &merge->maker.index->descriptions;
    for (size_t i = 0; i < descriptions->processes.count; i++) {
        if (descriptions->processes.items[i]->functions.sites.count) {
            feed->next = next_with_calls;
            feed->next_streak = NULL;
        }
    }
    /* Runs point into the entries and the threads, which may have moved. */
    TT_ASSERT(!merge->runs.count);
    return tt_event_maker_update(&merge->maker) ? -ENOMEM : tt_agenda_update(&merge->agenda);
}

static void close_merge(struct tt_feed *feed) {
    struct merge *merge = (struct merge *)feed;
    tt_agenda_free(&merge->agenda);
    tt_tournament_free(&merge->runs);
    tt_event_maker_free(&merge->maker);
    tt_calls_free(&merge->calls);
    free(merge->spent_run);
    free(merge);
}

int tt_merge_open(const struct tt_index *index, const struct tt_built_in_sites *sites,
                  struct tt_feed **feed) {
    struct merge *merge = calloc(1, sizeof *merge);
    if (!merge)
        return tt_error_no_memory();
    merge->feed = (struct tt_feed){next, resume, close_merge, next_streak};
    merge->maker.index = index;
    merge->maker.sites = *sites;
    merge->agenda.maker = &merge->maker;
    merge->calls.trace = index->descriptions.trace;
    int status = tt_muted_note(index->descriptions.trace);
    status = status ? status : resume(&merge->feed);
    if (status)
        close_merge(&merge->feed);
    else
        *feed = &merge->feed;
    return status;
}
