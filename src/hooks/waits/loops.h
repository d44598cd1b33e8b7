/* Tells the poll of a thread's event loop from one that a handler makes to wait for a reply.
 *
 * The loop's poll is the outermost on the stack, and an epoll call before any other. A poll that was made
 * once at the start may look like that too, so a lesser one takes its place if the first is not seen for a
 * while. Polls whose callers are equally deep all belong to the loop, unless only one has several
 * descriptors.
 */
#ifndef TT_WAITS_LOOPS_H
#define TT_WAITS_LOOPS_H

#include <stdbool.h>
#include <stdint.h>

struct tt_poll {
    uintptr_t frame; /* where the stack was; it grows down */
    int epoll_fd;    /* or -1 */
    /* Where its caller's frame begins. An array of descriptors in that frame makes the call no deeper. */
    uintptr_t top;
    bool has_one_descriptor;
    uintptr_t caller;
};

/* Zeroed, it has seen no poll. */
struct tt_loop {
    struct tt_poll poll;
    uint32_t calls;  /* of that, up to a limit */
    uint32_t others; /* since its last */
};

enum tt_poll_role {
    TT_POLL_WAITS,
    TT_POLL_ENDS_TURN,
    TT_POLL_STARTS_LOOP, /* what came before it was no turn */
};

/* If so, the poll's `top` is not needed. */
static inline bool tt_loop_knows(const struct tt_loop *loop, struct tt_poll poll) {
    return loop->calls && poll.frame == loop->poll.frame && poll.epoll_fd == loop->poll.epoll_fd;
}

enum tt_poll_role tt_loop_judge(struct tt_loop *loop, struct tt_poll poll);

#endif
