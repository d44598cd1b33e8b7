/* The slow requests that a bounded file keeps events for: of all that its processes have published
 * (format/published.h), those that no slower one of their own window displaced. A request keeps its place in
 * the table until it is given up. Each operation looks at the whole table. */
#ifndef TT_LAUNCH_WANTED_H
#define TT_LAUNCH_WANTED_H

#include "format/published.h"

enum { TT_MOST_WANTED = 512 };

struct tt_wanted_request {
    int64_t from_ns, to_ns;
    uint64_t process; /* 0 in a free place */
    struct tt_slow_interval interval;
    uint64_t window_standing; /* while its window is recent; else 0 */
    bool is_cut;              /* some of its blocks have been dropped */
    uint32_t first_slot, slot_count;
};

/* Set `give_up`, and zero the rest. */
struct tt_wanted {
    /* Called with a copy of each request that has left the table. */
    void (*give_up)(struct tt_wanted *wanted, struct tt_wanted_request gone);
    uint64_t longest_ns;
    uint32_t used; /* the places from here on are free */
    struct tt_wanted_request requests[TT_MOST_WANTED];
};

/* All that a process publishes at one moment. Each request has its times and its interval. */
struct tt_publication {
    uint64_t process;
    uint32_t window, resets;
    size_t count;
    struct tt_wanted_request requests[TT_MOST_PUBLISHED];
};

/* A new request that began before `whole_from_ns` is cut. */
void tt_wanted_update(struct tt_wanted *wanted, const struct tt_publication *publication,
                      int64_t whole_from_ns);

/* The process has ended, so none of its windows is recent. */
void tt_wanted_close(struct tt_wanted *wanted, uint64_t process);

/* By tt_standing(), against the longest in the table or in its own recent window. */
uint64_t tt_wanted_standing(const struct tt_wanted *wanted, const struct tt_wanted_request *request);

/* The request of the highest standing that overlaps these times, or NULL. */
struct tt_wanted_request *tt_wanted_during(struct tt_wanted *wanted, int64_t from_ns, int64_t to_ns);

/* Marks every request that overlaps these times as cut. */
void tt_wanted_cut(struct tt_wanted *wanted, int64_t from_ns, int64_t to_ns);

/* When the first request after `after_ns` begins, or INT64_MAX. */
int64_t tt_wanted_next_start(const struct tt_wanted *wanted, int64_t after_ns);

/* The one of the lowest standing among those with at least so many slots, or NULL. */
struct tt_wanted_request *tt_wanted_least(struct tt_wanted *wanted, uint32_t least_slots);

void tt_wanted_give_up(struct tt_wanted *wanted, struct tt_wanted_request *request);

#endif
