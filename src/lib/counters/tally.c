/* The lives of sets and tallies: opening, closing, threads that end, and fork. */
#include "counters/tally.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/peer.h"
#include "counters/switch.h"
#include "pmu/builder.h"

__thread struct tt_tally *tt_tally_first;

pthread_mutex_t tt_tally_lock = PTHREAD_MUTEX_INITIALIZER;

/* Any thread may take a tally out of this list, but only its own thread frees it. */
static struct tt_tally *all_tallies;
static pthread_key_t exit_key;
static int setup_error;

static TimeTraceCounters *set_of(const struct tt_tally *tally) {
    return __atomic_load_n(&tally->counters, __ATOMIC_ACQUIRE);
}

static struct tt_pmu_reader *new_reader(const struct tt_tally *tally) {
    const struct tt_pmu_plan *plan = tally->counters->plan;
    return tally->counts_all_threads ? tt_pmu_reader_open_process(plan)
                                     : tt_pmu_reader_open(plan, UINT32_MAX, 0);
}

static void detach(struct tt_tally *tally) {
    tt_pmu_reader_close(tally->reader);
    *tally->link = tally->next;
    if (tally->next)
        tally->next->link = tally->link;
    /* Pairs with set_of(): from here on its thread may free it. */
    __atomic_store_n(&tally->counters, NULL, __ATOMIC_RELEASE);
}

static void free_detached(void) {
    for (struct tt_tally **link = &tt_tally_first, *tally; (tally = *link);) {
        if (set_of(tally)) {
            link = &tally->next_of_thread;
            continue;
        }
        *link = tally->next_of_thread;
        for (size_t i = 0; i < tally->frames.count; i++)
            if (tally->frames.items[i].is_scope)
                free(tally->frames.items[i].pin.threads.items);
        free(tally->frames.items);
        free(tally);
    }
}

static void end_thread(void *unused) {
    (void)unused;
    tt_switch_leave_all();
    tt_peer_lock_unseen(&tt_tally_lock);
    for (struct tt_tally *tally = tt_tally_first; tally; tally = tally->next_of_thread)
        if (set_of(tally))
            detach(tally);
    pthread_mutex_unlock(&tt_tally_lock);
    free_detached();
}

static void before_fork(void) {
    tt_peer_lock_unseen(&tt_tally_lock);
}

static void after_fork_in_parent(void) {
    pthread_mutex_unlock(&tt_tally_lock);
}

/* The descriptors still count the parent. Only an open region needs new ones at once. */
static void after_fork_in_child(void) {
    tt_switch_forget_other_threads();
    for (struct tt_tally *tally = all_tallies; tally; tally = tally->next) {
        tt_pmu_reader_forget(tally->reader);
        tally->reader = NULL;
    }
    pthread_mutex_unlock(&tt_tally_lock);
    for (struct tt_tally *tally = tt_tally_first; tally; tally = tally->next_of_thread) {
        if (!tally->counters)
            continue;
        tt_tally_reset(tally);
        if (tally->frames.count)
            tally->reader = new_reader(tally);
        for (size_t i = 0; i < tally->frames.count && !tally->reader; i++)
            tally->frames.items[i].was_running = false;
        tt_tally_resume(tally, tally->is_running && tally->reader);
    }
}

static void set_up(void) {
    setup_error = pthread_key_create(&exit_key, end_thread);
    if (!setup_error)
        setup_error = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    /* The first conversion may wait, and no region should see that. */
    TimeTraceClock_ticksPerSecond();
}

static struct tt_tally *create(TimeTraceCounters *counters) {
    struct tt_tally *tally = calloc(1, sizeof *tally);
    if (!tally || pthread_setspecific(exit_key, tally) != 0) {
        free(tally);
        return NULL;
    }
    tally->counters = counters;
    tt_peer_lock_unseen(&tt_tally_lock);
    tally->link = &all_tallies;
    tally->next = all_tallies;
    if (tally->next)
        tally->next->link = &tally->next;
    all_tallies = tally;
    pthread_mutex_unlock(&tt_tally_lock);
    return tally;
}

/* An empty stretch takes the page faults of our code and data, so that the first region does not. */
static void warm_up(struct tt_tally *tally) {
    memset(&tally->after, 0, sizeof tally->after);
    tt_tally_resume(tally, true);
    tt_tally_pause(tally);
    tt_tally_reset(tally);
}

static bool open_reader(struct tt_tally *tally) {
    tt_peer_lock_unseen(&tt_tally_lock);
    tally->reader = new_reader(tally);
    pthread_mutex_unlock(&tt_tally_lock);
    if (!tally->reader)
        return false;
    warm_up(tally);
    return true;
}

