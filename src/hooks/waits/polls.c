/* poll, select and epoll. A turn of an event loop runs from the return of its poll to the next call. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "runtime/keeping.h"
#include "waits/loops.h"
#include "waits/unwind.h"
#include "waits/waiter.h"
#include "waits/waiting.h"

static __thread struct {
    struct tt_loop loop;
    uint64_t turn_start; /* or 0 */
    uint64_t pool_id;    /* that has its begin */
} self;

static uint64_t mark_turn(const struct tt_waiter *waiter, uint32_t flags) {
    struct tt_turn_record record = {TimeTraceClock_now(), flags};
    uint32_t words[TT_WORDS_OF(record)];
    __builtin_memcpy(words, &record, sizeof record);
    tt_waiter_write(waiter, TT_RECORD_TURN, words, TT_WORDS_OF(record));
    return record.ticks;
}

static void end_turn(void) {
    struct tt_waiter waiter;
    if (!self.turn_start || !tt_waiter_enter(&waiter))
        return;
    if (waiter.pool->id == self.pool_id) {
        uint64_t end = mark_turn(&waiter, 0);
        if (!tt_waiter_follows_program())
            tt_keeping_offer_request(self.turn_start, end);
    }
    tt_waiter_leave(&waiter);
}

static void begin_turn(void) {
    struct tt_waiter waiter;
    if (!tt_waiter_enter(&waiter))
        return;
    self.pool_id = waiter.pool->id;
    self.turn_start = mark_turn(&waiter, TT_TURN_BEGINS);
    tt_waiter_leave(&waiter);
}

__attribute__((noinline)) static uintptr_t find_top(uintptr_t caller, uintptr_t frame) {
    struct tt_waiter waiter;
    struct tt_callers callers;
    if (!tt_waiter_enter(&waiter))
        return frame;
    tt_unwind(&callers, caller, 2);
    tt_waiter_leave(&waiter);
    return callers.count == 2 ? callers.last_stack_pointer : frame;
}

static enum tt_poll_role judge(const struct tt_waiting *waiting, struct tt_poll poll) {
    if (waiting->options & TT_WAITING_SLEEPS)
        return TT_POLL_WAITS;
    poll.caller = waiting->caller;
    if (!tt_loop_knows(&self.loop, poll))
        poll.top = find_top(waiting->caller, poll.frame);
    return tt_loop_judge(&self.loop, poll);
}

static void before(struct tt_waiting *waiting, struct tt_poll poll) {
    enum tt_poll_role role = judge(waiting, poll);
    if (role == TT_POLL_ENDS_TURN)
        end_turn();
    if (role != TT_POLL_WAITS) {
        self.turn_start = 0;
        waiting->options = TT_WAITING_IDLE;
    }
    tt_waiting_begin(waiting);
}

static void after(struct tt_waiting *waiting) {
    tt_waiting_end(waiting, true);
    if (waiting->options & TT_WAITING_IDLE)
        begin_turn();
}

/* `fd` is the one descriptor that is polled, or negative. */
static unsigned options_for(bool is_empty, int fd) {
    return is_empty ? TT_WAITING_SLEEPS : fd >= 0 ? TT_WAITING_HAS_FD : 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define WRAP_ANY_POLL(name, parameters, arguments, epoll_fd, is_empty, has_one, only_fd)    \
    TT_EXPORTED int name parameters {                                                       \
        struct tt_waiting waiting = TT_WAITING(name, .options = options_for(is_empty, -1)); \
        before(&waiting, (struct tt_poll){(uintptr_t)__builtin_frame_address(0), epoll_fd,  \
                                          .has_one_descriptor = has_one});                  \
        int result = TT_NEXT(name) arguments;                                               \
        if (result >= 0 && !waiting.options) {                                              \
            waiting.fd = only_fd;                                                           \
            waiting.options = options_for(false, waiting.fd);                               \
        }                                                                                   \
        after(&waiting);                                                                    \
        return result;                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* The descriptors are read only once the kernel has accepted their address. */
#define WRAP_POLL(name, parameters, arguments) \
    WRAP_ANY_POLL(name, parameters, arguments, -1, !count, count == 1, count == 1 ? fds->fd : -1)
#define WRAP_SELECT(name, parameters, arguments) \
    WRAP_ANY_POLL(name, parameters, arguments, -1, !count || !(reads || writes || faults), false, -1)
#define WRAP_EPOLL(name, parameters, arguments) \
    WRAP_ANY_POLL(name, parameters, arguments, fd, false, false, -1)

/* What _FORTIFY_SOURCE turns the first two into. */
int __poll_chk(struct pollfd *fds, nfds_t count, int timeout, size_t room);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask,
                size_t room);

WRAP_POLL(poll, (struct pollfd * fds, nfds_t count, int timeout), (fds, count, timeout))
WRAP_POLL(ppoll, (struct pollfd * fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
          (fds, count, timeout, mask))
WRAP_POLL(__poll_chk, (struct pollfd * fds, nfds_t count, int timeout, size_t room),
          (fds, count, timeout, room))
WRAP_POLL(__ppoll_chk,
          (struct pollfd * fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask,
           size_t room),
          (fds, count, timeout, mask, room))

WRAP_SELECT(select, (int count, fd_set *reads, fd_set *writes, fd_set *faults, struct timeval *timeout),
            (count, reads, writes, faults, timeout))
WRAP_SELECT(pselect,
            (int count, fd_set *reads, fd_set *writes, fd_set *faults, const struct timespec *timeout,
             const sigset_t *mask),
            (count, reads, writes, faults, timeout, mask))

WRAP_EPOLL(epoll_wait, (int fd, struct epoll_event *events, int most, int timeout),
           (fd, events, most, timeout))
WRAP_EPOLL(epoll_pwait, (int fd, struct epoll_event *events, int most, int timeout, const sigset_t *mask),
           (fd, events, most, timeout, mask))
#if __GLIBC_PREREQ(2, 35)
WRAP_EPOLL(epoll_pwait2,
           (int fd, struct epoll_event *events, int most, const struct timespec *timeout,
            const sigset_t *mask),
           (fd, events, most, timeout, mask))
#endif
