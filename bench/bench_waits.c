/* What `run --waits`, `--sample` and `--all` cost: in a free lock, and in a server that we did not write. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "support/measure.h"
#include "support/shell.h"

enum { REQUESTS = 100000 };

static const char *folder, *command;

struct variant {
    const char *name, *options; /* of `run`; NULL for none */
    enum bound bound;
    bool uses_perf;
    double outside_ns; /* the recording tool's own CPU time a request, in the last round */
};

static const char *prefix_of(const struct variant *variant) {
    static char prefix[1024];
    *prefix = '\0';
    if (variant->uses_perf)
        snprintf(prefix, sizeof prefix, "perf record -e cpu-clock -F 999 --call-graph dwarf -N -o %s/perf --",
                 folder);
    else if (variant->options)
        snprintf(prefix, sizeof prefix, "'%s' run %s -o %s/run.ttrace --", command, variant->options, folder);
    return prefix;
}

static void measure_lock(const char *name, const char *scene) {
    char *program = measure_built("bench/locks");
    FILE *shell = shell_start("%s '%s' %s 2>%s/log", prefix_of(&(struct variant){.options = "--waits"}),
                              program, scene, folder);
    double cost = shell_read_number(shell), plain = shell_read_number(shell);
    shell_need(shell_succeeds(shell), program);
    free(program);
    report_row(name, cost / plain, "x plain", AT_MOST, 1.2, "%.1f ns, from %.1f", cost, plain);
}

static double cpu_ns_of(pid_t pid) {
    clockid_t clock;
    struct timespec time = {0};
    shell_need(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0,
               "reading a CPU clock");
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void send_requests(int count) {
    shell_need(
        shell_succeeds(shell_start("redis-benchmark -s %s/socket -c 10 -n %d -t set -q", folder, count)),
        "redis-benchmark");
}

static double run_redis(void *context) {
    struct variant *variant = context;
    FILE *server =
        shell_start("echo $$; exec %s sh -c 'echo $$; exec redis-server --port 0 --unixsocket %s/socket "
                    "--dir %s --save \"\" --logfile log' 2>%s/log",
                    prefix_of(variant), folder, folder, folder);
    pid_t tool = (pid_t)shell_read_number(server), pid = (pid_t)shell_read_number(server);
    shell_need(pid > 0, variant->name);
    for (int tries = 0; !shell_succeeds(shell_start("redis-cli -s %s/socket ping 2>&1", folder)); tries++) {
        shell_need(tries < 1000, "redis-server");
        usleep(10000);
    }
    send_requests(REQUESTS / 10);
    double start = cpu_ns_of(pid), tool_start = cpu_ns_of(tool);
    send_requests(REQUESTS);
    double cost = (cpu_ns_of(pid) - start) / REQUESTS;
    variant->outside_ns = tool == pid ? 0 : (cpu_ns_of(tool) - tool_start) / REQUESTS;
    kill(pid, SIGTERM);
    shell_need(shell_succeeds(server), variant->name);
    return cost;
}

static void measure_redis(void) {
    struct variant variants[] = {
        {.name = "plain"},
        {.name = "--waits", .options = "--waits"},
        {.name = "--waits --sample", .options = "--waits --sample", .bound = AT_MOST},
        {.name = "--all", .options = "--all"},
        {.name = "perf record --call-graph dwarf", .uses_perf = true}};
    enum { COUNT = sizeof variants / sizeof *variants };
    struct contender contenders[COUNT];
    report_heading("redis-server's CPU time a SET, from 10 clients on a Unix socket");
    if (!shell_succeeds(shell_start("command -v redis-server && command -v redis-benchmark"))) {
        report_skipped("redis-server", "it is not installed");
        return;
    }
    bool has_perf = shell_succeeds(shell_start("%s true 2>&1", prefix_of(&variants[COUNT - 1])));
    for (int i = 0; i < COUNT; i++)
        contenders[i] = (struct contender){.run = run_redis, .context = &variants[i]};
    measure_interleaved(contenders, COUNT - !has_perf, 7);
    for (int i = 0; i < COUNT - !has_perf; i++)
        report_row(variants[i].name, contenders[i].ratio, "x plain", variants[i].bound, 1.1,
                   "%.0f ns, and %.0f in the tool", contenders[i].cost, variants[i].outside_ns);
    if (!has_perf)
        report_skipped(variants[COUNT - 1].name, "perf is not installed, or may not record");
}

int main(void) {
    command = measure_built("timetrace");
    folder = shell_folder();
    report_heading("A lock and an unlock that nobody contends for, under --waits");
    measure_lock("mutex", "mutex");
    measure_lock("read-write lock", "rwlock");
    measure_lock("mutex, in a process with one thread", "alone");
    measure_lock("mutex that was waited for earlier", "once");
    measure_redis();
    shell_remove_folder();
    return 0;
}
