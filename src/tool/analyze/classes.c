#include "analyze/classes.h"

#include <stdlib.h>

#include "analyze/samples.h"
#include "base/error.h"
#include "stats/stats.h"

struct job {
    struct tt_classes *classes;
    struct tt_slow *slow;
    const struct tt_latencies *found;
    size_t count;
    struct tt_class_options options;
};

#define OUTLIER_RATIO 8.0 /* to the median slow request */

/* More than taking a sample with its stack stalls a thread for, even in a virtual machine. */
enum { SAMPLE_STALL = 50000 * TT_TIME_PER_NS };

/* A request of another group is as one that is part of another. */
static uint8_t mark_of(const struct job *job, size_t number) {
    const struct tt_latencies *found = job->found;
    bool is_in_group = job->options.group < 0 || found->groups.items[number] == (uint32_t)job->options.group;
    return is_in_group ? found->hindsight.marks.items[number] : TT_MARK_INNER;
}

static tt_time latency_of(const struct job *job, size_t number) {
    return tt_packed_at(&job->found->latencies, number);
}

static void leave_out(size_t *count, tt_time *slowest, tt_time latency) {
    if (!(*count)++ || latency > *slowest)
        *slowest = latency;
}

static int gather_latencies(struct job *job, struct tt_samples *latencies) {
    struct tt_slow *slow = job->slow;
    for (size_t i = 0; i < job->count; i++) {
        uint8_t mark = mark_of(job, i);
        if (mark & TT_MARK_INNER)
            continue;
        if (!(mark & TT_MARK_FINISHED))
            slow->unfinished += !(mark & TT_MARK_KEPT);
        else if (mark & TT_MARK_KEPT)
            leave_out(&slow->kept, &slow->slowest_kept, latency_of(job, i));
        else if (mark & TT_MARK_PARTIAL)
            leave_out(&slow->partial, &slow->slowest_partial, latency_of(job, i));
        else if (tt_samples_add(latencies, latency_of(job, i)))
            return -ENOMEM;
    }
    tt_samples_describe(latencies, &slow->latency);
    return 0;
}

static void form_classes(struct job *job, struct tt_samples *latencies) {
    struct tt_slow *slow = job->slow;
    size_t count = slow->latency.count, rank = tt_stats_rank(count, slow->percentile / 100);
    tt_time low = tt_samples_at_rank(latencies, count / 4);
    tt_time high = tt_samples_at_rank(latencies, count - 1 - count / 4);
    tt_time least = tt_samples_at_rank(latencies, rank);
    /* Where ties reach from the percentile down into the middle half, only what is above them is slow. */
    bool is_tail = slow->percentile >= 75;
    bool has_slower_kept = job->options.takes_kept && slow->kept && slow->slowest_kept > slow->latency.max;
    if (least <= (is_tail ? high : low) && (least < slow->latency.max || has_slower_kept))
        least++;
    if (is_tail && least > low && least <= high)
        high = least - 1;
    slow->is_too_few = count - rank < TT_SLOW_ENOUGH;
    slow->threshold = has_slower_kept ? slow->slowest_kept : slow->latency.max;
    double outlier_limit = OUTLIER_RATIO * (double)tt_samples_at_rank(latencies, (rank + count - 1) / 2);

    for (size_t i = 0; i < job->count; i++) {
        tt_time latency = latency_of(job, i);
        uint8_t mark = mark_of(job, i), *class = &job->classes->by_request[i];
        /* Half of all are typical, so a branch on that would be mispredicted as often as not. */
        bool is_typical = tt_mark_counts(mark) & (latency >= low) & (latency <= high);
        bool is_close = tt_time_subtract(latency, high) <= SAMPLE_STALL;
        bool is_nearly = tt_mark_counts(mark) & (latency > high) & is_close;
        *class |= is_typical * TT_TYPICAL | is_nearly * TT_NEARLY_TYPICAL;
        slow->typical_count += is_typical;
        slow->typical += (double)(is_typical * latency);
        bool is_kept = job->options.takes_kept && mark & TT_MARK_KEPT && tt_mark_counts(mark & ~TT_MARK_KEPT);
        bool is_slow = (tt_mark_counts(mark) || is_kept) && latency >= least;
        bool is_outlier = is_slow && (double)latency > outlier_limit;
        slow->outliers += is_outlier;
        if (is_slow && !(is_outlier && job->options.skips_outliers)) {
            slow->kept_as_slow += is_kept;
            slow->kept -= is_kept;
            *class |= TT_SLOW;
            slow->slow_count++;
            slow->slow += (double)latency;
            slow->threshold = latency < slow->threshold ? latency : slow->threshold;
        }
        slow->is_tangled |= mark & TT_MARK_TANGLED && *class;
    }
    slow->slowest_kept =
        slow->kept_as_slow && slow->slowest_kept > slow->threshold ? slow->threshold : slow->slowest_kept;
    slow->typical /= (double)slow->typical_count;
    slow->slow /= (double)slow->slow_count;
}

