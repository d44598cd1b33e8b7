/* What tracing every function costs, with each compiler, beside uftrace and in SQLite. */
#include <stdlib.h>

#include "format/records.h"
#include "support/measure.h"
#include "support/shell.h"

#define CALLS "5000000"

static const char *folder, *command;

static bool is_installed(const char *program) {
    bool is_there = shell_succeeds(shell_start("command -v %s", program));
    if (!is_there)
        report_skipped(program, "it is not installed");
    return is_there;
}

static char *path_of(const char *name) {
    char *path;
    shell_need(asprintf(&path, "%s/%s", folder, name) > 0, name);
    return path;
}

/* `flags` comes last, and may be NULL for those of `timetrace flags --link`. */
static void build(const char *name, const char *compiler, const char *sources, const char *flags) {
    char ours[1024];
    snprintf(ours, sizeof ours, "$('%s' flags --cc %s --link)", command, compiler);
    shell_need(shell_succeeds(shell_start("%s -O2 -w %s %s -o %s/%s", compiler, sources, flags ? flags : ours,
                                          folder, name)),
               name);
}

static void build_calls(const char *name, const char *compiler, const char *flags) {
    build(name, compiler, "-D_GNU_SOURCE -Iinclude -Ibench bench/programs/calls.c bench/support/measure.c",
          flags);
}

static void measure_call(const char *name, const char *prefix, const char *program, double target) {
    FILE *shell = shell_start("%s %s/%s", prefix, folder, program);
    double ratio = shell_read_number(shell), cost = shell_read_number(shell);
    shell_need(shell_succeeds(shell), name);
    report_row(name, ratio, "x two reads", target ? AT_MOST : NO_TARGET, target, "%.1f ns", cost);
}

static void measure_calls(const char *compiler) {
    char name[64];
    build_calls("traced", compiler, NULL);
    snprintf(name, sizeof name, "a call, %s", compiler);
    measure_call(name, "TIMETRACE_FUNCTIONS=all", "traced", measure_clock_target(1.1));
    measure_call("  once it is muted", "TIMETRACE_FUNCTIONS=auto", "traced", 0);
}

static void measure_bytes(void) {
    char *path = path_of("calls.ttrace");
    shell_need(shell_succeeds(shell_start(
                   "TIMETRACE_FUNCTIONS=all '%s' run --ring 200M -o %s -- %s/traced " CALLS " 2>%s/log",
                   command, path, folder, folder)),
               "recording calls");
    FILE *file = fopen(path, "re");
    double in_events = 0, in_file = 0, events = 0;
    for (struct tt_block block; file && fread(&block, sizeof block, 1, file); in_file += sizeof block)
        for (struct tt_record record = {0};
             in_file && block.kind == TT_BLOCK_EVENTS && tt_block_next_record(&block, &record);) {
            bool is_event = !(record.tag & TT_TAG_RECORD);
            events += is_event;
            in_events += is_event ? sizeof *block.words * (1 + record.count) : 0;
        }
    shell_need(file && !fclose(file) && events >= 2 * strtod(CALLS, NULL), "reading the calls");
    report_row("a call's two events", 2 * in_events / events, "bytes", AT_MOST, 24, "%.1f in a file",
               2 * in_file / events);
    free(path);
}

static double run_command(void *argv) {
    return measure_command(argv, NULL);
}

/* Reads the trace that measure_bytes() has left. */
static void measure_uftrace(void) {
    char prefix[256], *data = path_of("uftrace"), *trace = path_of("calls.ttrace");
    snprintf(prefix, sizeof prefix, "uftrace record --no-libcall --no-event -d %s", data);
    build_calls("profiled", "gcc", "-pg");
    measure_call("a call under uftrace", prefix, "profiled", 0);
    shell_need(shell_succeeds(shell_start("%s %s/profiled " CALLS, prefix, folder)), "uftrace record");
    struct contender readers[] = {
        {.run = run_command,
         .context = (const char *[]){"uftrace", "report", "--no-pager", "-d", data, NULL}},
        {.run = run_command, .context = (const char *[]){command, "summary", trace, NULL}}};
    measure_interleaved(readers, 2, 7);
    report_row("summary of 5 M calls", 1 / readers[1].ratio, "x uftrace", AT_LEAST, 2,
               "%.1f ns a call, from %.1f", readers[1].cost / strtod(CALLS, NULL),
               readers[0].cost / strtod(CALLS, NULL));
    free(data);
    free(trace);
}

static void measure_sqlite(const char *compiler, const char *source) {
    char sources[2048], name[64], *plain = path_of("sqlite-plain"), *traced = path_of("sqlite-traced");
    snprintf(sources, sizeof sources, "-I'%s' '%s/sqlite3.c' '%s/test/speedtest1.c'", source, source, source);
    build("sqlite-plain", compiler, sources, "");
    build("sqlite-traced", compiler, sources, NULL);
    struct contender builds[] = {{.run = run_command, .context = (const char *[]){plain, "--memdb", NULL}},
                                 {.run = run_command, .context = (const char *[]){traced, "--memdb", NULL}}};
    measure_interleaved(builds, 2, 5);
    snprintf(name, sizeof name, "SQLite's speedtest1 on auto, %s", compiler);
    report_row(name, builds[1].ratio, "x plain", AT_MOST, 1.25, "%.2f s, from %.2f", builds[1].cost / 1e9,
               builds[0].cost / 1e9);
    free(plain);
    free(traced);
}

int main(void) {
    const char *sqlite = getenv("SQLITE");
    command = measure_built("timetrace");
    folder = shell_folder();
    report_heading("Tracing every function");
    for (const char *const *compiler = (const char *[]){"clang", "gcc", NULL}; *compiler; compiler++) {
        if (!is_installed(*compiler))
            continue;
        measure_calls(*compiler);
        if (sqlite)
            measure_sqlite(*compiler, sqlite);
    }
    if (!sqlite)
        report_skipped("SQLite's speedtest1",
                       "set SQLITE to its source folder, after `make sqlite3.c` there");
    measure_bytes();
    if (is_installed("uftrace"))
        measure_uftrace();
    shell_remove_folder();
    return 0;
}
