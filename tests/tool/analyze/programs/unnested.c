/* Spans that do not simply nest, against a clock that only the program moves. Run it with
 * TIMETRACE_CLOCK=monotonic, a scene and a file to save. */
#include <setjmp.h>
#include <string.h>
#include <time.h>
#include <timetrace.h>

static uint64_t now = UINT64_C(1000000000000);
static jmp_buf failure;

int clock_gettime(clockid_t clock, struct timespec *time) { /* NOLINT(readability-inconsistent-*) */
    (void)clock;
    *time = (struct timespec){.tv_sec = (time_t)(now / 1000000000), .tv_nsec = (long)(now % 1000000000)};
    return 0;
}

static void walk(int depth) { /* NOLINT(misc-no-recursion) */
    TimeTrace_scope("walk");
    now += 10;
    if (depth)
        walk(depth - 1);
}

static void take_turns(int depth) { /* NOLINT(misc-no-recursion) */
    TimeTrace_scope("%s", depth % 2 ? "ping" : "pong");
    now += 10;
    if (depth)
        take_turns(depth - 1);
}

static void parse(int id) {
    TimeTrace_scope("parse");
    now += 10;
    if (id % 10 == 3)
        longjmp(failure, 1);
}

static void serve(int id) {
    TimeTrace_scope("request");
    if (!setjmp(failure))
        parse(id);
    now += id % 10 == 3 ? 1000 : 100;
}

int main(int count, char **words) {
    if (count != 3)
        return 2;
    if (strcmp(words[1], "longjmp") == 0) {
        for (int id = 0; id < 1000; id++)
            serve(id);
    } else {
        walk(19);
        take_turns(5);
        TimeTrace_scope("load");
        now += 500;
    }
    return TimeTrace_save(words[2]) != 0;
}
