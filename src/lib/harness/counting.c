/* Counters are opened afresh for each pass of each trial. So only one pass is on the PMU at a time, and a
 * thread pool is found whenever it was started. A thread that starts later still inherits the counters of the
 * one that starts it: a row of its own would take a second set of slots. */
#include "harness/counting.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/warn.h"
#include "pmu/builder.h"

static bool environment_asks(void) {
    static const char *const variables[] = {"TIMETRACE_COUNTERS", "KPROF_COUNTER_FILE", "KPROF_COUNTER_CONF"};
    for (size_t i = 0; i < TT_COUNT(variables); i++) {
        const char *value = secure_getenv(variables[i]);
        if (value && *value)
            return true;
    }
    return false;
}

int tt_bench_counting_open(struct tt_bench_counting *counting, const char *list) {
    if (list ? tt_parse_is_word(list, "none") : !environment_asks())
        return 0;
    int status = tt_pmu_plan_create(&counting->plan, list && tt_parse_is_word(list, "default") ? NULL : list);
    if (!status)
        tt_pmu_plan_warn(counting->plan);
    return status;
}

void tt_bench_counting_close(struct tt_bench_counting *counting) {
    free(counting->plan);
    free(counting->tids.items);
    free(counting->threads.items);
}

int tt_bench_counting_passes(const struct tt_bench_counting *counting) {
    return counting->plan && counting->plan->pass_count ? counting->plan->pass_count : 1;
}

static void warn_once(struct tt_bench_counting *counting, const char *problem) {
    if (!counting->has_warned)
        tt_warn("%s; those counts are left empty", problem);
    counting->has_warned = true;
}

/* The caller's reads are innermost, so that they do not count the reading of the other threads. */
__attribute__((noinline)) struct tt_bench_ticks
tt_bench_counting_run(struct tt_bench_counting *counting, const struct tt_bench_body *body, uint64_t batch) {
    struct tt_bench_counted_thread *threads = counting->threads.items;
    for (size_t i = counting->threads.count; i-- > 0;)
        tt_pmu_sample_take(threads[i].reader, &threads[i].before);
    struct tt_bench_ticks ticks = tt_bench_body_run(body, batch);
    for (size_t i = 0; i < counting->threads.count; i++)
        tt_pmu_sample_take(threads[i].reader, &threads[i].after);
    counting->wall_ns = (uint64_t)(int64_t)tt_bench_nanoseconds(ticks.elapsed);
    return ticks;
}

static struct tt_pmu_totals totals_of(const struct tt_bench_counting *counting, size_t thread) {
    struct tt_pmu_totals totals = {0};
    tt_pmu_totals_add(&totals, &counting->threads.items[thread].before,
                      &counting->threads.items[thread].after, counting->wall_ns);
    return totals;
}

/* The least that an empty batch counts in the calling thread. */
static void measure_overhead(struct tt_bench_counting *counting, const struct tt_bench_case *item) {
    enum { TRIES = 3 };
    struct tt_bench_body empty = tt_bench_body_emptied(&item->body);
    for (int try = 0; try < TRIES; try++) {
        tt_bench_counting_run(counting, &empty, item->batch);
        struct tt_pmu_totals totals = totals_of(counting, 0);
        TT_PMU_EACH(i, counting->mask) {
            uint64_t count;
            tt_pmu_totals_get(&totals, (int)i, &count);
            if (try == 0 || count < counting->overhead[i])
                counting->overhead[i] = count;
        }
    }
}

static int add_thread(struct tt_bench_counting *counting, pid_t tid) {
    struct tt_bench_counted_thread *thread = tt_array_push(&counting->threads);
    if (!thread || !(thread->reader = tt_pmu_reader_open_inherited(counting->plan, counting->mask, tid)))
        return -ENOMEM;
    int status = tt_pmu_reader_status(thread->reader);
    if (status && status != -ESRCH)
        warn_once(counting, TimeTrace_errorMessage());
    return 0;
}

/* Of those that have been waited for. Each has switched at least once, as it ended. */
static long switches_of_children(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return children.ru_nvcsw + children.ru_nivcsw;
}

int tt_bench_counting_start(struct tt_bench_counting *counting, const struct tt_bench_case *item, int pass) {
    if (!counting->plan || !counting->plan->pass_count)
        return 0;
    counting->mask = counting->plan->passes[pass];
    counting->childrens_switches = switches_of_children();
    int status = tt_threads_list(&counting->tids);
    if (status || (status = add_thread(counting, 0)))
        return status;
    measure_overhead(counting, item);
    for (size_t i = 1; !status && i < counting->tids.count; i++)
        status = add_thread(counting, counting->tids.items[i]);
    counting->unlisted_ns = tt_threads_unlisted_cpu_ns(&counting->tids, TT_AT_MOST);
    return status;
}

/* The row of the case's last trial for this thread, which an earlier pass may have made. */
static struct tt_bench_thread *row_for(struct tt_bench_case *item, pid_t tid, int columns) {
    struct tt_bench_trial *trial = &item->trials.items[item->trials.count - 1];
    for (size_t i = trial->first_thread; i < item->threads.count; i++)
        if (item->threads.items[i].tid == tid)
            return &item->threads.items[i];
    double *counts = malloc(columns * sizeof *counts);
    struct tt_bench_thread *row = counts ? tt_array_push(&item->threads) : NULL;
    if (!row) {
        free(counts);
        return NULL;
    }
    for (int i = 0; i < columns; i++)
        counts[i] = NAN;
    *row = (struct tt_bench_thread){tid, counts};
    trial->thread_count++;
    return row;
}

static int store(struct tt_bench_counting *counting, struct tt_bench_case *item, size_t thread) {
    struct tt_bench_thread *row = row_for(item, counting->tids.items[thread], counting->plan->count);
    if (!row)
        return tt_error_no_memory();
    struct tt_pmu_totals totals = totals_of(counting, thread);
    TT_PMU_EACH(i, counting->mask) {
        uint64_t count, overhead = thread == 0 ? counting->overhead[i] : 0;
        if (tt_pmu_totals_get(&totals, (int)i, &count) == TT_PMU_EXACT)
            row->counts[i] = count > overhead ? (double)(count - overhead) / (double)item->batch : 0;
        else if (totals.waiting_ns[i])
            warn_once(counting, "something else took the hardware counters for part of a trial");
    }
    return 0;
}

int tt_bench_counting_stop(struct tt_bench_counting *counting, struct tt_bench_case *item, int status) {
    if (!status && counting->threads.count)
        item->starts_threads |=
            tt_threads_unlisted_cpu_ns(&counting->tids, TT_AT_LEAST) > counting->unlisted_ns ||
            switches_of_children() != counting->childrens_switches;
    for (size_t i = 0; i < counting->threads.count; i++) {
        status = status ? status : store(counting, item, i);
        tt_pmu_reader_close(counting->threads.items[i].reader);
    }
    counting->threads.count = 0;
    return status;
}
