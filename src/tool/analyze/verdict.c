#include "analyze/verdict.h"

#include <math.h>

#define MOST 0.5             /* of the excess, for one step */
#define MOST_OF_TWO 0.75     /* for two together */
#define NOTABLE 0.2          /* for the second of those */
#define UNLIKELY_SECOND 0.01 /* the chance of its share */
#define UNUSUAL_RATIO 2.0    /* of a step's time in slow requests to its time in typical ones */
#define MORE_OFTEN 1.5       /* times that slow requests take a step, for each that typical ones do */

/* Stalls a second that even a busy machine stays under: interrupts, and the longer ones that take a time
 * slice. */
#define MOST_SHORT_STALLS 50000.0
#define MOST_LONG_STALLS 2000.0
#define LONG_STALL (100000.0 * TT_TIME_PER_NS)

/* Chernoff's bound. */
double tt_chance_of_share(double seen, double usual, double trials) {
    seen = fmin(seen, 1 - 1e-9);
    usual = fmax(usual, 1e-9);
    if (seen <= usual)
        return 1;
    return exp(-trials * (seen * log(seen / usual) + (1 - seen) * log((1 - seen) / (1 - usual))));
}

double tt_chance_of_count(double seen, double usual) {
    usual = fmax(usual, 1e-9);
    return seen <= usual ? 1 : exp(seen - usual - seen * log(seen / usual));
}

static double count_incidents(const struct tt_classes *classes) {
    double sum = 0, squares = 0, picks = 0;
    tt_time end = INT64_MIN;
    for (size_t i = 0; i < classes->watched.count; i++) {
        const struct tt_watched *watched = &classes->watched.items[i];
        if (!watched->is_slow)
            continue;
        if (watched->start >= end) {
            squares += picks * picks;
            picks = 0;
        }
        picks += watched->picks;
        sum += watched->picks;
        end = watched->end > end ? watched->end : end;
    }
    return sum ? sum * sum / (squares + picks * picks) : 0;
}

static bool lacks_history(const struct tt_slow *slow) {
    double slowest_left_out =
        fmax(slow->kept ? (double)slow->slowest_kept : 0, slow->partial ? (double)slow->slowest_partial : 0);
    return !slow->kept_as_slow && slowest_left_out > UNUSUAL_RATIO * (double)slow->latency.max;
}

static double preempted_share(const struct tt_slow *slow) {
    double preempted = 0;
    for (size_t i = 0; i < slow->steps.count; i++)
        preempted += isnan(slow->steps.items[i].preempted) ? 0 : slow->steps.items[i].preempted;
    return preempted / (slow->slow - slow->typical);
}

double tt_typical_running_time(const struct tt_slow *slow) {
    double time = 0;
    for (size_t i = 0; i < slow->steps.count; i++)
        time += slow->steps.items[i].kind == TT_STEP_QUEUE ? 0 : slow->steps.items[i].typical;
    return time;
}

static bool is_unusual(const struct tt_slow_step *step) {
    return step->slow >= UNUSUAL_RATIO * step->typical;
}

/* Stalls come with time on the CPU, so requests that hardly use any can meet only a few. */
static double chance_of_so_many_stalls(const struct tt_slow *slow) {
    double rate = slow->slow - slow->typical >= LONG_STALL ? MOST_LONG_STALLS : MOST_SHORT_STALLS;
    double requests = (double)slow->latency.count, seconds = slow->typical / TT_TIME_PER_NS / 1e9;
    return tt_chance_of_share(slow->incidents / requests, rate * seconds, requests);
}

static double chance_of(const struct tt_slow *slow, const struct tt_slow_step *step,
                        const struct tt_slow_step *with) {
    double typical = step->typical + (with ? with->typical : 0);
    return tt_chance_of_share(step->share + (with ? with->share : 0),
                              typical > 0 ? typical / slow->typical : 0, slow->incidents);
}

/* A stall from outside, such as an interrupt, falls on each step in proportion to its usual time. So a step
 * is a cause only if it has clearly more of the excess than that, or if it blocked or was taken more often,
 * which no stall brings about.
 */
static enum tt_verdict_kind judge_steps(struct tt_slow *slow) {
    const struct tt_slow_step *first = &slow->steps.items[0], *second = first + 1;
    /* The second is named only if it is evidence itself, and not just the longest step. */
    bool has_second = slow->steps.count > 1 && first->share < MOST_OF_TWO &&
                      first->share + second->share >= MOST_OF_TWO && second->share >= NOTABLE &&
                      is_unusual(second) &&
                      (second->kind == TT_STEP_QUEUE || chance_of(slow, second, NULL) < UNLIKELY_SECOND);
    bool is_concentrated = has_second || first->share >= MOST;
    double chance = fmin(chance_of(slow, first, NULL), has_second ? chance_of(slow, first, second) : 1);
    slow->steps_named = has_second ? 2 : 1;

    bool has_blocked =
        first->kind != TT_STEP_QUEUE && first->off_cpu - first->preempted >= MOST * first->excess;
    slow->preempted_share = preempted_share(slow);
    if (slow->preempted_share >= MOST &&
        !(is_concentrated && chance < TT_UNLIKELY && first->kind != TT_STEP_QUEUE))
        return TT_SLOW_PREEMPTED;
    if (!is_unusual(first))
        return TT_SLOW_ORDINARY;
    if (!is_concentrated)
        return TT_SLOW_SPREAD;
    bool is_repeated = !slow->has_concurrent_steps && first->typical_count > 0 &&
                       first->slow_count >= MORE_OFTEN * first->typical_count;
    bool is_beyond_stalls =
        slow->incidents >= TT_SLOW_ENOUGH - 1 && chance_of_so_many_stalls(slow) < TT_UNLIKELY;
    if (chance < TT_UNLIKELY || has_blocked || is_repeated || is_beyond_stalls)
        return TT_SLOW_STEP;
    double usual = first->kind == TT_STEP_QUEUE ? slow->typical : tt_typical_running_time(slow);
    return first->typical < MOST * usual ? TT_SLOW_PERHAPS : TT_SLOW_LIKE_STALLS;
}

void tt_verdict_judge(struct tt_slow *slow, const struct tt_classes *classes) {
    slow->incidents = count_incidents(classes);
    if (slow->is_tangled || slow->found->has_misplaced_ends)
        slow->verdict = TT_SLOW_TANGLED;
    else if (!slow->latency.count || !(slow->slow > slow->typical) || !slow->steps.count)
        slow->verdict = TT_SLOW_NOTHING;
    else if (lacks_history(slow))
        slow->verdict = TT_SLOW_MISSING_HISTORY;
    else if (slow->is_too_few)
        slow->verdict = TT_SLOW_TOO_FEW;
    else if (slow->steps.items[0].follows_others)
        slow->verdict = TT_SLOW_FAN_OUT;
    else
        slow->verdict = judge_steps(slow);
}

void tt_verdict_weigh_activities(struct tt_slow *slow) {
    bool is_in_doubt = slow->verdict == TT_SLOW_PERHAPS || slow->verdict == TT_SLOW_LIKE_STALLS;
    if (is_in_doubt && (slow->overlap.name || (slow->awaited.name && !slow->awaited.is_backlog)))
        slow->verdict = TT_SLOW_STEP;
}
