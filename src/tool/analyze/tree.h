/* Builds a profile's tree. Frames are found or added by their parent and by what they are, and hold only
 * their own time until the tree is finished.
 *
 * A call that gives a frame gives the parent instead once the tree is full or memory has run out. */
#ifndef TT_ANALYZE_TREE_H
#define TT_ANALYZE_TREE_H

#include "analyze/profile.h"
#include "base/intern.h"
#include "base/map.h"

enum { TT_MOST_FRAMES = 500000 };

/* Zeroed, it is closed. */
struct tt_tree {
    struct tt_profile *profile;
    struct tt_intern ids;        /* by frame */
    struct tt_map stacks, paths; /* a frame and what was put under it -> the innermost frame + 1 */
    bool is_full;
    int status;
};

/* Adds the root. */
void tt_tree_open(struct tt_tree *tree, struct tt_profile *profile);

static inline struct tt_frame *tt_tree_at(const struct tt_tree *tree, uint32_t frame) {
    return &tree->profile->frames.items[frame];
}

/* For the kinds that have no children. */
uint32_t tt_tree_leaf(struct tt_tree *tree, uint32_t parent, enum tt_frame_kind kind);

/* `name` must last as long as the profile, and be the same pointer for the same text. */
uint32_t tt_tree_span(struct tt_tree *tree, uint32_t parent, const struct tt_site *site, const char *name);

/* Repeats under `parent` the spans that lead from the root to `path`. */
uint32_t tt_tree_path(struct tt_tree *tree, uint32_t parent, uint32_t path);

/* Under a traced function's span, only the part of the stack inside that function is added. */
uint32_t tt_tree_stack(struct tt_tree *tree, uint32_t parent, const struct tt_stack *stack);

uint32_t tt_tree_wait(struct tt_tree *tree, uint32_t parent, const struct tt_stack *stack,
                      const struct tt_wait *wait);
uint32_t tt_tree_thread(struct tt_tree *tree, uint32_t parent, const struct tt_thread *thread);

/* Adds times up towards the root, drops the frames that have none, and links the rest. Returns 0 or -ENOMEM.
 */
int tt_tree_finish(struct tt_tree *tree);

void tt_tree_close(struct tt_tree *tree);

void tt_frame_times_add(struct tt_frame_times *sum, const struct tt_frame_times *part);

#endif
