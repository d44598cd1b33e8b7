#include "analyze/evidence.h"

#include <math.h>

#include "analyze/suspects.h"
#include "analyze/verdict.h"

#define MOST 0.5
#define SURELY 0.25       /* of the excess, two standard deviations below what the samples say */
#define UNUSUAL_RATIO 2.0 /* of its time in slow requests to its time in typical ones */
#define NEARLY_ALL 0.9
#define ENOUGH_SAMPLES 30.0 /* in the excess, for their lack to mean something */
/* Calls that return sooner are not recorded as waits. */
#define SHORTEST_WAIT (50000.0 * TT_TIME_PER_NS)

/* No typical request may have been sampled in a function only because there were few samples. */
static bool samples_support(const struct tt_slow *slow, const struct tt_frame_times *times, double typical,
                            double whole, bool is_holders) {
    double count = times->slow_samples, each = times->sampled / fmax(count, 1);
    double margin =
        (2 * sqrt(times->typical_samples) + 3) * slow->profile.sample_period / (double)slow->typical_count;
    double most_typical = is_holders ? 0 : fmin(typical + margin, slow->typical);
    return count > 0 && times->slow - typical - 2 * sqrt(count) * each >= SURELY * whole &&
           tt_chance_of_count(times->slow / each, most_typical / each) < TT_UNLIKELY;
}

/* A stall from outside falls on spans and calls in proportion to their usual time, but makes none block. With
 * many spans, one of them is bound to be unlucky. */
static bool is_beyond_stalls(const struct tt_slow *slow, const tt_suspects *all,
                             const struct tt_suspect *suspect, double typical, double whole) {
    const struct tt_frame *frame = suspect->frame;
    double excess = tt_suspect_excess(suspect),
           chances = frame->kind == TT_FRAME_SPAN ? (double)all->count : 1;
    if (frame->kind == TT_FRAME_FUNCTION || (frame->kind == TT_FRAME_WAIT && frame->wait.kind != TT_WAIT_IO))
        return true;
    if (frame->kind == TT_FRAME_WAIT &&
        (suspect->times.blocked >= MOST * excess || slow->incidents >= TT_SLOW_ENOUGH - 1))
        return true;
    return chances * tt_chance_of_share(excess / whole, typical / slow->typical, slow->incidents) <
           TT_UNLIKELY;
}

bool tt_evidence_supports(const struct tt_slow *slow, const tt_suspects *all,
                          const struct tt_suspect *suspect, double whole, bool is_holders) {
    const struct tt_frame_times *times = &suspect->times;
    double typical = is_holders ? 0 : times->typical;
    if (times->slow - typical < MOST * whole)
        return false;
    if (suspect->frame->kind == TT_FRAME_WAIT && !is_holders)
        typical += fmin(tt_suspects_state(all, TT_FRAME_UNSAMPLED)->times.typical +
                            tt_suspects_state(all, TT_FRAME_BLOCKED)->times.typical,
                        SHORTEST_WAIT);
    if (times->slow < UNUSUAL_RATIO * typical)
        return false;
    if (suspect->frame->kind == TT_FRAME_FUNCTION && times->sampled > 0)
        return samples_support(slow, times, typical, whole, is_holders);
    return is_holders || is_beyond_stalls(slow, all, suspect, typical, whole);
}

bool tt_suspect_is_mere_caller(const struct tt_slow *slow, const struct tt_suspect *suspect) {
    const struct tt_frame *all = slow->profile.frames.items;
    if (suspect->frame->kind != TT_FRAME_FUNCTION || suspect->own_slow >= MOST * suspect->times.slow)
        return false;
    if (all->times.typical_samples > 0)
        return suspect->times.typical_samples >= NEARLY_ALL * all->times.typical_samples;
    const struct tt_frame *outer = &all[suspect->frame->parent];
    while (outer->kind == TT_FRAME_FUNCTION && outer->function->is_system)
        outer = &all[outer->parent];
    return outer->kind != TT_FRAME_FUNCTION;
}

static bool holds_most(struct tt_slow *slow, double excess) {
    slow->doubt_share = fmin(excess / (slow->slow - slow->typical), 1);
    return slow->doubt_share >= MOST;
}

static enum tt_doubt find_doubt(struct tt_slow *slow) {
    const struct tt_profile *profile = &slow->profile;
    const tt_suspects *all = &slow->suspects;
    if (holds_most(slow, tt_suspects_state(all, TT_FRAME_SAMPLER)->times.slow))
        return TT_DOUBT_SAMPLER;
    if (holds_most(slow, tt_suspect_excess(tt_suspects_state(all, TT_FRAME_UNKNOWN))))
        return TT_DOUBT_DROPPED;
    if (holds_most(slow, tt_suspect_excess(tt_suspects_state(all, TT_FRAME_BLOCKED))))
        return TT_DOUBT_BLOCKED;
    double running = 0, unsampled = tt_suspect_excess(tt_suspects_state(all, TT_FRAME_UNSAMPLED));
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].frame->kind == TT_FRAME_FUNCTION)
            running += all->items[i].own_slow - all->items[i].own_typical;
    if (!holds_most(slow, running + unsampled))
        return TT_DOUBT_NONE;
    if (!profile->has_samples)
        return TT_DOUBT_NOT_SAMPLED;
    if (!profile->sample_period ||
        (running + unsampled) * (double)slow->slow_count < ENOUGH_SAMPLES * profile->sample_period)
        return TT_DOUBT_FEW_SAMPLES;
    return holds_most(slow, unsampled) ? TT_DOUBT_UNSAMPLED : TT_DOUBT_NONE;
}

void tt_evidence_explain_doubt(struct tt_slow *slow) {
    slow->doubt = slow->profile.has_samples || slow->profile.has_waits ? find_doubt(slow) : TT_DOUBT_NONE;
}
