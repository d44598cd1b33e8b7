#include "waits/unwind.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "waits/frame_rules.h"
#include "waits/modules.h"

enum { PAGE = 4096, FARTHEST = 8 << 20, MOST_OWN_FRAMES = 8, CACHED_RULES = 2048 };

struct frame {
    uintptr_t pc, stack_pointer, frame_pointer;
};

/* Threads share these with no lock. `check` is the key xor the rule, so a torn entry matches no key. */
static struct { uint64_t check, rule; } rules[CACHED_RULES];

/* Pages of the thread's stack that are known to be readable. */
static __thread struct pages { uintptr_t start, end; } known;

struct module {
    const uint8_t *index;
    uint64_t hash;
};

/* Returns false for code with no unwind table. The name tells a plugin from one that had its address before.
 */
static bool move_to_module(struct module *module, uintptr_t pc) {
    const char *name;
    const uint8_t *index = tt_modules_unwind_index(pc, &name);
    if (!index || index == module->index)
        return index;
    *module = (struct module){index, tt_hash_more(0, (uintptr_t)index)};
    for (; *name; name++)
        module->hash = module->hash * 31 + (unsigned char)*name;
    return true;
}

static struct tt_frame_rule find_rule(const struct module *module, uintptr_t pc) {
    struct tt_frame_rule rule;
    uint64_t key = tt_hash_more(module->hash, pc), place = key % CACHED_RULES;
    uint64_t bits = __atomic_load_n(&rules[place].rule, __ATOMIC_RELAXED);
    _Static_assert(sizeof rule == sizeof bits, "a rule is one word");
    if ((__atomic_load_n(&rules[place].check, __ATOMIC_RELAXED) ^ bits) == key) {
        memcpy(&rule, &bits, sizeof rule);
        return rule;
    }
    rule = tt_frame_rule_at(module->index, pc);
    memcpy(&bits, &rule, sizeof bits);
    __atomic_store_n(&rules[place].rule, bits, __ATOMIC_RELAXED);
    __atomic_store_n(&rules[place].check, key ^ bits, __ATOMIC_RELAXED);
    return rule;
}

/* The kernel copies the mask before it finds that the request makes no sense. */
static bool is_readable(uintptr_t page) {
    return syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) && errno == EINVAL;
}

/* The pages grow upwards from the stack pointer's, and join those that are known from earlier. */
static bool read_word(struct pages *pages, uintptr_t address, uintptr_t *word) {
    if (address % sizeof *word || address - pages->start > FARTHEST)
        return false;
    while (address >= pages->end) {
        if (pages->end == known.start)
            pages->end = known.end;
        else if (is_readable(pages->end))
            pages->end += PAGE;
        else
            return false;
    }
    *word = *(const uintptr_t *)address;
    return true;
}

static uintptr_t without_signature(uintptr_t pc) {
#ifdef __aarch64__
    register uintptr_t link __asm__("x30") = pc;
    __asm__("hint #7" : "+r"(link)); /* xpaclri, which does nothing on a CPU that signs no pointers */
    return link;
#else
    return pc;
#endif
}

static bool go_to_caller(struct frame *frame, const struct module *module, struct pages *pages) {
    /* A call may be its function's last instruction, so the rule is that of the byte before. */
    struct tt_frame_rule rule = find_rule(module, frame->pc - 1);
    uintptr_t top =
        (rule.base == TT_BASE_FRAME_POINTER ? frame->frame_pointer : frame->stack_pointer) + rule.size;
    if (rule.base == TT_BASE_NONE || top <= frame->stack_pointer ||
        !read_word(pages, top + rule.return_address * sizeof top, &frame->pc) ||
        (rule.frame_pointer &&
         !read_word(pages, top + rule.frame_pointer * sizeof top, &frame->frame_pointer)))
        return false;
    frame->pc = without_signature(frame->pc);
    frame->stack_pointer = top;
    return true;
}

void tt_callers_set(struct tt_callers *callers, uintptr_t first) {
    callers->count = 1;
    callers->addresses[0] = first;
    callers->hash = tt_hash_more(0, first);
}

__attribute__((noinline)) void tt_unwind(struct tt_callers *callers, uintptr_t first, uint32_t most) {
    struct frame frame = {0};
#if defined(__x86_64__)
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
                     : "=a"(frame.pc), "=c"(frame.stack_pointer), "=d"(frame.frame_pointer));
#elif defined(__aarch64__)
    __asm__ volatile("mov %2, x29; mov %1, sp; adr %0, .+4"
                     : "=r"(frame.pc), "=r"(frame.stack_pointer), "=r"(frame.frame_pointer));
#endif
    struct pages pages = {frame.stack_pointer & -(uintptr_t)PAGE, (frame.stack_pointer | (PAGE - 1)) + 1};
    if (frame.stack_pointer - known.start < known.end - known.start)
        pages = known;
    tt_callers_set(callers, first);
    int own_frames = 0;
    bool is_outside = false;
    struct module module = {0};
    bool has_table = move_to_module(&module, frame.pc);
    while (has_table && callers->count < most && go_to_caller(&frame, &module, &pages)) {
        has_table = move_to_module(&module, frame.pc - 1);
        if (is_outside && has_table)
            callers->addresses[callers->count++] = frame.pc;
        is_outside |= frame.pc == first;
        if (is_outside)
            callers->hash = tt_hash_more(tt_hash_more(callers->hash, module.hash), frame.pc);
        else if (++own_frames == MOST_OWN_FRAMES)
            break;
    }
    callers->last_stack_pointer = frame.stack_pointer;
    known = pages;
}
