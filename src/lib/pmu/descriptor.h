/* One perf event's descriptor. Safe in a signal handler; these may change errno. */
#ifndef TT_PMU_DESCRIPTOR_H
#define TT_PMU_DESCRIPTOR_H

#include "pmu/state.h"

/* perf_event_open. Fills in attr->size, and returns a descriptor that closes on exec, or -errno. */
int tt_pmu_event_open(struct perf_event_attr *attr, pid_t tid, int cpu, int leader);

/* `leader` is a descriptor, or one of these, and then the group starts disabled. */
enum { TT_PMU_NEW_GROUP = -1, TT_PMU_NEW_PINNED_GROUP = -2 };

/* Opens member->event. Returns 0 or -errno. */
int tt_pmu_member_open(struct tt_pmu_member *member, pid_t tid, int leader);
int tt_pmu_member_enable(const struct tt_pmu_member *leader);

/* Leaves member->page NULL if it cannot, as when locked memory has run out. */
void tt_pmu_member_map(struct tt_pmu_member *member);
void tt_pmu_member_unmap(struct tt_pmu_member *member);

/* Leaves the descriptor alone if it is no longer ours. */
void tt_pmu_member_close(struct tt_pmu_member *member);

#endif
