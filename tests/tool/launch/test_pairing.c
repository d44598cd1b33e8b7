#include <stdlib.h>
#include <string.h>

#include "launch/pairing.h"
#include "support/unit.h"

enum {
    SIZE = 512,
    IN = 0,
    OUT = PERF_RECORD_MISC_SWITCH_OUT,
    PREEMPTED = OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
};

static struct cpu {
    struct perf_event_mmap_page control;
    char data[SIZE];
} cpus[2];

static struct tt_pairing pairing;
static uint64_t now;

static uint64_t read_now(void) {
    return now;
}

static void start(void) {
    tt_pairing_free(&pairing);
    memset(&pairing, 0, sizeof pairing);
    memset(cpus, 0, sizeof cpus);
    for (int i = 0; i < 2; i++) {
        struct tt_perf_buffer *buffer = tt_array_push(&pairing.buffers);
        if (!buffer)
            abort();
        *buffer = (struct tt_perf_buffer){.control = &cpus[i].control, .data = cpus[i].data, .size = SIZE};
    }
}

/* As the kernel does: it drops a record that does not fit. */
static void happen(int cpu, uint32_t tid, uint16_t misc, uint64_t time) {
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t time;
    } record = {{PERF_RECORD_SWITCH, misc, sizeof record}, 100, tid, time};
    struct perf_event_mmap_page *control = &cpus[cpu].control;
    if (control->data_head + sizeof record - control->data_tail >= SIZE)
        return;
    for (size_t at = 0; at < sizeof record; at += 8, control->data_head += 8)
        memcpy(cpus[cpu].data + control->data_head % SIZE, (const char *)&record + at, 8);
}

static size_t read_at(uint64_t time) {
    now = time;
    pairing.switches.count = 0;
    tt_pairing_read(&pairing, read_now);
    return pairing.switches.count;
}

static void assert_switch(size_t index, uint32_t tid, uint64_t left, uint64_t back, bool is_preempted) {
    const struct tt_switch *found = &pairing.switches.items[index];
    assert_int_equal(found->pid, 100);
    assert_int_equal(found->tid, tid);
    assert_int_equal(found->left_ns, left);
    assert_int_equal(found->back_ns, back);
    assert_int_equal(found->is_preempted, is_preempted);
}

TEST(a_thread_is_followed_between_cpus_and_round_the_buffers) {
    start();
    happen(1, 7, IN, 5);
    for (uint64_t time = 100; time < 10000; time += 100) {
        happen(1, 7, PREEMPTED, time + 1);
        happen(0, 7, IN, time + 2);
        happen(0, 7, OUT, time + 3);
        happen(1, 7, IN, time + 4);
        assert_int_equal(read_at(time + 5), 2);
        assert_switch(0, 7, time + 1, time + 2, true);
        assert_switch(1, 7, time + 3, time + 4, false);
    }
    assert_false(pairing.has_lost);
}

TEST(a_record_from_during_the_round_waits_for_the_next) {
    start();
    happen(1, 7, IN, 30);
    assert_int_equal(read_at(10), 0);
    happen(0, 7, OUT, 20);
    assert_int_equal(read_at(40), 1);
    assert_switch(0, 7, 20, 30, false);
}

TEST(no_interval_is_made_up_across_a_loss) {
    start();
    happen(1, 7, OUT, 1);
    happen(1, 9, OUT, 2);
    for (uint64_t time = 10; time < 50; time++)
        happen(0, 8, time % 2 ? IN : OUT, time);
    for (uint32_t tid = 7; tid <= 9; tid += 2) {
        happen(0, tid, IN, 50 + tid);
        happen(0, tid, OUT, 60 + tid);
    }
    happen(1, 7, IN, 80);
    assert_int_equal(read_at(90), 10);
    assert_switch(9, 8, 28, 29, false);
    assert_true(pairing.has_lost);
    happen(1, 9, IN, 100);
    happen(1, 9, OUT, 110);
    happen(1, 9, IN, 120);
    assert_int_equal(read_at(130), 1);
    assert_switch(0, 9, 110, 120, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_is_followed_between_cpus_and_round_the_buffers),
        cmocka_unit_test(a_record_from_during_the_round_waits_for_the_next),
        cmocka_unit_test(no_interval_is_made_up_across_a_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
