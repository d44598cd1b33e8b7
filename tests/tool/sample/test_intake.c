/* The intake and the address spaces, on records that a made-up kernel writes. */
#include <stdlib.h>
#include <string.h>

#include "sample/intake.h"
#include "sample/spaces.h"
#include "support/unit.h"

enum { SIZE = 64 << 10, WHOLE_SAMPLE = sizeof(struct tt_perf_sample) + TT_STACK_COPY + 8 };

static struct cpu {
    struct perf_event_mmap_page control;
    char data[SIZE];
} cpus[2];

static struct tt_intake intake;
static tt_perf_records records;
static uint64_t now;

static uint64_t read_now(void) {
    return now;
}

static void start(void) {
    intake.buffers.count = 0;
    tt_intake_free(&intake);
    memset(&intake, 0, sizeof intake);
    memset(cpus, 0, sizeof cpus);
    for (int i = 0; i < 2; i++) {
        struct tt_perf_buffer *buffer = tt_array_push(&intake.buffers);
        if (!buffer)
            abort();
        *buffer = (struct tt_perf_buffer){.control = &cpus[i].control, .data = cpus[i].data, .size = SIZE};
    }
}

/* As the kernel does: it drops a record that does not fit. */
static void put(int cpu, const void *record, size_t size) {
    struct perf_event_mmap_page *control = &cpus[cpu].control;
    if (control->data_head + size - control->data_tail >= SIZE)
        return;
    for (size_t at = 0; at < size; at += 8, control->data_head += 8)
        memcpy(cpus[cpu].data + control->data_head % SIZE, (const char *)record + at, 8);
}

static void sample(int cpu, uint64_t time, uint64_t filled) {
    static uint64_t words[WHOLE_SAMPLE / 8];
    struct tt_perf_sample head = {
        {PERF_RECORD_SAMPLE, 0, WHOLE_SAMPLE}, .time_ns = time, .stack_size = TT_STACK_COPY};
    memset(mempcpy(words, &head, sizeof head), (char)time, TT_STACK_COPY);
    words[TT_COUNT(words) - 1] = filled;
    put(cpu, words, sizeof words);
}

static void other(int cpu, uint32_t type, uint64_t time) {
    const struct {
        struct perf_event_header header;
        uint64_t words[4];
    } record = {{type, 0, sizeof record}, {0, 7, 0, time}};
    put(cpu, &record, sizeof record);
}

static void read_at(uint64_t time, size_t most_bytes) {
    now = time;
    records.count = 0;
    tt_intake_read(&intake, &records, most_bytes, read_now);
}

static const struct tt_perf_sample *record_at(size_t at) {
    return (const struct tt_perf_sample *)(records.items + at);
}

TEST(records_come_in_order_of_time_with_only_the_filled_part_of_the_stack) {
    start();
    for (uint64_t time = 10; time < 200; time += 10) {
        sample(0, time + 2, 12000);
        other(1, PERF_RECORD_COMM, time + 1);
        read_at(time + 3, 1 << 20);
        assert_int_equal(record_at(0)->header.type, PERF_RECORD_COMM);
        const struct tt_perf_sample *taken = record_at(record_at(0)->header.size);
        assert_int_equal(records.count, record_at(0)->header.size + sizeof *taken + 12000);
        assert_int_equal(taken->stack_size, 12000);
        assert_int_equal(taken->stack[11999], (char)(time + 2));
    }
    assert_int_equal(intake.lapses.count, 0);
}

TEST(a_full_buffer_is_a_lapse_from_its_last_sample_even_if_the_kernel_never_tells) {
    start();
    for (uint64_t time = 10; time < 100; time += 10)
        sample(0, time, 8);
    read_at(100, 1 << 20);
    assert_int_equal(intake.lapses.count, 1);
    assert_int_equal(intake.lapses.items->from_ns, 30);
    assert_int_equal(intake.lapses.items->to_ns, 100);
    other(0, PERF_RECORD_LOST, 110);
    read_at(120, 1 << 20);
    assert_int_equal(intake.reported_lost, 7);
    assert_int_equal(records.count, 0);
}

TEST(a_buffer_with_no_room_for_a_mapping_casts_doubt_on_what_follows) {
    start();
    for (int i = 0; i < SIZE / 32; i++)
        other(0, PERF_RECORD_COMM, 10);
    read_at(20, 1 << 20);
    other(0, PERF_RECORD_COMM, 30);
    read_at(40, 1 << 20);
    assert_int_equal(record_at(0)->header.type, TT_PERF_RECORD_DOUBT);
    read_at(50, 1 << 20);
    read_at(60, 1 << 20);
    assert_int_equal(records.count, 0);
}

