/* Finds the function that a hook is in, from the module's unwind tables and its code. The compilers' own word
 * will not do: gcc's x86-64 hooks are told nothing, and the others' may be given another module's copy. */
#include <stdbool.h>

#include "functions/hooks.h"

/* .eh_frame_hdr as every linker writes it: see the Linux Standard Base, "Exception Frames". */
struct unwind_index {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct unwind_entry {
        int32_t start, description; /* from the index's own address */
    } entries[];
};

struct unwind_description {
    uint32_t length, common_part;
    int32_t start; /* from its own address */
    uint32_t size;
};

enum { UNSIGNED_4 = 0x03, SIGNED_4 = 0x0b, FROM_ITSELF = 0x10, FROM_INDEX = 0x30 };

/* The most that can come before a function's first hook, which follows its prologue. */
enum { LONGEST_PROLOGUE = 1024 };

/* Returns 0 if no table covers the address. */
static uintptr_t start_by_tables(const struct tt_code_bounds *code, uintptr_t address) {
    const uintptr_t base = code->unwind_index;
    const struct unwind_index *index = (const struct unwind_index *)base;
    if (!index || index->version != 1 || index->frames_encoding != (FROM_ITSELF | SIGNED_4) ||
        index->count_encoding != UNSIGNED_4 || index->table_encoding != (FROM_INDEX | SIGNED_4))
        return 0;
    uint32_t before = 0;
    for (uint32_t after = index->count; before < after;) {
        uint32_t middle = before + (after - before) / 2;
        if (base + index->entries[middle].start <= address)
            before = middle + 1;
        else
            after = middle;
    }
    if (!before)
        return 0;
    const struct unwind_entry *entry = &index->entries[before - 1];
    const struct unwind_description *description = (const void *)(base + entry->description);
    uintptr_t start = base + entry->start;
    bool is_understood = (uintptr_t)&description->start + description->start == start;
    return is_understood && address - start < description->size ? start : 0;
}

static uintptr_t first_entry(uintptr_t start, uintptr_t hook, tt_call_finder *call_before) {
    for (uintptr_t end = start + 1; end <= hook && end - start < LONGEST_PROLOGUE; end++)
        if (call_before(end, start))
            return end;
    return 0;
}

static struct tt_hook_origin nearest_entry(const struct tt_code_bounds *code, uintptr_t hook,
                                           tt_call_finder *call_before) {
    for (uintptr_t end = hook; end > code->start; end--) {
        uintptr_t call = call_before(end, code->start);
        if (call)
            return (struct tt_hook_origin){.start = call, .entry = end};
    }
    return (struct tt_hook_origin){.start = hook - 1};
}

/* It adjusts `this`, and jumps. Only gcc on x86-64 hooks one. */
static bool is_thunk(uintptr_t start, uintptr_t hook) {
#ifdef __x86_64__
    enum { LONGEST_ADJUSTMENT = 32, JUMP = 0xe9, SHORT_JUMP = 0xeb };
    uint8_t next = *(const uint8_t *)hook;
    return hook - start <= LONGEST_ADJUSTMENT && (next == JUMP || next == SHORT_JUMP);
#else
    (void)start;
    (void)hook;
    return false;
#endif
}

struct tt_hook_origin tt_hooks_find_origin(const struct tt_code_bounds *code, uintptr_t hook,
                                           uintptr_t identity, tt_call_finder *call_before) {
    uintptr_t start = start_by_tables(code, hook - 1);
    if (!start && identity >= code->start && identity < hook)
        start = identity;
    if (!start)
        return nearest_entry(code, hook, call_before);
    uintptr_t entry = first_entry(start, hook, call_before);
    return (struct tt_hook_origin){start, entry, !entry && hook < code->end && is_thunk(start, hook)};
}
