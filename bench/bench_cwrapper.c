/* Events through PerfUtils' calls. With a number, it runs only that loop, for callgrind to count. */
#include <stdlib.h>

#include "PerfUtils/timetrace_wrapper.h"
#include "programs/cwrapper_loops.h"

enum { BOTH_LOOPS = 2 * LOOP_COUNT };

const char *plain_formats[FORMAT_COUNT], *four_formats[FORMAT_COUNT];

CWRAPPER_LOOPS(c, timetrace_record)
TIMED_LOOP(only_loop, __asm__ __volatile__(""))
TIMED_LOOP(only_choice, __asm__ __volatile__("" : : "r"(plain_formats[i % FORMAT_COUNT])))

/* After the real loops come the two whose instructions are not the event's. */
static timed_loop *loop_at(int index) {
    static timed_loop *const empty_loops[] = {only_loop, only_choice};
    timed_loop *const *const groups[] = {cxx_loops, c_loops, empty_loops};
    return groups[index / LOOP_COUNT][index % LOOP_COUNT];
}

static const char *name_of(const char *figure, int index) {
    static const char *const kinds[LOOP_COUNT] = {"0 ints", "4 ints", "1,024 formats, 0 ints",
                                                  "1,024 formats, 4 ints"};
    static char name[80];
    snprintf(name, sizeof name, "%s, %s, %s", figure, index < LOOP_COUNT ? "C++" : "C",
             kinds[index % LOOP_COUNT]);
    return name;
}

/* Packed one after another, as literals are. */
static void make_formats(void) {
    static char texts[FORMAT_COUNT * 64];
    char *next = texts;
    for (int i = 0; i < FORMAT_COUNT; i++) {
        plain_formats[i] = next;
        next += sprintf(next, "step %d", i) + 1;
        four_formats[i] = next;
        next += sprintf(next, "step %d: %%u %%u %%u %%u", i) + 1;
    }
}

/* The only function that callgrind counts: by then the formats are registered and the ring is grown. */
__attribute__((noinline)) static void counted_lap(timed_loop *loop) {
    loop(NULL);
    __asm__ __volatile__("");
}

/* Returns 0 if valgrind cannot run. */
static double count_instructions(const char *self, int index) {
    char command[1024], line[64] = "";
    snprintf(command, sizeof command,
             "TIMETRACE_CLOCK=cycles valgrind --tool=callgrind --callgrind-out-file=/dev/null "
             "'--toggle-collect=counted_lap*' '%s' %d 2>&1 | sed -n 's/.*Collected : //p'",
             self, index);
    FILE *output = popen(command, "re");
    double count = output && fgets(line, sizeof line, output) ? strtod(line, NULL) : 0;
    if (output)
        pclose(output);
    return count / LOOP_TURNS;
}

int main(int argc, char **argv) {
    make_formats();
    if (argc > 1) {
        timed_loop *loop = loop_at(atoi(argv[1]));
        loop(NULL);
        counted_lap(loop);
        return 0;
    }
    report_heading("PerfUtils' calls");
    struct contender contenders[1 + BOTH_LOOPS] = {{.run = bare_clock}};
    for (int i = 0; i < BOTH_LOOPS; i++)
        contenders[1 + i].run = loop_at(i);
    measure_interleaved(contenders, 1 + BOTH_LOOPS, LOOP_ROUNDS);
    for (int i = 0; i < BOTH_LOOPS; i++)
        report_row(name_of("event", i), contenders[1 + i].ratio, "x a clock read", AT_MOST,
                   measure_clock_target(1.05), "%.1f ns", contenders[1 + i].cost);

    const double empty[] = {count_instructions(argv[0], BOTH_LOOPS),
                            count_instructions(argv[0], BOTH_LOOPS + 1)};
    if (empty[0] == 0)
        report_skipped("instructions", "it needs valgrind");
    for (int i = 0; empty[0] > 0 && i < BOTH_LOOPS; i++)
        report_row(name_of("instructions", i), count_instructions(argv[0], i) - empty[i % LOOP_COUNT / 2],
                   "an event", AT_MOST, i < LOOP_COUNT ? 40 : 50, "with changes of block");
    return 0;
}
