/* The first pass finds each request's latency, and so its group. The second adds up each group's steps, so
 * that no request's events need be held. */
#include "analyze/slow.h"

#include <math.h>
#include <stdlib.h>

#include "analyze/match.h"
#include "analyze/samples.h"
#include "analyze/tracker.h"
#include "base/error.h"
#include "base/map.h"
#include "stats/stats.h"

enum mark { FINISHED = 1, KEPT = 2, PARTIAL = 4, TYPICAL = 8, SLOW = 16, WORST = 32 };

struct group_sums {
    double time, off_cpu;
    uint64_t count;
};

struct step_sums {
    struct group_sums typical, slow;
    const struct tt_site *site, *before;
    tt_time longest;
    bool has_switches;
};

struct job {
    struct tt_slow *slow;
    const struct tt_slow_options *options;
    struct tt_tracked tracked;
    TT_ARRAY(uint8_t) marks;         /* by the request's number, as `slow->requests` is until the end */
    TT_ARRAY(struct step_sums) sums; /* by name */
    struct tt_map worst_places;      /* number -> place in `slow->worst` + 1 */
    struct tt_output scratch;
};

static int note_request(void *context, const struct tt_request_step *step) {
    struct job *job = context;
    if (!step->before && (!tt_array_push(&job->slow->requests) || !tt_array_push(&job->marks)))
        return -ENOMEM;
    job->marks.items[step->number] = (step->is_last ? FINISHED : 0) | (step->is_kept ? KEPT : 0);
    job->slow->requests.items[step->number] = (struct tt_latency){step->start, step->since};
    return 0;
}

static bool counts(uint8_t mark) {
    return (mark & (FINISHED | KEPT | PARTIAL)) == FINISHED;
}

static int gather_latencies(struct job *job, struct tt_samples *latencies) {
    struct tt_slow *slow = job->slow;
    for (size_t i = 0; i < job->marks.count; i++) {
        const struct tt_latency *request = &slow->requests.items[i];
        uint8_t *mark = &job->marks.items[i];
        if (!(*mark & FINISHED)) {
            slow->unfinished += !(*mark & KEPT);
            continue;
        }
        *mark |= tt_tracked_is_partial(&job->tracked, request) ? PARTIAL : 0;
        if (*mark & KEPT) {
            if (!slow->kept++ || request->latency > slow->slowest_kept)
                slow->slowest_kept = request->latency;
        } else if (*mark & PARTIAL) {
            slow->partial++;
        } else if (tt_samples_add(latencies, request->latency)) {
            return -ENOMEM;
        }
    }
    tt_samples_describe(latencies, &slow->latency);
    return 0;
}

static void form_groups(struct job *job, struct tt_samples *latencies) {
    struct tt_slow *slow = job->slow;
    size_t count = slow->latency.count, rank = tt_stats_rank(count, slow->percentile / 100);
    tt_time low = tt_samples_at_rank(latencies, count / 4);
    tt_time high = tt_samples_at_rank(latencies, count - 1 - count / 4);
    tt_time least = tt_samples_at_rank(latencies, rank);
    /* Where ties reach from the percentile down into the middle half, only what is above them is slow. */
    bool is_tail = slow->percentile >= 75;
    if (least <= (is_tail ? high : low) && least < slow->latency.max)
        least++;
    if (is_tail && least > low && least <= high)
        high = least - 1;
    slow->is_too_few = count - rank < TT_SLOW_ENOUGH;
    slow->threshold = slow->latency.max;

    for (size_t i = 0; i < job->marks.count; i++) {
        tt_time latency = slow->requests.items[i].latency;
        if (counts(job->marks.items[i]) && latency >= low && latency <= high) {
            job->marks.items[i] |= TYPICAL;
            slow->typical_count++;
            slow->typical += (double)latency;
        }
        if (counts(job->marks.items[i]) && latency >= least) {
            job->marks.items[i] |= SLOW;
            slow->slow_count++;
            slow->slow += (double)latency;
            slow->threshold = latency < slow->threshold ? latency : slow->threshold;
        }
    }
    slow->typical /= (double)slow->typical_count;
    slow->slow /= (double)slow->slow_count;
}

struct candidate {
    tt_time latency;
    size_t number;
};