static double slow_weight_of(const struct job *job, size_t number) {
    if (!(job->classes->by_request[number] & TT_SLOW))
        return 0;
    double excess = (double)latency_of(job, number) - job->slow->typical;
    return excess > 0 ? excess : 0;
}

/* Lays the requests' weights end to end, and picks at even distances along them. */
static uint32_t count_picks(double *position, double weight, double total) {
    double before = *position;
    *position += total > 0 ? weight / total * TT_MOST_WATCHED : 0;
    return (uint32_t)*position - (uint32_t)before;
}

static int choose_watched(struct job *job) {
    struct tt_classes *classes = job->classes;
    double slow_total = 0, slow_at = 0.5, typical_at = 0.5;
    for (size_t i = 0; i < job->count; i++)
        slow_total += slow_weight_of(job, i);
    for (size_t i = 0; i < job->count; i++) {
        bool is_slow = classes->by_request[i] & TT_SLOW;
        uint32_t picks = is_slow ? count_picks(&slow_at, slow_weight_of(job, i), slow_total)
                                 : count_picks(&typical_at, !!(classes->by_request[i] & TT_TYPICAL),
                                               (double)job->slow->typical_count);
        if (!picks)
            continue;
        struct tt_watched *watched = tt_array_push(&classes->watched);
        if (!watched || tt_map_set(&classes->watched_places, i, classes->watched.count))
            return -ENOMEM;
        tt_time start = tt_packed_at(&job->found->starts, i);
        *watched = (struct tt_watched){start, start, is_slow, .picks = is_slow ? picks : 1};
        classes->by_request[i] |= TT_WATCHED;
    }
    return 0;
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

static bool may_be_worst(const struct job *job, size_t number) {
    return (mark_of(job, number) & (TT_MARK_FINISHED | TT_MARK_INNER)) == TT_MARK_FINISHED;
}

static struct tt_worst_request worst_request(const struct job *job, size_t number) {
    return (struct tt_worst_request){.request = tt_latencies_at(job->found, number),
                                     .is_kept = mark_of(job, number) & TT_MARK_KEPT,
                                     .is_partial = mark_of(job, number) & TT_MARK_PARTIAL};
}

static int choose_worst(struct job *job, size_t wanted) {
    struct tt_slow *slow = job->slow;
    for (size_t i = 0; i < job->count; i++)
        if (latency_of(job, i) > slow->slowest.request.latency && may_be_worst(job, i))
            slow->slowest = worst_request(job, i);
    wanted = wanted < job->count ? wanted : job->count;
    if (!wanted)
        return 0;
    struct candidate *best = calloc(2 * wanted, sizeof *best);
    if (!best)
        return tt_error_no_memory();
    size_t count = 0;
    bool is_full = false;
    for (size_t i = 0; i < job->count; i++) {
        tt_time latency = latency_of(job, i);
        if (may_be_worst(job, i) && (!is_full || latency > best[wanted - 1].latency))
            best[count++] = (struct candidate){latency, i};
        if (count == 2 * wanted || i + 1 == job->count) {
            qsort(best, count, sizeof *best, compare_candidates);
            is_full = count >= wanted;
            count = is_full ? wanted : count;
        }
    }
    int status = 0;
    for (size_t i = 0; !status && i < count; i++) {
        job->classes->by_request[best[i].number] |= TT_WORST;
        struct tt_worst_request *worst = tt_array_push(&slow->worst);
        if (worst)
            *worst = worst_request(job, best[i].number);
        status = worst ? tt_map_set(&job->classes->worst_places, best[i].number, i + 1) : -ENOMEM;
    }
    free(best);
    return status;
}

int tt_classes_make(struct tt_classes *classes, struct tt_slow *slow, struct tt_class_options options) {
    struct job job = {classes, slow, slow->found, slow->found->count, options};
    struct tt_samples latencies = {0};
    *classes = (struct tt_classes){.by_request = calloc(job.count + 1, sizeof *classes->by_request)};
    int status = classes->by_request ? gather_latencies(&job, &latencies) : tt_error_no_memory();
    if (!status && slow->latency.count)
        form_classes(&job, &latencies);
    tt_samples_free(&latencies);
    status = status ? status : choose_watched(&job);
    return status ? status : choose_worst(&job, options.worst);
}

void tt_classes_free(struct tt_classes *classes) {
    for (size_t i = 0; i < classes->watched.count; i++)
        free(classes->watched.items[i].steps.items);
    free(classes->watched.items);
    free(classes->by_request);
    tt_map_free(&classes->worst_places);
    tt_map_free(&classes->watched_places);
}
