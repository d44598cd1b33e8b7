/* Where the hooks of src/hooks/functions meet the library. Not API, but the hooks are linked into users'
 * programs: a change to any of this, or to the slots of record/traced.h, needs new versions of the symbols.
 *
 * A hook is known by its return address. It records an event by itself if its slot has a tag and the thread's
 * gate is open, by the steps of gate.h, and leaves all else to the library. */
#ifndef TT_RUNTIME_HOOK_ENTRIES_H
#define TT_RUNTIME_HOOK_ENTRIES_H

#include <stdbool.h>

#include "timetrace/detail/api.h"

enum tt_hook_role { TT_HOOK_CALL, TT_HOOK_RETURN };

/* What a module's code shows of one hook. */
struct tt_hook_origin {
    uintptr_t start; /* of the function, or of the part of one, that it is in */
    uintptr_t entry; /* the first hook of a call in that, or 0 if it has none */
    bool is_thunk;   /* it only jumps to another function, yet gcc gives it the hook of a return */
};

struct tt_code_bounds {
    uintptr_t start, end;
    uintptr_t unwind_index; /* its .eh_frame_hdr, or 0 */
};

/* One for each module. Until it is attached the mask is 0, and `slots` points to one that is muted. */
struct TimeTraceDetail_hooks {
    uintptr_t slot_mask; /* of an address, for an offset in bytes; set last */
    uint32_t *slots;
    const intptr_t *gate_place;
    const uint64_t *control;
    intptr_t known_place; /* what *gate_place last was: using this and checking that is a load less deep */
    void *module;         /* the library's own */
    struct tt_hook_origin (*find_origin)(const struct tt_code_bounds *code, uintptr_t hook,
                                         uintptr_t identity);
};

/* From the module's first constructor. */
TIMETRACE_API void TimeTraceDetail_attachHooks_v2(struct TimeTraceDetail_hooks *hooks);

/* `identity` is the function's address as the compiler gave it to the hook, or 0 if it gave none. */
TIMETRACE_API void TimeTraceDetail_recordHook_v2(struct TimeTraceDetail_hooks *hooks, uintptr_t hook,
                                                 uint32_t frame, uintptr_t identity, enum tt_hook_role role);

#endif