static int compare_candidates(const void *left, const void *right) {
    const struct candidate *a = left, *b = right;
    return a->latency != b->latency ? (a->latency < b->latency) - (a->latency > b->latency)
                                    : (a->number > b->number) - (a->number < b->number);
}

static int choose_worst(struct job *job) {
    struct tt_slow *slow = job->slow;
    size_t wanted = job->options->worst < job->marks.count ? job->options->worst : job->marks.count;
    if (!wanted)
        return 0;
    struct candidate *best = calloc(2 * wanted, sizeof *best);
    if (!best)
        return tt_error_no_memory();
    size_t count = 0;
    bool is_full = false;
    for (size_t i = 0; i < job->marks.count; i++) {
        tt_time latency = slow->requests.items[i].latency;
        if (job->marks.items[i] & FINISHED && (!is_full || latency > best[wanted - 1].latency))
            best[count++] = (struct candidate){latency, i};
        if (count == 2 * wanted || i + 1 == job->marks.count) {
            qsort(best, count, sizeof *best, compare_candidates);
            is_full = count >= wanted;
            count = is_full ? wanted : count;
        }
    }
    int status = 0;
    for (size_t i = 0; !status && i < count; i++) {
        uint8_t mark = job->marks.items[best[i].number] |= WORST;
        struct tt_worst_request *worst = tt_array_push(&slow->worst);
        if (worst)
            *worst = (struct tt_worst_request){.request = slow->requests.items[best[i].number],
                                               .is_kept = mark & KEPT,
                                               .is_partial = mark & PARTIAL};
        status = worst ? tt_map_set(&job->worst_places, best[i].number, i + 1) : -ENOMEM;
    }
    free(best);
    return status;
}

static int copy_event(struct job *job, const struct tt_request_step *step) {
    struct tt_worst_request *worst =
        &job->slow->worst.items[tt_map_get(&job->worst_places, step->number) - 1];
    const char *message = tt_message_of(step->event, &job->scratch);
    struct tt_request_event *copy = message ? tt_array_push(&worst->events) : NULL;
    if (!copy)
        return -ENOMEM;
    *copy = (struct tt_request_event){.site = step->event->site,
                                      .thread = step->event->thread,
                                      .message = strdup(message),
                                      .since = step->since,
                                      .step = step->step,
                                      .off_cpu = step->off_cpu,
                                      .typical = NAN,
                                      .depth = step->depth};
    job->slow->has_switches |= step->event->thread->process->has_switches;
    return copy->message ? 0 : tt_error_no_memory();
}

static void add_to_group(struct group_sums *sums, const struct tt_request_step *step) {
    sums->time += (double)step->step;
    sums->off_cpu += (double)step->off_cpu;
    sums->count++;
}

static int add_step(void *context, const struct tt_request_step *step) {
    struct job *job = context;
    uint8_t mark = step->number < job->marks.count ? job->marks.items[step->number] : 0;
    if (mark & WORST && copy_event(job, step))
        return -ENOMEM;
    if (!(mark & (TYPICAL | SLOW)) || !step->before)
        return 0;
    struct step_sums *sums = tt_array_at(&job->sums, step->event->site->name_index);
    if (!sums)
        return -ENOMEM;
    if (!sums->site || (mark & SLOW && (!sums->slow.count || step->step > sums->longest))) {
        sums->site = step->event->site;
        sums->before = step->before;
        sums->longest = step->step;
    }
    if (mark & TYPICAL)
        add_to_group(&sums->typical, step);
    if (mark & SLOW)
        add_to_group(&sums->slow, step);
    sums->has_switches |= step->event->thread->process->has_switches;
    return 0;
}

static int compare_steps(const void *left, const void *right) {
    const struct tt_slow_step *a = left, *b = right;
    return a->excess != b->excess
               ? (a->excess < b->excess) - (a->excess > b->excess)
               : (a->site->name_index > b->site->name_index) - (a->site->name_index < b->site->name_index);
}

