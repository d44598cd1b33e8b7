#include "doctor/doctor.h"
#include "cli/survey.h"

static const char *format_text, *sysroot;

static int run(int count, char **operands) {
    return tt_survey_run(count, operands, format_text, sysroot, tt_doctor_print_findings);
}

static const struct tt_option options[] = {
    {"format", 0, "FORMAT", "table (the default), csv or json", &format_text, 0},
    {"sysroot", 0, "FOLDER", "examine the machine whose sys/ and proc/ are copied there", &sysroot, 0},
    {0},
};

const struct tt_command tt_doctor_command = {
    .name = "doctor",
    .summary = "Say whether this machine is fit to measure on, and what to change",
    .usage = "[OPTION]...",
    .details = "Checks the clock, counter access, and what makes the allowed CPUs' speed vary. It changes\n"
               "nothing, and exits with 0 whatever it finds.",
    .example = "timetrace doctor",
    .options = options,
    .run = run,
};
