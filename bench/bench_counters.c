/* What counters cost, at events and in regions, against the least that a program could do by hand. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <timetrace.h>
#include <timetrace/counters.h>
#include <ucontext.h>
#include <unistd.h>

#include "pmu/arch.h"
#include "pmu/builder.h"
#include "pmu/reader.h"
#include "pmu/state.h"
#include "support/measure.h"

enum { OPERATIONS = 100, ROUNDS = 1001 };

#define TIME_EACH(statements)              \
    double start = measure_now_ns();       \
    for (int i = 0; i < OPERATIONS; i++) { \
        statements;                        \
    }                                      \
    return (measure_now_ns() - start) / OPERATIONS

static double time_events(void *unused) {
    (void)unused;
    TIME_EACH(TimeTrace_record("event"));
}

static double time_regions(void *counters) {
    TIME_EACH(TimeTraceCounters_start(counters); TimeTraceCounters_stop(counters));
}

static double time_scopes(void *counters) {
    TIME_EACH(TimeTraceCounters_scope(counters, NULL, NULL));
}

static double time_group_reads(void *fd) {
    uint64_t values[1 + TT_PMU_MAX_COUNTERS];
    TIME_EACH(if (read(*(int *)fd, values, sizeof values) <= 0) exit(1));
}

/* No lock, no offset and no check: the instructions that read the clock and the counters, and nothing else.
 */
static double time_register_reads(void *context) {
    const struct tt_pmu_group *group = context;
    TIME_EACH(TimeTraceDetail_readCounter(); for (int m = 0; m < group->member_count; m++) {
        uint32_t index = group->members[m].page->index;
        tt_pmu_read_register(index ? index : 1);
    });
}

/* A group of those counters that perf allows, which gives their values and no more. Returns -1 if none. */
static int open_bare_group(const struct tt_pmu_plan *plan) {
    int leader = -1;
    TT_PMU_EACH(i, plan->countable) {
        const struct tt_pmu_event *event = &plan->counters[i].terms[0].event;
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = event->type,
                                       .config = event->config,
                                       .read_format = PERF_FORMAT_GROUP,
                                       .disabled = leader < 0,
                                       .exclude_kernel = !(event->flags & TT_PMU_KERNEL)};
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
        leader = leader < 0 ? fd : leader;
    }
    return leader >= 0 && ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0 ? leader : -1;
}

static void compare(const char *name, struct contender *pair, enum bound bound, const char *baseline) {
    measure_interleaved(pair, 2, ROUNDS);
    report_row(name, pair[1].ratio, baseline, bound, 1.25, "%.0f ns against %.0f ns", pair[1].cost,
               pair[0].cost);
}

static void measure_software_events(const char *name, const struct tt_pmu_plan *plan) {
    int fd = open_bare_group(plan);
    if (fd < 0)
        report_skipped(name, "perf_event_open is not allowed here");
    else
        compare(name,
                (struct contender[]){{.run = time_group_reads, .context = &fd},
                                     {.run = time_events, .context = NULL}},
                AT_MOST, "x read()");
}

static void measure_hardware_events(const char *name, const struct tt_pmu_plan *plan) {
    struct tt_pmu_reader *reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    if (!reader || !tt_pmu_reader_in_user_space(reader) || reader->group_count != 1)
        report_skipped(name, plan->countable ? "the counters cannot be read from user space"
                                             : "no hardware counters here");
    else
        compare(name,
                (struct contender[]){{.run = time_register_reads, .context = reader->groups},
                                     {.run = time_events, .context = NULL}},
                AT_MOST, "x bare reads");
}

