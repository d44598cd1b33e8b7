/* The structures of a .ttrace file, which are also those of a recorder's memory. docs/format.md describes
 * them. Everything is little-endian. */
#ifndef TT_FORMAT_LAYOUT_H
#define TT_FORMAT_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/anchor.h"

/* "\x89TTRACE\n" */
#define TT_MAGIC UINT64_C(0x0a45434152545489)

enum {
    TT_FORMAT_VERSION = 2,
    TT_BLOCK_SIZE = 4096,
    TT_BLOCK_WORDS = 1008,
    TT_MAX_FORMAT = 2048, /* bytes of a site's format */
    TT_MAX_FILE_NAME = 512,
    TT_MAX_THREAD_NAME = 63,
    TT_MAX_COUNTERS = 32,
    TT_MAX_KEEP = 256,
};

/* "LIVE", "SAVE" and "RING" */
enum tt_file_state { TT_FILE_LIVE = 0x4556494c, TT_FILE_SAVED = 0x45564153, TT_FILE_BOUNDED = 0x474e4952 };

/* The first TT_BLOCK_SIZE bytes. In a pool, board.h and published.h use some of the rest. */
struct tt_file_header {
    uint64_t magic;
    uint32_t version;
    uint32_t state;
    /* With this header. In a live file no later block has been touched; in a bounded one it is 0 until the
     * end. */
    uint32_t blocks_in_use;
    uint32_t catalog_mark; /* of a live file: changes with each record of its catalog */
};

enum tt_block_kind {
    TT_BLOCK_EVENTS = 1,
    TT_BLOCK_PROCESS,  /* a tt_process_info */
    TT_BLOCK_CATALOG,  /* sites, anchors, counter labels and notes */
    TT_BLOCK_SWITCHES, /* TT_RECORD_SWITCH records */
    TT_BLOCK_END,      /* the last block of a saved file; its first word is the number of blocks before it */
    TT_BLOCK_SAMPLES,  /* an observer's TT_RECORD_OBSERVED_SAMPLE records */
    TT_BLOCK_PUBLISHED = 11, /* only in a live pool: see published.h */
};

enum tt_block_flag {
    TT_BLOCK_FIRST = 1,      /* nothing came before it in its ring, or nothing since a reset */
    TT_BLOCK_SEALED = 2,     /* it will get no more records */
    TT_BLOCK_KEPT = 4,       /* its ring has passed it; it stays for a slow interval */
    TT_BLOCK_HELD = 8,       /* with TT_BLOCK_KEPT: all of it stays, not only its own thread's intervals */
    TT_BLOCK_OBSERVER = 128, /* its process watched the others from outside, and is no part of the trace */
};

struct tt_block {
    uint64_t sequence;   /* from 1 within its ring; 0 while the block holds nothing */
    uint32_t used;       /* words that are complete */
    uint32_t stamp_high; /* the writer's own: the high half of the latest stamp */
    uint32_t kind;
    uint32_t flags;
    uint64_t process; /* unique to one run of one process; 0 for a block about the whole file */
    uint64_t opened;  /* ticks; events take the high half of their stamps from here until a BASE record */
    uint32_t thread;  /* from 1 within the process */
    uint32_t tid;
    uint32_t ring;     /* within the thread */
    uint32_t resets;   /* how many there had been; a block from before the latest is stale */
    uint32_t checksum; /* in a saved file */
    uint32_t version;  /* in a live pool: odd while the header changes, and higher for each use */
    uint32_t words[TT_BLOCK_WORDS];
};

enum { TT_BLOCK_HEADER_SIZE = offsetof(struct tt_block, words) };
_Static_assert(sizeof(struct tt_block) == TT_BLOCK_SIZE, "a block is 4 KiB");