static int rank_steps(struct job *job) {
    struct tt_slow *slow = job->slow;
    double typicals = (double)slow->typical_count, slows = (double)slow->slow_count;
    double whole = slow->slow - slow->typical;
    for (size_t i = 0; i < job->sums.count; i++) {
        const struct step_sums *sums = &job->sums.items[i];
        if (!sums->site)
            continue;
        struct tt_slow_step *step = tt_array_push(&slow->steps);
        if (!step)
            return -ENOMEM;
        double excess = sums->slow.time / slows - sums->typical.time / typicals;
        double off_cpu = sums->slow.off_cpu / slows - sums->typical.off_cpu / typicals;
        *step = (struct tt_slow_step){.name = sums->site->name,
                                      .site = sums->site,
                                      .before = sums->before,
                                      .typical = sums->typical.time / typicals,
                                      .slow = sums->slow.time / slows,
                                      .excess = excess,
                                      .share = whole > 0 ? excess / whole : NAN,
                                      .off_cpu = sums->has_switches ? off_cpu : NAN,
                                      .typical_count = (double)sums->typical.count / typicals,
                                      .slow_count = (double)sums->slow.count / slows};
        slow->has_switches |= sums->has_switches;
    }
    if (slow->steps.count)
        qsort(slow->steps.items, slow->steps.count, sizeof *slow->steps.items, compare_steps);
    return 0;
}

static void compare_worst_with_typical(struct job *job) {
    for (size_t i = 0; i < job->slow->worst.count; i++) {
        struct tt_worst_request *worst = &job->slow->worst.items[i];
        for (size_t j = 1; j < worst->events.count; j++) {
            struct tt_request_event *event = &worst->events.items[j];
            size_t name = event->site->name_index;
            const struct group_sums *sums = name < job->sums.count ? &job->sums.items[name].typical : NULL;
            if (sums && sums->count)
                event->typical = sums->time / (double)sums->count;
        }
    }
}

static void drop_requests_that_do_not_count(struct job *job) {
    size_t left = 0;
    for (size_t i = 0; i < job->marks.count; i++)
        if (counts(job->marks.items[i]))
            job->slow->requests.items[left++] = job->slow->requests.items[i];
    job->slow->requests.count = left;
}

/* Progress goes to 100% twice, so each pass says which it is. */
static int make_pass(struct job *job, struct tt_cursor *cursor, bool is_first) {
    const char *activity = cursor->activity;
    cursor->activity = is_first ? "finding requests (1 of 2)" : "comparing steps (2 of 2)";
    int status = is_first ? tt_track_requests(cursor, job->options, note_request, job, &job->tracked)
                          : tt_track_requests(cursor, job->options, add_step, job, NULL);
    cursor->activity = activity;
    return status;
}

static int analyze(struct job *job, struct tt_cursor *cursor) {
    struct tt_slow *slow = job->slow;
    struct tt_samples latencies = {0};
    int status = make_pass(job, cursor, true);
    if (!status && !(status = gather_latencies(job, &latencies)) && slow->latency.count)
        form_groups(job, &latencies);
    tt_samples_free(&latencies);
    if (!status && !slow->latency.count && !slow->kept && !slow->partial)
        return tt_slow_explain_absence(cursor->trace, job->options, &job->tracked);
    if (status || (status = choose_worst(job)) || (status = make_pass(job, cursor, false)) ||
        (status = rank_steps(job)))
        return status;
    compare_worst_with_typical(job);
    drop_requests_that_do_not_count(job);
    slow->span_names.items = job->tracked.span_names.items;
    slow->span_names.count = job->tracked.span_names.count;
    job->tracked.span_names.items = NULL;
    return 0;
}

int tt_slow_make(struct tt_slow *slow, struct tt_cursor *cursor, const struct tt_slow_options *options) {
    *slow = (struct tt_slow){.percentile = options->percentile};
    struct job job = {.slow = slow, .options = options};
    int status = tt_output_open_memory(&job.scratch);
    if (status)
        return status;
    status = analyze(&job, cursor);
    tt_output_close(&job.scratch);
    tt_tracked_free(&job.tracked);
    tt_map_free(&job.worst_places);
    free(job.marks.items);
    free(job.sums.items);
    return status;
}

void tt_slow_free(struct tt_slow *slow) {
    for (size_t i = 0; i < slow->worst.count; i++) {
        struct tt_worst_request *worst = &slow->worst.items[i];
        for (size_t j = 0; j < worst->events.count; j++)
            free(worst->events.items[j].message);
        free(worst->events.items);
    }
    free(slow->worst.items);
    free(slow->steps.items);
    free(slow->requests.items);
    free(slow->span_names.items);
    *slow = (struct tt_slow){0};
}
