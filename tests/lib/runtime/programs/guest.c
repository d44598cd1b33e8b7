/* The library as a guest: what it takes from the program around it, and what it leaves alone. */
#include <dirent.h>
#include <limits.h>
#include <sys/resource.h>

#include "lib/runtime/audit.h"
#include "lib/runtime/every_call.h"
#include "runtime/process.h"

enum { MAIN };

static unsigned count_entries(const char *path) {
    DIR *folder = opendir(path);
    unsigned count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void limit(int resource, rlim_t value) {
    struct rlimit before;
    EXPECT_EQUAL(getrlimit(resource, &before), 0);
    EXPECT_EQUAL(setrlimit(resource, &(struct rlimit){value, before.rlim_max}), 0);
}

static void *call_while_cancelled(void *call) {
    pthread_cancel(pthread_self());
    ((const struct call *)call)->run();
    pthread_testcancel();
    return NULL;
}

static void *print_for_ever(void *unused) {
    for (;;)
        TimeTrace_print();
    return unused;
}

static void expect_cancelled(pthread_t thread) {
    void *result;
    pthread_join(thread, &result);
    EXPECT(result == PTHREAD_CANCELED);
    EXPECT_EQUAL(ftrylockfile(stdout), 0);
    funlockfile(stdout);
}

/* A pending cancellation acts at the first chance that a call gives it. */
static void cancelled(unsigned unused) {
    (void)unused;
    unsigned descriptors = count_entries("/proc/self/fd");
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++) {
        expect_cancelled(start_thread(call_while_cancelled, (uintptr_t)call));
        EXPECT_EQUAL(count_entries("/proc/self/fd"), descriptors);
    }
    pthread_t printer = start_thread(print_for_ever, 0);
    pthread_cancel(printer);
    expect_cancelled(printer);
}

static void *record_while_cancelled(void *finished) {
    pthread_cancel(pthread_self());
    record_items(MAIN, 0, 100000);
    *(bool *)finished = true;
    return NULL;
}

static void cancelled_in_first_event(unsigned unused) {
    bool finished = false;
    (void)unused;
    run_thread(record_while_cancelled, (uintptr_t)&finished);
    EXPECT(finished);
}

static bool is_in(int (*get)(sigset_t *), int number) {
    sigset_t set;
    EXPECT_EQUAL(get(&set), 0);
    return sigismember(&set, number);
}

static int get_mask(sigset_t *mask) {
    return pthread_sigmask(SIG_BLOCK, NULL, mask);
}

/* Every write to stdout and stderr would raise a signal, which would end the program. */
static void unwritable(unsigned number) {
    int ends[2], own_stderr = dup(STDERR_FILENO);
    signal((int)number, SIG_DFL);
    EXPECT_EQUAL(pipe(ends), 0);
    close(ends[0]);
    int broken = number == SIGPIPE ? ends[1] : open("full", O_WRONLY | O_CREAT, 0600);
    if (number == SIGXFSZ)
        limit(RLIMIT_FSIZE, 0);
    dup2(broken, STDOUT_FILENO);
    dup2(broken, STDERR_FILENO);
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++)
        call->run();
    dup2(own_stderr, STDERR_FILENO);
    EXPECT_EQUAL(TimeTrace_print(), number == SIGPIPE ? -EPIPE : -EFBIG);
    EXPECT(!is_in(get_mask, (int)number));

    /* The program's own pending signal stays, and ours does not join it. */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, (int)number);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    EXPECT(TimeTrace_print() < 0 && !is_in(sigpending, (int)number));
    raise((int)number);
    EXPECT(TimeTrace_print() < 0 && is_in(sigpending, (int)number) && is_in(get_mask, (int)number));
    sigwaitinfo(&set, NULL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    TimeTrace_printAtExit();
}

static void leaves_signals_alone(unsigned unused) {
    static struct sigaction before[SIGSYS + 1];
    (void)unused;
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++)
        call->run();
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction after;
        EXPECT_EQUAL(sigaction(number, NULL, &after), 0);
        EXPECT(after.sa_handler == before[number].sa_handler && !is_in(get_mask, number));
    }
}

static unsigned fork_handlers, exit_handlers, threads_started;

/* A sanitizer's runtime makes these calls too, before it is ready. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNINSTRUMENTED __attribute__((disable_sanitizer_instrumentation))
#else
#define UNINSTRUMENTED
#endif

#define COUNT_CALLS(counter, name, parameters, arguments) \
    int __real_##name parameters;                         \
    int __wrap_##name parameters;                         \
    UNINSTRUMENTED int __wrap_##name parameters {         \
        (counter)++;                                      \
        return __real_##name arguments;                   \
    }
typedef void handler(void);
// NOLINTBEGIN: the linker's names
COUNT_CALLS(fork_handlers, pthread_atfork, (handler * a, handler *b, handler *c), (a, b, c))
COUNT_CALLS(exit_handlers, atexit, (handler * a), (a))
COUNT_CALLS(threads_started, pthread_create,
            (pthread_t * a, const pthread_attr_t *b, void *(*c)(void *), void *d), (a, b, c, d))
// NOLINTEND

static void registers_little(unsigned unused) {
    pthread_key_t next_key;
    (void)unused;
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++)
        call->run();
    EXPECT_EQUAL(pthread_key_create(&next_key, NULL), 0);
    EXPECT(next_key <= 3); /* the C library counts up from 0 */
    EXPECT_EQUAL(fork_handlers, 2);
    EXPECT_EQUAL(exit_handlers, 0);
    EXPECT_EQUAL(threads_started, 0);
}

