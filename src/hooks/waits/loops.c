#include "waits/loops.h"

/* A loop is believed once it has turned twice. The other two are how many lesser polls in a row displace it,
 * before and after that. */
enum { BELIEVED = 3, PATIENCE_AT_FIRST = 8, PATIENCE = 1000 };

enum tt_poll_role tt_loop_judge(struct tt_loop *loop, struct tt_poll poll) {
    const struct tt_poll *known = &loop->poll;
    bool is_epoll = poll.epoll_fd >= 0, was_epoll = known->epoll_fd >= 0,
         is_believed = loop->calls >= BELIEVED;
    if (tt_loop_knows(loop, poll))
        poll.top = known->top;
    bool is_level = poll.top == known->top;
    bool is_peer = poll.caller == known->caller || poll.has_one_descriptor == known->has_one_descriptor;
    bool is_alike = poll.frame == known->frame || (is_level && is_peer);
    bool is_same = is_epoll ? poll.epoll_fd == known->epoll_fd : !was_epoll && is_alike;
    if (loop->calls && is_same) {
        loop->poll = poll;
        loop->calls += !is_believed;
        loop->others = 0;
        return TT_POLL_ENDS_TURN;
    }
    bool is_outer = is_level ? !poll.has_one_descriptor && !was_epoll : poll.top > known->top;
    bool is_greater = is_epoll == was_epoll ? is_outer : is_epoll && (is_outer || !is_believed);
    if (loop->calls && !is_greater && ++loop->others < (is_believed ? PATIENCE : PATIENCE_AT_FIRST))
        return TT_POLL_WAITS;
    *loop = (struct tt_loop){poll, .calls = 1};
    return TT_POLL_STARTS_LOOP;
}
