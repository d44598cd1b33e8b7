/* The checks that read the kernel's settings. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "clock/clock.h"
#include "doctor/finding.h"

void tt_doctor_clock_source(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    char folder[PATH_MAX], current[64], available[256];
    snprintf(folder, sizeof folder, "%s" TT_CLOCK_SOURCE_FOLDER, patient->root);
    bool is_known = tt_cpu_read_text(current, sizeof current, folder, "/current_clocksource") > 0;
    tt_cpu_read_text(available, sizeof available, folder, "/available_clocksource");
    bool is_copy = patient->root[0];
    if (is_copy && !is_known) {
        tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "the kernel's clock source is not shown");
        return;
    }
    const char *distrust = tt_clock_distrust(folder);
    const char *fallback = is_copy ? distrust : tt_clock_fallback_reason();
    const char *source = is_known ? current : "not shown";
    if (!fallback && !distrust) {
        tt_doctor_say(finding, TT_DOCTOR_OK, "the cycle counter (the kernel's source is %s)", source);
    } else if (!fallback) {
        tt_doctor_say(finding, TT_DOCTOR_WARNING, "the cycle counter, although %s", distrust);
    } else {
        tt_doctor_say(finding, TT_DOCTOR_WARNING, "clock_gettime, since %s (the kernel's source is %s)",
                      fallback, source);
    }
    if (!fallback != !distrust)
        tt_doctor_advise(finding, "run `unset TIMETRACE_CLOCK`");
    else if (distrust && strncmp(available, "tsc", 3) == 0)
        tt_doctor_advise(finding, "run `echo tsc | sudo tee " TT_CLOCK_SOURCE_FOLDER "/current_clocksource`");
    else if (distrust)
        tt_doctor_advise(finding, "run `sudo dmesg | grep -i clocksource` to see why the kernel gave it up");
}

void tt_doctor_governor(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    TimeTraceCpuSet scaled = {0};
    char name[32], slow_name[32] = "";
    bool is_known = false;
    TT_EACH_CPU(cpu, &patient->allowed) {
        if (tt_cpu_read_text(name, sizeof name, patient->root,
                             TT_CPU_FOLDER "/cpu%d/cpufreq/scaling_governor", cpu) <= 0)
            continue;
        is_known = true;
        if (strcmp(name, "performance") != 0) {
            TimeTraceCpuSet_add(&scaled, cpu);
            memcpy(slow_name, name, sizeof name);
        }
    }
    if (!is_known) {
        tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "the kernel does not control the CPUs' speed");
    } else if (!slow_name[0]) {
        tt_doctor_say(finding, TT_DOCTOR_OK, "performance");
    } else {
        tt_doctor_say(finding, TT_DOCTOR_WARNING, "%s: CPU %s may run below full speed", slow_name,
                      tt_cpu_set_brief(&scaled).text);
        tt_doctor_advise(finding, "run `echo performance | sudo tee " TT_CPU_FOLDER
                                  "/cpufreq/policy*/scaling_governor`");
    }
}

void tt_doctor_turbo(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    static const struct {
        const char *file, *files_to_write;
        long off;
    } switches[] = {
        {"intel_pstate/no_turbo", "intel_pstate/no_turbo", 1},
        {"cpufreq/boost", "cpufreq/boost", 0},
        {"cpufreq/policy0/boost", "cpufreq/policy*/boost", 0},
    };
    for (size_t i = 0; i < TT_COUNT(switches); i++) {
        long value = tt_cpu_read_number(patient->root, TT_CPU_FOLDER "/%s", switches[i].file);
        if (value < 0)
            continue;
        if (value == switches[i].off) {
            tt_doctor_say(finding, TT_DOCTOR_OK, "off");
            return;
        }
        tt_doctor_say(finding, TT_DOCTOR_WARNING,
                      "on: speed varies with heat and with the other cores' load");
        tt_doctor_advise(finding, "run `echo %ld | sudo tee " TT_CPU_FOLDER "/%s`", switches[i].off,
                         switches[i].files_to_write);
        return;
    }
    tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "the kernel has no switch for it");
}

void tt_doctor_smt(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    TimeTraceCpuSet sharing = {0}, siblings;
    TT_EACH_CPU(cpu, &patient->allowed) {
        tt_cpu_siblings(patient->root, cpu, &siblings);
        if (TimeTraceCpuSet_count(&siblings) > 1)
            TimeTraceCpuSet_add(&sharing, cpu);
    }
    if (!TimeTraceCpuSet_count(&sharing)) {
        tt_doctor_say(finding, TT_DOCTOR_OK, "each CPU has a core to itself");
        return;
    }
    char control[32];
    tt_cpu_read_text(control, sizeof control, patient->root, TT_CPU_FOLDER "/smt/control");
    tt_doctor_say(finding, TT_DOCTOR_WARNING, "on: work on a sibling slows CPU %s",
                  tt_cpu_set_brief(&sharing).text);
    tt_doctor_advise(finding, "run `%s`",
                     strcmp(control, "on") == 0 ? "echo off | sudo tee " TT_CPU_FOLDER "/smt/control"
                                                : "sudo DisableHT.py");
}

/* The advice is to set aside the core of the highest allowed CPU. */
static void advise_isolation(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    static char rest_list[TT_CPU_LIST_ROOM];
    TimeTraceCpuSet core, rest;
    int highest = 0;
    TT_EACH_CPU(cpu, &patient->allowed)
        highest = cpu;
    tt_cpu_siblings(patient->root, highest, &core);
    tt_cpu_online(patient->root, &rest);
    tt_cpu_set_drop(&rest, &core);
    struct tt_cpu_brief mine = tt_cpu_set_brief(&core);
    size_t length = TimeTraceCpuSet_format(&rest, rest_list, sizeof rest_list);
    if (!length)
        tt_doctor_advise(finding, "use a machine with a second core");
    else
        tt_doctor_advise(finding, "run `sudo TakeCores.sh %s %s $$`, or boot with isolcpus=%s nohz_full=%s",
                         mine.text, length < sizeof mine.text ? rest_list : "OTHER_CORES", mine.text,
                         mine.text);
}

void tt_doctor_isolation(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    /* Where TakeCores.sh keeps its CPUs, on cgroup v2 and v1. */
    static const char *const taken_files[] = {"/sys/fs/cgroup/timetrace-taken/cpuset.cpus",
                                              "/sys/fs/cgroup/cpuset/timetrace-taken/cpuset.cpus"};
    TimeTraceCpuSet isolated, other;
    tt_cpu_isolated(patient->root, &isolated);
    for (size_t i = 0; i < TT_COUNT(taken_files); i++)
        if (tt_cpu_read_list(&other, patient->root, "%s", taken_files[i]))
            tt_cpu_set_join(&isolated, &other);
    TimeTraceCpuSet usable = isolated;
    tt_cpu_set_keep(&usable, &patient->allowed);
    if (TimeTraceCpuSet_count(&usable)) {
        tt_cpu_read_list(&other, patient->root, TT_CPU_FOLDER "/nohz_full");
        tt_doctor_say(finding, TT_DOCTOR_OK, "other work is kept off CPU %s%s",
                      tt_cpu_set_brief(&usable).text,
                      tt_cpu_set_first_outside(&usable, &other) < 0 ? "" : ", but the timer tick is not");
    } else if (TimeTraceCpuSet_count(&isolated)) {
        tt_doctor_say(finding, TT_DOCTOR_WARNING, "other work is kept off CPU %s, and so is this process",
                      tt_cpu_set_brief(&isolated).text);
        tt_doctor_advise(finding, "start the program under `taskset -c %d`, or in the cpuset of that CPU",
                         TimeTraceCpuSet_next(&isolated, -1));
    } else {
        tt_doctor_say(finding, TT_DOCTOR_WARNING, "none: other work may run on every CPU");
        advise_isolation(patient, finding);
    }
}

/* Arm has no CPU flag for it, so the firmware's names must do. */
static const char *hypervisor_name(const char *root) {
    static const char vendor[] = "/sys/class/dmi/id/sys_vendor", product[] = "/sys/class/dmi/id/product_name";
    static const struct {
        const char *file, *mark, *name;
    } signs[] = {
        {product, ".metal", NULL},
        {"/sys/hypervisor/type", "xen", "Xen"},
        {vendor, "QEMU", "QEMU"},
        {vendor, "VMware", "VMware"},
        {vendor, "Amazon EC2", "Amazon EC2"},
        {product, "Google Compute Engine", "Google Compute Engine"},
        {product, "Virtual Machine", "Hyper-V"},
        {product, "VirtualBox", "VirtualBox"},
        {product, "KVM", "KVM"},
        {"/proc/device-tree/compatible", "dummy-virt", "device tree"},
    };
    for (size_t i = 0; i < TT_COUNT(signs); i++) {
        char text[128];
        tt_cpu_read_text(text, sizeof text, root, "%s", signs[i].file);
        if (strstr(text, signs[i].mark))
            return signs[i].name;
    }
    return NULL;
}

void tt_doctor_virtualisation(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    const char *name = hypervisor_name(patient->root);
    char *flags = tt_cpu_read_field(patient->root, "/proc/cpuinfo", "flags");
    bool is_guest = flags ? strstr(flags, " hypervisor") != NULL : name != NULL;
    free(flags);
    if (!is_guest) {
        tt_doctor_say(finding, TT_DOCTOR_OK, "no sign of a hypervisor");
        return;
    }
    tt_doctor_say(finding, TT_DOCTOR_WARNING, "a virtual machine%s%s%s: the host may pause or share its CPUs",
                  name ? " (" : "", name ? name : "", name ? ")" : "");
    tt_doctor_advise(finding, "measure on bare metal, or give the guest cores of its own");
}
