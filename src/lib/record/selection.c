#include "record/selection.h"

#include <string.h>

#include "base/signals.h"
#include "clock/clock.h"
#include "format/published.h"
#include "record/arena.h"
#include "record/catalog.h"
#include "record/heritage.h"
#include "record/roster.h"

_Static_assert(TT_BOARD_OFFSET + sizeof(struct tt_board) <= TT_PUBLISHED_OFFSET,
               "they share the header block");

const char tt_selection_watched_file[] = "";

static const uint32_t always_ringing = 1;
const uint32_t *tt_selection_bell = &always_ringing;

/* Its lowest bit is set while a thread is hearing, and is the lock of all that it changes. */
static uint32_t version;
enum { HEARING = 1, ONE_CHANGE = 2 };

/* Lists stay in the arena, since a thread may still be judging by an old one. NULL is an empty list. */
static const char *in_force, *waiting_for_pool;
static const char *noted; /* the latest in the pool's catalog */
static bool is_parking_owed, watches_requests;

static const char *lasting_copy(const char *patterns) {
    size_t size = strlen(patterns) + 1;
    char *copy = tt_arena_take(size);
    return copy ? memcpy(copy, patterns, size) : NULL;
}

static void write_board(struct tt_board *board, const char *patterns) {
    for (size_t i = 0, length = strlen(patterns); i <= length; i++)
        __atomic_store_n(&board->patterns[i], patterns[i], __ATOMIC_RELAXED);
    __atomic_store_n(&board->checksum, tt_board_checksum(patterns), __ATOMIC_RELAXED);
    /* Pairs with the acquire in answer(). */
    __atomic_fetch_add(&board->posts, 1, __ATOMIC_RELEASE);
    __atomic_store_n(&board->bell, 1, __ATOMIC_SEQ_CST);
}

/* Returns NULL if a poster is in the middle of it, or has died there. */
static const char *read_board(const struct tt_board *board) {
    static char copy[sizeof board->patterns]; /* too large for a signal handler's stack */
    for (size_t i = 0; i < TT_MAX_PATTERNS; i++)
        copy[i] = __atomic_load_n(&board->patterns[i], __ATOMIC_RELAXED);
    return tt_board_checksum(copy) == __atomic_load_n(&board->checksum, __ATOMIC_RELAXED) ? copy : NULL;
}

static void note(struct tt_pool *pool, const char *patterns) {
    struct tt_selection_record record = {TimeTraceClock_now(), (int64_t)tt_clock_wall_ns()};
    struct tt_catalog_entry entry;
    size_t size = strlen(patterns) + 1;
    uint32_t *words = tt_catalog_reserve(pool, tt_words_for(sizeof record + size), &entry);
    if (!words) {
        tt_pool_flag(pool, TT_PROCESS_SITES_FULL);
        return;
    }
    memcpy(mempcpy(words, &record, sizeof record), patterns, size);
    tt_catalog_commit(entry, TT_RECORD_SELECTION);
}

/* Returns false if it must be tried again. */
static bool answer(struct tt_pool *pool, struct tt_board *board) {
    uint32_t posts = __atomic_load_n(&board->posts, __ATOMIC_ACQUIRE);
    const char *posted = read_board(board);
    if (posted && strcmp(posted, in_force ? in_force : "") != 0) {
        if (!(posted = lasting_copy(posted)))
            return false;
        is_parking_owed = true;
        __atomic_store_n(&in_force, posted, __ATOMIC_SEQ_CST);
    }
    if (in_force && noted != in_force)
        note(pool, noted = in_force);
    /* Pairs with the fence in tt_selection_is_stale(): an entry's writer sees this change, or is seen here.
     */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    enum tt_parking_outcome outcome = is_parking_owed ? tt_roster_park_all() : TT_PARKED_ALL;
    if (outcome == TT_PARKING_POSTPONED)
        return false;
    if (outcome == TT_PARKED_LASTING)
        tt_catalog_add_text(
            pool, TT_RECORD_NOTE, TT_NOTE_LOSS,
            "sites in shared objects that had been hit were not switched, since this process was "
            "forked from one with threads; set TIMETRACE_SITES at its start");
    is_parking_owed = false;
    __atomic_store_n(&board->answered, posts, __ATOMIC_RELEASE);
    return true;
}

