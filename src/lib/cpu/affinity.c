#include "cpu/affinity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static void remember(struct tt_cpu_machine *machine, const TimeTraceCpuSet *mask) {
    for (int i = 0; i < TT_CPU_WORDS; i++) {
        unsigned long *seen = &machine->seen.private_[i];
        if (mask->private_[i] && mask->private_[i] & ~__atomic_load_n(seen, __ATOMIC_RELAXED))
            __atomic_fetch_or(seen, mask->private_[i], __ATOMIC_RELAXED);
    }
}

static void remember_main_thread(struct tt_cpu_machine *machine) {
    TimeTraceCpuSet mask;
    if (machine->get_mask(machine, getpid(), &mask) == 0)
        remember(machine, &mask);
    /* Pairs with the acquire in remember_start(): no thread narrows a mask before it is in `seen`. */
    __atomic_store_n(&machine->has_seen_main, true, __ATOMIC_RELEASE);
}

static void remember_start(struct tt_cpu_machine *machine) {
    if (!__atomic_load_n(&machine->has_seen_main, __ATOMIC_ACQUIRE))
        remember_main_thread(machine);
}

int tt_cpu_save(struct tt_cpu_machine *machine, TimeTraceCpuSet *mask) {
    remember_start(machine);
    int status = machine->get_mask(machine, 0, mask);
    if (status)
        return tt_error(-status, "cannot read this thread's affinity mask: %s", tt_error_text(-status));
    remember(machine, mask);
    return 0;
}

/* Sets to work in. They are on the heap, since these calls nest and a thread's stack may be small. */
enum { ROOM_SETS = 3 };

static int find_allowed(struct tt_cpu_machine *machine, TimeTraceCpuSet *allowed,
                        TimeTraceCpuSet room[ROOM_SETS]) {
    TimeTraceCpuSet *mask = &room[0], *usable = &room[1], *other = &room[2];
    /* Every time, since someone may have moved the process or brought CPUs online. */
    remember_main_thread(machine);
    int status = tt_cpu_save(machine, mask);
    if (status)
        return status;
    tt_cpu_online(machine->root, usable);
    if (tt_cpu_cpuset(machine->root, other))
        tt_cpu_set_keep(usable, other);
    /* The kernel's word outweighs the files, which a container may hide or replace. */
    tt_cpu_set_join(usable, mask);
    for (int i = 0; i < TT_CPU_WORDS; i++)
        allowed->private_[i] = __atomic_load_n(&machine->seen.private_[i], __ATOMIC_RELAXED);
    if (machine->add_former_cpus)
        machine->add_former_cpus(allowed);
    tt_cpu_set_keep(allowed, usable);

    /* isolcpus= takes CPUs out of the default mask, for programs to pin themselves to. */
    tt_cpu_isolated(machine->root, other);
    TimeTraceCpuSet *default_mask = mask;
    *default_mask = *usable;
    tt_cpu_set_drop(default_mask, other);
    if (TimeTraceCpuSet_count(default_mask) && tt_cpu_set_first_outside(default_mask, allowed) < 0)
        *allowed = *usable;
    return 0;
}

int tt_cpu_allowed(struct tt_cpu_machine *machine, TimeTraceCpuSet *allowed) {
    TimeTraceCpuSet *room = malloc(ROOM_SETS * sizeof *room);
    int status = room ? find_allowed(machine, allowed, room) : tt_error_no_memory();
    free(room);
    return status;
}

int tt_cpu_check_online(const char *root, int cpu, const char *action) {
    TimeTraceCpuSet cpus;
    tt_cpu_online(root, &cpus);
    if (TimeTraceCpuSet_has(&cpus, cpu))
        return 0;
    tt_cpu_present(root, &cpus);
    if (!TimeTraceCpuSet_has(&cpus, cpu))
        return tt_error(EINVAL, "cannot %s CPU %d: there is no such CPU; this machine has %s", action, cpu,
                        tt_cpu_set_brief(&cpus).text);
    char smt[16];
    tt_cpu_read_text(smt, sizeof smt, root, TT_CPU_FOLDER "/smt/control");
    if (strcmp(smt, "off") == 0)
        return tt_error(EINVAL,
                        "cannot %s CPU %d: it is offline, and SMT is off; choose another, or run "
                        "`echo on | sudo tee " TT_CPU_FOLDER "/smt/control`",
                        action, cpu);
    return tt_error(EINVAL,
                    "cannot %s CPU %d: it is offline; choose another, or run "
                    "`echo 1 | sudo tee " TT_CPU_FOLDER "/cpu%d/online`",
                    action, cpu, cpu);
}

