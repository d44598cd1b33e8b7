/* The recorder: events, first events, start-up, accuracy and memory. */
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "format/layout.h"
#include "read/cursor.h"
#include "runtime/dump.h"
#include "support/loops.h"
#include "timetrace.h"

/* Runs a shell command in which $B is the folder of the helper programs. With `numbers`, reads that many from
 * its output; else the output is shown. Returns whether all went well. */
__attribute__((format(printf, 3, 4))) static bool shell(double *numbers, int count, const char *format, ...) {
    char command[512], line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    FILE *output = popen(command, "re");
    int found = 0;
    while (output && fgets(line, sizeof line, output)) {
        char *next = line, *end;
        if (!numbers)
            fputs(line, stdout);
        for (; numbers && found < count && (numbers[found] = strtod(next, &end), end > next); next = end)
            found++;
    }
    return output && pclose(output) == 0 && found == count;
}

static void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "bench: a helper program failed\n");
        exit(1);
    }
}

static void measure_events(void) {
    require(shell(NULL, 0, "\"$B/events-static\" static all && \"$B/events-shared\" shared"));
    require(shell(NULL, 0,
                  "d=$(mktemp -d -p /dev/shm) && TIMETRACE_LIVE=$d \"$B/events-static\" 'live file'; s=$?; "
                  "rm -rf \"$d\"; exit $s"));
    if (!shell(NULL, 0, "[ -x \"$B/quill\" ] && \"$B/quill\""))
        report_skipped("Quill", "its headers were not found; set QUILL_INCLUDE");
    if (!shell(NULL, 0, "[ -x \"$B/lttng\" ] && bench/peers/lttng.sh \"$B/lttng\""))
        report_skipped("LTTng-UST", "it needs liblttng-ust-dev and lttng-tools");
}

static bool count_instructions(const char *program, const char *loop, double *per_turn) {
    bool counted = shell(per_turn, 1,
                         "TIMETRACE_CLOCK=cycles valgrind --tool=callgrind --callgrind-out-file=/dev/null "
                         "'--toggle-collect=measured_*' \"$B/%s\" %s 2>&1 | sed -n 's/.*Collected : //p'",
                         program, loop);
    *per_turn /= 1e6;
    return counted;
}

static void measure_instructions(const char *library) {
    static const struct {
        const char *loop, *name;
        double target;
    } rows[] = {{"none", "0 ints", 30}, {"four", "4 ints", 40}, {"off", "recording off", 4}};
    char program[32], name[64];
    double empty = 0, count = 0;
    snprintf(program, sizeof program, "instructions-%s", library);
    if (!count_instructions(program, "empty", &empty)) {
        report_skipped("instructions", "it needs valgrind");
        return;
    }
    for (size_t i = 0; i < TT_COUNT(rows); i++) {
        require(count_instructions(program, rows[i].loop, &count));
        snprintf(name, sizeof name, "instructions, %s, %s", rows[i].name, library);
        report_row(name, (double)(long)((count - empty) * 100 + 0.5) / 100, "an event", AT_MOST,
                   rows[i].target, "with changes of block");
    }
}

static void measure_code(void) {
    static const struct {
        const char *name, *command;
        double target;
    } rows[] = {{"code at a site, C, -O2", "${CC:-cc} -O2", 48},
                {"code at a site, C, -O0", "${CC:-cc} -O0", 128},
                {"code at a site, C++, -O2", "${CXX:-c++} -xc++ -O2", 48},
                {"code at a site, C++, -O0", "${CXX:-c++} -xc++ -O0", 128}};
    for (size_t i = 0; i < TT_COUNT(rows); i++) {
        double bytes;
        if (shell(&bytes, 1, "bench/programs/site_size.sh %s", rows[i].command))
            report_row(rows[i].name, bytes, "bytes", AT_MOST, rows[i].target, "with one int");
        else
            report_skipped(rows[i].name, "it needs that compiler, and binutils");
    }
}

static void measure_sizes(void) {
    TimeTrace_reset();
    TimeTrace_record("nothing");
    TimeTrace_record("%d %d %d %d", 1, 2, 3, 4);
    struct tt_trace *trace = tt_dump_snapshot();
    struct tt_cursor *cursor = tt_cursor_create(trace);
    require(cursor && !tt_cursor_start(cursor, 0));
    const struct tt_event *event;
    for (int ints = 0; (event = tt_cursor_next(cursor)); ints += 4) {
        uint32_t tag;
        memcpy(&tag, event->arguments - 8, sizeof tag);
        report_row(ints ? "bytes, 4 ints" : "bytes, 0 ints", 4 * tt_tag_words(tag), "an event", AT_MOST,
                   8 + 4 * ints, " ");
    }
    tt_cursor_close(cursor);
    tt_trace_close(trace);
}

