#include "waits/waiter.h"

#include "base/peer.h"
#include "record/catalog.h"
#include "runtime/keeping.h"
#include "waits/handoffs.h"
#include "waits/modules.h"

/* Turns are many: this holds those of about a second of a busy server. */
enum { DEFAULT_RING_BLOCKS = 1024 };

static bool is_ready, follows_program, has_exit_key;
static pthread_key_t exit_key;

static __thread struct {
    uint64_t pool_id; /* that the next two are for */
    struct tt_registry *registry;
    struct tt_waiting_record *post;
    uint64_t introduced_in; /* the id of a pool */
    bool is_entered, has_noted_missed;
    uint32_t library_depth; /* inside any copy of it */
} self;

bool tt_is_companion = true;

static void give_post_back(void *unused) {
    (void)unused;
    tt_process_enter();
    struct tt_pool *pool = tt_process_pool();
    if (self.post && pool && pool->id == self.pool_id && tt_pool_is_ours(pool)) {
        __atomic_store_n(&self.post->from, 0, __ATOMIC_RELAXED);
        __atomic_store_n(&self.post->tid, 0, __ATOMIC_RELEASE);
    }
    self.post = NULL;
    tt_process_leave();
}

__attribute__((constructor)) static void start(void) {
    int saved_errno = errno;
    tt_next_look_up_all();
    tt_lifetime_start();
    if (!tt_process.has_ring_size)
        tt_ring_set_size(DEFAULT_RING_BLOCKS);
    /* Without a live file nobody could read what is recorded. */
    if (tt_process.live[0]) {
        tt_modules_start();
        has_exit_key = pthread_key_create(&exit_key, give_post_back) == 0;
        __atomic_store_n(&is_ready, true, __ATOMIC_RELEASE);
    }
    errno = saved_errno;
}

static bool may_record(void) {
    return __atomic_load_n(&is_ready, __ATOMIC_ACQUIRE) && !self.library_depth;
}

__attribute__((noinline)) static void join_pool(struct tt_pool *pool, const struct tt_thread_info *thread) {
    self.post = NULL;
    self.registry = tt_registry_of(pool);
    if (!self.registry)
        return;
    self.pool_id = pool->id;
    if (has_exit_key && (self.post = tt_registry_take_post(self.registry, thread->tid))) {
        __atomic_store_n(&self.post->thread, thread->number, __ATOMIC_RELAXED);
        pthread_setspecific(exit_key, &self);
    }
}

bool tt_waiter_enter(struct tt_waiter *waiter) {
    if (tt_process_depth || !may_record())
        return false;
    tt_call_start(&waiter->call, TT_CALL_ALWAYS);
    const struct tt_recorder *recorder = waiter->call.recorder;
    if (recorder && recorder->thread.pool->id != self.pool_id)
        join_pool(recorder->thread.pool, &recorder->thread);
    if (!recorder || !self.registry) {
        tt_call_end(&waiter->call);
        return false;
    }
    waiter->pool = recorder->thread.pool;
    waiter->registry = self.registry;
    waiter->post = self.post;
    self.is_entered = true;
    return true;
}

void tt_waiter_leave(const struct tt_waiter *waiter) {
    self.is_entered = false;
    tt_call_end(&waiter->call);
}

bool tt_waiter_is_interrupted(void) {
    return self.is_entered && may_record();
}

void tt_waiter_note_missed(enum tt_wait_kind kind, uint64_t ticks) {
    struct tt_pool *pool = tt_process_pool();
    if (self.has_noted_missed || !pool || pool->id != self.pool_id || !tt_pool_is_ours(pool) ||
        ticks < tt_registry_shortest(self.registry, kind))
        return;
    int saved_errno = errno;
    self.has_noted_missed = true;
    tt_catalog_add_text(
        pool, TT_RECORD_NOTE, TT_NOTE_LOSS,
        "some waits are missing: a signal handler interrupted their recorder, and then waited or "
        "jumped out");
    errno = saved_errno;
}

void tt_waiter_drop(const struct tt_waiter *waiter) {
    __atomic_fetch_add(&waiter->pool->info->dropped, 1, __ATOMIC_RELAXED);
}

void tt_waiter_write(const struct tt_waiter *waiter, enum tt_record_kind kind, const void *words,
                     uint32_t count) {
    if (!tt_ring_write_record(&waiter->call.recorder->rings[TT_RING_MAIN], 0, kind, words, count))
        tt_waiter_drop(waiter);
}

/* The kernel numbers a thread's CPU clock with the complement of its id, above three bits of type. */
uint32_t tt_waiter_tid_of(pthread_t thread) {
    clockid_t clock;
    return pthread_getcpuclockid(thread, &clock) ? 0 : ~(clock >> 3);
}

/* A thread that only ever makes others wait needs no ring. */
void tt_waiter_hand_off(const void *object, uint64_t since) {
    if (tt_process_depth || !may_record())
        return;
    int saved_errno = errno;
    uint32_t tid = tt_waiter_tid_of(pthread_self());
    tt_process_enter();
    struct tt_pool *pool = tt_process_pool();
    if (pool && pool->id != self.introduced_in && tt_pool_is_ours(pool) && tt_registry_of(pool)) {
        self.introduced_in = pool->id;
        tt_registry_introduce(tt_registry_of(pool), tid);
    }
    tt_process_leave();
    tt_handoff_note(object, tid, since, TimeTraceClock_now());
    errno = saved_errno;
}

bool tt_waiter_follows_program(void) {
    return __atomic_load_n(&follows_program, __ATOMIC_RELAXED);
}

static void count_depth(int more) {
    self.library_depth += more;
}

static void keep_for_program(uint64_t from, uint64_t to) {
    __atomic_store_n(&follows_program, true, __ATOMIC_RELAXED);
    if (!tt_process_depth && tt_process_pool())
        tt_keeping_offer_request(from, to);
}

TT_EXPORTED const struct tt_peer TT_PEER_SYMBOL = {count_depth, keep_for_program};
