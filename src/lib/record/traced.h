/* The functions that hooks have met. Each has two site numbers in a row, for its calls and its returns, which
 * last for the process and its children. Safe in a signal handler.
 *
 * A module's hooks have a table with a *slot* for every word of its code. A hook looks in the slot of its own
 * return address, and finds 0 at first, and later the tag to record, perhaps with TT_SLOT_MUTED. Tables and
 * functions are never freed, so a module that is loaded again finds its own as it left them. */
#ifndef TT_RECORD_TRACED_H
#define TT_RECORD_TRACED_H

#include "record/loaded.h"

/* The sign bit, so that one instruction tests it. */
#define TT_SLOT_MUTED UINT32_C(0x80000000)

/* What frequent.c has seen of a function. */
struct tt_call_tally {
    uint64_t window_start;
    uint32_t calls, short_calls, short_ticks; /* in the window */
    /* Since it became frequent: */
    uint64_t all_calls;
    uint32_t slow_calls, slow_bodies, busy_calls;
    bool is_busy, was_spared;
};

struct tt_traced_function {
    struct tt_loaded_module *module;
    uint64_t location;
    uintptr_t identity;              /* what its hooks are told that it is */
    uintptr_t first_hook, last_hook; /* the second is atomic */
    uint64_t muted_at;               /* ticks, or 0; atomic */
    uint32_t number;
    struct tt_traced_function *older_muted;
    struct tt_call_tally tally;
};

/* Gives the module its table, if it has none. Returns false if there is no memory. */
bool tt_traced_add_table(struct tt_loaded_module *module);

static inline uint32_t *tt_traced_slot(const struct tt_loaded_module *module, uintptr_t hook) {
    return module->slots + (hook & module->slot_mask) / sizeof *module->slots;
}

/* Each fills the hook's slot, unless there is no room for more sites. `start` is where the function's code
 * starts. A stray return is in code that was split from its function. */
void tt_traced_add_call(struct tt_pool *pool, struct tt_loaded_module *module, uintptr_t hook,
                        uintptr_t start, uintptr_t identity);
void tt_traced_add_return(struct tt_traced_function *function, uintptr_t hook);
void tt_traced_add_stray_return(struct tt_pool *pool, struct tt_loaded_module *module, uintptr_t hook,
                                uintptr_t start);

/* The function with that site number, of either kind; NULL for any other site. */
struct tt_traced_function *tt_traced_find(uint32_t number);

/* Stops its recording for good, if the catalog has room to say so. One caller at a time. */
void tt_traced_mute(struct tt_pool *pool, struct tt_traced_function *function, uint64_t now);
bool tt_traced_has_muted(void);

/* For a forked child's pool: says again which functions are muted. */
void tt_traced_inherit(struct tt_pool *pool);

#endif
