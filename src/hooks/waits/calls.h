/* The wrapped functions, and the definitions that each would have had without us. Those are looked up at the
 * first call, which may come before any constructor. */
#ifndef TT_WAITS_CALLS_H
#define TT_WAITS_CALLS_H

#include <features.h>

#include "format/waits.h"

enum tt_wrapped {
#define CALL(name, shown, kind) TT_WRAPPED_##name,
#include "waits/calls.def"
#undef CALL
    TT_WRAPPED_COUNT
};

struct tt_wrapped_call {
    const char *symbol, *shown;
    enum tt_wait_kind kind;
};

extern const struct tt_wrapped_call tt_wrapped_calls[TT_WRAPPED_COUNT] __attribute__((visibility("hidden")));

typedef void tt_any_function(void);
extern tt_any_function *tt_next_definitions[TT_WRAPPED_COUNT] __attribute__((visibility("hidden")));

tt_any_function *tt_next_look_up(enum tt_wrapped call) __attribute__((cold));

/* Once, at load: dlsym() is not safe in a signal handler, and clears the program's dlerror(). */
void tt_next_look_up_all(void);

static inline tt_any_function *tt_next_definition(enum tt_wrapped call) {
    tt_any_function *next = __atomic_load_n(&tt_next_definitions[call], __ATOMIC_RELAXED);
    return __builtin_expect(!!next, 1) ? next : tt_next_look_up(call);
}

#define TT_NEXT(name) ((__typeof__(name) *)tt_next_definition(TT_WRAPPED_##name))
#define TT_NEXT_IF_KNOWN(name) \
    ((__typeof__(name) *)__atomic_load_n(&tt_next_definitions[TT_WRAPPED_##name], __ATOMIC_RELAXED))
#define TT_EXPORTED __attribute__((visibility("default")))

#endif
