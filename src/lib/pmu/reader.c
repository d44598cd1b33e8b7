/* Reads counters: from user space where the kernel allows it just now, else with read(). */
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/compat.h"
#include "pmu/page.h"
#include "pmu/reader.h"
#include "pmu/state.h"
#include "pmu/usage.h"
#include "timetrace/clock.h"

tt_pmu_page tt_pmu_idle_page = {0};

/* Nanoseconds since the kernel wrote the page's times. */
static uint64_t age_of(tt_pmu_page *page) {
    uint64_t ticks = TimeTraceDetail_readCounter(), multiplier = page->time_mult;
    unsigned shift = page->time_shift;
    const struct tt_perf_page_5_9 *newer = (const void *)page;
    if (newer->cap_user_time_short)
        ticks = newer->time_cycles + ((ticks - newer->time_cycles) & newer->time_mask);
    return page->time_offset + (ticks >> shift) * multiplier +
           ((ticks & ((UINT64_C(1) << shift) - 1)) * multiplier >> shift);
}

/* Without `fresh_times`, only the difference of the two times is up to date. The leader's lock covers the
 * whole group, so that all its members are of one turn on the PMU. */
TT_PMU_INLINE bool read_mapped(const struct tt_pmu_group *group, struct tt_pmu_group_values *values,
                               bool fresh_times) {
    tt_pmu_page *leader = group->members[0].page;
    uint32_t leader_lock;
    do {
        leader_lock = tt_pmu_page_begin(leader);
        if (fresh_times && !leader->cap_user_time)
            return false;
        for (int i = 0; i < group->member_count; i++) {
            tt_pmu_page *page = group->members[i].page;
            uint32_t lock;
            do {
                lock = tt_pmu_page_begin(page);
                uint32_t index = tt_pmu_page_index(page);
                if (!index)
                    return false;
                values->members[i].value = tt_pmu_page_count(page, index);
            } while (tt_pmu_page_has_changed(page, lock));
        }
        uint64_t age = fresh_times ? age_of(leader) : 0;
        values->times = (struct tt_pmu_times){leader->time_enabled + age, leader->time_running + age};
    } while (tt_pmu_page_has_changed(leader, leader_lock));
    return true;
}

/* The kernel refuses to read an inherited group while an exiting thread takes its copy apart, and that can
 * be after the thread was joined. */
static __attribute__((cold)) long read_after_exits(int fd, struct tt_pmu_group_values *values) {
    enum { TRIES = 2000, PAUSE_NS = 100000 };
    long size = -ECHILD;
    for (int i = 0; i < TRIES && size == -ECHILD; i++) {
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        if ((size = syscall(SYS_read, fd, values, sizeof *values)) < 0)
            size = -errno;
    }
    return size;
}

TT_PMU_INLINE long read_descriptor(const struct tt_pmu_group *group, struct tt_pmu_group_values *values) {
    int saved_errno = errno;
    long size = syscall(SYS_read, group->members[0].fd, values, sizeof *values);
    if (size < 0) {
        size = errno == ECHILD ? read_after_exits(group->members[0].fd, values) : -errno;
        errno = saved_errno;
    }
    return size;
}

long tt_pmu_group_read(const struct tt_pmu_group *group, struct tt_pmu_group_values *values) {
    return read_descriptor(group, values);
}

TT_PMU_INLINE bool read_group(const struct tt_pmu_group *group, struct tt_pmu_group_values *values,
                              bool fresh_times) {
    if (group->is_mapped && read_mapped(group, values, fresh_times))
        return true;
    long size = offsetof(struct tt_pmu_group_values, members) + group->member_count * sizeof *values->members;
    return read_descriptor(group, values) == size && values->members[0].id == group->members[0].id;
}

/* A hybrid counter has a group for each kind of core, and runs whenever one of them does. The groups are
 * started and read a moment apart, so a small shortfall is not multiplexing. */
static bool has_waited(const struct tt_pmu_reader *reader, struct tt_pmu_times *times) {
    enum { HYBRID_SLACK_NS = 50000 };
    bool waited = false;
    TT_PMU_EACH(i, reader->valid & ~reader->from_usage) {
        uint64_t slack = reader->hybrid >> i & 1 && times[i].running ? HYBRID_SLACK_NS : 0;
        if (times[i].running + slack >= times[i].enabled)
            times[i].enabled = times[i].running;
        else
            waited = true;
    }
    return waited;
}

