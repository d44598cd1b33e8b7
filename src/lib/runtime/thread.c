#include "runtime/thread.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/shield.h"
#include "base/signals.h"
#include "record/arena.h"
#include "runtime/control.h"
#include "runtime/pool_setup.h"
#include "runtime/process.h"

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
} identity;

/* Recorders are never freed. The lock guards the lists. */
static struct {
    struct tt_lock lock;
    struct tt_recorder *newest;        /* all the others follow from `older` */
    struct tt_recorder *vacant;        /* more follow from `next_vacant` */
    struct tt_recorder *next_to_check; /* for having been abandoned */
    uint32_t last_number;
    bool has_counter_note;
    pthread_key_t exit_key;
    bool has_exit_key;
} threads;

static void release(struct tt_recorder *recorder) {
    __atomic_store_n(&recorder->owner, 0, __ATOMIC_RELAXED);
    tt_keeper_retire(&recorder->keeper, recorder->rings);
    for (int i = 0; i < TT_RINGS; i++)
        tt_ring_retire(&recorder->rings[i]);
    tt_pmu_reader_close(__atomic_exchange_n(&recorder->thread.counters, NULL, __ATOMIC_SEQ_CST));
    tt_lock_take(&threads.lock);
    recorder->next_vacant = threads.vacant;
    threads.vacant = recorder;
    tt_lock_release(&threads.lock);
}

static struct tt_recorder *next_to_check(void) {
    tt_lock_take(&threads.lock);
    struct tt_recorder *recorder = threads.next_to_check ? threads.next_to_check : threads.newest;
    threads.next_to_check = recorder ? recorder->older : NULL;
    tt_lock_release(&threads.lock);
    return recorder;
}

/* A thread can record after its last destructor, in a signal handler or in the program's own free(), and then
 * never detaches. Checking two recorders for each new one keeps those to a fraction of all. */
