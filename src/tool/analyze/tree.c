#include "analyze/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* `first` and `second` tell it from its siblings of the same kind, as does a wait's line. */
static uint32_t find(struct tt_tree *tree, const struct tt_frame *wanted, const void *first,
                     const void *second) {
    const uintptr_t id[] = {wanted->parent, wanted->kind, (uintptr_t)first, (uintptr_t)second,
                            wanted->kind == TT_FRAME_WAIT ? (uintptr_t)wanted->stack : 0};
    int known = tt_intern_find(&tree->ids, id, sizeof id);
    if (known >= 0)
        return (uint32_t)known;
    tree->is_full |= tree->ids.keys.count == TT_MOST_FRAMES;
    if (tree->is_full || tree->status)
        return wanted->parent;
    struct tt_frame *frame = tt_array_push(&tree->profile->frames);
    int place = frame ? tt_intern_add(&tree->ids, id, sizeof id) : -ENOMEM;
    if (place < 0) {
        tree->status = -ENOMEM;
        return wanted->parent;
    }
    *frame = *wanted;
    frame->depth = place ? tt_tree_at(tree, frame->parent)->depth + 1 : 0;
    return (uint32_t)place;
}

void tt_tree_open(struct tt_tree *tree, struct tt_profile *profile) {
    *tree = (struct tt_tree){.profile = profile};
    tt_tree_leaf(tree, 0, TT_FRAME_ROOT);
}

uint32_t tt_tree_leaf(struct tt_tree *tree, uint32_t parent, enum tt_frame_kind kind) {
    static const char *const names[] = {
        [TT_FRAME_ROOT] = "(request)",           [TT_FRAME_PREEMPTED] = "(preempted)",
        [TT_FRAME_BLOCKED] = "(blocked)",        [TT_FRAME_QUEUE] = "(queue)",
        [TT_FRAME_UNSAMPLED] = "(in no sample)", [TT_FRAME_SAMPLER] = "(being sampled)",
        [TT_FRAME_UNKNOWN] = "(dropped)"};
    return find(tree, &(struct tt_frame){kind, names[kind], .parent = parent}, NULL, NULL);
}

uint32_t tt_tree_span(struct tt_tree *tree, uint32_t parent, const struct tt_site *site, const char *name) {
    return find(tree, &(struct tt_frame){TT_FRAME_SPAN, name, parent, .site = site}, name, NULL);
}

static uint64_t key_of(uint32_t parent, uint32_t index) {
    return (uint64_t)parent << 32 | index;
}

static uint32_t remember(struct tt_tree *tree, struct tt_map *map, uint64_t key, uint32_t frame) {
    if (tt_map_set(map, key, (uint64_t)frame + 1))
        tree->status = -ENOMEM;
    return frame;
}

// NOLINTNEXTLINE(misc-no-recursion): at most TT_EVENT_MAX_DEPTH deep
uint32_t tt_tree_path(struct tt_tree *tree, uint32_t parent, uint32_t path) {
    if (!parent || !path)
        return parent | path;
    uint64_t known = tt_map_get(&tree->paths, key_of(parent, path));
    if (known)
        return (uint32_t)known - 1;
    uint32_t outer = tt_tree_path(tree, parent, tt_tree_at(tree, path)->parent);
    const struct tt_frame *span = tt_tree_at(tree, path);
    return remember(tree, &tree->paths, key_of(parent, path),
                    tt_tree_span(tree, outer, span->site, span->name));
}

// NOLINTNEXTLINE(misc-no-recursion): at most TT_STACK_MAX_DEPTH deep
uint32_t tt_tree_stack(struct tt_tree *tree, uint32_t parent, const struct tt_stack *stack) {
    const struct tt_frame *span = tt_tree_at(tree, parent);
    if (!stack)
        return parent;
    uint64_t known = tt_map_get(&tree->stacks, key_of(parent, stack->index));
    if (known)
        return (uint32_t)known - 1;
    uint32_t frame = parent;
    if (!tt_frame_is_traced_function(span) || strcmp(span->name, stack->function->name) != 0) {
        const struct tt_frame function = {TT_FRAME_FUNCTION, stack->function->name,
                                          tt_tree_stack(tree, parent, stack->caller),
                                          .function = stack->function, .stack = stack};
        frame = find(tree, &function, stack->function, NULL);
    }
    return remember(tree, &tree->stacks, key_of(parent, stack->index), frame);
}