/* A process's counters are fixed at its first event, so each list gets a process. */
static void measure_events(const char *name, const char *list, bool drops_root,
                           void (*measure)(const char *name, const struct tt_pmu_plan *plan)) {
    int status;
    struct tt_pmu_plan *plan;
    if (fork() == 0) {
        /* The rows themselves say what cannot count. */
        if (!freopen("/dev/null", "w", stderr) || (drops_root && geteuid() == 0 && setuid(65534) != 0) ||
            tt_pmu_plan_create(&plan, list) != 0 || TimeTrace_set("counters", list) != 0 ||
            TimeTrace_nameThread("bench") != 0)
            exit(1);
        measure(name, plan);
        exit(0);
    }
    if (wait(&status) < 0 || status != 0)
        exit(1);
}

static void measure_regions(void) {
    struct tt_pmu_plan *plan;
    TimeTraceCounters *counters;
    if (tt_pmu_plan_create(&plan, "page-faults,task-clock") != 0 ||
        TimeTraceCounters_open(&counters, "page-faults,task-clock") != 0)
        exit(1);
    int fd = open_bare_group(plan);
    if (fd < 0) {
        report_skipped("regions", "perf_event_open is not allowed here");
    } else {
        compare("start and stop, 2 software counters",
                (struct contender[]){{.run = time_group_reads, .context = &fd},
                                     {.run = time_regions, .context = counters}},
                NO_TARGET, "x read()");
        compare("scope, 2 software counters",
                (struct contender[]){{.run = time_group_reads, .context = &fd},
                                     {.run = time_scopes, .context = counters}},
                NO_TARGET, "x read()");
    }
    TimeTraceCounters_close(counters);
    free(plan);
}

#ifdef __x86_64__
static volatile int instructions;

/* The trap flag stops after each instruction. Stepping over rdpmc lets this run with no PMU. */
static void count_instruction(int signal, siginfo_t *info, void *context) {
    greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    bool is_rdpmc = memcmp((void *)*next, "\x0f\x33", 2) == 0;
    (void)signal, (void)info;
    instructions += 1 + is_rdpmc;
    *next += is_rdpmc ? 2 : 0;
}

/* The pushes stay clear of the red zone. */
#define FLIP_TRAP_FLAG()                                                                      \
    __asm__ __volatile__(                                                                     \
        "lea -128(%%rsp), %%rsp; pushf; xorl $0x100, (%%rsp); popf; lea 128(%%rsp), %%rsp" :: \
            : "memory", "cc")

static __attribute__((noinline)) int count_instructions(struct tt_pmu_reader *reader) {
    static uint64_t counts[TT_PMU_MAX_COUNTERS];
    static struct tt_pmu_times times[TT_PMU_MAX_COUNTERS];
    instructions = 0;
    FLIP_TRAP_FLAG();
    FLIP_TRAP_FLAG();
    instructions = -instructions;
    FLIP_TRAP_FLAG();
    tt_pmu_read(reader, counts, times);
    FLIP_TRAP_FLAG();
    return instructions;
}

static void measure_user_reads(void) {
    static struct tt_pmu_reader reader;
    static const struct perf_event_mmap_page page = {.index = 1, .cap_user_rdpmc = 1, .pmc_width = 48};
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = count_instruction, .sa_flags = SA_SIGINFO}, NULL);
    for (int count = 1; count <= 4; count += 3) {
        for (int i = 0; i < count; i++)
            reader.direct[i] = (struct tt_pmu_direct){&page, i};
        report_row(count == 1 ? "user-space read, 1 counter" : "user-space read, each of 4 counters",
                   (double)count_instructions(&reader) / count, "instructions", AT_MOST, 40,
                   "single-stepped, with the call");
    }
}
#else
static void measure_user_reads(void) {
    report_skipped("user-space read", "on this CPU, `make test-guest` counts its instructions");
}
#endif

int main(void) {
    report_heading("Counters");
    fflush(stdout);
    measure_user_reads();
    measure_events("event, cycles and instructions", "ipc", false, measure_hardware_events);
    measure_events("event, page faults", "page-faults", false, measure_software_events);
    measure_events("event, software counters", "software", false, measure_software_events);
    measure_events("event, software counters, no privilege", "software", true, measure_software_events);
    measure_regions();
    return 0;
}
