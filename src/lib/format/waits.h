/* The records of waits, and of the turns of event loops. Each structure is what follows its record's tag, and
 * is copied to and from the words with memcpy. */
#ifndef TT_FORMAT_WAITS_H
#define TT_FORMAT_WAITS_H

#include "format/layout.h"

#define TT_RECORD_PART struct __attribute__((packed, aligned(4)))
#define TT_WORDS_OF(type) ((uint32_t)(sizeof(type) / sizeof(uint32_t)))

enum { TT_WAIT_MOST_FRAMES = 32, TT_WAIT_MOST_TEXT = 255 };

enum tt_wait_kind {
    TT_WAIT_LOCK,      /* a mutex or a read-write lock */
    TT_WAIT_CONDITION, /* a condition variable or a semaphore */
    TT_WAIT_JOIN,
    TT_WAIT_SLEEP,
    TT_WAIT_IO,   /* a read, a write or a sync */
    TT_WAIT_POLL, /* poll, select or epoll */
};

enum tt_wait_flag { TT_WAIT_IDLE = 1, TT_WAIT_UNFINISHED = 2, TT_WAIT_HAS_OTHERS = 4, TT_WAIT_KEPT = 8 };

/* The second byte of the flags: how many 256ths of the wait came after the other thread had let go. */
enum { TT_WAIT_AFTERMATH_SHIFT = 8, TT_WAIT_AFTERMATH_PARTS = 256 };

#define TT_WAIT_LOCATED (UINT64_C(1) << 63)

/* TT_RECORD_WAIT. The object's name may follow, as text. */
TT_RECORD_PART tt_wait_record {
    uint64_t from, to;
    uint64_t object; /* its address, or its location plus TT_WAIT_LOCATED; or 0 */
    uint32_t site;   /* the number of a TT_RECORD_WAIT_SITE */
    uint32_t other;  /* the holder's or waker's thread id, or 0 */
    uint32_t flags;  /* enum tt_wait_flag, and the aftermath */
};

enum { TT_WAIT_MOST_WORDS = TT_WORDS_OF(struct tt_wait_record) + (TT_WAIT_MOST_TEXT + 1) / 4 };

/* A pool of waits says the last two by its blocks. A file that holds the program's events in the same blocks
 * needs the flags. */
enum tt_turn_flag { TT_TURN_BEGINS = 1, TT_TURN_KEPT = 2, TT_TURN_AFTER_GAP = 4 };

/* TT_RECORD_TURN: a turn begins or ends. */
TT_RECORD_PART tt_turn_record {
    uint64_t ticks;
    uint32_t flags; /* enum tt_turn_flag */
};

/* TT_RECORD_WAIT_SITE: a call, from one stack. The locations (code.h) of its calls follow, innermost first.
 */
TT_RECORD_PART tt_wait_site_record {
    uint32_t number; /* from 1 within the process */
    uint32_t kind;   /* enum tt_wait_kind */
    char call[32];   /* terminated */
};

/* TT_RECORD_WAIT_STACK: what a site's locations were found to be. */
TT_RECORD_PART tt_wait_stack_record {
    uint32_t site, stack;
};

/* TT_RECORD_WAIT_OBJECT is a wait's object, and then its symbol as text. */

/* TT_RECORD_WAIT_THREAD: a thread that waits refer to, which may have no blocks. Its name follows. */
TT_RECORD_PART tt_wait_thread_record {
    uint32_t tid;
};

/* TT_RECORD_WAITING: a thread's *post*, which says what it is waiting in just now. Unlike any other record it
 * changes, so only a live pool's means anything. */
struct tt_waiting_record {
    uint64_t from; /* 0 between waits; stored last */
    uint64_t object;
    uint32_t tid; /* 0 if no thread has this post */
    uint32_t thread, site, other, flags;
    int32_t fd; /* or -1 */
};

/* It starts at the first of the record's words that is aligned for it. */
enum { TT_WAITING_WORDS = 1 + TT_WORDS_OF(struct tt_waiting_record) };

static inline struct tt_waiting_record *tt_waiting_record_in(const uint32_t *words) {
    return (struct tt_waiting_record *)(words + (uintptr_t)words / sizeof *words % 2);
}

#endif
