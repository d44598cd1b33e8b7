/* The kernel's side of affinity.h, and the public calls. */
#include <sched.h>
#include <stdlib.h>

#include "base/error.h"
#include "cpu/affinity.h"

static int get_kernel_mask(const struct tt_cpu_machine *machine, pid_t thread, TimeTraceCpuSet *mask) {
    (void)machine;
    return sched_getaffinity(thread, sizeof *mask, (cpu_set_t *)mask) ? -errno : 0;
}

static int set_kernel_mask(const struct tt_cpu_machine *machine, const TimeTraceCpuSet *mask) {
    (void)machine;
    return sched_setaffinity(0, sizeof *mask, (const cpu_set_t *)mask) ? -errno : 0;
}

/* NULL unless the program has an OpenMP runtime. The last is only in LLVM's and Intel's. */
__attribute__((weak, visibility("default"))) int omp_get_num_places(void);
__attribute__((weak, visibility("default"))) int omp_get_place_num_procs(int place);
__attribute__((weak, visibility("default"))) void omp_get_place_proc_ids(int place, int *cpus);
__attribute__((weak, visibility("default"))) int kmp_get_blocktime(void);

/* With OMP_PROC_BIND or OMP_PLACES, GNU OpenMP pins the main thread before main(), to the first of the places
 * that it made from the starting mask. LLVM's pins it at first use, which asking would bring about. */
static void add_openmp_places(TimeTraceCpuSet *cpus) {
    if (!omp_get_num_places || !omp_get_place_num_procs || !omp_get_place_proc_ids || kmp_get_blocktime)
        return;
    for (int place = 0; place < omp_get_num_places(); place++) {
        int count = omp_get_place_num_procs(place), *members = calloc(count, sizeof *members);
        if (!members)
            continue;
        omp_get_place_proc_ids(place, members);
        for (int i = 0; i < count; i++)
            if (tt_cpu_is_number(members[i]))
                TimeTraceCpuSet_add(cpus, members[i]);
        free(members);
    }
}

static struct tt_cpu_machine here = {.root = "",
                                     .get_mask = get_kernel_mask,
                                     .set_mask = set_kernel_mask,
                                     .add_former_cpus = add_openmp_places};

struct tt_cpu_machine *tt_cpu_this_machine(void) {
    return &here;
}

static int get_copied_mask(const struct tt_cpu_machine *machine, pid_t thread, TimeTraceCpuSet *mask) {
    (void)thread;
    TimeTraceCpuSet listed;
    const char *item;
    char *list = tt_cpu_read_field(machine->root, "/proc/self/status", "Cpus_allowed_list");
    tt_cpu_online(machine->root, mask);
    if (list && !tt_cpu_list_scan(&listed, list, &item))
        tt_cpu_set_keep(mask, &listed);
    free(list);
    return 0;
}

static int set_copied_mask(const struct tt_cpu_machine *machine, const TimeTraceCpuSet *mask) {
    (void)machine, (void)mask;
    return -EROFS;
}

int tt_cpu_copied_machine(struct tt_cpu_machine *machine, const char *root) {
    TimeTraceCpuSet online;
    *machine =
        (struct tt_cpu_machine){.root = root, .get_mask = get_copied_mask, .set_mask = set_copied_mask};
    tt_cpu_read_list(&online, root, TT_CPU_FOLDER "/online");
    if (TimeTraceCpuSet_count(&online))
        return 0;
    return tt_error(ENOENT, "no list of CPUs in %s" TT_CPU_FOLDER "/online; name a folder that holds sys/",
                    root);
}

int TimeTraceCpu_pin(int cpu) {
    return tt_cpu_pin(&here, cpu);
}

int TimeTraceCpu_pinList(const char *list) {
    TimeTraceCpuSet cpus;
    int status = TimeTraceCpuSet_parse(&cpus, list);
    return status ? status : tt_cpu_pin_set(&here, &cpus);
}

int TimeTraceCpu_save(TimeTraceCpuSet *mask) {
    return tt_cpu_save(&here, mask);
}

int TimeTraceCpu_restore(const TimeTraceCpuSet *mask) {
    return tt_cpu_restore(&here, mask);
}

int TimeTraceCpu_current(void) {
    int cpu = sched_getcpu();
    return cpu >= 0 ? cpu : tt_error(errno, "cannot tell which CPU this is: %s", tt_error_text(errno));
}

int TimeTraceCpu_claimCore(void) {
    return tt_cpu_claim_core(&here);
}

int TimeTraceCpu_releaseCore(int cpu) {
    return tt_cpu_release_core(&here, cpu);
}

int TimeTraceCpu_allowed(TimeTraceCpuSet *cpus) {
    return tt_cpu_allowed(&here, cpus);
}

int TimeTraceCpu_isolated(TimeTraceCpuSet *cpus) {
    tt_cpu_isolated(here.root, cpus);
    return 0;
}

int TimeTraceCpu_siblings(int cpu, TimeTraceCpuSet *cpus) {
    int status = tt_cpu_check_online(here.root, cpu, "find the siblings of");
    if (!status)
        tt_cpu_siblings(here.root, cpu, cpus);
    return status;
}

int TimeTraceCpu_node(int cpu) {
    int status = tt_cpu_check_online(here.root, cpu, "find the NUMA node of");
    return status ? status : tt_cpu_node(here.root, cpu);
}
