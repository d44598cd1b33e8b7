/* Usage: affinity ROOT [STEP ARGUMENT]...
 * Prints a line for each step. With an empty ROOT the steps act on this machine. Otherwise they act on the
 * tree there, under a pretended kernel that keeps what it can of a mask, as the real one does. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cpu/affinity.h"

static struct tt_cpu_machine pretended, *machine;
static TimeTraceCpuSet thread_mask, kernel_permits;

static int get_mask(const struct tt_cpu_machine *unused, pid_t thread, TimeTraceCpuSet *mask) {
    (void)unused, (void)thread;
    *mask = thread_mask;
    return 0;
}

static int set_mask(const struct tt_cpu_machine *unused, const TimeTraceCpuSet *mask) {
    (void)unused;
    TimeTraceCpuSet kept = *mask;
    tt_cpu_set_keep(&kept, &kernel_permits);
    if (!TimeTraceCpuSet_count(&kept))
        return -EINVAL;
    thread_mask = kept;
    return 0;
}

static void pretend(const char *root) {
    TimeTraceCpuSet cpuset;
    machine = &pretended;
    if (tt_cpu_copied_machine(machine, root))
        exit(2);
    machine->get_mask(machine, 0, &thread_mask);
    tt_cpu_online(root, &kernel_permits);
    if (tt_cpu_cpuset(root, &cpuset))
        tt_cpu_set_keep(&kernel_permits, &cpuset);
    tt_cpu_set_keep(&thread_mask, &kernel_permits);
    machine->get_mask = get_mask;
    machine->set_mask = set_mask;
}

/* Most steps show the thread's mask afterwards. */
static int take_step(const char *step, const char *argument, TimeTraceCpuSet *shown) {
    int cpu = (int)strtol(argument, NULL, 10);
    TimeTraceCpuSet cpus = {0};
    TimeTraceCpuSet_parse(&cpus, argument);
    if (!strcmp(step, "allowed"))
        return tt_cpu_allowed(machine, shown);
    if (!strcmp(step, "hidden-cpuset"))
        kernel_permits = cpus;
    int status = !strcmp(step, "pin")       ? tt_cpu_pin(machine, cpu)
                 : !strcmp(step, "list")    ? tt_cpu_pin_set(machine, &cpus)
                 : !strcmp(step, "restore") ? tt_cpu_restore(machine, &cpus)
                 : !strcmp(step, "claim")   ? tt_cpu_claim_core(machine)
                 : !strcmp(step, "release") ? tt_cpu_release_core(machine, cpu)
                                            : 0;
    return status < 0 ? status : tt_cpu_save(machine, shown);
}

static void print_caches(const char *root) {
    for (int level = 1; level <= 3; level++)
        printf("%" PRIu64 "/%" PRIu64 "%c", tt_cpu_cache_size(root, 0, level, TT_CACHE_DATA),
               tt_cpu_cache_size(root, 0, level, TT_CACHE_INSTRUCTION), level < 3 ? ' ' : '\n');
}

int main(int argc, char **argv) {
    machine = tt_cpu_this_machine();
    if (argc > 1 && argv[1][0])
        pretend(argv[1]);
    for (int i = 2; i + 1 < argc; i += 2) {
        TimeTraceCpuSet shown;
        if (!strcmp(argv[i], "caches")) {
            print_caches(machine->root);
            continue;
        }
        int status = take_step(argv[i], argv[i + 1], &shown);
        if (status)
            printf("%s: %s\n",
                   status == -EINVAL  ? "EINVAL"
                   : status == -EBUSY ? "EBUSY"
                                      : "?",
                   TimeTrace_errorMessage());
        else
            puts(tt_cpu_set_brief(&shown).text);
    }
    return 0;
}
