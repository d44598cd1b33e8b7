/* What tracing costs inside real work: the demo server's throughput, built with a disk that takes no time. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/measure.h"

#define REQUESTS "20000"

struct variant {
    const char *name, *program, *variable, *value;
};

static char live_file[64];

static double run_server(void *context) {
    const struct variant *variant = context;
    char *command[] = {measure_built(variant->program), REQUESTS, NULL};
    if (variant->variable)
        setenv(variant->variable, variant->value, 1);
    double cost = measure_command(command, NULL) / strtod(REQUESTS, NULL);
    if (variant->variable)
        unsetenv(variant->variable);
    unlink(live_file);
    free(command[0]);
    return cost;
}

int main(void) {
    enum { COUNT = 4 };
    struct variant variants[COUNT] = {{"compiled out", "bench/server-disabled", NULL, NULL},
                                      {"off", "bench/server", "TIMETRACE_ENABLED", "0"},
                                      {"on", "bench/server", NULL, NULL},
                                      {"on, with a live file", "bench/server", "TIMETRACE_LIVE", live_file}};
    struct contender contenders[COUNT];
    snprintf(live_file, sizeof live_file, "/dev/shm/timetrace-bench-%d.ttrace", (int)getpid());
    for (int i = 0; i < COUNT; i++)
        contenders[i] = (struct contender){.run = run_server, .context = &variants[i]};
    report_heading("The demo server, seven events a request");
    measure_interleaved(contenders, COUNT, 21);
    for (int i = 0; i < COUNT; i++)
        report_row(variants[i].name, 1 / contenders[i].ratio, "x compiled out", NO_TARGET, 0,
                   "%.0f requests/s", 1e9 / contenders[i].cost);
    return 0;
}
