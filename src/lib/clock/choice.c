/* Settles on the cycle counter or the fallback. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/parse.h"
#include "clock/clock.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

int TimeTraceDetail_usesCounter_v1;

/* NULL until settled; then `counter_in_use`, or the reason for the fallback. */
static const char *settled;
static const char counter_in_use[] = "";

static bool read_source(const char *folder, const char *name, char *text, size_t size) {
    char path[256];
    if (strlen(folder) + strlen(name) >= sizeof path)
        return false;
    stpcpy(stpcpy(path, folder), name);
    return tt_file_read_text(path, text, size) > 0;
}

#ifdef __x86_64__
static bool has_word(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static bool is_invariant(void) {
    unsigned a, b, c, d;
    return __get_cpuid(0x80000007, &a, &b, &c, &d) && (d & 1u << 8);
}

const char *tt_clock_distrust(const char *folder) {
    char current[64], available[256];
    if (!read_source(folder, "/current_clocksource", current, sizeof current))
        return is_invariant() ? NULL : "the CPU does not promise a constant TSC rate";
    if (has_word(current, "tsc") || has_word(current, "tsc-early"))
        return NULL;
    /* A guest may prefer its hypervisor's clock, which is the TSC scaled. The kernel stops offering the TSC
     * itself once it has found it unstable. */
    bool is_paravirtual = strstr(current, "kvm-clock") || strstr(current, "hyperv") || strstr(current, "xen");
    if (is_paravirtual && read_source(folder, "/available_clocksource", available, sizeof available) &&
        has_word(available, "tsc"))
        return NULL;
    return "the kernel does not use the TSC as its clock source";
}
#else
const char *tt_clock_distrust(const char *folder) {
    char current[64];
    if (!TIMETRACE_HAS_COUNTER_)
        return "timetrace knows no cycle counter for this CPU";
    /* "tsc" is the host's, seen through a user-mode emulator. */
    if (read_source(folder, "/current_clocksource", current, sizeof current) &&
        strcmp(current, "arch_sys_counter") != 0 && strcmp(current, "tsc") != 0)
        return "the kernel does not use the architected timer as its clock source";
    return NULL;
}
#endif

bool tt_clock_parse_choice(const char *text, enum tt_clock_choice *choice) {
    static const char *const names[] = {"auto", "cycles", "monotonic"};
    for (enum tt_clock_choice i = TT_CLOCK_AUTO; i <= TT_CLOCK_MONOTONIC; i++) {
        if (tt_parse_is_word(text, names[i])) {
            *choice = i;
            return true;
        }
    }
    return false;
}

bool tt_clock_choose(enum tt_clock_choice choice) {
    int saved_errno = errno;
    const char *wanted = NULL, *earlier = NULL;
    if (choice == TT_CLOCK_MONOTONIC)
        wanted = "the clock setting asks for it";
    else if (choice == TT_CLOCK_AUTO || !TIMETRACE_HAS_COUNTER_)
        wanted = tt_clock_distrust(TT_CLOCK_SOURCE_FOLDER);
    errno = saved_errno;
    if (!wanted)
        wanted = counter_in_use;
    if (!__atomic_compare_exchange_n(&settled, &earlier, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return (earlier == counter_in_use) == (wanted == counter_in_use);
    __atomic_store_n(&TimeTraceDetail_usesCounter_v1, wanted == counter_in_use, __ATOMIC_RELAXED);
    return true;
}

const char *tt_clock_fallback_reason(void) {
    if (!__atomic_load_n(&settled, __ATOMIC_RELAXED)) {
        /* Read here, not with the other settings: a program may use the clock and no recorder. */
        const char *text = secure_getenv("TIMETRACE_CLOCK");
        enum tt_clock_choice choice = TT_CLOCK_AUTO;
        if (text)
            tt_clock_parse_choice(text, &choice);
        tt_clock_choose(choice);
    }
    const char *reason = __atomic_load_n(&settled, __ATOMIC_RELAXED);
    return reason == counter_in_use ? NULL : reason;
}

uint64_t TimeTraceDetail_readClock_v1(void) {
    return tt_clock_fallback_reason() ? tt_clock_machine_ns() : TimeTraceDetail_readCounter();
}
