/* Reading ahead on other threads changes nothing that is read. */
#include "support/unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "import/crew.h"
#include "import/import.h"
#include "timetrace.h"
#include "write/text.h"

enum { THREADS = 5, REQUESTS = 12000, DAMAGED_BLOCK = 100 };

static void *serve(void *first) {
    for (uintptr_t id = (uintptr_t)first; id < (uintptr_t)first + REQUESTS; id++) {
        TimeTrace_request(id, "request %d", (int)id);
        TimeTrace_record("%s", id % 7 ? "short" : "a text that is somewhat longer");
    }
    return NULL;
}

static char path[] = "/tmp/timetrace-test-XXXXXX";

static int make_trace(void **state) {
    (void)state;
    pthread_t threads[THREADS];
    int status = close(mkstemp(path)) | TimeTrace_set("ring", "4M");
    for (uintptr_t i = 0; i < THREADS; i++)
        status |= pthread_create(&threads[i], NULL, serve, (void *)(i * REQUESTS));
    for (int i = 0; i < THREADS; i++)
        status |= pthread_join(threads[i], NULL);
    return status | TimeTrace_save(path);
}

static int remove_trace(void **state) {
    (void)state;
    return unlink(path);
}

/* The events as text, and then the notes. */
static char *read_with(int threads) {
    struct tt_trace *trace = tt_trace_create();
    struct tt_crew *crew = trace->crew = tt_crew_create(threads);
    struct tt_output output;
    assert_true(!threads == !crew);
    assert_int_equal(tt_import_add_descriptor(trace, open(path, O_RDONLY | O_CLOEXEC), "trace"), 0);
    assert_int_equal(tt_output_open_memory(&output), 0);
    assert_int_equal(tt_text_write_trace(trace, &output, 0), 0);
    for (size_t i = 0; i < trace->notes.count; i++)
        tt_output_string(&output, trace->notes.items[i].text);
    char *text = strdup(tt_output_text(&output));
    tt_output_close(&output);
    tt_trace_close(trace);
    tt_crew_close(crew);
    return text;
}

static void assert_same_with_any_crew(const char *part) {
    char *alone = read_with(0);
    assert_contains(alone, part);
    for (int threads = 1; threads <= TT_CREW_MOST_THREADS; threads++) {
        char *text = read_with(threads);
        assert_true(strcmp(text, alone) == 0);
        free(text);
    }
    free(alone);
}

TEST(a_sound_file_reads_the_same_with_any_number_of_threads) {
    assert_same_with_any_crew("request 59999");
}

TEST(a_damaged_one_does_too) {
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, "damage", 6, DAMAGED_BLOCK * 4096 + 80), 6);
    close(fd);
    assert_same_with_any_crew("damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_file_reads_the_same_with_any_number_of_threads),
        cmocka_unit_test(a_damaged_one_does_too)};
    return cmocka_run_group_tests(tests, make_trace, remove_trace);
}
