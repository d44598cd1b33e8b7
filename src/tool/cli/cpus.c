#include "cli/command.h"
#include "doctor/doctor.h"
#include "report/stdout.h"

static const char *format_text, *sysroot;

static int run(int count, char **operands) {
    enum tt_table_format format;
    struct tt_output output;
    if (count)
        return tt_command_misused("unexpected \"%s\"", operands[0]);
    if (tt_table_parse_format(format_text, &format) || tt_output_open_stream(&output, stdout))
        return tt_command_fail();
    return tt_stdout_close(&output, tt_doctor_print_cpus(&output, format, sysroot)) ? tt_command_fail()
                                                                                    : TT_EXIT_OK;
}

static const struct tt_option options[] = {
    {"format", 0, "FORMAT", "table (the default), csv or json", &format_text, 0},
    {"sysroot", 0, "FOLDER", "describe the machine whose sys/ and proc/ are copied there", &sysroot, 0},
    {0},
};

const struct tt_command tt_cpus_command = {
    .name = "cpus",
    .summary = "Show the CPUs: their cores and nodes, and which are allowed or isolated",
    .usage = "[OPTION]...",
    .details = "A core bears the number of its first CPU. The allowed CPUs are those that a program started\n"
               "in the same way may pin itself to.",
    .example = "taskset -c 0 timetrace cpus",
    .options = options,
    .run = run,
};
