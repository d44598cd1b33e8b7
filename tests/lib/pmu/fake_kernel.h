/* A made-up perf_event_open, for PMUs that the machine at hand lacks. Link with -Wl,--wrap=syscall.
 * Each event is a memfd, so that mapping, moving and closing it are real. */
#ifndef TESTS_PMU_FAKE_KERNEL_H
#define TESTS_PMU_FAKE_KERNEL_H

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/list.h"
#include "pmu/reader.h"
#include "pmu/schedule.h"
#include "pmu/state.h"
#include "support/unit.h"

enum { FAKE_EVENTS = 256 };

struct fake_event {
    struct perf_event_attr attr;
    struct perf_event_mmap_page *page; /* NULL if this one is free */
    struct fake_event *leader;
    ino_t inode;
    uint64_t id, value;
    struct tt_pmu_times times;
};

static struct {
    int counters, held_by_others;                        /* of each kind of core */
    int refusal;                                         /* an errno for every open, or 0 */
    uint64_t lacking;                                    /* a config that no PMU has, or 0 */
    int held_on_cpu;                                     /* where those are held, or -1 for everywhere */
    bool (*refuses)(const struct perf_event_attr *attr); /* with EOPNOTSUPP; or NULL */
    int reads;
    uint64_t last_id;
    struct fake_event events[FAKE_EVENTS]; /* a group's members are in order */
} fake;

#define FAKE_EACH(event)                                                                            \
    for (struct fake_event * (event) = fake.events; (event) < fake.events + FAKE_EVENTS; (event)++) \
        if ((event)->page)

static inline struct fake_event *fake_event_of(int fd) {
    struct stat status;
    if (fstat(fd, &status) == 0)
        FAKE_EACH(event) {
            if (event->inode == status.st_ino)
                return event;
        }
    return NULL;
}

static inline int fake_counters_taken(const struct fake_event *leader) {
    int count = 0;
    FAKE_EACH(event) {
        count += event->leader == leader && event->attr.type != PERF_TYPE_SOFTWARE;
    }
    return count;
}

static inline long fake_fail(int error) {
    errno = error;
    return -1;
}

static inline long fake_open(const struct perf_event_attr *attr, int leader_fd) {
    struct fake_event *leader = fake_event_of(leader_fd), *event = leader ? leader : fake.events;
    bool is_topdown = attr->type == PERF_TYPE_RAW && (attr->config & ~0x700u) == 0x8000;
    if (fake.refusal)
        return fake_fail(fake.refusal);
    if (fake.refuses && fake.refuses(attr))
        return fake_fail(EOPNOTSUPP);
    if (fake.lacking && attr->config == fake.lacking)
        return fake_fail(ENOENT);
    if (is_topdown && (!leader || leader->attr.config != 0x400))
        return fake_fail(EINVAL);
    if (leader && attr->type != PERF_TYPE_SOFTWARE && fake_counters_taken(leader) == fake.counters)
        return fake_fail(EINVAL);
    while (event->page)
        event++;
    struct stat status;
    int fd = memfd_create("event", MFD_CLOEXEC);
    assert_return_code(ftruncate(fd, getpagesize()) | fstat(fd, &status), errno);
    *event = (struct fake_event){*attr,
                                 mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
                                 leader ? leader : event,
                                 status.st_ino,
                                 ++fake.last_id,
                                 0,
                                 {0, 0}};
    return fd;
}

static inline long fake_read(const struct fake_event *leader, struct tt_pmu_group_values *values) {
    int held = fake.held_on_cpu < 0 || fake.held_on_cpu == sched_getcpu() ? fake.held_by_others : 0;
    if (leader->attr.pinned && fake_counters_taken(leader) > fake.counters - held)
        return 0;
    fake.reads++;
    values->count = 0;
    values->times = leader->times;
    FAKE_EACH(event) {
        if (event->leader == leader) {
            values->members[values->count].value = event->value;
            values->members[values->count++].id = event->id;
        }
    }
    return (char *)&values->members[values->count] - (char *)values;
}

long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_perf_event_open)
        return fake_open((void *)a, (int)d);
    bool takes_fd = number == SYS_read || number == SYS_ioctl || number == SYS_close;
    struct fake_event *event = takes_fd ? fake_event_of((int)a) : NULL;
    if (event && number == SYS_read)
        return fake_read(event, (void *)b);
    if (event && number == SYS_ioctl) {
        if ((unsigned)b == (unsigned)PERF_EVENT_IOC_ID)
            *(uint64_t *)c = event->id;
        return 0;
    }
    /* A low descriptor is closed only because it has been moved. */
    if (event && (int)a >= 512) {
        munmap(event->page, getpagesize());
        event->page = NULL;
    }
    return __real_syscall(number, a, b, c, d, e, f);
}

static inline void fake_set_pmu(int counters, int held_by_others) {
    fake.counters = counters;
    fake.held_by_others = held_by_others;
    fake.refusal = 0;
    fake.lacking = 0;
    fake.held_on_cpu = -1;
    fake.refuses = NULL;
}

/* Adds to every open event with this config. */
static inline void fake_count(uint64_t config, uint64_t count) {
    FAKE_EACH(event) {
        event->value += event->attr.config == config ? count : 0;
    }
}

/* Lets time pass for every group that has an event with this config, or for all with UINT64_MAX. */
static inline void fake_time(uint64_t config, uint64_t enabled, uint64_t running) {
    FAKE_EACH(event) {
        if (config == UINT64_MAX ? event->leader == event : event->attr.config == config) {
            event->leader->times.enabled += enabled;
            event->leader->times.running += running;
        }
    }
}

static inline struct tt_pmu_plan *fake_plan(const struct tt_pmu_machine *machine, const char *list) {
    struct tt_pmu_plan *plan = calloc(1, sizeof *plan);
    assert_int_equal(tt_pmu_plan_parse(plan, machine, list, NULL), 0);
    tt_pmu_plan_schedule(plan, machine);
    return plan;
}

#define FAKE_MACHINE(family) (&(struct tt_pmu_machine){"/nonexistent", family, 1, {{"cpu", PERF_TYPE_RAW}}})

#endif