int tt_tally_get(TimeTraceCounters *counters, struct tt_tally **result) {
    if (!counters)
        return tt_error(EINVAL, "the set of counters is NULL; check what TimeTraceCounters_open() returned");
    struct tt_tally **link = &tt_tally_first, *tally;
    while ((tally = *link) && set_of(tally) != counters)
        link = &tally->next_of_thread;
    if (tally) {
        *link = tally->next_of_thread;
    } else {
        free_detached();
        if (!(tally = create(counters)))
            return tt_error_no_memory();
    }
    tally->next_of_thread = tt_tally_first;
    *result = tt_tally_first = tally;
    return tally->reader || open_reader(tally) ? 0 : -ENOMEM;
}

void tt_tally_add_stretch(struct tt_tally *tally, uint64_t ticks) {
    ticks = (int64_t)ticks < 0 ? 0 : ticks;
    tt_pmu_totals_add(&tally->totals.counts, &tally->before, &tally->after,
                      TimeTraceClock_toNanoseconds(ticks));
    tally->totals.ticks += ticks;
    tally->totals.stretches++;
    tally->is_running = false;
}

static int64_t others_cpu_ns(enum tt_bound bound) {
    pid_t caller = 0;
    return tt_threads_unlisted_cpu_ns(&(tt_tids){.items = &caller, .count = 1}, bound);
}

int64_t tt_tally_uncounted_cpu_ns(const struct tt_tally *tally) {
    if (tally->counts_all_threads || tt_threads_never_started())
        return 0;
    /* The process's clock lags behind a thread that is running, until that thread's own clock is read. */
    tt_tids threads = {0};
    if (tt_threads_list(&threads) == 0)
        tt_threads_unlisted_cpu_ns(&threads, TT_AT_MOST);
    free(threads.items);
    int64_t now = others_cpu_ns(TT_AT_LEAST);
    return now > tally->others_cpu_ns ? now - tally->others_cpu_ns : 0;
}

int TimeTraceCounters_countAllThreads(TimeTraceCounters *counters) {
    struct tt_tally *tally;
    int status = tt_tally_get(counters, &tally);
    if (status || tally->counts_all_threads)
        return status;
    if (tally->frames.count)
        return tt_error(EBUSY, "cannot count all threads from inside a region; ask before it starts");
    tt_peer_lock_unseen(&tt_tally_lock);
    struct tt_pmu_reader *reader = tt_pmu_reader_open_process(counters->plan);
    if (reader) {
        tt_pmu_reader_close(tally->reader);
        tally->reader = reader;
    }
    pthread_mutex_unlock(&tt_tally_lock);
    if (!reader)
        return tt_error(EAGAIN, "cannot count all threads: %s", TimeTrace_errorMessage());
    tally->counts_all_threads = true;
    tally->has_overhead = false;
    warm_up(tally);
    return 0;
}

void tt_tally_reset(struct tt_tally *tally) {
    tally->others_cpu_ns = tt_threads_never_started() ? 0 : others_cpu_ns(TT_AT_MOST);
    tally->totals = tally->last = (struct tt_tally_sums){0};
    for (size_t i = 0; i < tally->frames.count; i++)
        tally->frames.items[i].at_start = tally->totals;
}

int TimeTraceCounters_open(TimeTraceCounters **result, const char *list) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!result)
        return tt_error(EINVAL, "the place for the set of counters is NULL; pass its address");
    *result = NULL;
    pthread_once(&once, set_up);
    if (setup_error)
        return tt_error(setup_error, "cannot watch for threads that end or fork: %s",
                        tt_error_text(setup_error));
    TimeTraceCounters *counters = calloc(1, sizeof *counters);
    int status = counters ? tt_pmu_plan_create(&counters->plan, list) : tt_error_no_memory();
    if (status)
        free(counters);
    else
        *result = counters;
    return status;
}

void TimeTraceCounters_close(TimeTraceCounters *counters) {
    if (!counters)
        return;
    tt_peer_lock_unseen(&tt_tally_lock);
    for (struct tt_tally *tally = all_tallies, *next; tally; tally = next) {
        next = tally->next;
        if (set_of(tally) == counters)
            detach(tally);
    }
    pthread_mutex_unlock(&tt_tally_lock);
    free_detached();
    free(counters->plan);
    free(counters);
}

const char *TimeTraceCounters_label(const TimeTraceCounters *counters, int index) {
    return counters && index >= 0 && index < counters->plan->count ? counters->plan->counters[index].label
                                                                   : NULL;
}
