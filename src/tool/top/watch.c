#include "top/watch.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "clock/clock.h"

enum {
    SLACK = 16384, /* below TT_NAMES_MOST_MADE, so that names that come and go do not end up as "[other]" */
    BUSY_POLL_MS = 2,
    IDLE_POLL_MS = 10,
    STILL_POLL_MS = 1000,
    TAKE_NS = 250000000,
    MOST_BLOCKS_HELD = 128,
};

static void close_reading(struct tt_reading *reading) {
    if (reading)
        tt_reading_close(reading);
    free(reading);
}

static int open_reading(const struct tt_watch *watch, struct tt_reading **reading) {
    *reading = malloc(sizeof **reading);
    return *reading ? tt_reading_open(*reading, watch->pid, watch->path) : tt_error_no_memory();
}

static int read_taken(struct tt_watch *watch) {
    struct tt_reading *reading = watch->reading;
    struct tt_scoreboard *board = &watch->board;
    int status = tt_scorer_read(&watch->scorer);
    watch->scorer.counts_losses = true;
    board->missed_events += reading->horizon.missed_events;
    reading->horizon.missed_events = 0;
    board->dropped_events = tt_reading_dropped_events(reading);
    if (!reading->has_ended) {
        tt_time now = tt_time_add(tt_reading_time(reading, reading->moment.ticks), watch->scorer.offset);
        board->now = now > 0 ? now : 0;
        board->zero_wall_ns = reading->moment.wall_ns - board->now / TT_TIME_PER_NS;
    }
    return status;
}

static int start_scoring(struct tt_watch *watch, struct tt_cursor *cursor) {
    if (tt_scorer_open(&watch->scorer, &watch->board, cursor))
        return -ENOMEM;
    tt_scorer_find_start(&watch->scorer);
    watch->board.zero_wall_ns = cursor->trace->start_wall_ns;
    return 0;
}

static bool are_one_run(const struct tt_reading *a, const struct tt_reading *b) {
    for (size_t i = 0; i < b->attachment->pools.count; i++)
        if (b->attachment->pools.items[i]->id == a->attachment->pools.items[0]->id)
            return true;
    return false;
}

/* The live file may have been removed, or the process may be exiting. The old reading then goes on. */
static int renew(struct tt_watch *watch) {
    struct tt_reading *old = watch->reading, *fresh;
    if (open_reading(watch, &fresh) || !are_one_run(old, fresh) || tt_reading_take(fresh) || !fresh->cursor) {
        close_reading(fresh);
        return 0;
    }
    tt_time counted_until = watch->board.now, seam = tt_reading_time(fresh, old->moment.ticks);
    tt_scorer_close(&watch->scorer);
    close_reading(old);
    watch->reading = fresh;
    watch->renewals++;
    if (tt_scoreboard_sweep(&watch->board) || tt_scorer_open(&watch->scorer, &watch->board, fresh->cursor))
        return -ENOMEM;
    watch->scorer.offset = tt_time_subtract(counted_until, seam);
    watch->scorer.counted_until = counted_until;
    watch->scorer.counts_losses = true;
    return read_taken(watch);
}

static bool needs_renewal(const struct tt_watch *watch) {
    return tt_scorer_burden(&watch->scorer) > 2 * watch->first_burden + watch->slack ||
           tt_scorer_cursor_options(watch->reading->trace) != watch->reading->cursor_options;
}

int tt_watch_update(struct tt_watch *watch) {
    if (watch->board.state != TT_SCOREBOARD_LIVE)
        return 0;
    int status = tt_reading_take(watch->reading);
    struct tt_cursor *cursor = watch->reading->cursor;
    bool is_first = !watch->scorer.cursor;
    if (!status && cursor) {
        status = is_first ? start_scoring(watch, cursor) : 0;
        status = status ? status : read_taken(watch);
    }
    if (!status && cursor && !watch->reading->has_ended) {
        bool is_due = !is_first && needs_renewal(watch);
        status = is_due ? renew(watch) : 0;
        if (!status && (is_first || is_due))
            watch->first_burden = tt_scorer_burden(&watch->scorer);
    }
    if (watch->reading->has_ended)
        watch->board.state = TT_SCOREBOARD_ENDED;
    watch->next_take_ns = tt_clock_raw_ns() + TAKE_NS;
    return status;
}

int tt_watch_poll(struct tt_watch *watch) {
    if (watch->board.state != TT_SCOREBOARD_LIVE)
        return STILL_POLL_MS;
    uint64_t now_ns = tt_clock_raw_ns();
    size_t held_before = watch->reading->horizon.held.count;
    int is_behind = tt_reading_gather(watch->reading, now_ns);
    if (is_behind < 0)
        return tt_error_no_memory();
    size_t held = watch->reading->horizon.held.count;
    if (now_ns < watch->next_take_ns && held < MOST_BLOCKS_HELD)
        return is_behind ? 0 : held > held_before ? BUSY_POLL_MS : IDLE_POLL_MS;
    return tt_watch_update(watch);
}

int tt_watch_open(struct tt_watch *watch, pid_t pid, const char *path) {
    *watch = (struct tt_watch){.slack = SLACK, .pid = pid, .path = path};
    int status = open_reading(watch, &watch->reading);
    if (status)
        return status;
    const struct tt_process_info *info = &watch->reading->attachment->pools.items[0]->info;
    snprintf(watch->board.title, sizeof watch->board.title, "%.*s, pid %u", (int)sizeof info->name,
             info->name, path ? info->pid : (uint32_t)pid);
    return tt_watch_update(watch);
}

int tt_watch_open_saved(struct tt_watch *watch, struct tt_cursor *cursor, const char *name) {
    *watch = (struct tt_watch){.board.state = TT_SCOREBOARD_SAVED};
    snprintf(watch->board.title, sizeof watch->board.title, "%s", name);
    int status = tt_cursor_start(cursor, tt_scorer_cursor_options(cursor->trace));
    status = status ? status : start_scoring(watch, cursor);
    status = status ? status : tt_scorer_read(&watch->scorer);
    tt_scorer_close(&watch->scorer);
    return status;
}

void tt_watch_close(struct tt_watch *watch) {
    tt_scorer_close(&watch->scorer);
    close_reading(watch->reading);
    tt_scoreboard_free(&watch->board);
}