static void add_times(const struct tt_pmu_group *group, struct tt_pmu_times of_group,
                      struct tt_pmu_times *times, uint32_t seen) {
    TT_PMU_EACH(i, group->counters) {
        if (!(seen >> i & 1)) {
            times[i] = of_group;
        } else {
            times[i].running += of_group.running;
            if (of_group.enabled < times[i].enabled)
                times[i].enabled = of_group.enabled;
        }
    }
}

static struct tt_pmu_reading read_thread(struct tt_pmu_reader *reader, uint64_t *counts,
                                         struct tt_pmu_times *times) {
    for (;;) {
        uint32_t has_times = reader->has_times, seen = 0;
        bool needs_times = has_times || reader->hybrid, waited = false;
        const struct tt_pmu_group *end = reader->groups + reader->group_count;
        for (const struct tt_pmu_group *group = reader->groups; group < end; group++) {
            struct tt_pmu_group_values values;
            if (!(group->counters & reader->valid))
                continue;
            if (!read_group(group, &values, has_times)) {
                reader->direct[0].page = &tt_pmu_idle_page;
                __atomic_fetch_and(&reader->valid, ~group->counters, __ATOMIC_RELAXED);
                continue;
            }
            if (needs_times)
                add_times(group, values.times, times, seen);
            waited |= values.times.enabled != values.times.running;
            for (int i = 0; i < group->share_count; i++) {
                struct tt_pmu_share share = group->shares[i];
                uint64_t so_far = seen >> share.counter & 1 ? counts[share.counter] : 0;
                counts[share.counter] = so_far + share.weight * values.members[share.member].value;
                seen |= 1u << share.counter;
            }
        }
        if (reader->hybrid)
            waited = has_waited(reader, times);
        if (waited && !has_times) {
            reader->direct[0].page = &tt_pmu_idle_page;
            reader->has_times = true;
            continue;
        }
        if (reader->from_usage)
            seen |= tt_pmu_usage_read(reader, counts, times);
        return (struct tt_pmu_reading){seen & reader->valid, has_times};
    }
}

static __attribute__((noinline)) struct tt_pmu_reading
read_process(struct tt_pmu_reader *first, uint64_t *counts, struct tt_pmu_times *times) {
    struct tt_pmu_reading sum = read_thread(first, counts, times);
    for (struct tt_pmu_reader *other = first->next_thread; other; other = other->next_thread) {
        uint64_t its_counts[TT_PMU_MAX_COUNTERS];
        struct tt_pmu_times its_times[TT_PMU_MAX_COUNTERS];
        sum.valid &= read_thread(other, its_counts, its_times).valid | first->from_usage;
        TT_PMU_EACH(i, sum.valid & ~first->from_usage) {
            counts[i] += its_counts[i];
            times[i].enabled += its_times[i].enabled;
            times[i].running += its_times[i].running;
        }
    }
    first->valid &= sum.valid;
    return sum;
}

static __attribute__((noinline)) struct tt_pmu_reading
read_groups(struct tt_pmu_reader *reader, uint64_t *counts, struct tt_pmu_times *times) {
    return reader->next_thread ? read_process(reader, counts, times) : read_thread(reader, counts, times);
}

struct tt_pmu_reading tt_pmu_read(struct tt_pmu_reader *reader, uint64_t *counts,
                                  struct tt_pmu_times *times) {
    const struct tt_pmu_direct *direct = reader->direct;
    tt_pmu_page *page = direct->page;
    do {
        uint64_t count;
        if (!tt_pmu_page_read(page, true, &count))
            return read_groups(reader, counts, times);
        counts[direct->counter] = count;
    } while ((page = (++direct)->page));
    return (struct tt_pmu_reading){reader->valid, false};
}

uint32_t tt_pmu_reader_in_user_space(const struct tt_pmu_reader *reader) {
    uint32_t mask = 0;
    for (int i = 0; i < reader->group_count; i++) {
        const struct tt_pmu_group *group = &reader->groups[i];
        if (group->is_mapped && tt_pmu_page_index(group->members->page))
            mask |= group->counters;
    }
    return mask & reader->valid;
}
