#include "waits/waiting.h"

#include <string.h>

#include "waits/descriptors.h"
#include "waits/handoffs.h"
#include "waits/modules.h"
#include "waits/waiter.h"

#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

static enum tt_wait_kind kind_of(const struct tt_waiting *waiting) {
    return waiting->options & TT_WAITING_SLEEPS ? TT_WAIT_SLEEP : tt_wrapped_calls[waiting->call].kind;
}

static uint32_t find_site(const struct tt_waiter *waiter, const struct tt_waiting *waiting, bool with_stack) {
    struct tt_callers callers;
    if (with_stack)
        tt_unwind(&callers, waiting->caller, TT_WAIT_MOST_FRAMES);
    else
        tt_callers_set(&callers, waiting->caller);
    return tt_registry_site(waiter->registry, waiting->call, kind_of(waiting), &callers);
}

static uint64_t identify_object(const struct tt_waiter *waiter, const struct tt_waiting *waiting) {
    uint64_t location = waiting->object ? tt_modules_locate(waiter->pool, (uintptr_t)waiting->object) : 0;
    return location ? TT_WAIT_LOCATED | location : (uintptr_t)waiting->object;
}

static void post_wait(const struct tt_waiter *waiter, struct tt_waiting *waiting) {
    struct tt_waiting_record *post = waiter->post;
    if (post) {
        STORE(post->from, 0);
        STORE(post->object, waiting->identity);
        STORE(post->site, waiting->site);
        STORE(post->other, waiting->other);
        STORE(post->flags, waiting->options & TT_WAITING_IDLE ? TT_WAIT_IDLE : 0);
        STORE(post->fd, waiting->options & TT_WAITING_HAS_FD ? waiting->fd : -1);
    }
    waiting->from = TimeTraceClock_now();
    /* Pairs with the acquire of whoever reads the post, from another process. */
    if (post)
        __atomic_store_n(&post->from, waiting->from, __ATOMIC_RELEASE);
}

void tt_waiting_begin(struct tt_waiting *waiting) {
    struct tt_waiter waiter;
    if (!tt_waiter_enter(&waiter)) {
        waiting->from = tt_waiter_is_interrupted() ? TimeTraceClock_now() : 0;
        return;
    }
    if (waiting->object)
        tt_handoff_count_waiters(waiting->object, 1);
    if (waiting->other)
        tt_registry_mention(waiter.registry, waiting->other);
    waiting->pool_id = waiter.pool->id;
    waiting->site = find_site(&waiter, waiting, waiting->options & TT_WAITING_BLOCKS);
    waiting->identity = identify_object(&waiter, waiting);
    post_wait(&waiter, waiting);
    tt_waiter_leave(&waiter);
}

static struct tt_handoff find_other(const struct tt_waiting *waiting, uint64_t to, bool was_woken) {
    struct tt_handoff found = {0};
    if (waiting->object && kind_of(waiting) == TT_WAIT_LOCK)
        found = tt_handoff_find_holder(waiting->object, waiting->from, to);
    else if (waiting->object && was_woken)
        found = tt_handoff_find_waker(waiting->object, waiting->from, to);
    return found.tid ? found : (struct tt_handoff){.tid = waiting->other};
}

__attribute__((noinline)) static void record(const struct tt_waiter *waiter, const struct tt_waiting *waiting,
                                             uint64_t to, bool was_woken) {
    bool is_idle = waiting->options & TT_WAITING_IDLE;
    bool has_its_site = waiting->options & TT_WAITING_BLOCKS || is_idle;
    struct tt_handoff other = find_other(waiting, to, was_woken);
    uint32_t aftermath = (uint32_t)(other.ticks_left * TT_WAIT_AFTERMATH_PARTS / (to - waiting->from + 1));
    struct tt_wait_record wait = {.from = waiting->from,
                                  .to = to,
                                  .object = waiting->identity,
                                  .site = has_its_site ? waiting->site : find_site(waiter, waiting, true),
                                  .other = other.tid,
                                  .flags = (is_idle ? TT_WAIT_IDLE : 0) |
                                           (other.has_others ? TT_WAIT_HAS_OTHERS : 0) |
                                           aftermath << TT_WAIT_AFTERMATH_SHIFT};
    uint32_t words[TT_WAIT_MOST_WORDS];
    char *name = mempcpy(words, &wait, sizeof wait);
    size_t length = waiting->options & TT_WAITING_HAS_FD ? tt_descriptor_name(waiting->fd, name) : 0;
    memset(name + length, 0, TT_WAIT_MOST_TEXT + 1 - length);
    if (wait.site)
        tt_waiter_write(waiter, TT_RECORD_WAIT, words, tt_words_for(sizeof wait + length + !!length));
    else
        tt_waiter_drop(waiter);
}

void tt_waiting_end(struct tt_waiting *waiting, bool was_woken) {
    if (!waiting->from)
        return;
    struct tt_waiter waiter;
    uint64_t to = TimeTraceClock_now();
    if (!waiting->pool_id) {
        tt_waiter_note_missed(kind_of(waiting), to - waiting->from);
        return;
    }
    if (waiting->object)
        tt_handoff_count_waiters(waiting->object, -1);
    if (!tt_waiter_enter(&waiter))
        return;
    if (waiter.post)
        STORE(waiter.post->from, 0);
    /* In the child of a signal handler's fork, the site is the parent's. */
    bool is_long =
        (int64_t)(to - waiting->from) >= (int64_t)tt_registry_shortest(waiter.registry, kind_of(waiting));
    if (is_long && waiter.pool->id == waiting->pool_id)
        record(&waiter, waiting, to, was_woken);
    tt_waiter_leave(&waiter);
}
