#include "pmu/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/arch.h"

/* A program that closes every descriptor gets the lowest numbers for its next files. Ours stay clear of
 * those, so that a read finds them closed instead of taking the program's data. */
enum { FIRST_DESCRIPTOR = 512 };

/* All counters together take at most this share of the limit, and leave the rest to the program. */
enum { LIMIT_DIVISOR = 4 };
static unsigned descriptors_held;

static bool is_over_share(void) {
    struct rlimit limit;
    unsigned held = __atomic_add_fetch(&descriptors_held, 1, __ATOMIC_RELAXED);
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && held > limit.rlim_cur / LIMIT_DIVISOR;
}

static void return_to_share(void) {
    __atomic_sub_fetch(&descriptors_held, 1, __ATOMIC_RELAXED);
}

static int move_high(int fd) {
    int high = fd < FIRST_DESCRIPTOR ? fcntl(fd, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR) : -1;
    if (high < 0)
        return fd;
    syscall(SYS_close, fd);
    return high;
}

int tt_pmu_event_open(struct perf_event_attr *attr, pid_t tid, int cpu, int leader) {
    attr->size = sizeof *attr;
    int fd = (int)syscall(SYS_perf_event_open, attr, tid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

static int open_member(struct tt_pmu_member *member, pid_t tid, int leader) {
    const struct tt_pmu_event *event = &member->event;
    uint64_t wants_user_reads = tt_pmu_suits_user_reads(event) && !tid && !member->is_inherited;
    struct perf_event_attr attr = {
        .type = event->type,
        .config = event->config,
        .config1 = event->config1 | wants_user_reads * TT_PMU_USER_ACCESS_CONFIG1,
        .config2 = event->config2,
        .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                       PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader < 0,
        .inherit = member->is_inherited,
        .pinned = leader == TT_PMU_NEW_PINNED_GROUP,
        .exclude_user = !(event->flags & TT_PMU_USER),
        .exclude_kernel = !(event->flags & TT_PMU_KERNEL),
        .exclude_hv = !(event->flags & TT_PMU_HYPERVISOR),
        .exclude_guest = !!(event->flags & TT_PMU_CORE),
    };
    int fd = tt_pmu_event_open(&attr, tid, -1, leader < 0 ? -1 : leader);
    /* Apple's PMU insists on leaving guests out, and those that can leave out nothing refuse to. */
    if (attr.exclude_guest && (fd == -EINVAL || fd == -EOPNOTSUPP)) {
        attr.exclude_guest = 0;
        fd = tt_pmu_event_open(&attr, tid, -1, leader < 0 ? -1 : leader);
    }
    if (fd < 0)
        return fd;
    if (syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &member->id) != 0) {
        int error = errno;
        syscall(SYS_close, fd);
        return -error;
    }
    member->fd = move_high(fd);
    return 0;
}

int tt_pmu_member_open(struct tt_pmu_member *member, pid_t tid, int leader) {
    int status = is_over_share() ? -EMFILE : open_member(member, tid, leader);
    if (status)
        return_to_share();
    return status;
}

int tt_pmu_member_enable(const struct tt_pmu_member *leader) {
    return syscall(SYS_ioctl, leader->fd, PERF_EVENT_IOC_ENABLE, 0) == 0 ? 0 : -errno;
}

void tt_pmu_member_map(struct tt_pmu_member *member) {
    tt_pmu_page *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, member->fd, 0);
    if (page == MAP_FAILED)
        return;
    tt_pmu_page_lock(page); /* takes the page fault now, and not inside someone's region */
    member->page = page;
}

void tt_pmu_member_unmap(struct tt_pmu_member *member) {
    if (member->page)
        munmap((void *)member->page, getpagesize());
    member->page = NULL;
}

void tt_pmu_member_close(struct tt_pmu_member *member) {
    uint64_t id = 0;
    if (member->fd < 0)
        return;
    return_to_share();
    if (syscall(SYS_ioctl, member->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == member->id)
        syscall(SYS_close, member->fd);
    member->fd = -1;
}
