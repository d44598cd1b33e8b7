/* Saves a trace with two threads, a span, a value, awkward text and a gap. */
#include <pthread.h>
#include <timetrace.h>

static void *work(void *unused) {
    TimeTrace_nameThread("io [0], name x");
    for (int i = 0; i < 3; i++) {
        TimeTrace_begin("write %d", i);
        TimeTrace_value("queue", i);
        TimeTrace_end();
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    TimeTrace_record("[1] got %s", "a\tb\n\033[1m");
    if (argc != 2 || pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL))
        return 1;
    TimeTrace_freeze();
    TimeTrace_resume();
    TimeTrace_record("done");
    return TimeTrace_save(argv[1]) != 0;
}
