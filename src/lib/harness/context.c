#include "harness/context.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/escape.h"
#include "base/number.h"
#include "cpu/topology.h"

static void put_key(struct tt_output *output, const char *key) {
    tt_output_string(output, ", ");
    tt_escape_json(output, key, strlen(key));
    tt_output_string(output, ": ");
}

void tt_bench_json_text(struct tt_output *output, const char *key, const char *text) {
    put_key(output, key);
    tt_escape_json(output, text, strlen(text));
}

/* JSON has no NaN, and the schema no null. */
void tt_bench_json_number(struct tt_output *output, const char *key, double value) {
    if (!isfinite(value))
        return;
    put_key(output, key);
    output->next = tt_put_double(tt_output_reserve(output, TT_NUMBER_ROOM), value);
}

static void write_caches(struct tt_output *output) {
    const char *separator = "";
    tt_output_string(output, ",\n    \"caches\": [");
    for (int index = 0;; index++) {
#define CACHE_FILE(name) "", TT_CPU_FOLDER "/cpu0/cache/index%d/" name, index
        char type[32];
        TimeTraceCpuSet sharing;
        if (tt_cpu_read_text(type, sizeof type, CACHE_FILE("type")) <= 0)
            break;
        int level = (int)tt_cpu_read_number(CACHE_FILE("level"));
        tt_cpu_read_list(&sharing, CACHE_FILE("shared_cpu_list"));
        tt_output_printf(output, "%s\n      {\"level\": %d", separator, level);
        tt_bench_json_text(output, "type", type);
        tt_bench_json_number(
            output, "size",
            (double)tt_cpu_cache_size("", 0, level, *type == 'I' ? TT_CACHE_INSTRUCTION : TT_CACHE_DATA));
        tt_bench_json_number(output, "num_sharing", TimeTraceCpuSet_count(&sharing));
        tt_output_char(output, '}');
        separator = ",";
    }
    tt_output_char(output, ']');
}

static void write_model(struct tt_output *output) {
    char *model = tt_cpu_read_field("", "/proc/cpuinfo", "model name");
    if (model || (model = tt_cpu_read_field("", "/proc/cpuinfo", "CPU part")))
        tt_bench_json_text(output, "cpu_model", model);
    free(model);
}

static long megahertz(void) {
    long kilohertz = tt_cpu_read_number("", TT_CPU_FOLDER "/cpu0/cpufreq/cpuinfo_max_freq");
    char *field = kilohertz > 0 ? NULL : tt_cpu_read_field("", "/proc/cpuinfo", "cpu MHz");
    long result = field ? strtol(field, NULL, 10) : kilohertz > 0 ? kilohertz / 1000 : 0;
    free(field);
    return result;
}

void tt_bench_json_context(struct tt_output *output, const char *program) {
    char date[40] = "", governor[40];
    struct utsname machine = {0};
    struct tm parts;
    TimeTraceCpuSet online;
    double load[3] = {0};
    if (gmtime_r(&(time_t){time(NULL)}, &parts))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S+00:00", &parts);
    uname(&machine);
    tt_cpu_online("", &online);
    getloadavg(load, 3);
    bool scales =
        tt_cpu_read_text(governor, sizeof governor, "", TT_CPU_FOLDER "/cpu0/cpufreq/scaling_governor") > 0 &&
        strcmp(governor, "performance") != 0;

    tt_output_printf(output, "  \"context\": {\n    \"date\": \"%s\"", date);
    tt_bench_json_text(output, "host_name", machine.nodename);
    tt_bench_json_text(output, "executable", program);
    tt_output_printf(output, ",\n    \"num_cpus\": %d, \"mhz_per_cpu\": %ld, \"cpu_scaling_enabled\": %s",
                     TimeTraceCpuSet_count(&online), megahertz(), scales ? "true" : "false");
    write_caches(output);
    tt_output_printf(output, ",\n    \"load_avg\": [%.2f, %.2f, %.2f]", load[0], load[1], load[2]);
    tt_bench_json_text(output, "library_version", "timetrace " TIMETRACE_VERSION);
    tt_output_string(output, ", \"library_build_type\": \"release\", \"json_schema_version\": 1");
    write_model(output);
    tt_bench_json_text(output, "architecture", machine.machine);
    tt_bench_json_text(output, "kernel", machine.release);
    tt_output_string(output, "\n  },\n");
}
