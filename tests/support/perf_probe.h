/* Asks the kernel itself whether perf events are allowed. A test that took the library's word for it would be
 * skipped, and not fail, when the library is at fault. */
#ifndef TESTS_PERF_PROBE_H
#define TESTS_PERF_PROBE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline bool is_perf_allowed(void) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    return fd >= 0 && close(fd) == 0;
}

#endif
