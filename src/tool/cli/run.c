#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/warn.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "launch/bounded.h"
#include "launch/launch.h"
#include "runtime/path.h"
#include "runtime/settings.h"

static const char *output = "timetrace.ttrace", *ring, *counters, *cpus, *sched, *stream, *max_size, *waits,
                  *sample, *all;

/* Not a round number, so that samples do not keep step with the program's timers. */
enum { USUAL_HERTZ = 999, MOST_HERTZ = 10000 };

static const struct tt_option options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "the trace (default timetrace.ttrace)",
     .given = &output},
    {.name = "ring",
     .value = "SIZE",
     .help = "history per thread (default 256K; 32M with --stream)",
     .given = &ring},
    {.name = "counters", .value = "LIST", .help = "counters to read at every event", .given = &counters},
    {.name = "cpu",
     .value = "LIST",
     .help = "run the command on these CPUs, such as 2 or 0-3,8",
     .given = &cpus},
    {.name = "sched", .help = "record when each thread was preempted or blocked", .given = &sched},
    {.name = "waits", .help = "record waits for locks, sleeps and I/O, with their callers", .given = &waits},
    {.name = "sample",
     .value = "[=HZ]",
     .help = "sample each running thread's stack (default 999 times a second)",
     .given = &sample},
    {.name = "all", .help = "--sched, --waits and --sample: all that can name a cause", .given = &all},
    {.name = "stream", .help = "keep the whole run, not only the last lap of each ring", .given = &stream},
    {.name = "max-size",
     .value = "SIZE",
     .help = "with --stream: keep the newest events and the slowest requests in this much",
     .given = &max_size},
    {0},
};

static bool is_executable_file(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_mode & S_IXUSR;
}

/* As in TIMETRACE_OUTPUT, so that the ranks of a job can each have a file. */
static int expand_output(void) {
    static char path[PATH_MAX];
    char pattern[PATH_MAX];
    if (!strchr(output, '%'))
        return TT_EXIT_OK;
    if (tt_path_prepare(pattern, output))
        return tt_command_misused("-o \"%.200s\": %s", output, TimeTrace_errorMessage());
    if (!tt_path_expand(path, pattern, false, 0))
        return tt_command_misused("-o \"%.200s\": the path is too long", output);
    output = path;
    return TT_EXIT_OK;
}

static int check_output(void) {
    const char *extension = strrchr(output, '.'), *writer = tt_destination_writer(output);
    if (!*output || strcmp(output, "-") == 0)
        return tt_command_misused("-o needs the name of a file, since stdout is the command's");
    if (extension && tt_parse_is_word(extension, ".ttrace"))
        return TT_EXIT_OK;
    if (writer)
        return tt_command_misused("run writes a .ttrace file, which `timetrace %s` turns into %s", writer,
                                  extension);
    if (is_executable_file(output))
        return tt_command_misused("\"%s\" is a program and would be lost; -o names the trace", output);
    return TT_EXIT_OK;
}

static int check_setting(enum tt_setting setting, const char *text, union tt_setting_value *value) {
    if (!text || !tt_setting_parse(setting, text, value))
        return TT_EXIT_OK;
    tt_warn("--%s \"%.200s\": %s", tt_setting_name(setting), text, TimeTrace_errorMessage());
    return TT_EXIT_ERROR;
}

static int check_max_size(uint64_t *bytes) {
    if (max_size && !stream)
        return tt_command_misused("--max-size needs --stream; without it, --ring sets how much is kept");
    if (!max_size ||
        (tt_parse_size(max_size, bytes) && *bytes >= TT_BOUNDED_LEAST && *bytes <= TT_BOUNDED_MOST))
        return TT_EXIT_OK;
    tt_warn("--max-size \"%.200s\": it must be a size from 64K to 1024G, such as 100M", max_size);
    return TT_EXIT_ERROR;
}

static int check_sample(uint64_t *hertz) {
    *hertz = sample || all ? USUAL_HERTZ : 0;
    if (!sample || !*sample || (tt_parse_u64(sample, hertz) && *hertz >= 1 && *hertz <= MOST_HERTZ))
        return TT_EXIT_OK;
    tt_warn("--sample=\"%.200s\": it must be a number of samples a second, from 1 to %d", sample, MOST_HERTZ);
    return TT_EXIT_ERROR;
}

static int run(int count, char **operands) {
    union tt_setting_value size = {.number = 0}, list = {.plan = NULL};
    uint64_t most_bytes = 0, hertz;
    if (!count)
        return tt_command_misused("name a command to run");
    if (sample && !*sample && tt_parse_u64(operands[0], &hertz))
        return tt_command_misused("a rate follows an equals sign: --sample=%s", operands[0]);
    if (expand_output() || check_output() || check_max_size(&most_bytes) || check_sample(&hertz) ||
        check_setting(TT_SETTING_RING, ring, &size) || check_setting(TT_SETTING_COUNTERS, counters, &list))
        return TT_EXIT_ERROR;
    free(list.plan);
    int status = tt_launch(&(struct tt_launch_options){.command = operands,
                                                       .output = output,
                                                       .counters = counters,
                                                       .cpus = cpus,
                                                       .ring_bytes = size.number,
                                                       .most_bytes = most_bytes,
                                                       .sample_hertz = (uint32_t)hertz,
                                                       .records_waits = waits || all,
                                                       .records_switches = sched || all,
                                                       .streams = stream});
    return status < 0 ? tt_command_fail() : status;
}

const struct tt_command tt_run_command = {
    .name = "run",
    .summary = "Run a command, and trace all its processes however they end",
    .usage = "[OPTION]... [--] COMMAND [ARGUMENT]...",
    .details = "The command keeps stdin and stdout, and gets the signals that timetrace is sent. The exit\n"
               "status is the command's, or 128 plus the signal that ended it.",
    .example = "timetrace run --cpu 2 --sched -o server.ttrace -- ./server",
    .options = options,
    .options_first = true,
    .run = run,
};
