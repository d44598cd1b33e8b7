#include "analyze/suspects.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analyze/tree.h"

struct identity {
    uintptr_t kind, what, object, caller;
};

struct job {
    const struct tt_frame *all;
    enum tt_wait_grouping grouping;
    tt_suspects *suspects;
    struct tt_intern identities; /* by suspect */
    TT_ARRAY(uint32_t) open;     /* by suspect: how many of its frames the walk is inside */
};

static struct identity identity_of(const struct tt_frame *frame, enum tt_wait_grouping grouping) {
    struct identity id = {frame->kind,
                          .what = frame->function ? (uintptr_t)frame->function : (uintptr_t)frame->name};
    if (frame->kind != TT_FRAME_WAIT)
        return id;
    if (grouping & TT_BY_OBJECT)
        id.object = (uintptr_t)frame->wait.object;
    if (grouping & TT_BY_CALLER && frame->stack)
        id.caller = (uintptr_t)frame->stack->function;
    return id;
}

bool tt_frames_are_one_suspect(const struct tt_frame *a, const struct tt_frame *b,
                               enum tt_wait_grouping grouping) {
    struct identity first = identity_of(a, grouping), second = identity_of(b, grouping);
    return memcmp(&first, &second, sizeof first) == 0;
}

static int number_of(struct job *job, const struct tt_frame *frame) {
    struct identity id = identity_of(frame, job->grouping);
    return tt_intern_add(&job->identities, &id, sizeof id);
}

/* Time in the system's functions is the own time of the program's function that called them. */
static void take_from_owner(struct job *job, const struct tt_frame *root, const struct tt_frame *frame) {
    const struct tt_frame *owner = &job->all[frame->parent];
    while (owner != root && !tt_frame_is_programs(owner))
        owner = &job->all[owner->parent];
    if (owner == root)
        return;
    struct tt_suspect *suspect = &job->suspects->items[number_of(job, owner)];
    suspect->own_typical -= frame->times.typical;
    suspect->own_slow -= frame->times.slow;
}

static int enter(struct job *job, const struct tt_frame *root, const struct tt_frame *frame) {
    int number = number_of(job, frame);
    struct tt_suspect *suspect = number < 0 ? NULL : tt_array_at(job->suspects, number);
    if (!suspect || !tt_array_extend(&job->open, (size_t)number + 1))
        return -ENOMEM;
    if (!job->open.items[number]++)
        tt_frame_times_add(&suspect->times, &frame->times);
    if (!suspect->frame || frame->times.slow > suspect->frame->times.slow)
        suspect->frame = frame;
    if (frame->kind == TT_FRAME_FUNCTION && frame->function->is_system)
        return 0;
    suspect->own_typical += frame->times.typical;
    suspect->own_slow += frame->times.slow;
    take_from_owner(job, root, frame);
    return 0;
}

static int add_holders(tt_frame_list *holders, const struct tt_frame *all, const struct tt_frame *wait) {
    for (uint32_t child = wait->first_child; holders && child; child = all[child].next_sibling) {
        const struct tt_frame **holder = tt_array_push(holders);
        if (!holder)
            return -ENOMEM;
        *holder = &all[child];
    }
    return 0;
}

static int walk(struct job *job, tt_frame_list *holders, const struct tt_frame *root) {
    const struct tt_frame *frame = root->first_child ? &job->all[root->first_child] : root;
    while (frame != root) {
        bool is_wait = frame->kind == TT_FRAME_WAIT;
        if (enter(job, root, frame) || (is_wait && add_holders(holders, job->all, frame)))
            return -ENOMEM;
        if (frame->first_child && !is_wait) {
            frame = &job->all[frame->first_child];
            continue;
        }
        for (; frame != root; frame = &job->all[frame->parent]) {
            job->open.items[number_of(job, frame)]--;
            if (frame->next_sibling) {
                frame = &job->all[frame->next_sibling];
                break;
            }
        }
    }
    return 0;
}

static int compare_suspects(const void *left, const void *right) {
    const struct tt_suspect *a = left, *b = right;
    if (tt_suspect_excess(a) != tt_suspect_excess(b))
        return tt_suspect_excess(a) > tt_suspect_excess(b) ? -1 : 1;
    return (a->frame < b->frame) - (a->frame > b->frame);
}

int tt_suspects_gather(tt_suspects *suspects, tt_frame_list *holders, const struct tt_profile *profile,
                       const tt_frame_list *roots, enum tt_wait_grouping grouping) {
    struct job job = {profile->frames.items, grouping, .suspects = suspects};
    int status = 0;
    suspects->count = 0;
    if (holders)
        holders->count = 0;
    for (size_t i = 0; !status && i < roots->count; i++)
        status = walk(&job, holders, roots->items[i]);
    if (!status && suspects->count)
        qsort(suspects->items, suspects->count, sizeof *suspects->items, compare_suspects);
    tt_intern_free(&job.identities);
    free(job.open.items);
    return status;
}

const struct tt_suspect *tt_suspects_state(const tt_suspects *all, enum tt_frame_kind kind) {
    static const struct tt_suspect none;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].frame->kind == kind)
            return &all->items[i];
    return &none;
}
