/* What a bounded file keeps, with made-up blocks and times. The file is checked after every write, since
 * `run` may be killed at any. */
#include "support/unit.h"

#include <errno.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/block.h"
#include "format/records.h"
#include "launch/bounded.h"

enum { SLOTS = 64 };

static struct tt_block file[SLOTS];
static struct tt_bounded *bounded;
static struct tt_publication publication;
static uint32_t disk_blocks;

static bool has_block(uint64_t process, uint32_t kind) {
    for (const struct tt_block *block = file + 1; block < file + SLOTS; block++)
        if (block->process == process && block->kind == kind)
            return true;
    return false;
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
    assert_true(size == TT_BLOCK_SIZE && offset % TT_BLOCK_SIZE == 0 && offset / TT_BLOCK_SIZE < SLOTS);
    if (offset / TT_BLOCK_SIZE >= disk_blocks) {
        errno = ENOSPC;
        return -1;
    }
    struct tt_block *written = &file[offset / TT_BLOCK_SIZE];
    uint64_t overwritten = written->process;
    memcpy(written, bytes, size);
    for (const struct tt_block *block = file + 1; block < file + SLOTS; block++)
        if (block->kind == TT_BLOCK_EVENTS && (block == written || block->process == overwritten))
            assert_true(has_block(block->process, TT_BLOCK_PROCESS) &&
                        has_block(block->process, TT_BLOCK_CATALOG));
    return syscall(SYS_pwrite64, fd, bytes, size, offset);
}

static int open_file(void **state) {
    (void)state;
    memset(file, 0, sizeof file);
    disk_blocks = SLOTS;
    return tt_bounded_open(&bounded, (int)syscall(SYS_memfd_create, "bounded", 0), sizeof file);
}

static int close_file(void **state) {
    (void)state;
    close(bounded->retention.slots.fd);
    tt_bounded_free(bounded);
    return 0;
}

static void describe(uint64_t process) {
    struct tt_block block;
    for (uint32_t kind = TT_BLOCK_PROCESS; kind <= TT_BLOCK_CATALOG; kind++) {
        tt_block_start(&block, kind, process);
        tt_bounded_describe(bounded, &block);
    }
}

/* Block n of each thread covers the times from 10n to 10n + 9. */
static void put_spans(uint64_t process, uint32_t thread, int64_t number, uint16_t ends, uint16_t begins) {
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_EVENTS, process);
    block.thread = thread;
    block.sequence = number;
    block.flags = TT_BLOCK_SEALED;
    tt_bounded_put(bounded, &block, (struct tt_coverage){10 * number, 10 * number + 9, ends, begins});
}

static void put(uint64_t process, uint32_t thread, int64_t first, int64_t end) {
    for (int64_t number = first; number < end; number++)
        put_spans(process, thread, number, 0, 0);
}

/* As the process's only request, in the middle of these blocks. */
static void publish(uint64_t process, uint32_t window, int64_t first, int64_t last) {
    publication.process = process;
    publication.window = window;
    publication.count = 1;
    publication.requests[0] = (struct tt_wanted_request){10 * first + 2, 10 * last + 7,
                                                         .interval = {first, last, .window = window}};
    tt_bounded_publish(bounded, &publication);
}

/* The thread's blocks in the file, with or without the flag, as "3-5 9". */
static const char *blocks_of(uint64_t process, uint32_t thread, bool is_kept) {
    static char text[400];
    static bool is_there[20000];
    memset(is_there, 0, sizeof is_there);
    assert_int_equal(tt_bounded_finish(bounded), 0);
    for (const struct tt_block *block = file + 1; block < file + SLOTS; block++)
        if (block->kind == TT_BLOCK_EVENTS && block->process == process && block->thread == thread &&
            !!(block->flags & TT_BLOCK_KEPT) == is_kept)
            is_there[block->sequence] = true;
    size_t used = 0;
    *text = 0;
    for (size_t n = 1; n + 1 < TT_COUNT(is_there); n++)
        if (is_there[n] && (!is_there[n - 1] || !is_there[n + 1]))
            used += snprintf(text + used, sizeof text - used, "%s%zu",
                             is_there[n - 1] ? "-"
                             : used          ? " "
                                             : "",
                             n);
    return text;
}

static bool has_note(const char *text) {
    return memmem(file[1].words, sizeof file[1].words, text, strlen(text));
}

