/* From an item of a block to an event: its site, its arguments, and what its thread's earlier items leave for
 * it.
 */
#ifndef TT_TTRACE_EVENTS_H
#define TT_TTRACE_EVENTS_H

#include "read/streak.h"
#include "ttrace/counts.h"
#include "ttrace/index.h"

/* The sites of events that have none in a catalog. */
struct tt_built_in_sites {
    const struct tt_site *end, *unknown, *blocked, *preempted, *sample;
    const struct tt_site *turn; /* its begin; NULL as long as the trace has none */
};

/* Both return 0 or -ENOMEM. */
int tt_built_in_sites_add(struct tt_trace *trace, struct tt_built_in_sites *sites);
int tt_built_in_sites_add_turn(struct tt_trace *trace, struct tt_built_in_sites *sites);

/* A thread, as far as one merge has got with it. */
struct tt_merged_thread {
    const struct tt_described_process *described;
    const struct tt_thread *thread;
    int open_holes;
    uint8_t gap;         /* before its next event */
    bool has_lost_turns; /* since its last begin or end of one */
    struct tt_counter_totals *totals;
};

/* One merge's share. Release with tt_event_maker_free(). */
struct tt_event_maker {
    const struct tt_index *index;
    struct tt_built_in_sites sites;
    TT_ARRAY(struct tt_merged_thread) threads; /* by place */
    struct tt_counts counts;
    struct tt_wait wait;
    bool has_noted_unknown;
};

/* Takes in the threads that the index has gained. Returns 0 or -ENOMEM. */
int tt_event_maker_update(struct tt_event_maker *maker);
void tt_event_maker_free(struct tt_event_maker *maker);

/* Takes each item of each block in the order of the merge. `key_time` is the time of its key, and `is_last`
 * says that the block has no more. Returns 1 with an event, 0 for an item that is not shown, or -errno. */
int tt_event_make(struct tt_event_maker *maker, const struct tt_entry *entry, const struct tt_block *block,
                  const struct tt_item *item, bool is_last, tt_time key_time, struct tt_event *event);

/* A known site with arguments of a fixed size, or NULL. */
static inline const struct tt_site *tt_plain_site(const struct tt_event_maker *maker,
                                                  const struct tt_described_process *described,
                                                  uint32_t tag) {
    uint32_t number = tt_tag_number(tag), place = number - TT_FIRST_SITE;
    if (place >= described->sites.count)
        return number == TT_END_SITE ? maker->sites.end : NULL;
    const struct tt_numbered_site *known = &described->sites.items[place];
    return known->number == number && known->least_words <= tt_tag_words(tag) ? known->site : NULL;
}

#endif
