#include "harness/rounds.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/terminal.h"
#include "clock/clock.h"
#include "harness/flush.h"
#include "harness/summary.h"
#include "harness/untimed.h"

/* A batch dwarfs the clock's step, yet most fit between two interrupts. */
#define BATCH_NS 300e3
#define WARMUP_NS 10e6
/* A precise result is believed only after this much of the time allowed: machines have moods, and a burst of
 * work may be still to come. */
#define LEAST_SHARE_OF_TIME 0.25
/* Beyond so many, one more round for each of these: less than a batch takes, so that the time runs out first.
 */
#define NS_PER_ROUND 250e3
enum { LEAST_ROUNDS = 7, ROUNDS_BETWEEN_CHECKS = 25, USUAL_MOST_ROUNDS = 2000 };

struct run {
    struct tt_bench_case *cases;
    size_t count, earlier;
    const struct tt_bench_settings *settings;
    struct tt_bench_counting *counting;
    struct tt_bench_flush flush;
    struct tt_progress progress;
    size_t *order;
    uint64_t seed;
};

#define EACH_CASE(item, run) \
    for (struct tt_bench_case * (item) = (run)->cases; (item) < (run)->cases + (run)->count; (item)++)

static double since(uint64_t start_ns) {
    return (double)(tt_clock_raw_ns() - start_ns);
}

static void show_progress(struct run *run, double share) {
    tt_progress_update(&run->progress, *run->cases->group ? run->cases->group : run->cases->name,
                       (uint64_t)(share * 1000), 1000);
}

static double less_overhead(const struct tt_bench_body *body, uint64_t ticks, uint64_t batch,
                            struct tt_bench_overhead overhead) {
    return tt_bench_nanoseconds(ticks) / (double)batch - tt_bench_overhead_of(overhead, body, batch);
}

static double not_negative(double time) {
    return time > 0 ? time : 0;
}

static void analyze(struct tt_bench_case *item) {
    struct tt_bench_body step = {.call = item->description.analysis,
                                 .data = tt_bench_case_data(item, TIMETRACE_STEP_ANALYSIS_)};
    if (!step.call)
        return;
    struct tt_bench_overhead overhead = tt_bench_overhead_measure();
    item->analysis_ns = not_negative(less_overhead(&step, tt_bench_body_run(&step, 1).elapsed, 1, overhead));
}

/* The shortest of a few tries, since one may be cold or interrupted. A very long one settles it. */
static double time_batch(const struct tt_bench_case *item, uint64_t batch) {
    enum { TRIES = 3 };
    double shortest = INFINITY;
    for (int i = 0; i < TRIES && !(i > 1 && shortest > 100 * BATCH_NS); i++) {
        double time = tt_bench_nanoseconds(tt_bench_body_run(&item->body, batch).elapsed);
        shortest = time < shortest ? time : shortest;
    }
    return shortest;
}

static uint64_t choose_batch(const struct run *run, const struct tt_bench_case *item) {
    /* A second call would not find what these leave. */
    if (item->description.prepare || run->settings->flush)
        return 1;
    uint64_t batch = 1;
    for (double time; batch < TT_BENCH_MOST_BATCH && (time = time_batch(item, batch)) < BATCH_NS * 0.8;)
        batch = time < BATCH_NS / 10 ? batch * 10 : (uint64_t)((double)batch * BATCH_NS / time) + 1;
    return batch < TT_BENCH_MOST_BATCH ? batch : TT_BENCH_MOST_BATCH;
}

static void warm_up(struct run *run) {
    uint64_t rounds = run->settings->warmup, start = tt_clock_raw_ns();
    for (uint64_t round = 0; round < rounds; round++) {
        show_progress(run, 0);
        EACH_CASE(item, run) {
            tt_bench_clear(item);
            tt_bench_prepare(item);
            tt_bench_body_run(&item->body, item->batch);
        }
        if (rounds == TT_BENCH_AUTO && since(start) > WARMUP_NS)
            return;
    }
}

/* The first pass gives the trial's time. The others are only for more counters. */
static void run_pass(struct run *run, struct tt_bench_case *item, int pass,
                     struct tt_bench_overhead overhead) {
    struct tt_bench_trial *trial = &item->trials.items[item->trials.count - 1];
    tt_bench_clear(item);
    tt_bench_prepare(item);
    if (run->flush.size) {
        tt_bench_flush_caches(&run->flush);
        /* Only the body should start cold, not the code that times it. */
        struct tt_bench_body empty = tt_bench_body_emptied(&item->body);
        tt_bench_counting_run(run->counting, &empty, 1);
    }
    struct tt_bench_usage usage = tt_bench_usage_now();
    int64_t cpu_start = tt_bench_own_cpu_ns();
    uint64_t start = tt_clock_raw_ns();
    struct tt_bench_ticks ticks = tt_bench_counting_run(run->counting, &item->body, item->batch);
    double wall_ns = since(start), cpu_ns = (double)(tt_bench_own_cpu_ns() - cpu_start);
    if (pass > 0)
        return;
    double taken_ns =
        item->body.self_timed ? 0 : tt_bench_taken_since(usage, tt_bench_nanoseconds(ticks.elapsed));
    double time_ns = less_overhead(&item->body, ticks.reported, item->batch, overhead);
    trial->time_ns = not_negative(time_ns);
    trial->own_ns = time_ns - taken_ns / (double)item->batch;
    trial->overhead_ns = tt_bench_overhead_of(overhead, &item->body, item->batch);
    trial->cpu_share = cpu_ns < wall_ns ? cpu_ns / wall_ns : 1;
}