enum tt_process_flag {
    TT_PROCESS_FALLBACK_CLOCK = 1,
    TT_PROCESS_REUSED_BLOCKS = 2, /* blocks of exited threads were given to others */
    TT_PROCESS_POOL_FULL = 4,     /* a ring stayed short because of the memory setting */
    TT_PROCESS_NO_SPACE = 8,      /* the system would give no more memory or file space */
    TT_PROCESS_KEEP_CUT = 16,     /* a slow interval could not be kept in full */
    TT_PROCESS_SITES_FULL = 32,
    TT_PROCESS_HAS_SWITCHES = 64,
    TT_PROCESS_REQUESTS_FORGOTTEN =
        128, /* too many were open for all to be timed, so a slow one may be missed */
    TT_PROCESS_HAS_SAMPLES = 1 << 8,
    TT_PROCESS_HAS_WAITS = 1 << 10,
    TT_PROCESS_WAITS_ONLY = 1 << 11, /* the hooks' pool, beside any of the program's own */
    TT_PROCESS_HAS_CLOCKS = 1 << 15, /* its time of day is in CLOCKS or WALL records */
};

struct tt_process_info {
    uint32_t pid;
    uint32_t flags;
    uint32_t resets;
    uint32_t threads;   /* that have had a block */
    uint64_t dropped;   /* events since the last reset that could not be stored */
    double stated_rate; /* ticks a second, or 0 if the anchors tell */
    char boot_id[40], name[24], host[72], kernel[72], cpu_model[72]; /* terminated */
};

/* Every record starts with a tag: bit 31 if it is not an event, bit 30 if the stamp is the caller's, 10 bits
 * of length in words (the tag included), and 20 bits of site number or record kind. */
#define TT_TAG_RECORD UINT32_C(0x80000000)
#define TT_TAG_STAMPED UINT32_C(0x40000000)
enum { TT_END_SITE = 1, TT_FIRST_SITE = 2, TT_MAX_SITE = 0xfffff };

static inline uint32_t tt_tag_words(uint32_t tag) {
    return tag >> 20 & 0x3ff;
}

static inline uint32_t tt_tag_number(uint32_t tag) {
    return tag & TT_MAX_SITE;
}

static inline uint32_t tt_event_tag(uint32_t site, uint32_t words) {
    return words << 20 | site;
}

/* What follows the tag. A 64-bit value is two words, and text is terminated and padded with zeros. */
enum tt_record_kind {
    TT_RECORD_PENDING, /* in a catalog: still being written */

    /* In a block of events. GAP, OVERHEAD, COUNTS and STEP_COUNTS belong to the next event. */
    TT_RECORD_BASE,       /* the high half of later stamps */
    TT_RECORD_NAME,       /* the thread's name */
    TT_RECORD_RING_START, /* ticks: when the ring's first block was opened */
    TT_RECORD_GAP,        /* enum tt_gap */
    TT_RECORD_OVERHEAD,   /* ticks */
    TT_RECORD_COUNTS, /* mask of valid counters, their number, totals; perhaps then enabled and running times
                       */
    TT_RECORD_STEP_COUNTS, /* masks of counted, scaled and missed counters; counts since the last event */
    TT_RECORD_KEEP,        /* from, to, how many intervals a list holds, and the window */
    TT_RECORD_OFF_CPU,     /* from, to, and whether it was preempted */
    TT_RECORD_SAMPLE,    /* ticks, the nanoseconds that it stands for, a stack's number, whether it is kept */
    TT_RECORD_WAIT = 13, /* see waits.h, for the next too */
    TT_RECORD_TURN,
    TT_RECORD_CLOCKS = 23, /* an anchor, and after a jump of the clocks the one before it */

    /* In a catalog. */
    TT_RECORD_SITE = 32, /* number, enum tt_site_kind, types, line, format, file */
    TT_RECORD_ANCHOR,
    TT_RECORD_COUNTER,        /* index | enum tt_counter_role << 16, label */
    TT_RECORD_NOTE,           /* enum tt_note_kind, text */
    TT_RECORD_HAS_SWITCHES,   /* context switches were recorded for every process in the file */
    TT_RECORD_TEXT,           /* number, text */
    TT_RECORD_FRAME,          /* a tt_frame_record */
    TT_RECORD_TASK,           /* an observer's: a thread's id, and the number of its name */
    TT_RECORD_LAPSE,          /* enum tt_layer_source, and from when to when in CLOCK_MONOTONIC_RAW */
    TT_RECORD_WAIT_SITE = 43, /* see waits.h, for the next three too */
    TT_RECORD_WAIT_STACK,
    TT_RECORD_WAIT_OBJECT,
    TT_RECORD_WAIT_THREAD,
    TT_RECORD_MODULE, /* see code.h, for the next two too */
    TT_RECORD_MUTED,
    TT_RECORD_FUNCTION_NAME,
    TT_RECORD_SELECTION = 52,   /* call sites were switched: see patterns.h */
    TT_RECORD_HAS_DROPPED = 55, /* the file has dropped its oldest events, and a note says so */
    TT_RECORD_WALL,             /* ticks, and the wall clock then */
    TT_RECORD_WAITING = 71,     /* see waits.h */

