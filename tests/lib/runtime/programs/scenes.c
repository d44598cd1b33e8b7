/* Runs its arguments as a script, so that each test gets a recorder with settings of its own. */
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <timetrace.h>

static unsigned events_each;
static pthread_barrier_t all_recorded;

static void report(int status) {
    fprintf(stderr, "status %d: %s\n", status, status ? TimeTrace_errorMessage() : "");
}

static void *record_numbers(void *stay) {
    for (unsigned i = 0; i < events_each; i++)
        TimeTrace_record("number %u", i);
    if (stay)
        pthread_barrier_wait(&all_recorded);
    return NULL;
}

static void run_threads(unsigned count, int together) {
    static pthread_t threads[256];
    pthread_barrier_init(&all_recorded, NULL, count);
    for (unsigned i = 0; i < count; i++) {
        if (pthread_create(&threads[together ? i : 0], NULL, record_numbers, together ? threads : NULL))
            exit(3);
        if (!together)
            pthread_join(threads[0], NULL);
    }
    for (unsigned i = 0; together && i < count; i++)
        pthread_join(threads[i], NULL);
}

static long minor_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
}

static void report_peak(void) {
    char line[256];
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            fputs(line, stderr);
    if (status)
        fclose(status);
}

static unsigned number(const char *text) {
    return (unsigned)strtoul(text, NULL, 10);
}

#define ON(word, operands) if (strcmp(*words, word) == 0 && (taken = 1 + (operands)))

static int perform(char **words) {
    int taken = 0;
    ON("say", 1) TimeTrace_record("%s", words[1]);
    ON("real", 0) TimeTrace_record("%.2f", 1234.5);
    ON("at", 1) TimeTrace_recordAt(strtoull(words[1], NULL, 10), "stamped");
    ON("set", 2) report(TimeTrace_set(words[1], words[2]));
    ON("name", 1) report(TimeTrace_nameThread(words[1]));
    ON("save", 1) report(TimeTrace_save(words[1]));
    ON("print", 0) report(TimeTrace_print());
    ON("print-at-exit", 0) TimeTrace_printAtExit();
    ON("resume", 0) TimeTrace_resume();
    ON("each", 1) events_each = number(words[1]);
    ON("numbers", 0) record_numbers(NULL);
    ON("in-turn", 1) run_threads(number(words[1]), 0);
    ON("together", 1) run_threads(number(words[1]), 1);
    ON("faults", 0) fprintf(stderr, "faults %ld\n", minor_faults());
    ON("peak", 0) report_peak();
    ON("pid", 0) fprintf(stderr, "pid %d\n", (int)getpid());
    ON("chdir", 1) report(chdir(words[1]));
    ON("locale", 1)
    fprintf(stderr, "point %s\n", setlocale(LC_ALL, words[1]) ? localeconv()->decimal_point : "?");
    ON("file-limit", 1) report(setrlimit(RLIMIT_FSIZE, &(struct rlimit){number(words[1]), number(words[1])}));
    return taken;
}

int main(int argc, char **argv) {
    for (int i = 1, taken; i < argc; i += taken)
        if (!(taken = perform(argv + i)))
            return 2;
    return 0;
}
