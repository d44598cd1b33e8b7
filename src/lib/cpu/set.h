/* Arithmetic on sets of CPUs. */
#ifndef TT_CPU_SET_H
#define TT_CPU_SET_H

#include <stdbool.h>

#include "timetrace/cpu.h"

enum {
    TT_CPU_WORD_BITS = 8 * sizeof(unsigned long),
    TT_CPU_WORDS = TIMETRACE_MAX_CPUS / TT_CPU_WORD_BITS,
    /* No list is longer: a CPU takes at most four digits and a comma, and a third are then left out. */
    TT_CPU_LIST_ROOM = TIMETRACE_MAX_CPUS * 4,
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `cpu` is declared here. */
#define TT_EACH_CPU(cpu, set) for (int cpu = -1; ((cpu) = TimeTraceCpuSet_next(set, cpu)) >= 0;)

static inline bool tt_cpu_is_number(int cpu) {
    return cpu >= 0 && cpu < TIMETRACE_MAX_CPUS;
}

static inline unsigned long tt_cpu_bit(int cpu) {
    return 1ul << cpu % TT_CPU_WORD_BITS;
}

static inline unsigned long *tt_cpu_word(TimeTraceCpuSet *set, int cpu) {
    return &set->private_[cpu / TT_CPU_WORD_BITS];
}

void tt_cpu_set_join(TimeTraceCpuSet *set, const TimeTraceCpuSet *more);
void tt_cpu_set_keep(TimeTraceCpuSet *set, const TimeTraceCpuSet *only);
void tt_cpu_set_drop(TimeTraceCpuSet *set, const TimeTraceCpuSet *unwanted);

/* The lowest CPU of `set` that `other` lacks, or -1. */
int tt_cpu_set_first_outside(const TimeTraceCpuSet *set, const TimeTraceCpuSet *other);

/* A list for a message: "none" if empty, and ending in "..." if long. Use as tt_cpu_set_brief(set).text. */
struct tt_cpu_brief {
    char text[200];
};
struct tt_cpu_brief tt_cpu_set_brief(const TimeTraceCpuSet *set);

/* TimeTraceCpuSet_parse() with no message. Returns NULL, or what is wrong with the item at `*item`. */
const char *tt_cpu_list_scan(TimeTraceCpuSet *set, const char *list, const char **item);

#endif
