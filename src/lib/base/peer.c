#include "base/peer.h"

/* The loader leaves it null unless the hooks are there, so nothing has to be looked up. */
extern const struct tt_peer TT_PEER_SYMBOL __attribute__((weak, visibility("default")));

__attribute__((weak)) bool tt_is_companion;

const void *tt_peer_address(void) {
    return &TT_PEER_SYMBOL;
}

void tt_peer_look_away(void) {
    if (&TT_PEER_SYMBOL)
        TT_PEER_SYMBOL.count_depth(1);
}

void tt_peer_look_back(void) {
    if (&TT_PEER_SYMBOL)
        TT_PEER_SYMBOL.count_depth(-1);
}

void tt_peer_lock_unseen(pthread_mutex_t *mutex) {
    tt_peer_look_away();
    pthread_mutex_lock(mutex);
    tt_peer_look_back();
}

void tt_peer_keep(uint64_t from, uint64_t to) {
    if (&TT_PEER_SYMBOL && !tt_is_companion)
        TT_PEER_SYMBOL.keep(from, to);
}
