#include "runtime/thread.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/assert.h"
#include "base/error.h"
#include "record/arena.h"
#include "runtime/control.h"
#include "runtime/pool_setup.h"
#include "runtime/process.h"
#include "runtime/signals.h"

enum { MOST_THREADS = 1 << 16 };

__thread struct TimeTraceDetail_thread TimeTraceDetail_thread_v1;
__thread struct tt_recorder *tt_thread_recorder;
struct TimeTraceDetail_block tt_full_block = {.used = TIMETRACE_BLOCK_WORDS_};

_Static_assert(sizeof(struct TimeTraceDetail_block) == sizeof(struct tt_block) &&
                   offsetof(struct TimeTraceDetail_block, used) == offsetof(struct tt_block, used) &&
                   offsetof(struct TimeTraceDetail_block, stampHigh) ==
                       offsetof(struct tt_block, stamp_high) &&
                   offsetof(struct TimeTraceDetail_block, words) == offsetof(struct tt_block, words),
               "the inline path's view of a block is the file's");

/* It outlasts the recorder, so that a thread that records again in a late destructor is still itself. */
static __thread struct {
    uint32_t number, next_ring;
    bool has_had_block;
} identity __attribute__((tls_model("initial-exec")));

/* Recorders are reused through slots, which count from 1. */
static uint32_t vacant_slots[MOST_THREADS + 1];
static struct {
    uint32_t slots_used, last_number, last_checked;
    bool has_counter_note;
    struct tt_queue vacant;
    pthread_key_t exit_key;
    bool has_exit_key;
} threads = {.vacant = {.slots = vacant_slots, .capacity = MOST_THREADS + 1}};
static struct tt_recorder *recorders[MOST_THREADS + 1];

static void release(struct tt_recorder *recorder) {
    __atomic_store_n(&recorder->owner, 0, __ATOMIC_RELAXED);
    tt_keeper_retire(&recorder->keeper, recorder->rings);
    for (int i = 0; i < TT_RINGS; i++)
        tt_ring_retire(&recorder->rings[i]);
    tt_pmu_reader_close(__atomic_exchange_n(&recorder->thread.counters, NULL, __ATOMIC_SEQ_CST));
    tt_queue_put(&threads.vacant, recorder->slot);
}

/* A thread can record after its last destructor, in a signal handler or in the program's own free(), and then
 * never detaches. Checking two recorders for each new one keeps those to a fraction of all. */
