/* One of each kind of event. Prints the line of the event with arguments. */
#include <pthread.h>
#include <stdio.h>

#include <timetrace.h>

static void *help(void *unused) {
    TimeTrace_nameThread("helper");
    TimeTrace_record("helping");
    return unused;
}

int main(void) {
    TimeTrace_nameThread("boss");
    uint64_t start = TimeTraceClock_now() - 5000;
    TimeTrace_recordAt(start, "start");
    TimeTrace_recordAt(start + 1001, "%d %u %s %.1f", -7, 4000000000u, "text", 2.5);
    printf("%d\n", __LINE__ - 1);
    TimeTrace_begin("outer %d", 1);
    TimeTrace_begin("inner");
    TimeTrace_value("depth", 3);
    TimeTrace_end();
    TimeTrace_end();
    pthread_t helper;
    return pthread_create(&helper, NULL, help, NULL) || pthread_join(helper, NULL);
}
