#include "doctor/doctor.h"

#include <unistd.h>

#include "base/escape.h"
#include "base/terminal.h"
#include "doctor/finding.h"

static const struct check {
    const char *name;
    tt_doctor_check *run;
    bool needs_the_machine;
} checks[] = {
    {"clock source", tt_doctor_clock_source, false},
    {"clock step", tt_doctor_clock_step, true},
    {"clock cost", tt_doctor_clock_cost, true},
    {"clock agreement", tt_doctor_clock_agreement, true},
    {"software counters", tt_doctor_software_counters, true},
    {"hardware counters", tt_doctor_hardware_counters, true},
    {"counter reads", tt_doctor_counter_reads, true},
    {"governor", tt_doctor_governor, false},
    {"turbo", tt_doctor_turbo, false},
    {"SMT", tt_doctor_smt, false},
    {"isolation", tt_doctor_isolation, false},
    {"virtualisation", tt_doctor_virtualisation, false},
    {"context switches", tt_doctor_context_switches, true},
    {"samples", tt_doctor_samples, true},
    {"waits", tt_doctor_waits, true},
};

static const struct {
    const char *name, *colour;
} statuses[] = {
    [TT_DOCTOR_OK] = {"ok", "\033[32m"},
    [TT_DOCTOR_WARNING] = {"warning", "\033[33m"},
    [TT_DOCTOR_UNKNOWN] = {"unknown", "\033[2m"},
};

enum { TEXT_COLUMN = 28 };

static void print_line(struct tt_output *output, const char *prefix, const char *text) {
    char line[4 * sizeof(struct tt_doctor_finding)], *end = stpcpy(line, prefix);
    end[tt_escape_line_into(end, (size_t)(line + sizeof line - 1 - end), text, strlen(text))] = '\0';
    tt_terminal_wrap(output, line, tt_terminal_room(output), TEXT_COLUMN);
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
        print_line(output, "", findings[i].text);
        if (findings[i].fix[0]) {
            tt_output_repeat(output, ' ', TEXT_COLUMN);
            print_line(output, "fix: ", findings[i].fix);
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
    int status = tt_table_open_with(&table, output, format, columns, TT_COUNT(columns), 0);
    if (status)
        return status;
    for (size_t i = 0; i < TT_COUNT(checks); i++) {
        tt_table_text(&table, checks[i].name);
        tt_table_text(&table, statuses[findings[i].status].name);
        tt_table_text(&table, findings[i].text);
        tt_table_text(&table, findings[i].fix);
    }
    tt_table_close(&table);
    return 0;
}

static int examine(const char *sysroot, struct tt_doctor_finding *findings) {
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

int tt_doctor_print_findings(struct tt_output *output, enum tt_table_format format, const char *sysroot) {
    struct tt_doctor_finding findings[TT_COUNT(checks)] = {0};
    int status = examine(sysroot, findings);
    if (status)
        return status;
    if (format != TT_TABLE_TEXT)
        return print_table(output, format, findings);
    print_text(output, findings);
    return 0;
}
