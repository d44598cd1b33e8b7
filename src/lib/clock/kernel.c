/* The kernel's clocks, in nanoseconds. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "clock/clock.h"

static uint64_t read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t tt_clock_raw_ns(void) {
    return read_ns(CLOCK_MONOTONIC_RAW);
}

uint64_t tt_clock_wall_ns(void) {
    return read_ns(CLOCK_REALTIME);
}

#define OFFSET_UNKNOWN INT64_MIN

/* What this process's time namespace adds to the raw clock. */
static int64_t known_offset = OFFSET_UNKNOWN;

/* After unshare(CLONE_NEWTIME), the offsets in /proc are those of future children. */
static bool shares_namespace_with_children(void) {
    struct stat own, children;
    return stat("/proc/self/ns/time", &own) == 0 && stat("/proc/self/ns/time_for_children", &children) == 0 &&
           own.st_ino == children.st_ino;
}

/* The first line is "monotonic SECONDS NANOSECONDS". */
static int64_t read_offset(void) {
    char text[64], *next = text + strlen("monotonic");
    if (tt_file_read_text("/proc/self/timens_offsets", text, sizeof text) <= next - text)
        return 0;
    int64_t offset = strtoll(next, &next, 10) * 1000000000;
    offset += strtoll(next, NULL, 10);
    return offset && shares_namespace_with_children() ? offset : 0;
}

int64_t tt_clock_namespace_ns(void) {
    int64_t offset = __atomic_load_n(&known_offset, __ATOMIC_RELAXED);
    if (offset == OFFSET_UNKNOWN) {
        int saved_errno = errno;
        offset = read_offset();
        __atomic_store_n(&known_offset, offset, __ATOMIC_RELAXED);
        errno = saved_errno;
    }
    return offset;
}

void tt_clock_forget_namespace(void) {
    __atomic_store_n(&known_offset, OFFSET_UNKNOWN, __ATOMIC_RELAXED);
}

uint64_t tt_clock_machine_ns(void) {
    uint64_t offset = (uint64_t)tt_clock_namespace_ns();
    return tt_clock_raw_ns() - offset;
}
