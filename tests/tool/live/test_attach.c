/* An attachment, while its process changes under it. */
#include "support/recorded.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "import/images.h"
#include "ttrace/source.h"

static struct {
    pid_t pid;
    int orders, answers;
} child;

static struct tally {
    struct tt_block_sink sink;
    unsigned finished;
    uint64_t last_sequence;
} tally;

static int count_block(struct tt_block_sink *sink, struct tt_block *block) {
    (void)sink;
    if (block->kind == TT_BLOCK_EVENTS && block->flags & TT_BLOCK_SEALED) {
        tally.finished++;
        tally.last_sequence = block->sequence > tally.last_sequence ? block->sequence : tally.last_sequence;
    }
    return 0;
}

static void have_recorded(int count) {
    assert_int_equal(write(child.orders, &count, sizeof count), sizeof count);
    assert_int_equal(read(child.answers, &count, sizeof count), sizeof count);
}

static void end_child(void) {
    close(child.orders);
    close(child.answers);
    assert_int_equal(waitpid(child.pid, NULL, 0), child.pid);
}

/* Returns NULL if the child cannot be read here. */
static struct tt_attachment *attach_to_child(void) {
    int orders[2], answers[2];
    const char *emulator = getenv("EMULATOR");
    if (emulator && *emulator)
        return NULL;
    assert_int_equal(pipe(orders) | pipe(answers), 0);
    if (!(child.pid = fork())) {
        close(orders[1]);
        TimeTrace_set("ring", "8M");
        for (int count; read(orders[0], &count, sizeof count) > 0;
             (void)!write(answers[1], &count, sizeof count))
            for (int i = 0; i < count; i++)
                TimeTrace_record("number %d", i);
        _exit(0);
    }
    close(orders[0]);
    close(answers[1]);
    child.orders = orders[1];
    child.answers = answers[0];
    have_recorded(1);
    struct tt_attachment *attachment;
    int status = tt_attach_pid(&attachment, child.pid);
    if (status == -EACCES || status == -EPERM)
        end_child();
    else
        assert_int_equal(status, 0);
    return attachment;
}

#define NEED(attachment)                                              \
    if (!(attachment)) {                                              \
        skip_because("another process's memory cannot be read here"); \
        return;                                                       \
    }

TEST(each_finished_block_comes_once_while_the_pool_grows) {
    struct tt_attachment *attachment = attach_to_child();
    NEED(attachment)
    tally = (struct tally){{count_block}, 0, 0};
    for (uint64_t round = 0; round < 10; round++) {
        have_recorded(10000);
        assert_in_range(tt_attach_poll(attachment, &tally.sink, round), 0, 1);
        if (round % 3 == 0)
            assert_int_equal(tt_attach_take_all(attachment, &tally.sink), 0);
    }
    assert_true(tally.finished > 290);
    assert_int_equal(tally.finished, tally.last_sequence);
    assert_false(attachment->has_ended);
    end_child();
    assert_int_equal(tt_attach_take_all(attachment, &tally.sink), 0);
    assert_true(attachment->has_ended);
    tt_attach_close(attachment);
}

TEST(a_process_that_exits_while_it_is_read_gives_no_trace) {
    struct tt_attachment *attachment = attach_to_child();
    NEED(attachment)
    end_child();
    struct tt_trace *trace = tt_trace_create();
    assert_int_equal(tt_import_add_attachment(tt_ttrace_add_index(trace), attachment), -ESRCH);
    assert_contains(TimeTrace_errorMessage(), "exited or called exec while it was being read");
    tt_trace_close(trace);
    tt_attach_close(attachment);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_finished_block_comes_once_while_the_pool_grows),
        cmocka_unit_test(a_process_that_exits_while_it_is_read_gives_no_trace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