bool tt_selection_has_answered(struct tt_pool *pool) {
    const struct tt_board *board = tt_board_of(pool->blocks);
    return __atomic_load_n(&board->answered, __ATOMIC_ACQUIRE) ==
           __atomic_load_n(&board->posts, __ATOMIC_RELAXED);
}

void tt_selection_hear(struct tt_pool *pool) {
    sigset_t signals;
    if (__atomic_load_n(&version, __ATOMIC_RELAXED) & HEARING)
        return;
    tt_signals_block(&signals);
    /* A signal handler may have forked since the caller found its pool. */
    bool is_ours =
        tt_pool_is_ours(pool) && __atomic_load_n(&tt_selection_bell, __ATOMIC_RELAXED) != &always_ringing;
    if (is_ours && !(__atomic_fetch_or(&version, HEARING, __ATOMIC_SEQ_CST) & HEARING)) {
        struct tt_board *board = tt_board_of(pool->blocks);
        if (__atomic_exchange_n(&board->bell, 0, __ATOMIC_SEQ_CST) && !answer(pool, board))
            __atomic_store_n(&board->bell, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&version, HEARING, __ATOMIC_SEQ_CST);
    }
    tt_signals_restore(&signals);
}

bool tt_selection_post(struct tt_pool *pool, const char *patterns) {
    if (!pool)
        return (waiting_for_pool = lasting_copy(patterns));
    write_board(tt_board_of(pool->blocks), patterns);
    return true;
}

void tt_selection_start(struct tt_pool *pool) {
    struct tt_board *board = tt_board_of(pool->blocks);
    const char *patterns = waiting_for_pool ? waiting_for_pool : in_force;
    board->magic = TT_BOARD_MAGIC;
    if (patterns)
        write_board(board, patterns);
    __atomic_store_n(&tt_selection_bell, &board->bell, __ATOMIC_RELEASE);
    if (patterns) {
        tt_selection_hear(pool);
        /* A forked child's sites that are off would never reach its catalog, and could not be listed. */
        tt_heritage_adopt_all(pool);
    }
    waiting_for_pool = NULL;
}

bool tt_selection_leave_pool(void) {
    __atomic_store_n(&tt_selection_bell, &always_ringing, __ATOMIC_RELEASE);
    if (__atomic_load_n(&version, __ATOMIC_RELAXED) & HEARING)
        __atomic_fetch_add(&version, HEARING, __ATOMIC_SEQ_CST);
    noted = NULL;
    return in_force;
}

uint32_t tt_selection_version(void) {
    return __atomic_load_n(&version, __ATOMIC_ACQUIRE);
}

bool tt_selection_is_stale(uint32_t earlier) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return earlier & HEARING || __atomic_load_n(&version, __ATOMIC_RELAXED) != earlier;
}

bool tt_selection_allows(const struct TimeTraceDetail_site *site, const char *format) {
    const char *patterns = __atomic_load_n(&in_force, __ATOMIC_ACQUIRE);
    if (!patterns || tt_site_kind_is_unshown(site->kind))
        return true;
    if (site->kind >= TT_SITE_REQUEST_END && site->kind <= TT_SITE_REQUEST_LEAVE)
        return site->file != tt_selection_watched_file ||
               !__atomic_load_n(&watches_requests, __ATOMIC_RELAXED);
    return tt_patterns_allow(patterns, &(struct tt_site_names){format, site->file, site->line});
}

void tt_selection_watch_requests(void) {
    __atomic_store_n(&watches_requests, true, __ATOMIC_RELAXED);
    __atomic_fetch_add(&version, ONE_CHANGE, __ATOMIC_SEQ_CST);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