static void release_abandoned(const struct tt_pool *pool) {
    for (int i = 0; i < 2; i++) {
        struct tt_recorder *recorder = next_to_check();
        uint32_t tid = recorder ? __atomic_load_n(&recorder->owner, __ATOMIC_RELAXED) : 0;
        bool is_gone = tid && syscall(SYS_tgkill, pool->info->pid, tid, 0) && errno == ESRCH;
        /* The acquire pairs with the release in attach(); the kernel orders the rest of a dead thread. */
        if (is_gone &&
            __atomic_compare_exchange_n(&recorder->owner, &tid, 0, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            release(recorder);
    }
}

/* The thread may have been named since its first event. */
static void record_last_name(struct tt_recorder *recorder) {
    struct tt_thread_info *thread = &recorder->thread;
    char name[TT_KERNEL_NAME_SIZE];
    bool has_left_main_ring = TimeTraceDetail_thread_v1.gate == TIMETRACE_BUSY_; /* by a longjmp */
    if (!thread->is_named_by_call && prctl(PR_GET_NAME, name) == 0 && tt_thread_info_adopt_name(thread, name))
        tt_ring_write_record(&recorder->rings[has_left_main_ring ? TT_RING_LAST : TT_RING_MAIN],
                             tt_control_resets(TimeTraceDetail_control()), TT_RECORD_NAME, thread->name,
                             thread->name_words);
}

static void detach(void *unused) {
    sigset_t signals;
    (void)unused;
    tt_signals_block(&signals);
    struct tt_recorder *recorder = tt_thread_recorder;
    if (recorder) {
        tt_sanitizer_look_away();
        if (tt_pool_is_ours(recorder->thread.pool))
            record_last_name(recorder);
        tt_thread_recorder = NULL;
        TimeTraceDetail_thread_v1 = (struct TimeTraceDetail_thread){.block = &tt_full_block};
        identity.has_had_block = recorder->thread.has_had_block;
        if (tt_pool_is_ours(recorder->thread.pool))
            release(recorder);
        tt_sanitizer_look_back();
    }
    tt_signals_restore(&signals);
}

void tt_threads_start(void) {
    threads.has_exit_key = pthread_key_create(&threads.exit_key, detach) == 0;
}

void tt_threads_forget(bool may_return) {
    for (struct tt_recorder *recorder = threads.newest; recorder; recorder = recorder->older)
        if (!(may_return && recorder == tt_thread_recorder))
            tt_pmu_reader_forget(__atomic_exchange_n(&recorder->thread.counters, NULL, __ATOMIC_RELAXED));
    threads.lock = (struct tt_lock){0};
    threads.newest = threads.vacant = threads.next_to_check = NULL;
    threads.last_number = 0;
    threads.has_counter_note = false;
}

void tt_thread_forget_own(void) {
    memset(&identity, 0, sizeof identity);
    tt_thread_recorder = NULL;
    TimeTraceDetail_thread_v1.block = &tt_full_block;
    TimeTraceDetail_thread_v1.keepAbove = 0;
}

static struct tt_recorder *take_vacant(void) {
    tt_lock_take(&threads.lock);
    struct tt_recorder *recorder = threads.vacant;
    if (recorder)
        threads.vacant = recorder->next_vacant;
    tt_lock_release(&threads.lock);
    return recorder;
}

static struct tt_recorder *take_recorder(const struct tt_pool *pool) {
    struct tt_recorder *recorder = take_vacant();
    if (!recorder) {
        release_abandoned(pool);
        recorder = take_vacant();
    }
    if (!recorder && (recorder = tt_arena_take(sizeof *recorder))) {
        tt_lock_take(&threads.lock);
        recorder->older = threads.newest;
        /* Ordered for a child that another thread forks just now, which walks the list. */
        __atomic_store_n(&threads.newest, recorder, __ATOMIC_RELEASE);
        tt_lock_release(&threads.lock);
    }
    return recorder;
}

/* A thread that records again in a late destructor keeps the name that it had. */
static void adopt_name(struct tt_thread_info *thread) {
    char name[TT_KERNEL_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    if (!identity.next_ring)
        tt_thread_info_adopt_name(thread, name);
    memcpy(thread->kernel_name, name, sizeof name);
}

bool tt_threads_next_unnamed(const struct tt_recorder **cursor, struct tt_thread_info *thread) {
    sigset_t signals;
    tt_signals_block(&signals);
    /* Under the lock, a recorder that has an owner cannot go to another thread. */
    tt_lock_take(&threads.lock);
    const struct tt_recorder *recorder = *cursor ? (*cursor)->older : threads.newest;
    while (recorder && (!__atomic_load_n(&recorder->owner, __ATOMIC_ACQUIRE) ||
                        __atomic_load_n(&recorder->thread.is_named_by_call, __ATOMIC_RELAXED)))
        recorder = recorder->older;
    if (recorder) {
        const struct tt_thread_info *own = &recorder->thread;
        *thread = (struct tt_thread_info){
            .pool = own->pool, .number = own->number, .tid = own->tid, .has_had_block = true};
        memcpy(thread->kernel_name, own->kernel_name, sizeof own->kernel_name);
    }
    tt_lock_release(&threads.lock);
    tt_signals_restore(&signals);
    *cursor = recorder;
    return recorder;
}

static void note_uncounted(struct tt_pool *pool, const char *cause) {
    char note[TT_PMU_SENTENCE_SIZE];
    if (__atomic_exchange_n(&threads.has_counter_note, true, __ATOMIC_RELAXED))
        return;
    snprintf(note, sizeof note, "some threads lack counts: %s", cause);
    tt_catalog_add_text(pool, TT_RECORD_NOTE, TT_NOTE_INFO, note);
}

static void open_counters(struct tt_thread_info *thread, const struct tt_pmu_plan *plan,
                          struct tt_caller caller) {
    TT_HOLD_CANCELLATION();
    /* The descriptors would be the child's. */
    if (caller.is_vfork_child) {
        note_uncounted(thread->pool, "a thread's first event was in a child of vfork()");
        return;
    }
    thread->counters = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    thread->counter_count = plan->count;
    if (!thread->counters || tt_pmu_reader_status(thread->counters))
        note_uncounted(thread->pool, TimeTrace_errorMessage());
}

static void attach(struct tt_pool *pool) {
    struct tt_recorder *recorder = take_recorder(pool);
    if (!recorder)
        return;
    struct tt_caller caller = tt_process_caller();
    TT_ASSERT(!__atomic_load_n(&recorder->owner, __ATOMIC_RELAXED));
    if (!identity.number)
        identity.number = __atomic_add_fetch(&threads.last_number, 1, __ATOMIC_RELAXED);
    struct tt_recorder fresh = {.thread = {.pool = pool,
                                           .number = identity.number,
                                           .tid = (uint32_t)caller.tid,
                                           .has_had_block = identity.has_had_block},
                                .control = TimeTraceDetail_control()};
    memcpy(recorder, &fresh, offsetof(struct tt_recorder, owner));
    adopt_name(&recorder->thread);
    for (int i = 0; i < TT_RINGS; i++)
        recorder->rings[i] = (struct tt_ring){.thread = &recorder->thread, .id = identity.next_ring++};
    if (tt_process.counters && tt_process.counters->countable)
        open_counters(&recorder->thread, tt_process.counters, caller);
    recorder->quick_counts = tt_quick_counts_of(recorder->thread.counters);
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
