/* The inside of a source of blocks. It is made in three steps: every block is looked at once (collect.c), the
 * blocks of events are put in order and checked for holes (index.c), and then they are merged (merge.c). */
#ifndef TT_TTRACE_BLOCKS_H
#define TT_TTRACE_BLOCKS_H

#include "base/heap.h"
#include "format/block.h"
#include "read/source.h"
#include "ttrace/tournament.h"

struct tt_numbered_site {
    uint32_t number;
    uint32_t least_words; /* of an event; UINT32_MAX if it has strings and must be checked in full */
    const struct tt_site *site;
};

/* A process, as the file knows it. */
struct tt_owner {
    struct tt_process *process;
    struct tt_process_info info;
    uint32_t resets; /* the most that any of its blocks tells of */
    uint32_t threads_seen;
    TT_ARRAY(struct tt_numbered_site) sites; /* sorted by number, once indexed */
    TT_ARRAY(struct tt_anchor) anchors;
    struct tt_anchor anchor;
    uint8_t counter_places[TT_MAX_COUNTERS]; /* in the trace's labels, plus one */
};

struct tt_span_of_ticks {
    uint64_t from, to;
};

/* A thread's counters as of its previous event. */
struct tt_counter_totals {
    uint32_t valid;
    bool has_times;
    uint64_t counts[TT_MAX_COUNTERS], enabled[TT_MAX_COUNTERS], running[TT_MAX_COUNTERS];
};

/* A thread, as the file knows it. */
struct tt_lane {
    struct tt_owner *owner;
    struct tt_thread *thread;

    /* While merging. A hole is a stretch that one of the thread's rings has lost; events of its other rings
     * that fall in it stand alone. */
    int open_holes;
    uint8_t gap;
    struct tt_counter_totals *totals;

    uint32_t tid;
    uint64_t first_ticks, last_ticks;
    TT_ARRAY(struct tt_span_of_ticks) kept; /* its slowest intervals */
    int holes_at_start;
};

/* How far a ring has got at the start of a block. */
struct tt_ring_position {
    uint64_t latest;   /* the highest stamp that the clock gave */
    uint64_t previous; /* the sort key of the last event */
    bool has_previous;
    uint8_t gap; /* that no event in the right place has carried yet */
};

enum tt_entry_kind { TT_ENTRY_EVENTS, TT_ENTRY_SWITCHES, TT_ENTRY_HOLE_START };

struct tt_entry {
    uint64_t offset, sequence;
    uint32_t owner, thread, ring, resets, used, flags, checksum;
    uint32_t item_count;
    uint8_t kind;
    uint8_t gap_before; /* it ends a hole */
    bool opens_hole;
    struct tt_lane *lane;
    struct tt_ring_position position;
    uint64_t first_key;
};

enum tt_item_flag {
    TT_ITEM_KEPT = 1,
    TT_ITEM_HIDDEN = 2, /* in a kept block, and outside every kept interval */
    TT_ITEM_ENDS_HOLE = 4,
    TT_ITEM_FROM_CLOCK = 8,
    TT_ITEM_PLAIN =
        16, /* an event that is none of the first three, has no prefix, and whose key is its stamp */
};

/* An event in a block. The offsets are in words; those of its prefixes are 0 if absent, or else of the word
 * after their tags. */
struct tt_item {
    uint64_t ticks;
    uint64_t key; /* for sorting: its stamp, unless the clock had stepped back */
    uint16_t at, counts_at, overhead_at;
    uint8_t gap, flags;
};

enum { TT_MOST_ITEMS = TT_BLOCK_WORDS / 2 };

/* What decoding a block found besides events. */
struct tt_block_facts {
    const char *name;
    size_t name_length;
    bool has_ring_start, is_damaged, is_unsorted;
    uint64_t ring_start;
    uint64_t longest_step_back;
};

struct tt_blocks {
    struct tt_source source;
    struct tt_trace *trace;
    const char *name;
    int fd; /* or -1, and the blocks are in `memory`, each as long as it needs to be */
    TT_ARRAY(char) memory;

    struct tt_intern owner_ids;
    TT_ARRAY(struct tt_owner *) owners;
    TT_ARRAY(struct tt_lane *) lanes; /* with events; sorted by pid and tid, once indexed */
    TT_ARRAY(struct tt_entry) entries;
    const struct tt_site *end_site, *unknown_site, *off_cpu_sites[2];
    bool has_switches, is_damaged, has_noted_unknown;

    /* While merging. */
    TT_ARRAY(struct tt_heap_entry) schedule; /* of entries, by when they start */
    size_t scheduled;
    tt_time next_due;
    struct tt_tournament runs;
    void *spent_run;
    struct tt_counts counts;
};

/* collect.c. The source belongs to the trace from the start. */
struct tt_blocks *tt_blocks_create(struct tt_trace *trace, int fd, const char *name);
int tt_blocks_collect(struct tt_blocks *blocks, const struct tt_block *block, uint64_t offset);
int tt_blocks_fetch(const struct tt_blocks *blocks, const struct tt_entry *entry, struct tt_block *block);

/* index.c */
int tt_blocks_index(struct tt_blocks *blocks);

/* owner.c: fills in the trace's processes, and notes what they lost. */
int tt_blocks_describe_owners(struct tt_blocks *blocks);
const struct tt_numbered_site *tt_owner_find_site(const struct tt_owner *owner, uint32_t number);

/* decode.c: finds a block's events in the order that they were written, and moves `position` past them. */
uint32_t tt_blocks_decode(const struct tt_block *block, const struct tt_entry *entry,
                          struct tt_ring_position *position, struct tt_item *items,
                          struct tt_block_facts *facts);

/* counts.c: the counts since the lane's previous event, from the record whose contents start at `words`.
 * Gives NULL if they are not known. */
int tt_blocks_count(struct tt_blocks *blocks, struct tt_lane *lane, const uint32_t *words,
                    const struct tt_counts **counts);

/* merge.c */
int tt_blocks_start(struct tt_source *source);
int tt_blocks_next(struct tt_source *source, struct tt_event *event);
void tt_blocks_stop(struct tt_blocks *blocks);

static inline bool tt_is_earlier(uint64_t ticks, uint64_t other) {
    return (int64_t)(ticks - other) < 0;
}

#endif