static void saves_with_two_descriptors(unsigned unused) {
    (void)unused;
    ITEM(MAIN, 0);
    int first = dup(STDERR_FILENO), second = dup(STDERR_FILENO);
    close(first);
    close(second);
    limit(RLIMIT_NOFILE, (rlim_t)second + 1);
    EXPECT_EQUAL(TimeTrace_save("t.ttrace"), 0);
    limit(RLIMIT_NOFILE, 64); /* for a sanitizer's work at exit */
}

static void closes_stderr(unsigned unused) {
    (void)unused;
    close(STDERR_FILENO);
    ITEM(MAIN, 0);
}

static pthread_barrier_t together;

static void *record_and_wait(void *unused) {
    TimeTrace_record("a worker");
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    return unused;
}

/* Prints how many descriptors we hold while many threads count, for each of two rounds. */
static void many_counting_threads(unsigned descriptor_limit) {
    enum { THREADS = 60 };
    pthread_t threads[THREADS];
    limit(RLIMIT_NOFILE, descriptor_limit);
    unsigned before = count_entries("/proc/self/fd");
    pthread_barrier_init(&together, NULL, THREADS + 1);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < THREADS; i++)
            threads[i] = start_thread(record_and_wait, 0);
        pthread_barrier_wait(&together);
        printf("%u\n", count_entries("/proc/self/fd") - before);
        EXPECT_EQUAL(TimeTrace_save("t.ttrace"), 0);
        pthread_barrier_wait(&together);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
}

static long status_kib(const char *field) {
    static char text[4096];
    int fd = open("/proc/self/status", O_RDONLY);
    EXPECT(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    return strtol(strstr(text, field) + strlen(field), NULL, 10);
}

/* Prints the KiB that a first event maps, and that are locked for it and a ring larger than the limit. */
static void locks_memory(unsigned locks_first) {
    enum { ITEMS = 600000, OWN = 2 << 20 };
    limit(RLIMIT_MEMLOCK, 8 << 20);
    long before = status_kib("VmSize:");
    if (locks_first)
        EXPECT_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
    ITEM(MAIN, 0);
    if (!locks_first)
        EXPECT_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
    printf("%ld\n", status_kib("VmSize:") - before);
    record_items(MAIN, 1, ITEMS - 1);
    printf("%ld\n", status_kib("VmLck:") - before);
    EXPECT(mmap(NULL, OWN, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    EXPECT_EQUAL(TimeTrace_save("t.ttrace"), 0);
}

/* The program maps something just where the pool would grow. */
static void builds_next_door(unsigned unused) {
    (void)unused;
    ITEM(MAIN, 0);
    struct tt_range blocks = tt_process_pool()->block_range;
    char *own =
        mmap(blocks.start + blocks.size, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(own == blocks.start + blocks.size);
    *own = 'x';
    record_items(MAIN, 1, 99999);
    EXPECT_EQUAL(*own, 'x');
}

enum { PAINT = 0xa5, PAINTED = 64 << 10 };

static __attribute__((noinline)) void *measure_stack(void *call) {
    char *top = __builtin_frame_address(0);
    volatile unsigned char *bottom = (unsigned char *)top - PAINTED;
    for (int i = 0; i < PAINTED - 256; i++)
        bottom[i] = PAINT;
    ((const struct call *)call)->run();
    int untouched = 0;
    while (bottom[untouched] == PAINT)
        untouched++;
    dprintf(STDERR_FILENO, "stack of %s: %d\n", ((const struct call *)call)->name, PAINTED - untouched);
    return NULL;
}

/* Each in a new process, so that it does all that a first call does. */
static void measures_stacks(unsigned unused) {
    (void)unused;
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++) {
        pid_t child = fork();
        if (!child) {
            run_thread(measure_stack, (uintptr_t)call);
            _exit(0);
        }
        EXPECT_EQUAL(wait_for(child), 0);
    }
}

static void *call_all_and_exit(void *unused) {
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++)
        call->run();
    TimeTrace_printAtExit();
    exit(0);
    return unused;
}

static void on_smallest_stack(unsigned unused) {
    pthread_attr_t attributes;
    pthread_t thread;
    (void)unused;
    pthread_attr_init(&attributes);
    EXPECT_EQUAL(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN), 0);
    EXPECT_EQUAL(pthread_create(&thread, &attributes, call_all_and_exit, NULL), 0);
    pthread_join(thread, NULL);
}

SCENARIOS(SCENARIO(cancelled), SCENARIO(closes_stderr), SCENARIO(registers_little),
          SCENARIO(saves_with_two_descriptors), SCENARIO(cancelled_in_first_event), SCENARIO(unwritable),
          SCENARIO(leaves_signals_alone), SCENARIO(many_counting_threads), SCENARIO(locks_memory),
          SCENARIO(builds_next_door), SCENARIO(measures_stacks), SCENARIO(on_smallest_stack))