uint32_t tt_tree_wait(struct tt_tree *tree, uint32_t parent, const struct tt_stack *stack,
                      const struct tt_wait *wait) {
    struct tt_frame frame = {TT_FRAME_WAIT, wait->call, tt_tree_stack(tree, parent, stack), .stack = stack,
                             .wait = {.kind = wait->kind, .call = wait->call, .object = wait->object}};
    for (const struct tt_stack *caller = stack; caller && frame.stack->function->is_system;
         caller = caller->caller)
        frame.stack = caller->function->is_system ? frame.stack : caller;
    return find(tree, &frame, wait->call, wait->object);
}

uint32_t tt_tree_thread(struct tt_tree *tree, uint32_t parent, const struct tt_thread *thread) {
    return find(tree, &(struct tt_frame){TT_FRAME_THREAD, thread->label, parent, .thread = thread}, thread,
                NULL);
}

void tt_frame_times_add(struct tt_frame_times *sum, const struct tt_frame_times *part) {
    sum->typical += part->typical;
    sum->slow += part->slow;
    sum->sampled += part->sampled;
    sum->queued += part->queued;
    sum->blocked += part->blocked;
    sum->in_step[0] += part->in_step[0];
    sum->in_step[1] += part->in_step[1];
    sum->typical_samples += part->typical_samples;
    sum->slow_samples += part->slow_samples;
}

/* Quickest first, since each is then put at the head of its parent's list. */
static int compare_frames(const void *left, const void *right) {
    const struct tt_frame *a = *(struct tt_frame *const *)left, *b = *(struct tt_frame *const *)right;
    return a->times.slow != b->times.slow ? (a->times.slow < b->times.slow ? -1 : 1) : (a < b) - (a > b);
}

static int link_children(struct tt_profile *profile) {
    struct tt_frame *all = profile->frames.items;
    size_t count = profile->frames.count;
    struct tt_frame **sorted = calloc(count, sizeof(struct tt_frame *));
    if (!sorted)
        return tt_error_no_memory();
    for (size_t i = 0; i < count; i++)
        sorted[i] = &all[i];
    qsort(sorted + 1, count - 1, sizeof(struct tt_frame *), compare_frames);
    for (size_t i = 1; i < count; i++) {
        sorted[i]->next_sibling = all[sorted[i]->parent].first_child;
        all[sorted[i]->parent].first_child = (uint32_t)(sorted[i] - all);
    }
    free(sorted);
    return 0;
}

int tt_tree_finish(struct tt_tree *tree) {
    struct tt_frame *all = tree->profile->frames.items;
    size_t count = tree->profile->frames.count, kept = 1;
    uint32_t *places = tree->status ? NULL : calloc(count, sizeof *places);
    if (!places)
        return tt_error_no_memory();
    /* A holder's time is the wait's own, seen from the other side. */
    for (size_t i = count - 1; i > 0; i--)
        if (all[i].kind != TT_FRAME_THREAD)
            tt_frame_times_add(&all[all[i].parent].times, &all[i].times);
    for (size_t i = 1; i < count; i++) {
        if (!(all[i].times.typical > 0 || all[i].times.slow > 0))
            continue;
        all[i].parent = places[all[i].parent];
        places[i] = (uint32_t)kept;
        all[kept++] = all[i];
    }
    free(places);
    tree->profile->frames.count = kept;
    return link_children(tree->profile);
}

void tt_tree_close(struct tt_tree *tree) {
    tt_intern_free(&tree->ids);
    tt_map_free(&tree->stacks);
    tt_map_free(&tree->paths);
}
