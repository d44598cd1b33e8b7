/* Makes the recorder and `run` write every kind of record and site that format 2 added. The samples were
 * recorded from it by make_samples.sh. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <timetrace.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held;

__attribute__((noinline)) static void tiny(void) {
    __asm__ __volatile__("");
}

static void *hold_lock(void *unused) {
    TimeTrace_nameThread("holder");
    pthread_mutex_lock(&lock);
    sem_post(&is_held);
    TimeTrace_enterRequest(1);
    TimeTraceClock_busyWait(20000000);
    TimeTrace_leaveRequest();
    pthread_mutex_unlock(&lock);
    sem_wait(&is_held); /* for ever */
    return unused;
}

__attribute__((noinline)) static void take_lock(void) {
    TimeTrace_scope("locking");
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

static void pass_through_what_is_off(void) {
    TimeTrace_set("sites", "-hidden*");
    TimeTrace_begin("hidden span");
    TimeTrace_record("inside a span that is off");
    TimeTrace_end();
    TimeTrace_beginRequest(2, "hidden request");
    TimeTrace_record("inside a request that is off");
    TimeTrace_leaveRequest();
    TimeTrace_record("outside it");
    TimeTrace_enterRequest(2);
    TimeTrace_record("inside it again");
    TimeTrace_endRequest(2);
    TimeTrace_record("after it");
}

int main(void) {
    pthread_t holder;
    int ends[2];
    if (pipe(ends) || sem_init(&is_held, 0, 0))
        return 1;
    for (int i = 0; i < 20000; i++)
        tiny();
    TimeTrace_beginRequest(1, "request %d", 1);
    if (pthread_create(&holder, NULL, hold_lock, NULL) || sem_wait(&is_held))
        return 1;
    take_lock();
    TimeTrace_endRequest(1);
    for (int turn = 0; turn < 4; turn++) {
        poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 1);
        TimeTrace_request(10 + turn, "turn %d", turn);
        usleep(500);
    }
    pass_through_what_is_off();
    return 0;
}
