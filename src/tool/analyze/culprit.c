#include "analyze/culprit.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyze/evidence.h"
#include "analyze/suspects.h"

#define MOST 0.5
#define NEARLY_ALL 0.8
#define LEAST_REST 0.05 /* of the time, beside preemption, that is worth explaining */

/* The search for one link. */
struct job {
    struct tt_slow *slow;
    tt_frame_list roots, holders;
    tt_suspects suspects;
    enum tt_wait_grouping grouping; /* of those */
    double total;                   /* the excess, or the wait before */
    double whole;                   /* the part of that to be explained */
    int step;                       /* that it is the excess of, or -1 */
    bool is_holders;
    int status;
};

static void gather(struct job *job, enum tt_wait_grouping grouping) {
    job->grouping = grouping;
    if (!job->status)
        job->status =
            tt_suspects_gather(&job->suspects, &job->holders, &job->slow->profile, &job->roots, grouping);
    job->suspects.count = job->status ? 0 : job->suspects.count;
}

static bool is_supported(const struct job *job, const struct tt_suspect *suspect) {
    return (job->step < 0 || suspect->times.in_step[job->step] >= MOST * job->whole) &&
           tt_evidence_supports(job->slow, &job->suspects, suspect, job->whole, job->is_holders);
}

static const struct tt_suspect *find_wait(struct job *job) {
    static const enum tt_wait_grouping groupings[] = {TT_BY_BOTH, TT_BY_CALLER, TT_BY_OBJECT};
    for (size_t i = 0; i < TT_COUNT(groupings); i++) {
        gather(job, groupings[i]);
        for (size_t j = 0; j < job->suspects.count; j++)
            if (job->suspects.items[j].frame->kind == TT_FRAME_WAIT &&
                is_supported(job, &job->suspects.items[j]))
                return &job->suspects.items[j];
    }
    return NULL;
}

/* Any two that hold most of the time share a stack, where the inner has less time. A helper that others call
 * too has more than its caller, which is then the better answer. */
static bool is_deeper(const struct tt_suspect *a, const struct tt_suspect *b) {
    bool is_tie = fabs(a->times.slow - b->times.slow) <= 1e-9 * b->times.slow;
    return is_tie ? a->frame->depth > b->frame->depth : a->times.slow < b->times.slow;
}

static const struct tt_suspect *find_code(const struct job *job) {
    const struct tt_suspect *best = NULL;
    for (size_t i = 0; i < job->suspects.count; i++) {
        const struct tt_suspect *suspect = &job->suspects.items[i];
        if (tt_frame_is_programs(suspect->frame) && !suspect->frame->is_around &&
            (!best || is_deeper(suspect, best)) && is_supported(job, suspect))
            best = suspect;
    }
    return best && !job->is_holders && tt_suspect_is_mere_caller(job->slow, best) ? NULL : best;
}

static double share_of(const struct job *job, const struct tt_suspect *suspect) {
    return fmin((job->is_holders ? suspect->times.slow : tt_suspect_excess(suspect)) / job->total, 1);
}

/* The frame's suspect, if that holds most of the time. */
static const struct tt_suspect *holding_most(const struct job *job, const struct tt_frame *frame) {
    for (size_t i = 0; i < job->suspects.count; i++) {
        const struct tt_suspect *suspect = &job->suspects.items[i];
        if (tt_frames_are_one_suspect(suspect->frame, frame, job->grouping))
            return suspect->times.slow >= MOST * job->whole ? suspect : NULL;
    }
    return NULL;
}

static void describe_surroundings(const struct job *job, struct tt_cause *cause) {
    const struct tt_frame *all = job->slow->profile.frames.items, *frame = cause->suspect.frame;
    for (const struct tt_frame *outer = &all[frame->parent];
         outer->kind != TT_FRAME_ROOT && outer->kind != TT_FRAME_THREAD; outer = &all[outer->parent]) {
        bool is_code = outer->kind == TT_FRAME_FUNCTION || tt_frame_is_traced_function(outer);
        bool is_wanted = is_code ? !cause->caller && !strstr(outer->name, "+0x") : !cause->span;
        const struct tt_suspect *suspect =
            is_wanted && tt_frame_is_programs(outer) ? holding_most(job, outer) : NULL;
        if (suspect)
            *(is_code ? &cause->caller : &cause->span) = outer;
        if (suspect && is_code)
            cause->caller_share = share_of(job, suspect);
    }
}

static const struct tt_frame *find_callee(const struct job *job, const struct tt_suspect *caller) {
    const struct tt_frame *all = job->slow->profile.frames.items;
    for (size_t i = 0; i < job->suspects.count; i++) {
        const struct tt_frame *frame = job->suspects.items[i].frame;
        if (frame->kind == TT_FRAME_FUNCTION && frame->function->is_system &&
            tt_suspect_excess(&job->suspects.items[i]) >= MOST * caller->times.slow &&
            tt_frames_are_one_suspect(&all[frame->parent], caller->frame, job->grouping))
            return frame;
    }
    return NULL;
}

