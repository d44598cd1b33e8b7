/* Prints what libc does at its edges. The hooks must change none of it. */
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define SHOW(call)                                            \
    do {                                                      \
        errno = EDOM;                                         \
        long result = (long)(call);                           \
        printf("%s = %ld, errno %d\n", #call, result, errno); \
    } while (0)

static const struct timespec past = {0}, invalid = {.tv_nsec = -1};
static pthread_mutex_t *shared_mutex;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static int ends[2];

static void *in_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work, argument);
    pthread_join(thread, &result);
    return result;
}

static void make_mutex(int type, int robustness, int protocol, int sharing) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    pthread_mutexattr_setpshared(&attributes, sharing);
    shared_mutex =
        mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    SHOW(pthread_mutex_init(shared_mutex, &attributes));
}

static void *lock_and_exit(void *unused) {
    SHOW(pthread_mutex_lock(shared_mutex));
    return unused;
}

static void *unlock_anothers(void *unused) {
    SHOW(pthread_mutex_timedlock(shared_mutex, &past));
    SHOW(pthread_mutex_unlock(shared_mutex));
    return unused;
}

/* qemu-user has no robust lists, and would leave the next to lock waiting for ever. */
static void robust_mutex(void) {
    void *head;
    size_t size;
    if (syscall(SYS_get_robust_list, 0, &head, &size))
        return;
    make_mutex(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE, PTHREAD_PROCESS_PRIVATE);
    in_thread(lock_and_exit, NULL);
    SHOW(pthread_mutex_lock(shared_mutex));
    SHOW(pthread_mutex_unlock(shared_mutex));
    SHOW(pthread_mutex_lock(shared_mutex));
    SHOW(pthread_mutex_lock(shared_mutex));
}

static void mutexes(void) {
    for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; protocol++) {
        for (int type = PTHREAD_MUTEX_RECURSIVE; type <= PTHREAD_MUTEX_ERRORCHECK; type++) {
            make_mutex(type, PTHREAD_MUTEX_STALLED, protocol, PTHREAD_PROCESS_PRIVATE);
            SHOW(pthread_mutex_timedlock(shared_mutex, &invalid));
            SHOW(pthread_mutex_lock(shared_mutex));
            in_thread(unlock_anothers, NULL);
            for (int i = 0; i < 3; i++)
                SHOW(pthread_mutex_unlock(shared_mutex));
        }
    }
    make_mutex(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE, PTHREAD_PROCESS_SHARED);
    pthread_mutex_lock(shared_mutex);
    if (fork() == 0)
        _exit(pthread_mutex_lock(shared_mutex) + 7);
    usleep(2000);
    pthread_mutex_unlock(shared_mutex);
    int status;
    SHOW(waitpid(-1, &status, 0) > 0 ? WEXITSTATUS(status) : -1);
}

static void failures(void) {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct pollfd *volatile nowhere = (struct pollfd *)sizeof(struct pollfd);
    char byte;
    SHOW(pthread_rwlock_timedwrlock(&lock, &invalid));
    SHOW(pthread_rwlock_wrlock(&lock));
    SHOW(pthread_rwlock_rdlock(&lock));
    SHOW(pthread_rwlock_wrlock(&lock));
    pthread_mutex_lock(&mutex);
    SHOW(pthread_cond_timedwait(&condition, &mutex, &past));
    SHOW(pthread_cond_timedwait(&condition, &mutex, &invalid));
    SHOW(sem_timedwait(&semaphore, &past));
    SHOW(pthread_join(pthread_self(), NULL));
    SHOW(nanosleep(&invalid, NULL));
    SHOW(usleep(200));
    SHOW(read(-1, &byte, 1));
    SHOW(fsync(-1));
    SHOW(poll(nowhere, 1, 0));
    SHOW(poll(NULL, 0, 1));
    SHOW(epoll_wait(-1, &(struct epoll_event){0}, 1, 0));
    SHOW(dup(0));
}

static void unlock(void *mutex) {
    printf("cleaned up with %d\n", pthread_mutex_unlock(mutex));
}

static void *cancel_self_and_call(void *name) {
    static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    char byte;
    pthread_cancel(pthread_self());
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, &mutex);
    if (strcmp(name, "pthread_cond_wait") == 0)
        pthread_cond_wait(&condition, &mutex);
    if (strcmp(name, "sem_wait") == 0 && sem_post(&semaphore) == 0)
        sem_wait(&semaphore);
    if (strcmp(name, "read") == 0)
        (void)!read(ends[0], &byte, 1);
    if (strcmp(name, "poll") == 0)
        poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, -1);
    if (strcmp(name, "pthread_mutex_timedlock") == 0)
        pthread_mutex_timedlock(&mutex, &past);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_cleanup_pop(true);
    return NULL;
}

static void cancellations(void) {
    static char *const names[] = {"pthread_cond_wait", "sem_wait", "read", "poll", "pthread_mutex_timedlock"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        printf("%s cancels: %d\n", names[i], in_thread(cancel_self_and_call, names[i]) == PTHREAD_CANCELED);
}

static sigjmp_buf way_out;

static void jump_out(int number) {
    usleep(100); // NOLINT(bugprone-signal-handler): a wait inside a handler is what is tested
    siglongjmp(way_out, number);
}

static void nap(void) {
    SHOW(usleep(100));
}

static void odd_places(void) {
    static char stack[64 << 10];
    static ucontext_t caller, fiber;
    char byte;
    signal(SIGALRM, jump_out);
    if (!sigsetjmp(way_out, true)) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, NULL);
        (void)!read(ends[0], &byte, 1);
    }
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &caller;
    makecontext(&fiber, nap, 0);
    swapcontext(&caller, &fiber);
}

static void after_vfork(void) {
    int status;
    // NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): programs do this
    if (vfork() == 0)
        _exit(usleep(100) + 3);
    // NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions)
    SHOW(wait(&status) > 0 ? WEXITSTATUS(status) : -1);
}

#ifdef __x86_64__
/* The first version of a condition variable is one pointer. */
int old_signal(void **pointer),
    old_wait(void **pointer, pthread_mutex_t *mutex, const struct timespec *until);
__asm__(".symver old_signal, pthread_cond_signal@GLIBC_2.2.5\n"
        ".symver old_wait, pthread_cond_timedwait@GLIBC_2.2.5");

static void old_versions(void) {
    void *pointers[8] = {0};
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    SHOW(old_signal(pointers));
    SHOW(pointers[0] != NULL);
    SHOW(old_wait(pointers, &mutex, &past));
    SHOW(pointers[1] || pointers[4]);
}
#else
static void old_versions(void) {}
#endif

/* Runs before the constructor of any library. */
static void very_early(void) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    SHOW(pthread_mutex_lock(&mutex) + usleep(100) + pthread_mutex_unlock(&mutex));
}

__attribute__((section(".preinit_array"), used)) static void (*const early_call)(void) = very_early;

int main(void) {
    SHOW(dlerror() != NULL);
    fflush(stdout);
    sem_init(&semaphore, 0, 0);
    (void)!pipe(ends);
    after_vfork();
    failures();
    mutexes();
    robust_mutex();
    cancellations();
    odd_places();
    old_versions();
    return 0;
}
