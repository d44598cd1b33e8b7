/* Pinning and claiming, on this machine or on one that is only described. The calls are those of
 * timetrace/cpu.h, which passes tt_cpu_this_machine(). */
#ifndef TT_CPU_AFFINITY_H
#define TT_CPU_AFFINITY_H

#include "cpu/topology.h"

struct tt_cpu_machine {
    const char *root;
    /* Both return 0 or -errno. Thread 0 is the caller. */
    int (*get_mask)(const struct tt_cpu_machine *machine, pid_t thread, TimeTraceCpuSet *mask);
    int (*set_mask)(const struct tt_cpu_machine *machine, const TimeTraceCpuSet *mask);
    /* Adds CPUs that the process had before something pinned it. May be NULL. */
    void (*add_former_cpus)(TimeTraceCpuSet *cpus);

    /* Shared between threads, by atomics: a lock would be left held by fork(). */
    bool has_seen_main;
    TimeTraceCpuSet seen;    /* every CPU found in a mask, so that pinning does not shrink the allowed set */
    TimeTraceCpuSet claimed; /* each core by its first sibling */
};

struct tt_cpu_machine *tt_cpu_this_machine(void);

/* The machine whose /sys and /proc were copied under `root`. Its mask is that in proc/self/status, and cannot
 * be set. Returns 0, or -ENOENT with the message set if the copy lists no CPUs. */
int tt_cpu_copied_machine(struct tt_cpu_machine *machine, const char *root);

int tt_cpu_save(struct tt_cpu_machine *machine, TimeTraceCpuSet *mask);
int tt_cpu_restore(struct tt_cpu_machine *machine, const TimeTraceCpuSet *mask);
int tt_cpu_allowed(struct tt_cpu_machine *machine, TimeTraceCpuSet *allowed);
int tt_cpu_pin(struct tt_cpu_machine *machine, int cpu);
int tt_cpu_pin_set(struct tt_cpu_machine *machine, const TimeTraceCpuSet *cpus);
int tt_cpu_claim_core(struct tt_cpu_machine *machine);
int tt_cpu_release_core(struct tt_cpu_machine *machine, int cpu);

/* Returns 0, or -EINVAL with a message that starts "cannot ACTION CPU n" and says that it is absent or
 * offline. */
int tt_cpu_check_online(const char *root, int cpu, const char *action);

#endif
