#include "pmu/refusal.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/file.h"

#define NO_SUCH_EVENT "this CPU or kernel does not have this event; `perf list` shows those that it has"
#define NO_DESCRIPTORS "each counter of each thread takes a file descriptor"

static const char no_pmu[] = "this machine has no hardware counters (no PMU), as is usual in a virtual "
                             "machine; turn on its virtual PMU, or use the `software` counters";

static const struct {
    int error;
    const char *problem;
} problems[] = {
    {ENOENT, NO_SUCH_EVENT},
    {EOPNOTSUPP, NO_SUCH_EVENT},
    {ENODEV, NO_SUCH_EVENT},
    {EINVAL,
     "the kernel does not accept this event for one thread on this CPU; check it against `perf list`"},
    {ENOSYS, "this kernel, sandbox or emulator has no perf_event_open; use a kernel with CONFIG_PERF_EVENTS"},
    {EMFILE, NO_DESCRIPTORS ", and counters get at most a quarter of the limit; raise it with `ulimit -n`"},
    {ENFILE, NO_DESCRIPTORS ", and none is left; raise fs.file-max"},
    {EBUSY, "others hold the counters that it needs; stop them, or run `sudo sysctl kernel.nmi_watchdog=0`"},
    {EBADF, "the program closed the descriptor that it was counted through; leave those from 512 up open"},
    {ESRCH, "the thread has ended"},
};

static void describe_policy(char problem[TT_PMU_PROBLEM_SIZE], const struct tt_pmu_event *event) {
    char text[16];
    int needed = event->flags & TT_PMU_KERNEL ? 1 : 2;
    if (tt_file_read_text("/proc/sys/kernel/perf_event_paranoid", text, sizeof text) > 0 &&
        strtol(text, NULL, 10) > needed)
        snprintf(problem, TT_PMU_PROBLEM_SIZE,
                 "%sperf_event_paranoid is %s; run `sudo sysctl kernel.perf_event_paranoid=%d`",
                 needed == 1 ? "it is counted in the kernel, and " : "", text, needed);
    else
        snprintf(problem, TT_PMU_PROBLEM_SIZE,
                 "perf_event_paranoid allows it, but seccomp or a security module forbids perf_event_open; "
                 "in a container, add `--cap-add PERFMON`");
}

void tt_pmu_refusal_describe(char problem[TT_PMU_PROBLEM_SIZE], const struct tt_pmu_event *event, int error,
                             bool has_pmu) {
    /* No change of policy would help here. */
    if (event->flags & TT_PMU_CORE && !has_pmu) {
        snprintf(problem, TT_PMU_PROBLEM_SIZE, "%s", no_pmu);
        return;
    }
    if (error == EACCES || error == EPERM) {
        describe_policy(problem, event);
        return;
    }
    snprintf(problem, TT_PMU_PROBLEM_SIZE, "perf_event_open failed: %s", tt_error_text(error));
    for (size_t i = 0; i < TT_COUNT(problems); i++)
        if (problems[i].error == error)
            snprintf(problem, TT_PMU_PROBLEM_SIZE, "%s", problems[i].problem);
}
