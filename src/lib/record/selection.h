/* The selection: the patterns that say which sites are on. They come by the pool's board (format/board.h),
 * from the settings or from another process. The first thread to hear the bell puts them in force and parks
 * every site; each is then judged at its next hit, by the thread that hits it. Safe in a signal handler.
 *
 * The general path listens for the bell, and so does every hit of a site that is off. A site that is on does
 * not, so a poster also spoils the high stamp of each open block, which sends its next event down the general
 * path. */
#ifndef TT_RECORD_SELECTION_H
#define TT_RECORD_SELECTION_H

#include "format/board.h"
#include "record/parking.h"
#include "record/pool.h"

/* The pool's; or without a pool, one that always rings. */
extern const uint32_t *tt_selection_bell __attribute__((visibility("hidden")));

static inline bool tt_selection_is_ringing(void) {
    return __atomic_load_n(__atomic_load_n(&tt_selection_bell, __ATOMIC_ACQUIRE), __ATOMIC_RELAXED);
}

/* Whether the latest post is in force for every thread. */
bool tt_selection_has_answered(struct tt_pool *pool);

/* Waits for nobody: if another thread or the loader is in the way, the bell goes on ringing. */
void tt_selection_hear(struct tt_pool *pool);

/* These two need the process's lock. `pool` is NULL before the first event, and `patterns` has been checked.
 * The first returns false if there is no memory. The second is for a new pool that no other thread has yet.
 */
bool tt_selection_post(struct tt_pool *pool, const char *patterns);
void tt_selection_start(struct tt_pool *pool);

/* In a forked child. Returns whether a site that is off may be reading the old pool's bell. */
bool tt_selection_leave_pool(void);

/* Whoever writes a site's entry takes the version before it judges, and parks the site if it is stale after
 * the write. */
uint32_t tt_selection_version(void);
bool tt_selection_is_stale(uint32_t version);
bool tt_selection_allows(const struct TimeTraceDetail_site *site, const char *format);

/* From this call on, the sites that have this empty text as their file count as off. They end, enter and
 * leave requests, and each hit must then ask whether its request is off. The caller parks those sites. */
extern const char tt_selection_watched_file[] __attribute__((visibility("hidden")));
void tt_selection_watch_requests(void);

#endif
