/* The table of CPUs. */
#include "cpu/affinity.h"
#include "doctor/doctor.h"

struct survey {
    const char *root;
    TimeTraceCpuSet present, online, allowed, isolated;
};

static const char *list_of(const TimeTraceCpuSet *set) {
    static char list[TT_CPU_LIST_ROOM];
    return TimeTraceCpuSet_format(set, list, sizeof list) ? list : "none";
}

static void print_set(struct tt_output *output, const char *name, const TimeTraceCpuSet *set) {
    tt_output_printf(output, "%-9s ", name);
    tt_output_string(output, list_of(set));
}

static void print_set_and_cores(struct tt_output *output, const char *name, const TimeTraceCpuSet *set,
                                const char *root) {
    TimeTraceCpuSet cores = {0};
    TT_EACH_CPU(cpu, set)
        TimeTraceCpuSet_add(&cores, tt_cpu_first_sibling(root, cpu));
    int cpu_count = TimeTraceCpuSet_count(set), core_count = TimeTraceCpuSet_count(&cores);
    print_set(output, name, set);
    tt_output_printf(output, " (%d CPU%s on %d core%s)\n", cpu_count, cpu_count == 1 ? "" : "s", core_count,
                     core_count == 1 ? "" : "s");
}

static void print_overview(struct tt_output *output, const struct survey *survey) {
    TimeTraceCpuSet offline = survey->present;
    tt_cpu_set_drop(&offline, &survey->online);
    print_set_and_cores(output, "online", &survey->online, survey->root);
    print_set_and_cores(output, "allowed", &survey->allowed, survey->root);
    print_set(output, "isolated", &survey->isolated);
    tt_output_char(output, '\n');
    print_set(output, "offline", &offline);
    tt_output_string(output, "\n\n");
}

static void add_number(struct tt_table *table, long number) {
    if (number < 0)
        tt_table_empty(table);
    else
        tt_table_count(table, number);
}

static void add_flag(struct tt_table *table, const TimeTraceCpuSet *set, int cpu) {
    tt_table_text(table, TimeTraceCpuSet_has(set, cpu) ? "yes" : "no");
}

static void add_row(struct tt_table *table, const struct survey *survey, int cpu) {
    const char *root = survey->root;
    tt_table_count(table, cpu);
    if (TimeTraceCpuSet_has(&survey->online, cpu)) {
        TimeTraceCpuSet siblings;
        tt_cpu_siblings(root, cpu, &siblings);
        add_number(table, TimeTraceCpuSet_next(&siblings, -1));
        add_number(table, tt_cpu_read_number(root, TT_CPU_FOLDER "/cpu%d/topology/physical_package_id", cpu));
        add_number(table, tt_cpu_node(root, cpu));
        tt_table_text(table, list_of(&siblings));
    } else {
        for (int i = 0; i < 4; i++)
            tt_table_empty(table);
    }
    add_flag(table, &survey->online, cpu);
    add_flag(table, &survey->allowed, cpu);
    add_flag(table, &survey->isolated, cpu);
}

static int print_table(struct tt_output *output, enum tt_table_format format, const struct survey *survey) {
    static const char *const columns[] = {"cpu",      "core",   "package", "node",
                                          "siblings", "online", "allowed", "isolated"};
    struct tt_table table;
    int status = tt_table_open_with(&table, output, format, columns, TT_COUNT(columns), 4);
    if (status)
        return status;
    TT_EACH_CPU(cpu, &survey->present)
        add_row(&table, survey, cpu);
    tt_table_close(&table);
    return 0;
}

static int take_survey(const char *sysroot, struct survey *survey) {
    struct tt_cpu_machine copy, *machine = sysroot ? &copy : tt_cpu_this_machine();
    int status = sysroot ? tt_cpu_copied_machine(&copy, sysroot) : 0;
    if (status)
        return status;
    survey->root = machine->root;
    tt_cpu_present(machine->root, &survey->present);
    tt_cpu_online(machine->root, &survey->online);
    tt_cpu_isolated(machine->root, &survey->isolated);
    return tt_cpu_allowed(machine, &survey->allowed);
}

int tt_doctor_print_cpus(struct tt_output *output, enum tt_table_format format, const char *sysroot) {
    struct survey survey;
    int status = take_survey(sysroot, &survey);
    if (status)
        return status;
    if (format == TT_TABLE_TEXT)
        print_overview(output, &survey);
    return print_table(output, format, &survey);
}
