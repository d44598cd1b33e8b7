#include "cli/survey.h"
#include "doctor/doctor.h"

static const char *format_text, *sysroot;

static int run(int count, char **operands) {
    return tt_survey_run(count, operands, format_text, sysroot, tt_doctor_print_cpus);
}

static const struct tt_option options[] = {
    {"format", 0, "FORMAT", "table (the default), csv or json", &format_text, 0},
    {"sysroot", 0, "FOLDER", "describe the machine whose sys/ and proc/ are copied there", &sysroot, 0},
    {0},
};

const struct tt_command tt_cpus_command = {
    .name = "cpus",
    .summary = "Show the CPUs, their cores and nodes, and which are isolated",
    .usage = "[OPTION]...",
    .details = "A core bears the number of its first CPU. The allowed CPUs are those that a program started\n"
               "in the same way may pin itself to.",
    .example = "taskset -c 0 timetrace cpus",
    .options = options,
    .run = run,
};