static void release_abandoned(const struct tt_pool *pool) {
    uint32_t used = __atomic_load_n(&threads.slots_used, __ATOMIC_RELAXED);
    used = used < MOST_THREADS ? used : MOST_THREADS;
    for (uint32_t i = 0; i < 2 && i < used; i++) {
        uint32_t slot = 1 + __atomic_fetch_add(&threads.last_checked, 1, __ATOMIC_RELAXED) % used;
        struct tt_recorder *recorder = __atomic_load_n(&recorders[slot], __ATOMIC_ACQUIRE);
        uint32_t tid = recorder ? __atomic_load_n(&recorder->owner, __ATOMIC_RELAXED) : 0;
        bool is_gone = tid && syscall(SYS_tgkill, pool->info->pid, tid, 0) && errno == ESRCH;
        /* The acquire pairs with the release in attach(); the kernel orders the rest of a dead thread. */
        if (is_gone &&
            __atomic_compare_exchange_n(&recorder->owner, &tid, 0, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            release(recorder);
    }
}

static void detach(void *unused) {
    sigset_t signals;
    (void)unused;
    tt_signals_block(&signals);
    struct tt_recorder *recorder = tt_thread_recorder;
    if (recorder) {
        tt_thread_recorder = NULL;
        TimeTraceDetail_thread_v1 = (struct TimeTraceDetail_thread){.block = &tt_full_block};
        identity.has_had_block = recorder->thread.has_had_block;
        release(recorder);
    }
    tt_signals_restore(&signals);
}

void tt_threads_start(void) {
    threads.has_exit_key = pthread_key_create(&threads.exit_key, detach) == 0;
}

void tt_threads_forget(bool is_inside) {
    for (uint32_t slot = 1; slot <= threads.slots_used && slot <= MOST_THREADS; slot++) {
        struct tt_recorder *recorder = recorders[slot];
        if (recorder && recorder->thread.counters && !(is_inside && recorder == tt_thread_recorder))
            tt_pmu_reader_forget(recorder->thread.counters);
        recorders[slot] = NULL;
    }
    memset(vacant_slots, 0,
           (threads.vacant.tail < MOST_THREADS ? threads.vacant.tail : MOST_THREADS + 1) *
               sizeof *vacant_slots);
    threads.vacant.head = threads.vacant.tail = 0;
    threads.slots_used = threads.last_number = 0;
    threads.has_counter_note = false;
    memset(&identity, 0, sizeof identity);
    tt_thread_recorder = NULL;
    TimeTraceDetail_thread_v1.block = &tt_full_block;
    TimeTraceDetail_thread_v1.keepAbove = 0;
}

static uint32_t take_slot(const struct tt_pool *pool) {
    if (tt_queue_is_empty(&threads.vacant))
        release_abandoned(pool);
    uint32_t slot = tt_queue_take(&threads.vacant);
    if (slot || __atomic_load_n(&threads.slots_used, __ATOMIC_RELAXED) >= MOST_THREADS)
        return slot;
    struct tt_recorder *recorder = tt_arena_take(sizeof *recorder);
    slot = recorder ? __atomic_add_fetch(&threads.slots_used, 1, __ATOMIC_RELAXED) : 0;
    if (!slot || slot > MOST_THREADS)
        return 0;
    __atomic_store_n(&recorders[slot], recorder, __ATOMIC_RELEASE);
    return slot;
}

/* A name from pthread_setname_np() is worth showing; one inherited from the process is not. */
static void adopt_name(struct tt_thread_info *thread) {
    char name[16];
    if (!identity.next_ring && prctl(PR_GET_NAME, name) == 0 && strcmp(name, thread->pool->info->name) != 0)
        tt_thread_info_set_name(thread, name);
}

static void open_counters(struct tt_thread_info *thread, const struct tt_pmu_plan *plan) {
    thread->counters = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    thread->counter_count = plan->count;
    if ((!thread->counters || tt_pmu_reader_status(thread->counters)) &&
        !__atomic_exchange_n(&threads.has_counter_note, true, __ATOMIC_RELAXED))
        tt_catalog_add_text(thread->pool, TT_RECORD_NOTE, TT_NOTE_INFO, TimeTrace_errorMessage());
}

static void attach(struct tt_pool *pool) {
    uint32_t slot = take_slot(pool);
    if (!slot)
        return;
    struct tt_recorder *recorder = recorders[slot];
    TT_ASSERT(!__atomic_load_n(&recorder->owner, __ATOMIC_RELAXED));
    if (!identity.number)
        identity.number = __atomic_add_fetch(&threads.last_number, 1, __ATOMIC_RELAXED);
    struct tt_recorder fresh = {.thread = {.pool = pool,
                                           .number = identity.number,
                                           .tid = (uint32_t)syscall(SYS_gettid),
                                           .has_had_block = identity.has_had_block},
                                .control = TimeTraceDetail_control(),
                                .slot = slot};
    memcpy(recorder, &fresh, offsetof(struct tt_recorder, owner));
    adopt_name(&recorder->thread);
    for (int i = 0; i < TT_RINGS; i++)
        recorder->rings[i] = (struct tt_ring){.thread = &recorder->thread, .id = identity.next_ring++};
    if (tt_process.counters && tt_process.counters->countable)
        open_counters(&recorder->thread, tt_process.counters);
    __atomic_store_n(&recorder->owner, recorder->thread.tid, __ATOMIC_RELEASE);
    tt_thread_recorder = recorder;
    if (threads.has_exit_key)
        pthread_setspecific(threads.exit_key, recorder);
}

struct tt_recorder *tt_thread_attach(void) {
    sigset_t signals;
    if (__atomic_load_n(&tt_process.pool_failure, __ATOMIC_RELAXED))
        return NULL;
    tt_signals_block(&signals);
    struct tt_pool *pool = tt_pool_setup();
    if (pool && !tt_thread_recorder)
        attach(pool);
    struct tt_recorder *recorder = tt_thread_recorder;
    tt_signals_restore(&signals);
    return recorder;
}
