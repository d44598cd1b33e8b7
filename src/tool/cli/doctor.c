#include "doctor/doctor.h"

#include <stdarg.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/table.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "cli/stdout.h"
#include "pmu/access.h"

static const char *format_text, *sysroot;

void tt_doctor_say(struct tt_doctor_finding *finding, enum tt_doctor_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
    finding->status = status;
}

void tt_doctor_advise(struct tt_doctor_finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->fix, sizeof finding->fix, format, arguments);
    va_end(arguments);
}

static const struct tt_pmu_access *counter_access(void) {
    static struct tt_pmu_access access;
    static bool is_checked;
    if (!is_checked)
        tt_pmu_access_check(&access);
    is_checked = true;
    return &access;
}

static void report_ability(struct tt_doctor_finding *finding, const struct tt_pmu_ability *ability,
                           const char *success) {
    tt_doctor_say(finding, ability->works ? TT_DOCTOR_OK : TT_DOCTOR_WARNING, "%s",
                  ability->works ? success : ability->cause);
    tt_doctor_advise(finding, "%s", ability->remedy);
}

static void software_counters(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    report_ability(finding, &counter_access()->software, "page faults and the like can be counted");
}

static void hardware_counters(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    report_ability(finding, &counter_access()->hardware, "cycles and instructions can be counted");
}

static void counter_reads(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    if (counter_access()->hardware.works)
        report_ability(finding, &counter_access()->user_reads, "from user space, with no system call");
    else
        tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "there is no hardware counter to try");
}

static const struct check {
    const char *name;
    tt_doctor_check *run;
    bool needs_the_machine;
} checks[] = {
    {"clock source", tt_doctor_clock_source, false},
    {"clock step", tt_doctor_clock_step, true},
    {"clock cost", tt_doctor_clock_cost, true},
    {"clock agreement", tt_doctor_clock_agreement, true},
    {"software counters", software_counters, true},
    {"hardware counters", hardware_counters, true},
    {"counter reads", counter_reads, true},
    {"governor", tt_doctor_governor, false},
    {"turbo", tt_doctor_turbo, false},
    {"SMT", tt_doctor_smt, false},
    {"isolation", tt_doctor_isolation, false},
    {"virtualisation", tt_doctor_virtualisation, false},
};

static const struct {
    const char *name, *colour;
} statuses[] = {
    [TT_DOCTOR_OK] = {"ok", "\033[32m"},
    [TT_DOCTOR_WARNING] = {"warning", "\033[33m"},
    [TT_DOCTOR_UNKNOWN] = {"unknown", "\033[2m"},
};

static void print_line(struct tt_output *output, const char *text) {
    tt_escape_line(output, text, strlen(text));
    tt_output_char(output, '\n');
}

/* A fix gets a line of its own, since a column of them would not fit a terminal. */
static void print_text(struct tt_output *output, const struct tt_doctor_finding *findings) {
    bool coloured = tt_terminal_has_colour(STDOUT_FILENO);
    int totals[TT_COUNT(statuses)] = {0};
    for (size_t i = 0; i < TT_COUNT(checks); i++) {
        enum tt_doctor_status status = findings[i].status;
        totals[status]++;
        tt_output_printf(output, "%s%-7s%s  %-17s  ", coloured ? statuses[status].colour : "",
                         statuses[status].name, coloured ? "\033[0m" : "", checks[i].name);
        print_line(output, findings[i].text);
        if (findings[i].fix[0]) {
            tt_output_printf(output, "%28sfix: ", "");
            print_line(output, findings[i].fix);
        }
    }
    int warnings = totals[TT_DOCTOR_WARNING];
    tt_output_printf(output, "\n%d ok, %d warning%s, %d unknown\n", totals[TT_DOCTOR_OK], warnings,
                     warnings == 1 ? "" : "s", totals[TT_DOCTOR_UNKNOWN]);
}

static int print_table(struct tt_output *output, enum tt_table_format format,
                       const struct tt_doctor_finding *findings) {
    static const char *const columns[] = {"check", "status", "finding", "fix"};
    struct tt_table table;
    int status = tt_table_open(&table, output, format);
    if (status)
        return status;
    for (size_t i = 0; i < TT_COUNT(columns); i++)
        tt_table_column(&table, columns[i], TT_ALIGN_LEFT);
    for (size_t i = 0; i < TT_COUNT(checks); i++) {
        tt_table_text(&table, checks[i].name);
        tt_table_text(&table, statuses[findings[i].status].name);
        tt_table_text(&table, findings[i].text);
        tt_table_text(&table, findings[i].fix);
    }
    tt_table_close(&table);
    return 0;
}

static int examine(struct tt_doctor_finding *findings) {
    struct tt_cpu_machine copy, *machine = sysroot ? &copy : tt_cpu_this_machine();
    struct tt_doctor_patient patient = {.root = sysroot ? sysroot : ""};
    int status = sysroot ? tt_cpu_copied_machine(&copy, sysroot) : 0;
    if (status || (status = tt_cpu_allowed(machine, &patient.allowed)))
        return status;
    for (size_t i = 0; i < TT_COUNT(checks); i++) {
        if (checks[i].needs_the_machine && patient.root[0])
            tt_doctor_say(&findings[i], TT_DOCTOR_UNKNOWN, "a copy of the machine's files cannot tell");
        else
            checks[i].run(&patient, &findings[i]);
    }
    return 0;
}

static int run(int count, char **operands) {
    struct tt_doctor_finding findings[TT_COUNT(checks)] = {0};
    enum tt_table_format format;
    struct tt_output output;
    if (count)
        return tt_command_misused("unexpected \"%s\"", operands[0]);
    if (tt_table_parse_format(format_text, &format) || examine(findings) ||
        tt_output_open_stream(&output, stdout))
        return tt_command_fail();
    int status = 0;
    if (format == TT_TABLE_TEXT)
        print_text(&output, findings);
    else
        status = print_table(&output, format, findings);
    return tt_stdout_close(&output, status) ? tt_command_fail() : TT_EXIT_OK;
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
