/* The x86 read path. With no real event mapped, rdpmc faults, and a handler plays the PMU. */
#include <signal.h>
#include <ucontext.h>

#include "lib/pmu/fake_kernel.h"
#include "lib/pmu/pages.h"
#include "pmu/sample.h"
#include "timetrace.h"

enum { FIXED_COUNTER = 1 << 30 };
#define MASK_48 ((UINT64_C(1) << 48) - 1)

static struct tt_pmu_plan *plan;
static struct tt_pmu_reader *reader;
static struct tt_pmu_sample sample;
static struct perf_event_mmap_page *pages[2];

static volatile uint64_t general[2], fixed;
static volatile int faults;
static void (*volatile after_next_rdpmc)(void);

#ifdef __x86_64__
static void play_pmu(int signal, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    (void)signal, (void)info;
    if (memcmp((void *)registers[REG_RIP], "\x0f\x33", 2) != 0)
        abort();
    uint32_t number = (uint32_t)registers[REG_RCX];
    uint64_t value = (number == FIXED_COUNTER ? fixed : general[number]) & MASK_48;
    registers[REG_RAX] = (uint32_t)value;
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
    faults++;
    void (*action)(void) = after_next_rdpmc;
    after_next_rdpmc = NULL;
    if (action)
        action();
}

static bool can_play_pmu(void) {
    struct sigaction action = {.sa_sigaction = play_pmu, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGILL, &action, NULL);
    faults = 0;
    __asm__ __volatile__("rdpmc" : : "c"(0) : "rax", "rdx", "memory");
    return faults == 1;
}
#else
static bool can_play_pmu(void) {
    return false;
}
#endif

/* Puts the first two open events on general counter 0 and on a fixed one. */
static void put_on_the_pmu(void) {
    for (int i = 0; i < 2; i++) {
        pages[i] = fake.events[i].page;
        pages[i]->cap_user_rdpmc = 1;
        pages[i]->pmc_width = 48;
        pages[i]->index = 1 + i * FIXED_COUNTER;
        pages[i]->offset = 1000 * (i + 1);
    }
    general[0] = 5;
    fixed = 7;
    faults = fake.reads = 0;
}

static void begin(const char *list) {
    if (!can_play_pmu())
        skip_because("it needs an x86 CPU on which rdpmc faults");
    fake_set_pmu(4, 0);
    plan = fake_plan(FAKE_MACHINE(TT_PMU_SKYLAKE), list);
    reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    put_on_the_pmu();
}

static int finish(void **state) {
    (void)state;
    tt_pmu_reader_close(reader);
    free(plan);
    reader = NULL;
    plan = NULL;
    return 0;
}

TEST(reads_with_no_system_call) {
    begin("ipc");
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(sample.counts[0], 1005);
    assert_int_equal(sample.counts[1], 2007);
    assert_int_equal(sample.reading.valid, 3);
    assert_false(sample.reading.has_times);
    assert_int_equal(tt_pmu_reader_in_user_space(reader), 3);
    assert_int_equal(faults, 2);
    assert_int_equal(fake.reads, 0);
}

/* The kernel starts a counter below zero, so that it overflows when the period is up. */
TEST(extends_the_sign) {
    begin("ipc");
    pages[0]->offset = (INT64_C(1) << 47) - 1;
    general[0] = -pages[0]->offset + 42;
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(sample.counts[0], 42);
}

static void move_to_another_counter(void) {
    pages[0]->lock += 2;
    pages[0]->index = 2;
    pages[0]->offset = 50000;
    general[1] = 3;
}

TEST(starts_again_when_preempted_in_mid_read) {
    begin("ipc");
    after_next_rdpmc = move_to_another_counter;
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(sample.counts[0], 50003);
    assert_int_equal(faults, 3);
}

TEST(a_sum_of_events_starts_again_too) {
    begin("PAPI_L1_TCM");
    after_next_rdpmc = move_to_another_counter;
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(sample.counts[0], 50003 + 2007);
    assert_int_equal(fake.reads, 0);
}

static struct tt_pmu_sample nested;

