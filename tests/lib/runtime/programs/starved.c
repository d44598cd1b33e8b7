/* Recording with too little of something. Each sets its own limit, since a shell could not start under some.
 */
#include <sys/resource.h>

#include "lib/runtime/audit.h"

enum { MAIN, WORKERS, ITEMS = 100000 };

static struct rlimit before;

static void limit(int resource, rlim_t value) {
    EXPECT_EQUAL(getrlimit(resource, &before), 0);
    EXPECT_EQUAL(setrlimit(resource, &(struct rlimit){value, before.rlim_max}), 0);
}

static void record_and_keep_errno(unsigned count) {
    errno = EDOM;
    record_items(MAIN, 0, count);
    EXPECT_EQUAL(errno, EDOM);
}

static size_t address_space(void) {
    char text[64] = "";
    int fd = open("/proc/self/statm", O_RDONLY);
    EXPECT(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    return strtoul(text, NULL, 10) * (size_t)getpagesize();
}

static void little_address_space(unsigned kibibytes) {
    limit(RLIMIT_AS, address_space() + kibibytes * (size_t)1024);
    record_and_keep_errno(ITEMS);
    TimeTrace_keepIfSlow(TimeTraceClock_now() - 1000);
    if (TimeTrace_nameThread("main") || TimeTrace_save("saved.ttrace"))
        fprintf(stderr, "%s\n", TimeTrace_errorMessage());
    setrlimit(RLIMIT_AS, &before);
}

static void small_files(unsigned bytes) {
    limit(RLIMIT_FSIZE, bytes);
    record_and_keep_errno(ITEMS);
    EXPECT_EQUAL(TimeTrace_save("too-large.ttrace"), -EFBIG);
    setrlimit(RLIMIT_FSIZE, &before);
}

static void no_descriptors(unsigned unused) {
    (void)unused;
    limit(RLIMIT_NOFILE, 3);
    record_and_keep_errno(1000);
    EXPECT_EQUAL(TimeTrace_save("none.ttrace"), -EMFILE);
    EXPECT_EQUAL(TimeTrace_print(), 0);
    setrlimit(RLIMIT_NOFILE, &before);
}

/* A daemon closes what it did not open, and the numbers are used again. */
static void closing_descriptors(unsigned unused) {
    (void)unused;
    record_items(MAIN, 0, 1);
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    int own = open("own", O_RDWR | O_CREAT, 0600);
    record_items(MAIN, 1, 9999);
    EXPECT_EQUAL(lseek(own, 0, SEEK_END), 0);
}

static pthread_barrier_t together;

static void *record_together(void *series) {
    pthread_barrier_wait(&together);
    record_items((unsigned)(uintptr_t)series, 0, ITEMS);
    pthread_barrier_wait(&together);
    return NULL;
}

/* Threads race for the last of the space. Every item is there, overwritten, or counted as dropped. */
static void crowding(unsigned count) {
    pthread_t threads[MOST_SERIES];
    record_and_keep_errno(10);
    pthread_barrier_init(&together, NULL, count);
    for (unsigned i = 0; i < count; i++)
        threads[i] = start_thread(record_together, WORKERS + i);
    for (unsigned i = 0; i < 20; i++)
        audit_self();
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    struct audit audit = audit_self();
    uint64_t dropped = 0;
    for (unsigned i = WORKERS; i < WORKERS + count; i++) {
        if (audit.series[i].count)
            EXPECT_TAIL(audit, i, ITEMS);
        dropped += audit.series[i].count ? 0 : ITEMS;
    }
    EXPECT(audit.dropped >= dropped);
    EXPECT_WHOLE(audit, MAIN, 10);
}

static void *record_one(void *unused) {
    ITEM(WORKERS, 0);
    return unused;
}

static bool is_old_kernel, is_overtaken;

int __real_madvise(void *start, size_t size, int advice);  // NOLINT: the linker's names
int __wrap_madvise(void *start, size_t size, int advice);  // NOLINT
int __wrap_madvise(void *start, size_t size, int advice) { // NOLINT
    if (is_old_kernel) {
        errno = EINVAL;
        return -1;
    }
    if (is_overtaken && size == 32 * sizeof(struct tt_block)) {
        is_overtaken = false;
        run_thread(record_one, 0);
    }
    return __real_madvise(start, size, advice);
}

/* Another thread takes a block just as the main ring asks for a step that will not fit. */
static void overtaken(unsigned unused) {
    (void)unused;
    is_overtaken = true;
    record_and_keep_errno(ITEMS);
    EXPECT(!is_overtaken);
}

/* A step of the main ring fails to fit, which must not keep a later thread out. */
static void late_thread(unsigned on_old_kernel) {
    is_old_kernel = on_old_kernel;
    record_and_keep_errno(ITEMS);
    run_thread(record_one, 0);
}

SCENARIOS(SCENARIO(little_address_space), SCENARIO(small_files), SCENARIO(no_descriptors),
          SCENARIO(closing_descriptors), SCENARIO(crowding), SCENARIO(overtaken), SCENARIO(late_thread))
