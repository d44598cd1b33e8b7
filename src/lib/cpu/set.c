#include "cpu/set.h"

#include "base/error.h"

int TimeTraceCpuSet_add(TimeTraceCpuSet *set, int cpu) {
    if (!tt_cpu_is_number(cpu))
        return tt_error(EINVAL, "there is no CPU %d: CPUs are numbered from 0 to %d", cpu,
                        TIMETRACE_MAX_CPUS - 1);
    *tt_cpu_word(set, cpu) |= tt_cpu_bit(cpu);
    return 0;
}

int TimeTraceCpuSet_has(const TimeTraceCpuSet *set, int cpu) {
    return tt_cpu_is_number(cpu) && set->private_[cpu / TT_CPU_WORD_BITS] & tt_cpu_bit(cpu);
}

int TimeTraceCpuSet_count(const TimeTraceCpuSet *set) {
    int count = 0;
    for (int i = 0; i < TT_CPU_WORDS; i++)
        count += __builtin_popcountl(set->private_[i]);
    return count;
}

int TimeTraceCpuSet_next(const TimeTraceCpuSet *set, int cpu) {
    if (cpu >= TIMETRACE_MAX_CPUS - 1)
        return -1;
    int first = cpu < 0 ? 0 : cpu + 1;
    unsigned long wanted = ~(tt_cpu_bit(first) - 1);
    for (int i = first / TT_CPU_WORD_BITS; i < TT_CPU_WORDS; i++, wanted = ~0ul)
        if (set->private_[i] & wanted)
            return i * TT_CPU_WORD_BITS + __builtin_ctzl(set->private_[i] & wanted);
    return -1;
}

void tt_cpu_set_join(TimeTraceCpuSet *set, const TimeTraceCpuSet *more) {
    for (int i = 0; i < TT_CPU_WORDS; i++)
        set->private_[i] |= more->private_[i];
}

void tt_cpu_set_keep(TimeTraceCpuSet *set, const TimeTraceCpuSet *only) {
    for (int i = 0; i < TT_CPU_WORDS; i++)
        set->private_[i] &= only->private_[i];
}

void tt_cpu_set_drop(TimeTraceCpuSet *set, const TimeTraceCpuSet *unwanted) {
    for (int i = 0; i < TT_CPU_WORDS; i++)
        set->private_[i] &= ~unwanted->private_[i];
}

int tt_cpu_set_first_outside(const TimeTraceCpuSet *set, const TimeTraceCpuSet *other) {
    TimeTraceCpuSet outside = *set;
    tt_cpu_set_drop(&outside, other);
    return TimeTraceCpuSet_next(&outside, -1);
}