static int explain_refusal(struct tt_cpu_machine *machine, int cpu, bool by_kernel) {
    TimeTraceCpuSet cpus;
    int status = tt_cpu_check_online(machine->root, cpu, "pin to");
    if (status)
        return status;
    if (tt_cpu_cpuset(machine->root, &cpus) && !TimeTraceCpuSet_has(&cpus, cpu))
        return tt_error(
            EINVAL,
            "cannot pin to CPU %d: it is outside this process's cpuset (%s); choose one of those, "
            "or widen the cpuset of the container or job",
            cpu, tt_cpu_set_brief(&cpus).text);
    if (by_kernel)
        return tt_error(EINVAL, "cannot pin to CPU %d: the kernel refuses it, as it does outside a cpuset",
                        cpu);
    status = tt_cpu_allowed(machine, &cpus);
    if (status)
        return status;
    return tt_error(
        EINVAL,
        "cannot pin to CPU %d: it is outside the affinity mask (%s) that taskset or the like gave "
        "this process; choose one of those, or start it with a wider mask; a program that pins itself "
        "by other means must call TimeTraceCpu_allowed() before that",
        cpu, tt_cpu_set_brief(&cpus).text);
}

int tt_cpu_restore(struct tt_cpu_machine *machine, const TimeTraceCpuSet *mask) {
    remember_start(machine);
    int status = machine->set_mask(machine, mask);
    if (!status)
        return 0;
    if (status != -EINVAL)
        return tt_error(-status, "cannot set this thread's affinity mask: %s", tt_error_text(-status));
    int first = TimeTraceCpuSet_next(mask, -1);
    return first < 0 ? tt_error(EINVAL, "cannot pin to an empty set of CPUs")
                     : explain_refusal(machine, first, true);
}

static int pin_exactly(struct tt_cpu_machine *machine, const TimeTraceCpuSet *cpus,
                       TimeTraceCpuSet room[ROOM_SETS]) {
    TimeTraceCpuSet *allowed = &room[0], *before = &room[1], *after = &room[2];
    int status = tt_cpu_allowed(machine, allowed);
    if (status)
        return status;
    int outside = tt_cpu_set_first_outside(cpus, allowed);
    if (outside >= 0)
        return explain_refusal(machine, outside, false);
    if ((status = tt_cpu_save(machine, before)) || (status = tt_cpu_restore(machine, cpus)) ||
        (status = tt_cpu_save(machine, after)))
        return status;
    /* The kernel leaves out what it does not permit, in silence, as long as one CPU remains. */
    outside = tt_cpu_set_first_outside(cpus, after);
    if (outside < 0)
        return 0;
    machine->set_mask(machine, before);
    return explain_refusal(machine, outside, true);
}

int tt_cpu_pin_set(struct tt_cpu_machine *machine, const TimeTraceCpuSet *cpus) {
    TimeTraceCpuSet *room = malloc(ROOM_SETS * sizeof *room);
    int status = room ? pin_exactly(machine, cpus, room) : tt_error_no_memory();
    free(room);
    return status;
}

int tt_cpu_pin(struct tt_cpu_machine *machine, int cpu) {
    if (!tt_cpu_is_number(cpu))
        return explain_refusal(machine, cpu, false);
    TimeTraceCpuSet only = {0};
    TimeTraceCpuSet_add(&only, cpu);
    remember_start(machine);
    /* The usual case reads no file: the kernel itself refuses a CPU that has gone since it was seen. */
    if (__atomic_load_n(tt_cpu_word(&machine->seen, cpu), __ATOMIC_RELAXED) & tt_cpu_bit(cpu))
        return tt_cpu_restore(machine, &only);
    return tt_cpu_pin_set(machine, &only);
}

/* Both return whether the core was claimed before. */
static bool mark_claimed(struct tt_cpu_machine *machine, int core) {
    return __atomic_fetch_or(tt_cpu_word(&machine->claimed, core), tt_cpu_bit(core), __ATOMIC_RELAXED) &
           tt_cpu_bit(core);
}

static bool mark_free(struct tt_cpu_machine *machine, int core) {
    return __atomic_fetch_and(tt_cpu_word(&machine->claimed, core), ~tt_cpu_bit(core), __ATOMIC_RELAXED) &
           tt_cpu_bit(core);
}

int tt_cpu_claim_core(struct tt_cpu_machine *machine) {
    TimeTraceCpuSet allowed;
    int status = tt_cpu_allowed(machine, &allowed);
    if (status)
        return status;
    for (int cpu = TIMETRACE_MAX_CPUS - 1; cpu >= 0; cpu--) {
        if (!TimeTraceCpuSet_has(&allowed, cpu))
            continue;
        int core = tt_cpu_first_sibling(machine->root, cpu);
        if (mark_claimed(machine, core))
            continue;
        status = tt_cpu_pin(machine, cpu);
        if (!status)
            return cpu;
        mark_free(machine, core);
        if (status != -EINVAL)
            return status;
    }
    return tt_error(EBUSY,
                    "cannot claim a core: every physical core of the allowed CPUs (%s) is taken; use fewer "
                    "threads, release a core or allow more CPUs",
                    tt_cpu_set_brief(&allowed).text);
}

int tt_cpu_release_core(struct tt_cpu_machine *machine, int cpu) {
    if (tt_cpu_is_number(cpu) && mark_free(machine, tt_cpu_first_sibling(machine->root, cpu)))
        return 0;
    return tt_error(EINVAL, "cannot release the core of CPU %d: it is not claimed", cpu);
}
