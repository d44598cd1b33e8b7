/* 10,000 threads of ten events each. Prints how many events the trace holds, and the peak memory in KiB. */
#include <pthread.h>
#include <sys/resource.h>

#include "read/cursor.h"
#include "runtime/dump.h"
#include "timetrace.h"

static void *record_ten(void *unused) {
    for (int i = 0; i < 10; i++)
        TimeTrace_record("event %d", i);
    return unused;
}

int main(void) {
    pthread_t thread;
    for (int i = 0; i < 10000; i++)
        if (pthread_create(&thread, NULL, record_ten, NULL) || pthread_join(thread, NULL))
            return 1;
    struct tt_trace *trace = tt_dump_snapshot();
    struct tt_cursor *cursor = tt_cursor_create(trace);
    unsigned events = 0;
    for (int status = cursor ? tt_cursor_start(cursor, 0) : -1; !status && tt_cursor_next(cursor);)
        events++;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%u %ld\n", events, usage.ru_maxrss);
    return 0;
}
