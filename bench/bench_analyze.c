/* print, summary, slow and diff as whole commands: their speed on a server's trace, and how their time and
 * memory grow from 10 M events to 100 M. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <timetrace.h>
#include <unistd.h>

#include "support/measure.h"

enum { EVENTS_A_REQUEST = 4, MILLION = 1000000, MOST_MIB = 256 };

#define BY_ID "--from", "arrived", "--to", "answered", "--by-id"

struct command {
    const char *name;
    double target;
    char *words[10];
    long events, peak_kib;
};

static void fail(const char *what) {
    fprintf(stderr, "bench: %s\n", what);
    exit(1);
}

static void stir(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
}

/* Mostly near `usual`, with a long tail, as real steps have. */
static uint64_t draw_length(uint64_t seed, unsigned usual) {
    return (usual + (seed >> 40) % usual) << ((seed >> 20) % 128 ? 0 : (seed >> 30) % 8);
}

static void work(uint64_t *seed, unsigned usual) {
    for (uint64_t rounds = draw_length(*seed, usual); rounds; rounds--) {
        stir(seed);
        __asm__ volatile("" : "+r"(*seed));
    }
}

static void record_points(unsigned request, uint64_t *seed) {
    TimeTrace_record("request %u arrived on port %u", request, 80 + request % 2);
    work(seed, 60);
    TimeTrace_record(BASELINE_FORMAT, request, request % 4096);
    work(seed, 4);
    TimeTrace_record("request %u hit bucket %u", request, request % 1021);
    work(seed, 150);
    TimeTrace_record("request %u answered with %u", request, 200u);
}

static void record_spans(unsigned request, uint64_t *seed) {
    TimeTrace_scope("request %u on port %u", request, 80 + request % 2);
    work(seed, 60);
    {
        TimeTrace_scope("lookup %u", request);
        work(seed, 4);
    }
    work(seed, 150);
}

/* The stamp that comes after as much work, at 4 ticks a round. */
static uint64_t skip_work(uint64_t *seed, unsigned usual) {
    static uint64_t now;
    now = now ? now : TimeTraceClock_now();
    stir(seed);
    return now += 4 * draw_length(*seed, usual);
}

/* The same points without the wait for the work. */
static void make_up_points(unsigned request, uint64_t *seed) {
    TimeTrace_recordAt(skip_work(seed, 4), "request %u arrived on port %u", request, 80 + request % 2);
    TimeTrace_recordAt(skip_work(seed, 60), BASELINE_FORMAT, request, request % 4096);
    TimeTrace_recordAt(skip_work(seed, 4), "request %u hit bucket %u", request, request % 1021);
    TimeTrace_recordAt(skip_work(seed, 150), "request %u answered with %u", request, 200u);
}

static void wait_for(pid_t child) {
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status)
        fail("cannot make a trace");
}

/* In a process of its own, since a child's peak memory starts from its parent's. */
static void make_trace(const char *path, long events, void (*record_request)(unsigned, uint64_t *)) {
    pid_t child = fork();
    if (child == 0) {
        uint64_t seed = 1;
        if (TimeTrace_set("memory", "4G") || TimeTrace_set("ring", "2G"))
            fail(TimeTrace_errorMessage());
        for (unsigned request = 0; request < events / EVENTS_A_REQUEST; request++)
            record_request(request, &seed);
        if (TimeTrace_save(path))
            fail(TimeTrace_errorMessage());
        _exit(0);
    }
    wait_for(child);
}

static void make_text(const char *path, long events) {
    char *binary = measure_built("bench/analyze-text.ttrace");
    make_trace(binary, events, record_points);
    pid_t child = fork();
    if (child == 0) {
        if (freopen(path, "w", stdout))
            execl(measure_built("timetrace"), "timetrace", "print", binary, NULL);
        _exit(1);
    }
    wait_for(child);
    unlink(binary);
    free(binary);
}

static double run_command(void *context) {
    struct command *command = context;
    static char *program;
    program = program ? program : measure_built("timetrace");
    char *argv[12] = {program};
    memcpy(argv + 1, command->words, sizeof command->words);
    return measure_command(argv, &command->peak_kib) / (double)command->events;
}

static void measure_speed(char *points, char *spans, char *text) {
    const long events = 10L * MILLION, lines = 2L * MILLION;
    struct command commands[] = {{"print", 12, {"print", points}, events, 0},
                                 {"summary of points", 25, {"summary", points}, events, 0},
                                 {"summary of spans", 25, {"summary", spans}, events, 0},
                                 {"summary of text", 4, {"summary", text}, lines, 0},
                                 {"summary --from", 0, {"summary", "--from", "arrived", points}, events, 0},
                                 {"slow --by-id", 8, {"slow", BY_ID, points}, events, 0}};
    enum { COUNT = sizeof commands / sizeof *commands };
    struct contender contenders[1 + COUNT] = {{.run = measure_printf_baseline}};
    for (size_t i = 0; i < COUNT; i++)
        contenders[1 + i] = (struct contender){.run = run_command, .context = &commands[i]};
    make_trace(points, events, record_points);
    make_trace(spans, events, record_spans);
    make_text(text, lines);
    measure_interleaved(contenders, 1 + COUNT, 5);
    for (size_t i = 0; i < COUNT; i++) {
        char name[80];
        snprintf(name, sizeof name, "%s, %ld M events", commands[i].name, commands[i].events / MILLION);
        report_row(name, measure_speed_up(contenders, &contenders[1 + i]), "x baseline",
                   commands[i].target ? AT_LEAST : NO_TARGET, commands[i].target,
                   "%.1f ns an event; peak %ld MiB", contenders[1 + i].cost, commands[i].peak_kib / 1024);
    }
}

static void measure_growth(char *path) {
    struct command commands[] = {{"summary", 0, {"summary", path}, 0, 0},
                                 {"slow --by-id", 0, {"slow", BY_ID, path}, 0, 0},
                                 {"diff", 0, {"diff", path, path}, 0, 0},
                                 {"diff --by-id", 0, {"diff", BY_ID, path, path}, 0, 0}};
    enum { COUNT = sizeof commands / sizeof *commands };
    double small_cost[COUNT];
    long small_kib[COUNT];
    make_trace(path, 10L * MILLION, make_up_points);
    for (size_t i = 0; i < COUNT; i++) {
        commands[i].events = 10L * MILLION;
        small_cost[i] = run_command(&commands[i]);
        small_kib[i] = commands[i].peak_kib;
    }
    make_trace(path, 100L * MILLION, make_up_points);
    for (size_t i = 0; i < COUNT; i++) {
        char name[80];
        commands[i].events = 100L * MILLION;
        double cost = run_command(&commands[i]);
        snprintf(name, sizeof name, "%s, memory at 100 M events", commands[i].name);
        report_row(name, (double)commands[i].peak_kib / 1024, "MiB", AT_MOST, MOST_MIB, "%.0f MiB at 10 M",
                   (double)small_kib[i] / 1024);
        report_row("  its time an event, 100 M over 10 M", cost / small_cost[i], "x", AT_MOST, 1.25,
                   "1 is linear; %.1f ns over %.1f", cost, small_cost[i]);
    }
}

int main(void) {
    char *paths[] = {measure_built("bench/analyze.ttrace"), measure_built("bench/analyze-spans.ttrace"),
                     measure_built("bench/analyze.txt")};
    report_heading("Reading, against the printf baseline at its fastest");
    measure_speed(paths[0], paths[1], paths[2]);
    measure_growth(paths[0]);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
    return 0;
}
