#include "support/measure.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *checked(void *pointer) {
    if (!pointer) {
        perror("bench");
        exit(1);
    }
    return pointer;
}

double measure_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double measure_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

void measure_interleaved(struct contender *contenders, size_t count, int rounds) {
    double *costs = checked(calloc(2 * count * rounds, sizeof *costs));
    double *ratios = costs + count * rounds;
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            costs[i * rounds + round] = contenders[i].run(contenders[i].context);
            ratios[i * rounds + round] = costs[i * rounds + round] / costs[round];
        }
    }
    for (size_t i = 0; i < count; i++) {
        contenders[i].least = costs[i * rounds];
        for (int round = 1; round < rounds; round++)
            if (costs[i * rounds + round] < contenders[i].least)
                contenders[i].least = costs[i * rounds + round];
        contenders[i].cost = measure_median(costs + i * rounds, rounds);
        contenders[i].ratio = measure_median(ratios + i * rounds, rounds);
    }
    free(costs);
}

double measure_printf_baseline(void *context) {
    enum { LINES = 200000 };
    (void)context;
    FILE *sink = checked(fopen("/dev/null", "we"));
    char message[1000];
    double start = measure_now_ns();
    for (unsigned i = 0; i < LINES; i++) {
        snprintf(message, sizeof message, BASELINE_FORMAT, i, i % 4096);
        fprintf(sink, "%8.1f ns (+%6.1f ns): %s\n", i * 20.3, 20.3, message);
    }
    fclose(sink);
    return (measure_now_ns() - start) / LINES;
}

double measure_command(char *const argv[], long *peak_kib) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    struct rusage usage;
    pid_t child;
    int status;
    double start = measure_now_ns();
    if (posix_spawnp(&child, argv[0], &actions, NULL, argv, environ) ||
        wait4(child, &status, 0, &usage) < 0 || status) {
        fprintf(stderr, "bench: %s failed\n", argv[0]);
        exit(1);
    }
    double elapsed = measure_now_ns() - start;
    posix_spawn_file_actions_destroy(&actions);
    if (peak_kib)
        *peak_kib = usage.ru_maxrss;
    return elapsed;
}

char *measure_built(const char *name) {
    const char *build = getenv("BUILD");
    char *path;
    return checked(asprintf(&path, "%s/%s", build ? build : "build", name) < 0 ? NULL : path);
}

static const double INTEL_ALLOWANCE = 0.15;

/* The first value of a field of /proc/cpuinfo, or "unknown". It lasts until the next call. */
static const char *cpu_field(const char *name) {
    static char line[256];
    const char *value = NULL;
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !value && fgets(line, sizeof line, file))
        value = strncmp(line, name, strlen(name)) == 0 ? strstr(line, ": ") : NULL;
    if (file)
        fclose(file);
    line[strcspn(line, "\n")] = '\0';
    return value ? value + 2 : "unknown";
}

double measure_clock_target(double reads) {
    return strcmp(cpu_field("vendor_id"), "GenuineIntel") == 0 ? reads * (1 + INTEL_ALLOWANCE) : reads;
}

void report_cpu(void) {
    printf("  CPU: %s", cpu_field("model name"));
    if (measure_clock_target(1) > 1)
        printf("; targets in clock reads include Intel's allowance of %.0f%%", 100 * INTEL_ALLOWANCE);
    putchar('\n');
    fflush(stdout);
}

void report_heading(const char *title) {
    printf("\n%s\n", title);
    fflush(stdout);
}

void report_row(const char *name, double value, const char *unit, enum bound bound, double target,
                const char *detail, ...) {
    char verdict[48] = "";
    if (bound != NO_TARGET)
        snprintf(verdict, sizeof verdict, "%s %-5.4g %s", bound == AT_MOST ? "<=" : ">=", target,
                 (bound == AT_MOST ? value <= target : value >= target) ? "met" : "MISSED");
    printf("  %-44s %9.3f %-14s %-16s ", name, value, unit, verdict);
    va_list arguments;
    va_start(arguments, detail);
    vprintf(detail, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
}

void report_skipped(const char *name, const char *reason) {
    printf("  %-44s not measured: %s\n", name, reason);
    fflush(stdout);
}