static double touch_256_kib(void *unused) {
    enum { SIZE = 256 << 10 };
    (void)unused;
    double start = measure_now_ns();
    volatile char *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(pages != MAP_FAILED);
    for (size_t at = 0; at < SIZE; at += 4096)
        pages[at] = 1;
    double cost = measure_now_ns() - start;
    munmap((void *)pages, SIZE);
    return cost;
}

static double first_event(void *unused) {
    (void)unused;
    double start = measure_now_ns();
    TimeTrace_record("a thread's first");
    return measure_now_ns() - start;
}

static void *run_contender(void *contender) {
    ((struct contender *)contender)->cost = ((struct contender *)contender)->run(NULL);
    return NULL;
}

static double in_new_thread(void *contender) {
    pthread_t thread;
    require(!pthread_create(&thread, NULL, run_contender, contender) && !pthread_join(thread, NULL));
    return ((struct contender *)contender)->cost;
}

#define FIRST_HIT()                                     \
    start = TimeTraceClock_now();                       \
    TimeTrace_record("request %u read %u bytes", 1, 2); \
    *next++ = (double)(TimeTraceClock_now() - start);
#define TEN(x) x x x x x x x x x x

static void measure_firsts(void) {
    struct contender touch = {.run = touch_256_kib}, event = {.run = first_event};
    struct contender threads[] = {{.run = in_new_thread, .context = &touch},
                                  {.run = in_new_thread, .context = &event}};
    measure_interleaved(threads, 2, 501);
    report_row("a thread's first event", threads[1].ratio, "x touching 256K", AT_MOST, 0.1, "%.1f us",
               threads[1].cost / 1000);

    double ticks[100], *next = ticks;
    uint64_t start;
    struct contender clock = {.run = bare_clock};
    measure_interleaved(&clock, 1, 21);
    TimeTrace_nameThread("bench");
    TEN(TEN(FIRST_HIT()))
    double ns = measure_median(ticks, TT_COUNT(ticks)) * 1e9 / TimeTraceClock_ticksPerSecond() - clock.cost;
    report_row("a call site's first hit, median", ns / clock.cost, "clock reads", AT_MOST,
               measure_clock_target(15), "%.0f ns", ns);
}

static double run_program(void *argv) {
    return measure_command(argv, NULL);
}

static void measure_start(const char *name, const char *empty, const char *program, char *argument,
                          enum bound bound) {
    char *commands[][3] = {{measure_built(empty)}, {measure_built(program), argument}};
    struct contender pair[] = {{.run = run_program, .context = commands[0]},
                               {.run = run_program, .context = commands[1]}};
    measure_interleaved(pair, 2, 501);
    report_row(name, pair[1].ratio, "x empty program", bound, 1.2, "%.0f us", pair[1].cost / 1000);
    free(commands[0][0]);
    free(commands[1][0]);
}

static void measure_accuracy(void) {
    enum { RUNS = 21 };
    double run[3], results[3][RUNS];
    for (int i = 0; i < RUNS; i++) {
        require(shell(run, 3, "\"$B/accuracy\""));
        for (int j = 0; j < 3; j++)
            results[j][i] = run[j];
    }
    for (int j = 0; j < 3; j++)
        run[j] = measure_median(results[j], RUNS);
    report_row("times in a trace, worst of 21 runs", results[2][RUNS - 1], "x 1ppm+100ns", AT_MOST, 1,
               "over 100 ms");
    report_row("tick conversions, worst of 21 runs", results[0][RUNS - 1], "ppm", AT_MOST, 5, "median %.2f",
               run[0]);
    report_row("the first conversion's wait", run[1], "ms", AT_MOST, 2, "median");
}

static void measure_short_threads(void) {
    double results[2];
    require(shell(results, 2, "\"$B/short_threads\""));
    report_row("10,000 short threads, recorded and read", results[1] / 1024, "MiB", AT_MOST, 100, " ");
    report_row("10,000 short threads, events kept", results[0] / 1000, "%", AT_LEAST, 100, " ");
}

int main(void) {
    setenv("B", measure_built("bench"), 1);
    report_heading("Recording");
    report_cpu();
    measure_events();
    measure_instructions("static");
    measure_instructions("shared");
    measure_code();
    measure_sizes();
    measure_firsts();
    measure_start("start-up, static", "bench/start-empty", "bench/start-static", NULL, AT_MOST);
    measure_start("start-up, shared", "bench/start-searching", "bench/start-shared", NULL, AT_MOST);
    measure_start("start-up and a first event, static", "bench/start-empty", "bench/start-static", "x",
                  NO_TARGET);
    measure_accuracy();
    measure_short_threads();
    return 0;
}
