/* Hardware counters at every event, as they come out of the printed trace. */
#include "counters.h"

#include <timetrace.h>

static char *text;

static __attribute__((noinline)) void step(uint64_t n) {
    spin(n);
    TimeTrace_record("loop %" PRIu64, n);
}

static void begin(const char *list) {
    CHECK(TimeTrace_set("counters", list) == 0);
    CHECK(TimeTrace_nameThread("main") == 0);
    for (int i = 0; i < 3; i++)
        step(7);
}

static void print_trace(void) {
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    CHECK(TimeTrace_printTo(stream) == 0 && fclose(stream) == 0);
}

/* What follows "LABEL=" on the line of the loop of n. */
static const char *field(uint64_t n, const char *label) {
    char key[64];
    snprintf(key, sizeof key, ": loop %" PRIu64 "\t", n);
    const char *line = strstr(text, key);
    snprintf(key, sizeof key, "%s=", label);
    const char *at = line ? strstr(line, key) : NULL;
    CHECK(at && at < strchr(line, '\n'));
    return at + strlen(key);
}

static void check_steps(const char *who) {
    for (uint64_t n = 1; n <= 1000000; n *= 10)
        step(n);
    print_trace();
    uint64_t overhead = strtoull(field(10, "instructions"), NULL, 10) - 20;
    for (uint64_t n = 10; n <= 1000000; n *= 10)
        CHECK(strtoull(field(n, "instructions"), NULL, 10) == 2 * n + overhead);
    CHECK(strtod(field(1000000, "IPC"), NULL) == 1);
    printf("%s: a loop of 2n instructions between two events counts 2n + %" PRIu64 "\n", who, overhead);
}

static __attribute__((noinline)) void record_in_a_row(int value) {
    TimeTrace_record("first");
    TimeTrace_record("loop 2");
    TimeTrace_record("loop 3%.0d%.0d%.0d%.0d", value, value, value, value);
    { TimeTrace_scope("span"); }
}

/* From one event's reading to the next's is one whole event. */
static void cost_of_an_event(void) {
    enum { BUDGET = 120 };
    begin("ipc");
    record_in_a_row(0);
    TimeTrace_reset();
    step(7);
    record_in_a_row(0);
    print_trace();
    uint64_t none = strtoull(field(2, "instructions"), NULL, 10),
             four = strtoull(field(3, "instructions"), NULL, 10);
    printf("an event with cycles and instructions, and 0 / 4 ints: %" PRIu64 " / %" PRIu64 " instructions\n",
           none, four);
    CHECK(none <= BUDGET && four <= BUDGET);
    CHECK(strstr(text, ": end span"));
}

static void exact_steps(void) {
    begin("ipc");
    check_steps("a process");
    pid_t child = fork_quietly();
    if (child == 0) {
        step(7);
        check_steps("its child");
        exit(0);
    }
    CHECK(wait_for(child) == 0);
}

/* Of the two groups, one is off the PMU for the whole of a short step. */
static void multiplexed_steps(void) {
    enum { N = 100000000 };
    static const char *const labels[] = {"instructions", "config2=7/"};
    int missing = 0;
    begin(TEN_EVENTS);
    step(10);
    step(N);
    print_trace();
    for (int i = 0; i < 2; i++) {
        const char *count = field(N, labels[i]);
        CHECK(*count == '~' && strtod(count + 1, NULL) > 2 * N * 0.99 &&
              strtod(count + 1, NULL) < 2 * N * 1.01);
        missing += strncmp(field(10, labels[i]), "not-counted", 11) == 0;
    }
    CHECK(missing == 1);
}

int main(void) {
    for (int user_access = 0; user_access < 2; user_access++) {
        printf("perf_user_access=%d\n", user_access);
        as_nobody(2, user_access, exact_steps);
        as_nobody(2, user_access, multiplexed_steps);
    }
    as_nobody(2, 1, cost_of_an_event);
    return 0;
}