static int run_trial(struct run *run, struct tt_bench_case *item, struct tt_bench_overhead overhead) {
    struct tt_bench_trial *trial = tt_array_push(&item->trials);
    if (!trial)
        return -ENOMEM;
    trial->first_thread = item->threads.count;
    trial->error = !item->description.verify ? NAN : item->trials.count == 1 ? item->first_error : 0;
    int status = 0;
    for (int pass = 0; !status && pass < tt_bench_counting_passes(run->counting); pass++) {
        status = tt_bench_counting_start(run->counting, item, pass);
        if (!status)
            run_pass(run, item, pass, overhead);
        status = tt_bench_counting_stop(run->counting, item, status);
        if (!status && item->description.verify)
            trial->error = tt_bench_worse_error(trial->error, tt_bench_verify(item));
    }
    return status;
}

/* A new order in each round, so that none always follows the same one or meets the same timer tick. */
static int run_round(struct run *run) {
    for (size_t i = 0; i < run->count; i++) {
        run->seed = run->seed * 6364136223846793005u + 1442695040888963407u;
        size_t place = (run->seed >> 33) % (i + 1);
        run->order[i] = run->order[place];
        run->order[place] = i;
    }
    struct tt_bench_overhead overhead = tt_bench_overhead_measure();
    int status = 0;
    for (size_t i = 0; !status && i < run->count; i++)
        status = run_trial(run, &run->cases[run->order[i]], overhead);
    return status;
}

static int run_fixed(struct run *run) {
    int status = 0;
    for (uint64_t round = 0; !status && round < run->settings->trials; round++) {
        show_progress(run, (double)round / (double)run->settings->trials);
        status = run_round(run);
    }
    return status;
}

static int run_until_precise(struct run *run) {
    uint64_t start = tt_clock_raw_ns();
    double allowed = run->settings->time_ns * (double)run->count + 1;
    double affordable = run->settings->time_ns / NS_PER_ROUND;
    for (int rounds = 1, next_check = ROUNDS_BETWEEN_CHECKS;
         rounds <= USUAL_MOST_ROUNDS || (rounds <= affordable && rounds <= TT_BENCH_MOST_TRIALS); rounds++) {
        int status = run_round(run);
        double share = since(start) / allowed;
        if (status || (rounds >= LEAST_ROUNDS && share >= 1))
            return status;
        if (rounds == next_check) {
            /* A check takes time in proportion to the rounds so far. */
            next_check += ROUNDS_BETWEEN_CHECKS * (1 + rounds / USUAL_MOST_ROUNDS * 4);
            if (share >= LEAST_SHARE_OF_TIME && ((status = tt_bench_summarize(run->cases, run->count)) ||
                                                 tt_bench_is_precise(run->cases, run->count)))
                return status;
        }
        double least_share = (double)rounds / LEAST_ROUNDS;
        show_progress(run, share < least_share ? share : least_share);
    }
    return 0;
}

static int measure(struct run *run) {
    double clock_step_ns = tt_bench_clock_step_ns();
    EACH_CASE(item, run) {
        analyze(item);
        item->clock_step_ns = clock_step_ns;
        item->batch = run->settings->batch == TT_BENCH_AUTO ? 0 : run->settings->batch;
    }
    tt_bench_check_first_answers(run->cases, run->count, run->earlier);
    EACH_CASE(item, run) {
        show_progress(run, 0);
        if (!item->batch)
            item->batch = choose_batch(run, item);
    }
    warm_up(run);
    int status = run->settings->trials == TT_BENCH_AUTO ? run_until_precise(run) : run_fixed(run);
    if (status)
        return status;
    tt_bench_check_cleared_answers(run->cases, run->count);
    return tt_bench_summarize(run->cases, run->count);
}

int tt_bench_run_rounds(struct tt_bench_case *cases, size_t count, size_t earlier,
                        const struct tt_bench_settings *settings, struct tt_bench_counting *counting) {
    struct run run = {.cases = cases,
                      .count = count,
                      .earlier = earlier,
                      .settings = settings,
                      .counting = counting,
                      .seed = 1};
    struct tt_bench_pinning pinning = {0};
    run.order = calloc(count, sizeof *run.order);
    int status = run.order ? tt_bench_pin(&pinning, &settings->cpus) : tt_error_no_memory();
    if (!status && settings->flush)
        status = tt_bench_flush_open(&run.flush);
    if (!status && !(status = tt_bench_set_up(cases, count)))
        status = measure(&run);
    tt_progress_clear(&run.progress);
    tt_bench_tear_down(cases, count);
    tt_bench_unpin(&pinning);
    free(run.flush.bytes);
    free(run.order);
    return status;
}
