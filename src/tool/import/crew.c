#include "import/crew.h"

#include <sched.h>
#include <stdlib.h>

#include "base/signals.h"

/* Waking a thread costs a good part of a task, so it is woken only for several. */
enum { WORTH_WAKING = 5 };

struct crew {
    struct tt_crew outside;
    pthread_mutex_t lock; /* over all below, and the crew's fields of each task */
    pthread_cond_t has_work, has_done;
    struct tt_task *first, **end; /* of those that nobody has taken */
    int waiting;                  /* how many those are */
    int wanted, started, asleep;  /* threads */
    bool is_closing;
    pthread_t threads[TT_CREW_MOST_THREADS];
};

/* `link` points to a waiting task. The lock is released while that runs. */
static void run_task(struct crew *crew, struct tt_task **link) {
    struct tt_task *task = *link;
    *link = task->next;
    if (!task->next)
        crew->end = link;
    crew->waiting--;
    task->is_taken = true;
    pthread_mutex_unlock(&crew->lock);
    task->run(task);
    pthread_mutex_lock(&crew->lock);
    task->is_done = true;
    pthread_cond_broadcast(&crew->has_done);
}

static void *work(void *context) {
    struct crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_closing) {
        if (crew->first) {
            run_task(crew, &crew->first);
            continue;
        }
        crew->asleep++;
        pthread_cond_wait(&crew->has_work, &crew->lock);
        crew->asleep--;
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* If the system refuses, the reading thread does that share itself. Signals are left to it too. */
static void start_thread(struct crew *crew) {
    sigset_t before;
    tt_signals_block(&before);
    if (pthread_create(&crew->threads[crew->started], NULL, work, crew))
        crew->wanted = crew->started;
    else
        crew->started++;
    tt_signals_restore(&before);
}

static void offer(struct tt_crew *outside, struct tt_task *task) {
    struct crew *crew = (struct crew *)outside;
    *task = (struct tt_task){.run = task->run};
    pthread_mutex_lock(&crew->lock);
    *crew->end = task;
    crew->end = &task->next;
    bool needs_thread = ++crew->waiting >= WORTH_WAKING, wakes = needs_thread && crew->asleep;
    if (needs_thread && !wakes && crew->started < crew->wanted)
        start_thread(crew);
    pthread_mutex_unlock(&crew->lock);
    if (wakes)
        pthread_cond_signal(&crew->has_work);
}

/* While another thread is busy with the task, this one works on those after it. */
static void finish(struct tt_crew *outside, struct tt_task *task) {
    struct crew *crew = (struct crew *)outside;
    pthread_mutex_lock(&crew->lock);
    while (!task->is_done) {
        struct tt_task **link = &crew->first;
        while (!task->is_taken && *link != task)
            link = &(*link)->next;
        if (*link)
            run_task(crew, link);
        else
            pthread_cond_wait(&crew->has_done, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
}

int tt_crew_spare_cpus(void) {
    cpu_set_t allowed;
    /* This fails only where there are more CPUs than the set holds. */
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return TT_CREW_MOST_THREADS;
    int spare = CPU_COUNT(&allowed) - 1;
    return spare < TT_CREW_MOST_THREADS ? spare : TT_CREW_MOST_THREADS;
}

struct tt_crew *tt_crew_create(int threads) {
    struct crew *crew = threads > 0 ? malloc(sizeof *crew) : NULL;
    if (!crew)
        return NULL;
    *crew = (struct crew){.outside = {offer, finish},
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_work = PTHREAD_COND_INITIALIZER,
                          .has_done = PTHREAD_COND_INITIALIZER,
                          .end = &crew->first,
                          .wanted = threads < TT_CREW_MOST_THREADS ? threads : TT_CREW_MOST_THREADS};
    return &crew->outside;
}

void tt_crew_close(struct tt_crew *outside) {
    struct crew *crew = (struct crew *)outside;
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->is_closing = true;
    pthread_cond_broadcast(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->started; i++)
        pthread_join(crew->threads[i], NULL);
    free(crew);
}
