#include "waits/calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

const struct tt_wrapped_call tt_wrapped_calls[TT_WRAPPED_COUNT] = {
#define CALL(name, shown, kind) {#name, #shown, TT_WAIT_##kind},
#include "waits/calls.def"
#undef CALL
};

#if __GLIBC_PREREQ(2, 34)
tt_any_function *tt_next_definitions[TT_WRAPPED_COUNT];
#else
/* Here dlsym() calls malloc, and the program's malloc may take a lock. */
int __pthread_mutex_lock(pthread_mutex_t *mutex), __pthread_mutex_unlock(pthread_mutex_t *mutex),
    __pthread_mutex_trylock(pthread_mutex_t *mutex);
tt_any_function *tt_next_definitions[TT_WRAPPED_COUNT] = {
    [TT_WRAPPED_pthread_mutex_lock] = (tt_any_function *)__pthread_mutex_lock,
    [TT_WRAPPED_pthread_mutex_trylock] = (tt_any_function *)__pthread_mutex_trylock,
    [TT_WRAPPED_pthread_mutex_unlock] = (tt_any_function *)__pthread_mutex_unlock};
#endif

/* On x86-64 condition variables have two versions, of which we wrap the newer, and dlsym() before glibc 2.36
 * gives the older. Asking by version alone would pass over another library that wraps them, with none. */
static void *find_next(const char *symbol) {
    void *next = dlsym(RTLD_NEXT, symbol);
#ifdef __x86_64__
    bool has_two_versions = strncmp(symbol, "pthread_cond_", 13) == 0 && !strstr(symbol, "clock");
    if (has_two_versions && next == dlvsym(RTLD_NEXT, symbol, "GLIBC_2.2.5"))
        return dlvsym(RTLD_NEXT, symbol, "GLIBC_2.3.2");
#endif
    return next;
}

tt_any_function *tt_next_look_up(enum tt_wrapped call) {
    int saved_errno = errno;
    void *address = find_next(tt_wrapped_calls[call].symbol);
    tt_any_function *next;
    memcpy(&next, &address, sizeof next);
    __atomic_store_n(&tt_next_definitions[call], next, __ATOMIC_RELAXED);
    errno = saved_errno;
    return next;
}

void tt_next_look_up_all(void) {
    for (enum tt_wrapped call = 0; call < TT_WRAPPED_COUNT; call++)
        tt_next_look_up(call);
}
