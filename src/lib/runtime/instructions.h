/* The single instructions that the steps of gate.h are made of. A *place* is a distance from the thread
 * pointer.
 *
 * On x86-64 they are spelled out. C11 has no way to name the thread's segment, and gcc gives each atomic
 * store an address register of its own, which makes an event a third longer. */
#ifndef TT_RUNTIME_INSTRUCTIONS_H
#define TT_RUNTIME_INSTRUCTIONS_H

#include "record/store.h"
#include "timetrace/detail/calls.h"

#define TT_QUICK __attribute__((always_inline)) static inline

/* Orders this thread's accesses as its own signal handlers see them. It costs no instruction. */
#define tt_signal_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Hides that a value came from a narrower one, or the compiler holds it in both widths and runs out of
 * registers. */
#define TT_KEEP_WIDTH(value) __asm__("" : "+r"(value))

#if defined(__x86_64__) && defined(__LP64__)

TT_QUICK char *tt_gate_origin(void) {
    char *origin;
    __asm__ __volatile__("mov %%fs:0, %0" : "=r"(origin));
    return origin;
}

TT_QUICK bool tt_gate_equals(intptr_t place, uint64_t value) {
    bool is_equal;
    __asm__ __volatile__("cmp %2, %%fs:(%1)" : "=@ccz"(is_equal) : "r"(place), "r"(value) : "memory");
    return is_equal;
}

TT_QUICK void tt_gate_set(intptr_t place, uint64_t value) {
    __asm__ __volatile__("movq %1, %%fs:(%0)" : : "r"(place), "er"(value) : "memory");
}

#define tt_gate_load(place, field)                                                               \
    __extension__({                                                                              \
        __typeof__(TimeTraceDetail_thread_v1.field) loaded;                                      \
        __asm__ __volatile__("mov %%fs:%c2(%1), %0"                                              \
                             : "=r"(loaded)                                                      \
                             : "r"(place), "i"(offsetof(struct TimeTraceDetail_thread, field))); \
        loaded;                                                                                  \
    })

/* Moves a value to a register that the clock read will overwrite, which frees one that it will not. */
#define TT_PARK_UNTIL_CLOCK_READ(value) __asm__ __volatile__("" : "+a"(value))

/* Leaves a value in the register that it came in, which clang would otherwise copy it out of. */
#define TT_STAY_SECOND_ARGUMENT(value) __asm__ __volatile__("" : "+S"(value))

/* Returns the low half of the counter. */
TT_QUICK uint64_t tt_read_counter_halves(uint64_t *high) {
    uint64_t low;
    __asm__ __volatile__("rdtsc" : "=a"(low), "=d"(*high));
    return low;
}

#else

TT_QUICK char *tt_gate_origin(void) {
#if defined(__aarch64__) && defined(__LP64__)
    return __builtin_thread_pointer();
#else
    return (char *)&TimeTraceDetail_thread_v1;
#endif
}

#define tt_gate_load(place, field) (((struct TimeTraceDetail_thread *)(tt_gate_origin() + (place)))->field)

TT_QUICK bool tt_gate_equals(intptr_t place, uint64_t value) {
    tt_signal_fence();
    return tt_gate_load(place, gate) == value;
}

TT_QUICK void tt_gate_set(intptr_t place, uint64_t value) {
    tt_signal_fence();
    tt_gate_load(place, gate) = value;
    tt_signal_fence();
}

#define TT_PARK_UNTIL_CLOCK_READ(value) ((void)0)
#define TT_STAY_SECOND_ARGUMENT(value) ((void)0)

TT_QUICK uint64_t tt_read_counter_halves(uint64_t *high) {
    uint64_t ticks = TimeTraceDetail_readCounter();
    *high = ticks >> 32;
    return (uint32_t)ticks;
}

#endif

/* Changes to a word of this thread's, which its own signal handlers see whole. No other thread may use it. */
#if defined(__x86_64__) && defined(__LP64__)
TT_QUICK void tt_own_increment(uint32_t *word) {
    __asm__ __volatile__("incl %0" : "+m"(*word) : : "memory");
}

TT_QUICK bool tt_own_replace(uint32_t *word, uint32_t expected, uint32_t wanted) {
    bool is_replaced;
    __asm__ __volatile__("cmpxchgl %3, %1"
                         : "=@ccz"(is_replaced), "+m"(*word), "+a"(expected)
                         : "r"(wanted)
                         : "memory");
    return is_replaced;
}
#else
TT_QUICK void tt_own_increment(uint32_t *word) {
    __atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
}

TT_QUICK bool tt_own_replace(uint32_t *word, uint32_t expected, uint32_t wanted) {
    return __atomic_compare_exchange_n(word, &expected, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
#endif

/* Stores a uint32_t or a uint64_t at block->words[index + offset]. The offset is a constant. */
#if defined(__x86_64__) && defined(__LP64__) && !defined(TT_THREAD_SANITIZER)
#define tt_block_put(block, index, offset, value)                                                       \
    __asm__ __volatile__("mov %3, %c2(%0,%1,4)"                                                         \
                         :                                                                              \
                         : "r"(block), "r"(index), "i"(TT_BLOCK_HEADER_SIZE + 4 * (offset)), "r"(value) \
                         : "memory")

/* Commits that many more words. On x86-64 any store is a release: see tt_store_length(). */
TT_QUICK void tt_block_lengthen(struct tt_block *block, uint32_t words) {
    __asm__ __volatile__("addl %1, %0" : "+m"(block->used) : "ir"(words) : "memory");
}
#else
TT_QUICK void tt_block_lengthen(struct tt_block *block, uint32_t words) {
    tt_store_length(block, block->used + words);
}

#define tt_block_put(block, index, offset, value)                                   \
    (sizeof(value) == 8 ? tt_store_wide((block)->words + (index) + (offset), value) \
                        : tt_store_word((block)->words + (index) + (offset), (uint32_t)(value)))
#endif

#endif
