#include "ttrace/tournament.h"

#include <stdlib.h>

#include "base/error.h"

static void release(struct tt_tournament *tournament) {
    free(tournament->tree);
    free(tournament->items);
    free(tournament->vacant);
    *tournament = (struct tt_tournament){0};
}

/* Every place is taken when this is called. */
static int grow(struct tt_tournament *old) {
    size_t size = old->size ? 2 * old->size : 1;
    struct tt_tournament bigger = {calloc(2 * size, sizeof *bigger.tree), calloc(size, sizeof *bigger.items),
                                   calloc(size, sizeof *bigger.vacant), size, old->count};
    if (!bigger.tree || !bigger.items || !bigger.vacant) {
        release(&bigger);
        return tt_error_no_memory();
    }
    for (size_t place = 0; place < size; place++) {
        bigger.tree[size + place] =
            place < old->size ? old->tree[old->size + place] : (struct tt_contestant){INT64_MAX, place};
        bigger.items[place] = place < old->size ? old->items[place] : NULL;
        bigger.vacant[place] = (uint32_t)place;
    }
    for (size_t at = size - 1; at > 0; at--)
        bigger.tree[at] =
            bigger.tree[2 * at + tt_contestant_wins(bigger.tree[2 * at + 1], bigger.tree[2 * at])];
    struct tt_tournament smaller = *old;
    *old = bigger;
    release(&smaller);
    return 0;
}

/* The vacant places are vacant[count] and those after it. */
int tt_tournament_add(struct tt_tournament *tournament, int64_t time, uint32_t order, void *item) {
    if (tournament->count == tournament->size && grow(tournament))
        return -ENOMEM;
    uint32_t place = tournament->vacant[tournament->count++];
    tournament->items[place] = item;
    tt_tournament_replay(tournament, (struct tt_contestant){time, (uint64_t)order << 32 | place});
    return 0;
}

void tt_tournament_remove_winner(struct tt_tournament *tournament) {
    uint32_t place = tournament->vacant[--tournament->count] = (uint32_t)tournament->tree[1].rank;
    tournament->items[place] = NULL;
    tt_tournament_retime_winner(tournament, INT64_MAX);
}

void tt_tournament_free(struct tt_tournament *tournament) {
    for (size_t place = 0; place < tournament->size; place++)
        free(tournament->items[place]);
    release(tournament);
}
