#include "runtime/gate.h"

#include <link.h>
#include <sys/auxv.h>

#include "runtime/fork.h"

intptr_t tt_gate_shared_place;

/* The shared library and the main program have static TLS, which is at the same distance from every thread's
 * pointer. Any other module that holds the static library may have had its TLS allocated thread by thread. */
static bool has_static_tls(void) {
#ifdef TT_STATIC_TLS
    return true;
#else
    extern const ElfW(Ehdr) __ehdr_start
        __attribute__((weak, visibility("hidden"))); // NOLINT: the linker's name
    const ElfW(Ehdr) *header = &__ehdr_start;
    return header && (uintptr_t)header + header->e_phoff == getauxval(AT_PHDR);
#endif
}

static __attribute__((noinline, cold)) void decide(intptr_t place) {
    /* In a child that was forked without handlers, this shuts every gate before any can be found. */
    tt_process_enter();
    if (!tt_fork_parent)
        tt_fork_check();
    tt_process_leave();
    if (has_static_tls()) {
        __atomic_store_n(&tt_gate_shared_place, place, __ATOMIC_RELAXED);
        __atomic_store_n(&tt_process_gate_page.place, place, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&tt_process_gate_page.is_decided, true, __ATOMIC_RELEASE);
}

intptr_t tt_gate_find_place(void) {
    intptr_t place = (intptr_t)((uintptr_t)&TimeTraceDetail_thread_v1 - (uintptr_t)tt_gate_origin());
    if (!__atomic_load_n(&tt_process_gate_page.is_decided, __ATOMIC_RELAXED))
        decide(place);
    return place;
}
