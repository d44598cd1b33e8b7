#include "top/scoreboard.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

/* Returns the row's place, or -ENOMEM. There is then room for the row, if it is new. */
static int find_place(struct tt_scoreboard *board, bool is_request, const char *name) {
    char *key;
    int length = asprintf(&key, "%c%s", is_request ? 'r' : 's', name);
    if (length < 0)
        return tt_error_no_memory();
    int place = tt_array_reserve(&board->rows, board->rows.count + 1)
                    ? tt_intern_add(&board->keys, key, length)
                    : -ENOMEM;
    free(key);
    return place;
}

static void put_row(struct tt_scoreboard *board, struct tt_scoreboard_row *row) {
    row->name = board->keys.keys.items[board->rows.count].bytes + 1;
    board->rows.items[board->rows.count++] = row;
}

static void free_row(struct tt_scoreboard_row *row) {
    tt_seconds_free(&row->seconds);
    free(row);
}

struct tt_scoreboard_row *tt_scoreboard_row(struct tt_scoreboard *board, bool is_request, const char *name) {
    struct tt_scoreboard_row *row = calloc(1, sizeof *row);
    int place = row ? find_place(board, is_request, name) : tt_error_no_memory();
    if (place < 0 || (size_t)place < board->rows.count) {
        free(row);
        return place < 0 ? NULL : board->rows.items[place];
    }
    row->is_request = is_request;
    put_row(board, row);
    return row;
}

int tt_scoreboard_sweep(struct tt_scoreboard *board) {
    struct tt_intern old_keys = board->keys;
    size_t count = board->rows.count;
    int64_t oldest = board->now / TT_SECOND - TT_SECONDS_KEPT + 1;
    int status = 0;
    board->keys = (struct tt_intern){0};
    board->rows.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct tt_scoreboard_row *row = board->rows.items[i];
        bool stays = !status && tt_seconds_has_any(&row->seconds, oldest, INT64_MAX);
        if (stays && find_place(board, row->is_request, row->name) < 0)
            status = -ENOMEM;
        if (stays && !status)
            put_row(board, row);
        else
            free_row(row);
    }
    tt_intern_free(&old_keys);
    return status;
}

static int64_t period_of(tt_time time) {
    return time / TT_SECOND / TT_SCOREBOARD_PERIOD;
}

bool tt_scoreboard_wants(const struct tt_scoreboard *board, tt_time end, tt_time took) {
    const struct tt_scoreboard_period *period = &board->periods[period_of(end) % TT_SCOREBOARD_PERIODS];
    if (period->number != period_of(end))
        return period->number < period_of(end);
    return period->count < TT_SCOREBOARD_SLOWEST || took > period->slowest[TT_SCOREBOARD_SLOWEST - 1]->took;
}

static void empty_period(struct tt_scoreboard_period *period) {
    while (period->count)
        tt_story_free(period->slowest[--period->count]);
}

static void remove_inner(struct tt_scoreboard_period *period, const struct tt_story *outer) {
    size_t left = 0;
    for (size_t i = 0; i < period->count; i++) {
        struct tt_story *story = period->slowest[i];
        if (story->begin >= outer->begin && story->end <= outer->end && !strcmp(story->thread, outer->thread))
            tt_story_free(story);
        else
            period->slowest[left++] = story;
    }
    period->count = left;
}

void tt_scoreboard_add_story(struct tt_scoreboard *board, struct tt_story *story, bool replaces_inner) {
    struct tt_scoreboard_period *period = &board->periods[period_of(story->end) % TT_SCOREBOARD_PERIODS];
    if (period->number != period_of(story->end))
        empty_period(period);
    period->number = period_of(story->end);
    for (int i = 0; replaces_inner && i < TT_SCOREBOARD_PERIODS; i++)
        remove_inner(&board->periods[i], story);
    if (period->count == TT_SCOREBOARD_SLOWEST)
        tt_story_free(period->slowest[--period->count]);
    size_t place = period->count++;
    for (; place && period->slowest[place - 1]->took < story->took; place--)
        period->slowest[place] = period->slowest[place - 1];
    period->slowest[place] = story;
    story->serial = ++board->stories;
}

void tt_scoreboard_free(struct tt_scoreboard *board) {
    for (size_t i = 0; i < board->rows.count; i++)
        free_row(board->rows.items[i]);
    for (int i = 0; i < TT_SCOREBOARD_PERIODS; i++)
        empty_period(&board->periods[i]);
    free(board->rows.items);
    tt_intern_free(&board->keys);
}
