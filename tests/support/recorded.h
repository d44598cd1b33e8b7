/* Reading back what the test itself has recorded. */
#ifndef TESTS_RECORDED_H
#define TESTS_RECORDED_H

#include "support/unit.h"

#include <pthread.h>

#include "runtime/dump.h"
#include "support/cursors.h"
#include "timetrace.h"

static inline struct tt_trace *recorded_trace(void) {
    struct tt_trace *trace = tt_dump_snapshot();
    if (!trace || start_reading(trace))
        fail_msg("%s", TimeTrace_errorMessage());
    return trace;
}

/* The text lasts until the next call. */
static inline const char *message_of(const struct tt_event *event, size_t *length) {
    static struct tt_output output;
    if (!output.start)
        assert_int_equal(tt_output_open_memory(&output), 0);
    assert_non_null(event);
    tt_output_clear(&output);
    if (event)
        tt_event_message(event, &output);
    if (length)
        *length = tt_output_size(&output);
    return tt_output_text(&output);
}

static inline const struct tt_event *expect_event(struct tt_trace *trace, const char *message) {
    const struct tt_event *event = read_event(trace);
    assert_string_equal(message_of(event, NULL), message);
    if (!event)
        __builtin_trap();
    return event;
}

static inline void expect_end(struct tt_trace *trace) {
    assert_null(read_event(trace));
    assert_int_equal(reading_status(trace), 0);
    stop_reading(trace);
}

static inline uint64_t argument_of(const struct tt_event *event, int index) {
    struct tt_argument arguments[TT_MAX_ARGUMENTS];
    assert_true(tt_event_arguments(event, arguments) > index);
    return arguments[index].as_unsigned;
}

static inline bool has_note(const struct tt_trace *trace, const char *part) {
    for (size_t i = 0; i < trace->notes.count; i++)
        if (strstr(trace->notes.items[i].text, part))
            return true;
    return false;
}

static inline void run_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, body, argument), 0);
    pthread_join(thread, NULL);
}

static inline int forget_history(void **state) {
    (void)state;
    TimeTrace_resume();
    TimeTrace_reset();
    return 0;
}

#define FRESH_TEST(name) cmocka_unit_test_setup(name, forget_history)

#endif