static bool find_in_whole(struct job *job, struct tt_cause *cause) {
    const struct tt_suspect *suspect = find_wait(job);
    suspect = suspect ? suspect : find_code(job);
    if (!suspect)
        return false;
    cause->suspect = *suspect;
    cause->share = share_of(job, suspect);
    cause->has_one_caller = job->grouping & TT_BY_CALLER;
    cause->has_one_object = job->grouping & TT_BY_OBJECT;
    cause->callee = find_callee(job, suspect);
    describe_surroundings(job, cause);
    return true;
}

/* On a crowded machine long work is also preempted for long, so the work may still be the root of it. */
static bool find_link(struct job *job, struct tt_cause *cause) {
    job->whole = job->total;
    if (find_in_whole(job, cause))
        return true;
    struct tt_suspect preempted = *tt_suspects_state(&job->suspects, TT_FRAME_PREEMPTED);
    double share = share_of(job, &preempted);
    job->whole = job->total * (1 - share);
    if (share > 0 && share <= 1 - LEAST_REST && find_in_whole(job, cause)) {
        cause->preempted = share;
        return true;
    }
    if (!job->is_holders || share < MOST)
        return false;
    cause->suspect = preempted;
    cause->share = share;
    return true;
}

static double time_of(const struct job *job, const struct tt_thread *thread, enum tt_company company) {
    double time = 0;
    for (size_t i = 0; i < job->roots.count; i++) {
        const struct tt_thread *other = job->roots.items[i]->thread;
        if (other == thread || company == TT_WITH_OTHERS ||
            (company == TT_WITH_NAMESAKES && *thread->name && tt_threads_are_alike(thread, other)))
            time += job->roots.items[i]->times.slow;
    }
    return time;
}

/* Makes the threads that the wait was for the roots of the next search, if they are known for most of it. */
static bool turn_to_holders(struct job *job, const struct tt_suspect *wait, struct tt_cause *next) {
    const struct tt_frame *most = NULL;
    job->roots.count = 0;
    for (size_t i = 0; i < job->holders.count; i++) {
        const struct tt_frame *holder = job->holders.items[i];
        if (!tt_frames_are_one_suspect(&job->slow->profile.frames.items[holder->parent], wait->frame,
                                       job->grouping))
            continue;
        if (!tt_array_push(&job->roots)) {
            job->status = -ENOMEM;
            return false;
        }
        job->roots.items[job->roots.count - 1] = holder;
        most = !most || holder->times.slow > most->times.slow ? holder : most;
    }
    double known = time_of(job, NULL, TT_WITH_OTHERS);
    if (!most || known < MOST * wait->times.slow)
        return false;
    *next = (struct tt_cause){.thread = most->thread};
    while (time_of(job, next->thread, next->company) < NEARLY_ALL * known)
        next->company++;
    job->total = wait->times.slow;
    job->is_holders = true;
    job->step = -1;
    return true;
}

/* If nothing explains the whole excess, something may still explain the step that holds most of it. */
static void find_chain(struct job *job) {
    struct tt_slow *slow = job->slow;
    struct tt_cause *cause = slow->causes;
    if (!find_link(job, cause)) {
        job->step = 0;
        job->whole = slow->steps.items[0].excess;
        if (slow->verdict != TT_SLOW_STEP || !find_in_whole(job, cause))
            return;
    }
    for (slow->cause_count = 1; slow->cause_count < TT_COUNT(slow->causes); slow->cause_count++, cause++) {
        if (!cause->suspect.frame || !turn_to_holders(job, &cause->suspect, cause + 1))
            return;
        find_link(job, cause + 1);
    }
}

/* A step says as much as a span that someone named, and more exactly. The only step of a turn says nothing.
 */
static void revise_verdict(struct tt_slow *slow) {
    const struct tt_frame *frame = slow->causes[0].suspect.frame;
    if (slow->verdict == TT_SLOW_PREEMPTED)
        return;
    if (slow->verdict == TT_SLOW_STEP && frame && frame->kind == TT_FRAME_SPAN &&
        !tt_frame_is_traced_function(frame))
        slow->cause_count = 0;
    if (slow->cause_count) {
        slow->verdict = slow->causes[0].preempted >= MOST ? TT_SLOW_PREEMPTED : TT_SLOW_INSIDE;
        return;
    }
    tt_evidence_explain_doubt(slow);
    if ((slow->steps.count == 1 || slow->verdict == TT_SLOW_LIKE_STALLS) &&
        (slow->profile.has_samples || slow->profile.has_waits))
        slow->verdict = TT_SLOW_UNEXPLAINED;
}

int tt_find_culprit(struct tt_slow *slow) {
    struct job job = {slow, .total = slow->slow - slow->typical, .step = -1};
    if (!tt_array_push(&job.roots))
        return -ENOMEM;
    job.roots.items[0] = slow->profile.frames.items;
    job.status = tt_suspects_gather(&slow->suspects, NULL, &slow->profile, &job.roots, TT_BY_BOTH);
    if (!job.status && slow->verdict >= TT_SLOW_ORDINARY) {
        find_chain(&job);
        revise_verdict(slow);
    }
    free(job.roots.items);
    free(job.holders.items);
    free(job.suspects.items);
    return job.status;
}
