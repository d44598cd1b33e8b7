/* Finds the entry with the least time, and then the least order, as a heap does. Its path through the tree is
 * known before any comparison, which makes it several times faster with many entries. A zeroed one is empty.
 */
#ifndef TT_TTRACE_TOURNAMENT_H
#define TT_TTRACE_TOURNAMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tt_contestant {
    int64_t time;
    uint64_t rank; /* its order, above 32 bits of its place */
};

struct tt_tournament {
    struct tt_contestant *tree; /* the winner is at 1, and the places start at `size` */
    void **items;               /* by place; NULL where it is vacant */
    uint32_t *vacant;
    size_t size, count;
};

static inline void *tt_tournament_winner(const struct tt_tournament *tournament) {
    return tournament->items[(uint32_t)tournament->tree[1].rank];
}

static inline bool tt_contestant_wins(struct tt_contestant a, struct tt_contestant b) {
    return a.time - (a.rank < b.rank) < b.time;
}

/* With masks, since a branch here is mispredicted half the time. */
static inline void tt_tournament_replay(struct tt_tournament *tournament, struct tt_contestant best) {
    struct tt_contestant *tree = tournament->tree;
    size_t at = tournament->size + (uint32_t)best.rank;
    for (tree[at] = best; at > 1; tree[at /= 2] = best) {
        struct tt_contestant other = tree[at ^ 1];
        int64_t loses = -(int64_t)tt_contestant_wins(other, best);
        best.time ^= (best.time ^ other.time) & loses;
        best.rank ^= (best.rank ^ other.rank) & (uint64_t)loses;
    }
}

/* Times lie strictly between INT64_MIN and INT64_MAX. */
static inline void tt_tournament_retime_winner(struct tt_tournament *tournament, int64_t time) {
    tt_tournament_replay(tournament, (struct tt_contestant){time, tournament->tree[1].rank});
}

/* Returns 0 or -ENOMEM. */
int tt_tournament_add(struct tt_tournament *tournament, int64_t time, uint32_t order, void *item);
void tt_tournament_remove_winner(struct tt_tournament *tournament);

/* Frees the items too, and leaves it empty. */
void tt_tournament_free(struct tt_tournament *tournament);

#endif