    /* In blocks of their own. Their times are in CLOCK_MONOTONIC_RAW. */
    TT_RECORD_SWITCH = 64, /* pid, tid, whether it was preempted, and when it left the CPU and came back */
    TT_RECORD_OBSERVED_SAMPLE, /* pid, tid, a stack's number, the nanoseconds that it stands for, and when */
};

/* A stack, as its innermost frame. Stacks and texts are numbered from 1 within a process, and 0 is none. */
struct tt_frame_record {
    uint32_t number;
    uint32_t caller;             /* a lower number */
    uint32_t name, module, file; /* texts */
    uint32_t line, flags;
};

enum { TT_FRAME_SYSTEM = 1 };

enum tt_counter_role { TT_ROLE_OTHER, TT_ROLE_CYCLES, TT_ROLE_INSTRUCTIONS };

enum tt_site_kind {
    TT_SITE_POINT,
    TT_SITE_BEGIN,
    TT_SITE_VALUE,
    TT_SITE_TEXT_LINE,
    /* The events of the next three have a request's id before their arguments. */
    TT_SITE_REQUEST_BEGIN,
    TT_SITE_REQUEST_END,
    TT_SITE_REQUEST_ENTER,
    TT_SITE_REQUEST_LEAVE,
    TT_SITE_SCOPE,         /* a BEGIN whose end has its key */
    TT_SITE_REQUEST_SCOPE, /* a REQUEST_BEGIN after whose end the thread is back where it was */

    /* Of function hooks: see format/code.h. */
    TT_SITE_CALL = 14,
    TT_SITE_RETURN,
    TT_SITE_STRAY_RETURN, /* from code that was split from its function, so that only its frame tells which */
    TT_SITE_FUNCTION,     /* in an exported file: a SCOPE that is a function, with its name as its format */
    /* Markers for what was switched off, which readers follow and do not show: a BEGIN, and a REQUEST_END,
     * REQUEST_ENTER and REQUEST_LEAVE. */
    TT_SITE_UNSHOWN_BEGIN = 18,
    TT_SITE_UNSHOWN_END,
    TT_SITE_UNSHOWN_ENTER,
    TT_SITE_UNSHOWN_LEAVE,
};

static inline bool tt_site_kind_changes_request(uint32_t kind) {
    return kind >= TT_SITE_REQUEST_BEGIN && kind <= TT_SITE_REQUEST_LEAVE;
}

static inline bool tt_site_kind_is_unshown(uint32_t kind) {
    return kind >= TT_SITE_UNSHOWN_BEGIN && kind <= TT_SITE_UNSHOWN_LEAVE;
}

/* What the end of a scope holds, to name its begin. */
static inline uint32_t tt_span_key(uint32_t tag, uint64_t stamp) {
    return (uint32_t)stamp + tag * UINT32_C(0x9e3779b1);
}

static inline uint32_t tt_record_tag(enum tt_record_kind kind, uint32_t words) {
    return TT_TAG_RECORD | words << 20 | kind;
}

static inline uint32_t tt_words_for(size_t bytes) {
    return (uint32_t)((bytes + 3) / 4);
}

static inline uint64_t tt_get_wide(const uint32_t *words) {
    return words[0] | (uint64_t)words[1] << 32;
}

static inline uint32_t *tt_put_wide(uint32_t *words, uint64_t value) {
    words[0] = (uint32_t)value;
    words[1] = (uint32_t)(value >> 32);
    return words + 2;
}

#endif
