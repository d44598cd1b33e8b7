/* Saved files: damage, growth of the format, merging, and writing a trace out again. */
#include "support/recorded.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/blocks.h"
#include "ttrace/source.h"
#include "write/text.h"
#include "write/ttrace.h"

enum { EVENTS = 2000 };

static struct {
    struct tt_block blocks[64];
    size_t size;
} file;

static void save(void) {
    char path[64];
    int fd = memfd_create("trace", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    assert_int_equal(TimeTrace_save(path), 0);
    file.size = pread(fd, file.blocks, sizeof file.blocks, 0);
    assert_true(file.size < sizeof file.blocks);
    close(fd);
}

static void save_numbers(void) {
    for (int i = 0; i < EVENTS; i++)
        TimeTrace_record("number %d", i);
    save();
}

static int add_bytes(struct tt_trace *trace, const void *bytes, size_t size) {
    int fd = memfd_create("trace", MFD_CLOEXEC);
    assert_int_equal(write(fd, bytes, size), size);
    return tt_import_add_blocks(trace, fd, "t.ttrace");
}

static struct tt_trace *open_bytes(const void *bytes, size_t size) {
    struct tt_trace *trace = tt_trace_create();
    if (add_bytes(trace, bytes, size) || start_reading(trace))
        fail_msg("%s", TimeTrace_errorMessage());
    return trace;
}

static struct tt_block *find_block(enum tt_block_kind kind, int skipped) {
    for (struct tt_block *block = file.blocks + 1; block < file.blocks + file.size / TT_BLOCK_SIZE; block++)
        if (block->kind == kind &&
            (kind != TT_BLOCK_EVENTS || block->resets == TimeTraceDetail_control() >> 32) && !skipped--)
            return block;
    abort();
}

/* Returns how many events there are. Each must be intact, and any that are missing before it marked. */
static int count_numbers(struct tt_trace *trace) {
    int count = 0;
    uint64_t next = 0;
    for (const struct tt_event *event; (event = read_event(trace)); count++) {
        if (strncmp(event->site->name, "number", 6) != 0) {
            assert_true(has_note(trace, "messages of some events are missing"));
            continue;
        }
        assert_true(event->gap ? argument_of(event, 0) >= next : argument_of(event, 0) == next);
        next = argument_of(event, 0) + 1;
    }
    expect_end(trace);
    return count;
}

TEST(a_file_cut_anywhere_gives_what_is_intact_and_says_so) {
    save_numbers();
    int before = 0;
    for (size_t size = TT_BLOCK_SIZE; size < file.size; size += 509) {
        struct tt_trace *trace = open_bytes(file.blocks, size);
        assert_true(has_note(trace, "cut short") || has_note(trace, "not as long"));
        assert_false(trace->event_count && has_note(trace, "rate is missing"));
        int count = count_numbers(trace);
        assert_true(count >= before);
        before = count;
    }
    assert_int_equal(before, EVENTS);
}

TEST(a_changed_bit_costs_one_block_and_is_noticed) {
    uint64_t seed = 3;
    save_numbers();
    for (int i = 0; i < 400; i++) {
        struct tt_block *block = file.blocks + 1 + random_next(&seed) % (file.size / TT_BLOCK_SIZE - 1);
        uint64_t bit = random_next(&seed) % (8 * (TT_BLOCK_HEADER_SIZE + (i % 2 ? block->used * 4 : 0)));
        ((uint8_t *)block)[bit / 8] ^= 1 << bit % 8;
        struct tt_trace *trace = open_bytes(file.blocks, file.size);
        assert_true(has_note(trace, "1 damaged block"));
        assert_in_range(count_numbers(trace), EVENTS - TT_BLOCK_WORDS / 3, EVENTS);
        ((uint8_t *)block)[bit / 8] ^= 1 << bit % 8;
    }
}

TEST(a_missing_block_is_noticed) {
    save_numbers();
    struct tt_block *block = find_block(TT_BLOCK_EVENTS, 2);
    file.size -= sizeof *block;
    memmove(block, block + 1, (char *)file.blocks + file.size - (char *)block);
    struct tt_trace *trace = open_bytes(file.blocks, file.size);
    assert_true(has_note(trace, "part of it is missing"));
    assert_in_range(count_numbers(trace), EVENTS - TT_BLOCK_WORDS / 3, EVENTS - 1);
}

TEST(a_newer_version_or_half_a_header_is_refused_by_name) {
    save();
    struct tt_trace *trace = tt_trace_create();
    assert_int_not_equal(add_bytes(trace, file.blocks, 100), 0);
    assert_contains(TimeTrace_errorMessage(), "t.ttrace: the file is cut short at offset 100");
    const uint32_t version = 99;
    memcpy((char *)file.blocks + offsetof(struct tt_file_header, version), &version, sizeof version);
    assert_int_not_equal(add_bytes(trace, file.blocks, file.size), 0);
    assert_contains(TimeTrace_errorMessage(), "format version 99, which is newer");
    stop_reading(trace);
}

TEST(unknown_blocks_and_records_are_skipped) {
    TimeTrace_record("number %d", 0);
    save();
    struct tt_block *events = find_block(TT_BLOCK_EVENTS, 0), *catalog = find_block(TT_BLOCK_CATALOG, 0);
    struct tt_block *end = find_block(TT_BLOCK_END, 0), *process = find_block(TT_BLOCK_PROCESS, 0);
    uint32_t event[3];
    memcpy(event, events->words + events->used - 3, sizeof event);
    event[2] = 1;
    *tt_block_add_record(events, 999, 5) = 7;
    memcpy(events->words + events->used, event, sizeof event);
    events->used += 3;
    tt_block_add_record(catalog, 999, 0);
    process->used += 10;
    end[1] = *end;
    end[1].words[0]++;
    end->kind = 99;
    file.size += TT_BLOCK_SIZE;
    for (struct tt_block *block = file.blocks + 1; block <= end + 1; block++)
        block->checksum = tt_block_checksum(block);
    struct tt_trace *trace = open_bytes(file.blocks, file.size);
    assert_false(has_note(trace, "t.ttrace"));
    assert_int_equal(count_numbers(trace), 2);
}

TEST(a_clock_that_steps_back_keeps_the_threads_order) {
    for (int i = 0; i < 3; i++)
        TimeTrace_record("number %d", i);
    save();
    struct tt_block *block = find_block(TT_BLOCK_EVENTS, 0);
    uint32_t last[3];
    block->used -= 3;
    memcpy(last, block->words + block->used, sizeof last);
    *tt_block_add_record(block, TT_RECORD_BASE, 1) = (uint32_t)(block->opened >> 32) - 2;
    memcpy(block->words + block->used, last, sizeof last);
    block->used += 3;
    block->checksum = tt_block_checksum(block);
    struct tt_trace *trace = open_bytes(file.blocks, file.size);
    assert_true(has_note(trace, "the clock stepped back"));
    assert_int_equal(expect_event(trace, "number 0")->time, 0);
    expect_event(trace, "number 1");
    assert_true(expect_event(trace, "number 2")->step < 0);
    expect_end(trace);
}

TEST(another_boot_is_merged_by_wall_clock) {
    TimeTrace_record("only");
    save();
    struct tt_trace *trace = tt_trace_create();
    assert_int_equal(add_bytes(trace, file.blocks, file.size), 0);
    /* The same trace again, from a host whose wall clock is a second behind. */
    struct tt_process_info *info = (void *)find_block(TT_BLOCK_PROCESS, 0)->words;
    strcpy(info->boot_id, "another");
    strcpy(info->host, "other-host");
    for (struct tt_block *block = file.blocks + 1; block < file.blocks + file.size / TT_BLOCK_SIZE; block++) {
        for (uint32_t at = 0; block->kind == TT_BLOCK_CATALOG && at < block->used;
             at += tt_tag_words(block->words[at]))
            if (tt_tag_number(block->words[at]) == TT_RECORD_ANCHOR)
                tt_put_wide(block->words + at + 5, tt_get_wide(block->words + at + 5) - 1000000000);
        block->checksum = tt_block_checksum(block);
    }
    assert_int_equal(add_bytes(trace, file.blocks, file.size), 0);
    assert_int_equal(start_reading(trace), 0);
    assert_true(has_note(trace, "merged by wall clock"));
    assert_contains(expect_event(trace, "only")->thread->label, "other-host:");
    assert_int_equal(expect_event(trace, "only")->time, INT64_C(1000000000) * TT_TIME_PER_NS);
    expect_end(trace);
}

static void *record_variety(void *unused) {
    TimeTrace_nameThread("second");
    for (int i = 0; i < 3000; i++) {
        uint64_t start = TimeTraceClock_now();
        TimeTrace_begin("span %d of %s", i, "many");
        TimeTrace_value("half", i / 2.0);
        TimeTrace_end();
        TimeTrace_keepIfSlow(start);
    }
    TimeTrace_freeze();
    TimeTrace_resume();
    TimeTrace_end();
    return unused;
}

static char *text_of(struct tt_trace *trace) {
    struct tt_output output;
    assert_int_equal(tt_output_open_memory(&output), 0);
    assert_int_equal(tt_text_write(cursor_of(trace), &output, 0), 0);
    /* The rate may differ in its last digit. */
    char *text = strdup(strchr(tt_output_text(&output), '\n'));
    tt_output_close(&output);
    return text;
}

TEST(writing_a_trace_out_again_changes_nothing) {
    struct tt_output copy;
    assert_int_equal(TimeTrace_set("ring", "32K"), 0);
    TimeTrace_record("first");
    run_thread(record_variety, NULL);
    TimeTrace_recordAt(TimeTraceClock_now() + (UINT64_C(1) << 40), "far off");
    struct tt_trace *trace = recorded_trace();
    assert_int_equal(tt_output_open_memory(&copy), 0);
    assert_int_equal(tt_ttrace_write(cursor_of(trace), &copy), 0);
    struct tt_trace *again = open_bytes(copy.start, tt_output_size(&copy));
    char *before = text_of(trace), *after = text_of(again);
    assert_contains(before, "# kept [second]");
    assert_string_equal(before, after);
    free(before);
    free(after);
    stop_reading(trace);
    stop_reading(again);
    tt_output_close(&copy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FRESH_TEST(a_file_cut_anywhere_gives_what_is_intact_and_says_so),
        FRESH_TEST(a_changed_bit_costs_one_block_and_is_noticed),
        FRESH_TEST(a_missing_block_is_noticed),
        FRESH_TEST(a_newer_version_or_half_a_header_is_refused_by_name),
        FRESH_TEST(unknown_blocks_and_records_are_skipped),
        FRESH_TEST(a_clock_that_steps_back_keeps_the_threads_order),
        FRESH_TEST(another_boot_is_merged_by_wall_clock),
        FRESH_TEST(writing_a_trace_out_again_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
