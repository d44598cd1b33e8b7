#include "top/listing.h"

#include <errno.h>
#include <stdlib.h>

const char *const tt_sort_names[TT_SORTS] = {"name", "rate", "median", "p99", "max"};

static int64_t figure_of(const struct tt_figures *figures, enum tt_sort sort) {
    const int64_t all[TT_SORTS] = {0, (int64_t)figures->count, figures->median, figures->p99, figures->max};
    return all[sort];
}

static int compare_rows(const void *left, const void *right, void *context) {
    const struct tt_listed_row *a = left, *b = right;
    const struct tt_choice *choice = context;
    int64_t of_a = figure_of(&a->figures, choice->sort), of_b = figure_of(&b->figures, choice->sort);
    int order = (of_a < of_b) - (of_a > of_b);
    order = order ? order : strcmp(a->row->name, b->row->name);
    order = order ? order : b->row->is_request - a->row->is_request;
    return choice->is_reversed ? -order : order;
}

static int compare_stories(const void *left, const void *right) {
    const struct tt_story *a = *(const struct tt_story *const *)left,
                          *b = *(const struct tt_story *const *)right;
    if (a->took != b->took)
        return a->took > b->took ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void list_stories(struct tt_listing *listing, const struct tt_scoreboard *board, const char *filter) {
    listing->story_count = 0;
    for (int i = 0; i < TT_SCOREBOARD_PERIODS; i++) {
        for (size_t j = 0; j < board->periods[i].count; j++) {
            const struct tt_story *story = board->periods[i].slowest[j];
            bool is_recent = story->end > board->now - TT_SECONDS_KEPT * TT_SECOND;
            if (is_recent && (strcasestr(story->message, filter) || strcasestr(story->name, filter)))
                listing->stories[listing->story_count++] = story;
        }
    }
    qsort(listing->stories, listing->story_count, sizeof(const struct tt_story *), compare_stories);
    listing->story_count =
        listing->story_count < TT_SCOREBOARD_SLOWEST ? listing->story_count : TT_SCOREBOARD_SLOWEST;
}

int tt_listing_make(struct tt_listing *listing, const struct tt_scoreboard *board,
                    const struct tt_choice *choice) {
    int64_t last = board->now / TT_SECOND, first = last - TT_SCOREBOARD_WINDOW + 1;
    listing->window =
        board->now - (first * TT_SECOND > board->whole_since ? first * TT_SECOND : board->whole_since);
    listing->rows.count = 0;
    if (!tt_array_reserve(&listing->rows, board->rows.count + 1))
        return -ENOMEM;
    for (size_t i = 0; i < board->rows.count; i++) {
        const struct tt_scoreboard_row *row = board->rows.items[i];
        if (tt_seconds_has_any(&row->seconds, last - TT_SECONDS_KEPT + 1, last) &&
            strcasestr(row->name, choice->filter))
            listing->rows.items[listing->rows.count++] =
                (struct tt_listed_row){row, tt_seconds_figures(&row->seconds, first, last)};
    }
    qsort_r(listing->rows.items, listing->rows.count, sizeof *listing->rows.items, compare_rows,
            (void *)choice);
    list_stories(listing, board, choice->filter);
    return 0;
}
