/* What this copy of the library tells the hooks of `run --waits`, if they are loaded: which calls are its
 * own, and which stretches of time to keep. The hooks hold a private copy of the library, the *companion*,
 * whose release may differ from this one's. Safe in a signal handler. */
#ifndef TT_BASE_PEER_H
#define TT_BASE_PEER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct tt_peer {
    void (*count_depth)(int more); /* of the calling thread, in the library */
    void (*keep)(uint64_t from, uint64_t to);
};

#define TT_PEER_SYMBOL TimeTraceWaits_peer_v1

/* True only in the hooks, whose definition takes the place of the library's. */
extern bool tt_is_companion;

/* An address in the hooks, or NULL if they are not loaded. */
const void *tt_peer_address(void);

/* Around calls that the hooks are not to record. They nest. */
void tt_peer_look_away(void);
void tt_peer_look_back(void);

/* Takes a lock of the library's own in that way. */
void tt_peer_lock_unseen(pthread_mutex_t *mutex);

/* For a request or an interval that is among the slowest. */
void tt_peer_keep(uint64_t from, uint64_t to);

#endif