TEST(samples_that_would_take_too_much_memory_are_counted) {
    start();
    for (uint64_t time = 1; time <= 3; time++)
        sample(time % 2, time, TT_STACK_COPY);
    read_at(10, WHOLE_SAMPLE);
    assert_int_equal(record_at(0)->time_ns, 1);
    assert_int_equal(records.count, record_at(0)->header.size);
    assert_int_equal(intake.dropped, 2);
    assert_int_equal(intake.lapses.items->to_ns, 3);
}

static struct tt_spaces spaces;

static void execute(uint32_t pid) {
    const struct tt_perf_name name = {{PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, sizeof name}, pid, pid};
    tt_spaces_follow(&spaces, &name.header);
}

static void task(uint32_t type, uint32_t pid, uint32_t parent) {
    const struct tt_perf_task record = {{type, 0, sizeof record}, .pid = pid, .parent_pid = parent};
    tt_spaces_follow(&spaces, &record.header);
}

static void map(uint32_t pid, uint64_t start, uint64_t end, const char *path) {
    struct tt_perf_mapping *mapping = calloc(1, 128);
    *mapping =
        (struct tt_perf_mapping){{PERF_RECORD_MMAP2, 0, 128}, pid, .start = start, .size = end - start};
    memcpy(mapping->path, path, strlen(path) + 1);
    tt_spaces_follow(&spaces, &mapping->header);
    free(mapping);
}

static void assert_code(uint32_t pid, uint64_t address, const char *path, uint64_t offset) {
    const struct tt_code_range *range = tt_space_range_at(tt_space_of(&spaces, pid, pid), address);
    assert_string_equal(range ? range->file->path : "", path);
    assert_int_equal(range ? range->offset + address - range->start : 0, offset);
}

/* No process has these ids. */
enum { PARENT = 1 << 23, CHILD };

TEST(a_mapping_takes_the_place_of_only_what_it_covers) {
    execute(PARENT);
    map(PARENT, 100, 200, "/a");
    map(PARENT, 300, 400, "/b");
    map(PARENT, 120, 130, "/c");
    map(PARENT, 190, 310, "/d (deleted)");
    assert_code(PARENT, 99, "", 0);
    assert_code(PARENT, 119, "/a", 19);
    assert_code(PARENT, 120, "/c", 0);
    assert_code(PARENT, 130, "/a", 30);
    assert_code(PARENT, 309, "/d", 119);
    assert_code(PARENT, 310, "/b", 10);
    assert_code(PARENT, 400, "", 0);
}

TEST(a_child_has_its_parents_code_until_its_last_thread_ends) {
    execute(PARENT);
    map(PARENT, 100, 200, "/a");
    task(PERF_RECORD_FORK, CHILD, PARENT);
    task(PERF_RECORD_FORK, CHILD, CHILD);
    execute(PARENT);
    assert_code(PARENT, 150, "", 0);
    task(PERF_RECORD_EXIT, PARENT, 0);
    task(PERF_RECORD_EXIT, CHILD, 0);
    assert_code(CHILD, 150, "/a", 50);
    task(PERF_RECORD_EXIT, CHILD, 0);
    assert_int_equal(spaces.all.count, 0);
}

TEST(after_a_loss_a_process_is_read_from_proc) {
    execute(getpid());
    map(getpid(), 1, UINT64_MAX, "/stale");
    tt_spaces_follow(&spaces, &(struct perf_event_header){.type = TT_PERF_RECORD_DOUBT});
    const struct tt_space *space = tt_space_of(&spaces, getpid(), getpid());
    const struct tt_code_range *range = tt_space_range_at(space, (uintptr_t)execute);
    assert_contains(range ? range->file->path : NULL, "test_intake");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_in_order_of_time_with_only_the_filled_part_of_the_stack),
        cmocka_unit_test(a_full_buffer_is_a_lapse_from_its_last_sample_even_if_the_kernel_never_tells),
        cmocka_unit_test(a_buffer_with_no_room_for_a_mapping_casts_doubt_on_what_follows),
        cmocka_unit_test(samples_that_would_take_too_much_memory_are_counted),
        cmocka_unit_test(a_mapping_takes_the_place_of_only_what_it_covers),
        cmocka_unit_test(a_child_has_its_parents_code_until_its_last_thread_ends),
        cmocka_unit_test(after_a_loss_a_process_is_read_from_proc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