TEST(the_newest_stay_in_whatever_order_they_come) {
    describe(1);
    put(1, 1, 500, 1000);
    put(1, 1, 1, 500);
    assert_string_equal(blocks_of(1, 1, false), "941-999");
    assert_true(has_note("to stay within --max-size 256 KiB, the oldest 3.7 MiB"));
}

TEST(a_request_keeps_every_process_and_open_spans_unless_it_is_displaced) {
    describe(1);
    describe(2);
    for (int64_t n = 1; n < 500; n++) {
        put(1, 1, n, n + 1);
        put_spans(2, 1, n, n == 93 || n == 96 || n == 101, n == 91 || n == 95 || n == 94);
        if (n == 50 || n == 102)
            publish(1, 0, n - 2, n);
    }
    assert_string_equal(blocks_of(1, 1, true), "100-102");
    assert_string_equal(blocks_of(2, 1, true), "94-102");
    assert_true(has_note("around 1 slow request") && !has_note("in full"));
}

TEST(the_slowest_of_many_windows_stay_and_so_does_the_latest) {
    describe(1);
    for (int64_t window = 0; window < 100; window++) {
        int64_t start = 100 * window + 1, length = window == 3    ? 9
                                                   : window == 40 ? 8
                                                   : window == 41 ? 7
                                                   : window < 99  ? 4
                                                                  : 1;
        put(1, 1, start, start + length);
        publish(1, 2 * window, start, start + length - 1);
        put(1, 1, start + length, start + 100);
    }
    assert_int_equal(strncmp(blocks_of(1, 1, true), "301-309 4001-4008 4101-4107 ", 28), 0);
    assert_non_null(strstr(blocks_of(1, 1, true), " 9901"));
    assert_true(bounded->retention.owners.keeping <= SLOTS / 2);
}

TEST(a_request_too_long_for_the_file_is_noted_and_leaves_room_for_others) {
    describe(1);
    put(1, 1, 1, 10);
    publish(1, 0, 5, 7);
    publish(1, 2, 100, 400);
    put(1, 1, 10, 1000);
    assert_int_equal(strncmp(blocks_of(1, 1, true), "5-7 ", 4), 0);
    assert_true(has_note("1 slow request could not be kept in full"));
    assert_true(bounded->retention.recent.count >= SLOTS / 2 - 4);
}

TEST(many_short_processes_leave_nothing_behind) {
    for (int64_t process = 1; process < 2000; process++) {
        describe(process);
        put(process, 1, 4 * process, 4 * process + 2);
        publish(process, 0, 4 * process, 4 * process + (process == 77));
        tt_bounded_end_process(bounded, process);
    }
    assert_string_equal(blocks_of(77, 1, true), "308-309");
    assert_string_equal(blocks_of(1995, 1, false), "7980-7981");
    assert_true(bounded->retention.owners.by_process.count < SLOTS / 3);
    assert_true(bounded->retention.slots_by_key.count < SLOTS);
}

TEST(too_many_processes_at_once_are_noted) {
    for (uint64_t process = 1; process <= 40; process++)
        describe(process);
    for (uint64_t process = 40; process; process--)
        put(process, 1, 100 - process, 101 - process);
    assert_string_equal(blocks_of(1, 1, false), "99");
    assert_true(has_note("no room for the call sites of 16 processes"));
}

TEST(a_full_disk_is_used_as_it_is_until_there_is_room) {
    describe(1);
    disk_blocks = 20;
    put(1, 1, 1, 100);
    assert_string_equal(blocks_of(1, 1, false), "84-99");
    assert_true(has_note("could not grow past 80 KiB (No space"));
    disk_blocks = SLOTS;
    assert_int_equal(tt_bounded_tend(bounded), 0);
    put(1, 1, 100, 200);
    assert_string_equal(blocks_of(1, 1, false), "140-199");
}

#define WITH_FILE(name) cmocka_unit_test_setup_teardown(name, open_file, close_file)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FILE(the_newest_stay_in_whatever_order_they_come),
        WITH_FILE(a_request_keeps_every_process_and_open_spans_unless_it_is_displaced),
        WITH_FILE(the_slowest_of_many_windows_stay_and_so_does_the_latest),
        WITH_FILE(a_request_too_long_for_the_file_is_noted_and_leaves_room_for_others),
        WITH_FILE(many_short_processes_leave_nothing_behind),
        WITH_FILE(too_many_processes_at_once_are_noted),
        WITH_FILE(a_full_disk_is_used_as_it_is_until_there_is_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
