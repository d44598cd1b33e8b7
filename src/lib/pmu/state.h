/* The inside of a reader: groups of open events, and how their values add up to counters. */
#ifndef TT_PMU_STATE_H
#define TT_PMU_STATE_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "pmu/plan.h"
#include "pmu/reading.h"

enum { TT_PMU_MAX_GROUP = 32, TT_PMU_MAX_EVENTS = TT_PMU_MAX_COUNTERS * TT_PMU_MAX_TERMS };

typedef const struct perf_event_mmap_page tt_pmu_page;

/* That of an event which is never on the PMU. */
extern tt_pmu_page tt_pmu_idle_page;

/* It changes whenever the kernel writes the page. */
static inline uint32_t tt_pmu_page_lock(tt_pmu_page *page) {
    return *(const volatile uint32_t *)&page->lock;
}

/* The registers behind Intel's top-down events hold shares, not counts. On a hybrid CPU a thread that moves
 * between finding its register and reading it may ask a core for one that it lacks, and fault. */
static inline bool tt_pmu_suits_user_reads(const struct tt_pmu_event *event) {
    return (event->flags & (TT_PMU_CORE | TT_PMU_SLOTS | TT_PMU_HYBRID)) == TT_PMU_CORE;
}

struct tt_pmu_member {
    struct tt_pmu_event event;
    tt_pmu_page *page; /* or NULL */
    uint64_t id;       /* tells our descriptor from whatever takes its number */
    int fd;
    bool is_inherited;
};

/* counts[counter] += weight * the value of the group's member. */
struct tt_pmu_share {
    uint8_t counter, member;
    int16_t weight;
};

struct tt_pmu_group {
    struct tt_pmu_member *members; /* the leader first */
    struct tt_pmu_share *shares;
    int member_count, share_count;
    uint32_t counters;
    bool is_mapped; /* every member may be read from user space */
};

/* What read() gives for a group. */
struct tt_pmu_group_values {
    uint64_t count;
    struct tt_pmu_times times;
    struct {
        uint64_t value, id;
    } members[TT_PMU_MAX_GROUP];
};

struct tt_pmu_direct {
    tt_pmu_page *page;
    size_t counter;
};

struct tt_pmu_reader {
    /* Where each counter is one mapped event and no times are wanted: a list that ends with a NULL page.
     * Otherwise it starts with the idle page. */
    struct tt_pmu_direct direct[TT_PMU_MAX_COUNTERS + 1];
    uint32_t direct_count; /* the plan's count if that list has all its counters, in order; else 0 */
    uint32_t valid, has_times;
    uint32_t from_usage;
    uint32_t hybrid; /* those with a group for each of several kinds of core */

    const struct tt_pmu_plan *plan;
    pid_t tid;
    bool is_inherited, is_of_process;
    struct tt_pmu_reader *next_thread; /* in a reader of the process, whose counts are the sum of this list */
    uint32_t unopened;
    int error; /* why */

    /* A software event's page changes whenever the thread returns to a CPU, so getrusage can wait for that.
     */
    tt_pmu_page *switch_page;
    volatile uint32_t switch_lock, updating_switches;
    volatile uint64_t switches;

    int group_count, member_count, share_count;
    struct tt_pmu_share shares[TT_PMU_MAX_EVENTS];
    struct tt_pmu_group groups[TT_PMU_MAX_EVENTS];
    struct tt_pmu_member members[TT_PMU_MAX_EVENTS + TT_PMU_MAX_COUNTERS];
};

#endif
