#include "pmu/usage.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "base/file.h"
#include "base/number.h"

struct usage {
    uint64_t switches, minor_faults, major_faults;
};

bool tt_pmu_usage_has(const struct tt_pmu_event *event) {
    if (event->type != PERF_TYPE_SOFTWARE || !(event->flags & TT_PMU_USER))
        return false;
    return event->config <= PERF_COUNT_SW_PAGE_FAULTS_MAJ && event->config != PERF_COUNT_SW_CPU_MIGRATIONS;
}

bool tt_pmu_usage_is_switches(const struct tt_pmu_plan *plan, uint32_t mask) {
    TT_PMU_EACH(i, mask) {
        if (plan->counters[i].terms[0].event.config != PERF_COUNT_SW_CONTEXT_SWITCHES)
            return false;
    }
    return true;
}

static bool read_task_file(pid_t tid, const char *name, char *text, size_t size) {
    char path[64 + TT_NUMBER_ROOM];
    stpcpy(tt_put_u64(stpcpy(path, "/proc/self/task/"), tid), name);
    return tt_file_read_end(path, text, size) > 0;
}

/* The number that stands `words` words after the last `mark`. */
static bool add_number_after(const char *text, const char *mark, int words, uint64_t *sum) {
    const char *at = NULL;
    for (const char *next = text; (next = strstr(next, mark)); next++)
        at = next;
    for (; at && words > 0; words--)
        at = strpbrk(at + 1, " \t");
    if (!at)
        return false;
    uint64_t number = 0;
    while (*++at >= '0' && *at <= '9')
        number = number * 10 + (*at - '0');
    *sum += number;
    return true;
}

static __attribute__((noinline)) bool read_other_thread(pid_t tid, struct usage *usage) {
    char text[1536]; /* all of stat, and the end of status */
    *usage = (struct usage){0};
    return read_task_file(tid, "/stat", text, sizeof text) &&
           add_number_after(text, ")", 8, &usage->minor_faults) &&
           add_number_after(text, ")", 10, &usage->major_faults) &&
           read_task_file(tid, "/status", text, sizeof text) &&
           add_number_after(text, "\nvoluntary_ctxt_switches:", 1, &usage->switches) &&
           add_number_after(text, "\nnonvoluntary_ctxt_switches:", 1, &usage->switches);
}

static bool read_usage(const struct tt_pmu_reader *reader, struct usage *usage) {
    struct rusage own;
    if (reader->tid)
        return read_other_thread(reader->tid, usage);
    if (getrusage(reader->is_of_process ? RUSAGE_SELF : RUSAGE_THREAD, &own) != 0)
        return false;
    struct rusage children = {0};
    if (reader->is_of_process)
        getrusage(RUSAGE_CHILDREN, &children);
    *usage = (struct usage){own.ru_nvcsw + own.ru_nivcsw + children.ru_nvcsw + children.ru_nivcsw,
                            own.ru_minflt + children.ru_minflt, own.ru_majflt + children.ru_majflt};
    return true;
}

/* A handler that interrupts an update asks the kernel and keeps nothing. */
static bool read_usage_if_switched(struct tt_pmu_reader *reader, struct usage *usage) {
    if (!reader->switch_page || reader->updating_switches)
        return read_usage(reader, usage);
    uint32_t lock = tt_pmu_page_lock(reader->switch_page);
    if (lock == reader->switch_lock) {
        usage->switches = reader->switches;
        return true;
    }
    reader->updating_switches = true;
    bool is_read = read_usage(reader, usage);
    if (is_read) {
        reader->switches = usage->switches;
        reader->switch_lock = lock;
    }
    reader->updating_switches = false;
    return is_read;
}

static bool read_cpu_time(const struct tt_pmu_reader *reader, uint64_t *nanoseconds) {
    pid_t tid = reader->tid;
    /* The kernel's name for a thread's CPU clock, as pthread_getcpuclockid() makes it. */
    clockid_t clock = tid                     ? (clockid_t)(~(unsigned)tid << 3 | 6)
                      : reader->is_of_process ? CLOCK_PROCESS_CPUTIME_ID
                                              : CLOCK_THREAD_CPUTIME_ID;
    struct timespec time;
    if (clock_gettime(clock, &time) != 0)
        return false;
    *nanoseconds = time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
    return true;
}

uint32_t tt_pmu_usage_read(struct tt_pmu_reader *reader, uint64_t *counts, struct tt_pmu_times *times) {
    int saved_errno = errno;
    struct usage usage = {0};
    bool has_usage = false;
    uint32_t done = 0;
    TT_PMU_EACH(i, reader->from_usage) {
        uint64_t config = reader->plan->counters[i].terms[0].event.config;
        times[i] = (struct tt_pmu_times){0};
        if (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK) {
            done |= (uint32_t)read_cpu_time(reader, &counts[i]) << i;
            continue;
        }
        has_usage = has_usage || read_usage_if_switched(reader, &usage);
        if (config == PERF_COUNT_SW_CONTEXT_SWITCHES)
            counts[i] = usage.switches;
        else
            counts[i] = (config != PERF_COUNT_SW_PAGE_FAULTS_MAJ ? usage.minor_faults : 0) +
                        (config != PERF_COUNT_SW_PAGE_FAULTS_MIN ? usage.major_faults : 0);
        done |= (uint32_t)has_usage << i;
    }
    errno = saved_errno;
    return done;
}
