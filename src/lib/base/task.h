/* Work that may be done ahead of its need, on another thread. The library starts no thread for this: a
 * program that wants the speed lends it a crew. Without one, a task runs when it is finished.
 *
 *     offer -> finish [-> offer again]
 *
 * In between, only the task may touch what it writes, and nothing may change what it reads. */
#ifndef TT_BASE_TASK_H
#define TT_BASE_TASK_H

#include <stdbool.h>

struct tt_task {
    /* The error message is each thread's own, so a task leaves its failure for its owner to describe. */
    void (*run)(struct tt_task *task);

    /* The crew's own. */
    struct tt_task *next;
    bool is_taken, is_done;
};

struct tt_crew {
    void (*offer)(struct tt_crew *crew, struct tt_task *task);
    void (*finish)(struct tt_crew *crew, struct tt_task *task);
};

/* In both, `crew` may be NULL. */
static inline void tt_task_offer(struct tt_crew *crew, struct tt_task *task) {
    if (crew)
        crew->offer(crew, task);
}

/* Returns when the task has run, once. */
static inline void tt_task_finish(struct tt_crew *crew, struct tt_task *task) {
    if (crew)
        crew->finish(crew, task);
    else
        task->run(task);
}

#endif