static void read_again(void) {
    general[0] += 10;
    tt_pmu_sample_take(reader, &nested);
}

TEST(a_handler_may_read_during_a_read) {
    if (IS_SANITIZED)
        skip_because("a sanitizer may block a fault inside a handler");
    begin("ipc");
    after_next_rdpmc = read_again;
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(sample.counts[0], 1005);
    assert_int_equal(nested.counts[0], 1015);
}

TEST(index_zero_or_no_permission_means_read) {
    begin("ipc");
    fake_count(PERF_COUNT_HW_INSTRUCTIONS, 77);
    pages[1]->index = 0;
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(sample.counts[1], 77);
    pages[1]->index = 2;
    pages[0]->cap_user_rdpmc = faults = 0;
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(sample.counts[1], 77);
    assert_int_equal(fake.reads, 2);
    assert_int_equal(faults, 0);
}

TEST(the_pages_times_are_brought_up_to_date) {
    begin("ipc");
    pages[0]->time_enabled = 9000;
    pages[0]->time_running = 4000;
    pages[0]->cap_user_time = 1;
    pages[0]->time_shift = 10;
    pages[0]->time_mult = 512;
    uint64_t start = TimeTraceDetail_readCounter();
    pages[0]->time_offset = 100000 - start / 2;
    tt_pmu_sample_take(reader, &sample);
    uint64_t elapsed = TimeTraceDetail_readCounter() - start;
    assert_true(sample.reading.has_times);
    assert_int_equal(sample.times[1].enabled - sample.times[1].running, 5000);
    assert_in_range(sample.times[1].running, 104000, 104001 + elapsed / 2);
    assert_int_equal(fake.reads, 0);

    pages[0]->cap_user_time = 0;
    tt_pmu_sample_take(reader, &sample);
    assert_int_equal(fake.reads, 1);
}

static void touch_the_page(void) {
    pages[0]->lock += 2;
}

/* Enough events to fill several blocks. This is last, since the trace's counters stay open. */
TEST(every_event_of_a_trace_gets_its_counts_and_arguments) {
    enum { STEPS = 300 };
    struct tt_pmu_machine machine;
    tt_pmu_machine_detect(&machine, "");
    if (!can_play_pmu() || machine.core_count > 1)
        skip_because("it needs an x86 CPU with one kind of core, on which rdpmc faults");
    fake_set_pmu(4, 0);
    assert_int_equal(TimeTrace_set("counters", "ipc") | TimeTrace_nameThread("main"), 0);
    put_on_the_pmu();
    TimeTrace_record("start");
    for (int i = 1; i <= STEPS; i++) {
        after_next_rdpmc = i % 7 ? NULL : touch_the_page;
        general[0] += i, fixed += 1000;
        TimeTrace_record("step %d %d %d %d", i, -i, 2 * i, 7);
        general[0] += 1, fixed += 1;
        TimeTrace_scope("inner");
        general[0] += 2, fixed += 6;
    }
    assert_int_equal(fake.reads, 0);
    char *text, line[100];
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(TimeTrace_printTo(stream) | fclose(stream), 0);
    const char *at = text;
    for (int i = 1; i <= STEPS; i++) {
        snprintf(line, sizeof line, ": step %d %d %d 7\tcycles=%d instructions=1000 ", i, -i, 2 * i, i);
        assert_contains(at, line);
        at = strstr(at, line);
        assert_contains(at, "\tcycles=2 instructions=6 ");
    }
    free(text);
}

int main(void) {
#define CASE(name) cmocka_unit_test_teardown(name, finish)
    const struct CMUnitTest tests[] = {
        CASE(reads_with_no_system_call),
        CASE(extends_the_sign),
        CASE(starts_again_when_preempted_in_mid_read),
        CASE(a_sum_of_events_starts_again_too),
        CASE(a_handler_may_read_during_a_read),
        CASE(index_zero_or_no_permission_means_read),
        CASE(the_pages_times_are_brought_up_to_date),
        CASE(every_event_of_a_trace_gets_its_counts_and_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
