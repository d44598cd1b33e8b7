#include "counters/pin.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* How many threads have been let go by a scope that was not their own. */
static atomic_ulong releases;
/* And how often this thread has let itself go: its scopes may be stopped in any order. */
static __thread unsigned own_releases;

void tt_pin_begin(struct tt_pin *pin) {
    int saved_errno = errno;
    pin->cpu = -1;
    pin->threads = (tt_tids){0};
    pin->releases_before = releases + own_releases;
    pin->has_mask = TimeTraceCpu_save(&pin->mask) == 0;
    /* Without the list, a pool that starts in the scope could never be let go. */
    if (pin->has_mask && TimeTraceCpuSet_count(&pin->mask) > 1 &&
        (tt_threads_never_started() || tt_threads_list(&pin->threads) == 0)) {
        TimeTraceCpuSet here = {0};
        int cpu = TimeTraceCpu_current();
        if (TimeTraceCpuSet_add(&here, cpu) == 0 && TimeTraceCpu_restore(&here) == 0)
            pin->cpu = cpu;
    }
    errno = saved_errno;
}

/* Any other mask is one that the program chose itself. */
static void release_new_threads(const struct tt_pin *pin) {
    tt_tids now = {0};
    TimeTraceCpuSet here = {0};
    TimeTraceCpuSet_add(&here, pin->cpu);
    tt_threads_list(&now);
    for (size_t i = 1; i < now.count; i++) {
        TimeTraceCpuSet mask = {0};
        if (tt_threads_has(&pin->threads, now.items[i]) || !tt_thread_get_mask(now.items[i], &mask) ||
            memcmp(&mask, &here, sizeof mask) != 0)
            continue;
        releases++;
        tt_thread_set_mask(now.items[i], &pin->mask);
    }
    free(now.items);
}

void tt_pin_end(struct tt_pin *pin) {
    int saved_errno = errno;
    /* A thread that began with an inherited pinning may have been let go since, and must not take it back. */
    if (pin->has_mask && (pin->cpu >= 0 || pin->releases_before == releases + own_releases))
        TimeTraceCpu_restore(&pin->mask);
    own_releases += pin->cpu >= 0;
    if (pin->cpu >= 0 && !tt_threads_never_started())
        release_new_threads(pin);
    free(pin->threads.items);
    errno = saved_errno;
}
