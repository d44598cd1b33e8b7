/* stepping ACTION STRIDE: runs each path of the recorder with x86's trap flag set. At every STRIDEth
 * instruction a copy of the process does ACTION in the signal handler, runs on to the thread's exit, and
 * checks its trace and its pool. Prints how many instructions were tried. */
#include <setjmp.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "base/compat.h"
#include "lib/runtime/audit.h"
#include "runtime/process.h"

enum { BEFORE, SUBJECT, HANDLER, AFTER, MANY = ITEMS_PER_BLOCK + 10, TRAP_FLAG = 0x100 };
enum action { RECORD, JUMP, RESET, KEEP, FORK };

static enum action action;
static unsigned stride, steps, *tried;
static volatile bool is_copy, handler_recorded;
static sigjmp_buf way_out;

#ifdef __x86_64__
/* Returns whether it was set. Not inlined, since the caller may have data below the stack pointer. */
__attribute__((noinline)) static bool set_trap_flag(bool on) {
    uint64_t flags = __builtin_ia32_readeflags_u64();
    __builtin_ia32_writeeflags_u64(on ? flags | TRAP_FLAG : flags & ~(uint64_t)TRAP_FLAG);
    return flags & TRAP_FLAG;
}

static void stop_stepping(ucontext_t *context) {
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}
#else
static bool set_trap_flag(bool on) {
    return on;
}

static void stop_stepping(ucontext_t *context) {
    (void)context;
}
#endif

/* No signal can come while the recorder blocks them, and a trap then would be fatal. */
int __real_pthread_sigmask(int how, const sigset_t *set, sigset_t *before);  // NOLINT: the linker's names
int __wrap_pthread_sigmask(int how, const sigset_t *set, sigset_t *before);  // NOLINT
int __wrap_pthread_sigmask(int how, const sigset_t *set, sigset_t *before) { // NOLINT
    static unsigned depth;
    static bool was_stepping;
    if (how == SIG_BLOCK) {
        bool is_stepping = set_trap_flag(false);
        was_stepping = depth++ ? was_stepping : is_stepping;
    }
    int status = __real_pthread_sigmask(how, set, before);
    if (how == SIG_SETMASK && !--depth && was_stepping)
        set_trap_flag(true);
    return status;
}

/* A copy must find the pool as it was, and not take itself for a forked child. */
int __real_madvise(void *start, size_t size, int advice);  // NOLINT: the linker's names
int __wrap_madvise(void *start, size_t size, int advice);  // NOLINT
int __wrap_madvise(void *start, size_t size, int advice) { // NOLINT
    return advice == MADV_WIPEONFORK ? 0 : __real_madvise(start, size, advice);
}

/* The kernel's clock code starts again at every timer tick, so stepping through it might never end. */
#define WITHOUT_STEPPING(type, function)         \
    type __real_##function(void);                \
    type __wrap_##function(void);                \
    type __wrap_##function(void) {               \
        bool is_stepping = set_trap_flag(false); \
        type result = __real_##function();       \
        set_trap_flag(is_stepping);              \
        return result;                           \
    }
WITHOUT_STEPPING(struct tt_anchor, tt_clock_anchor) // NOLINT
WITHOUT_STEPPING(struct tt_anchor, tt_clock_glance) // NOLINT
WITHOUT_STEPPING(uint64_t, tt_clock_raw_ns)         // NOLINT

/* Handlers use the subject's own site, so that they race with its first hit. */
static void literal(unsigned series, unsigned number) {
    ITEM(series, number);
}

static void pointer(unsigned series, unsigned number) {
    static const char *volatile format = ITEM_FORMAT;
    TimeTrace_record(format, number, series, item_check(series, number));
}

static void with_string(unsigned series, unsigned number) {
    /* The subject's second is past the site's first hit. */
    for (int i = 0; i < (series == SUBJECT ? 2 : 1); i++)
        TimeTrace_record("a %s", "string");
    literal(series, number);
}

static void with_keep(unsigned series, unsigned number) {
    uint64_t start = TimeTraceClock_now();
    literal(series, number);
    if (series == SUBJECT)
        TimeTrace_keepIfSlow(start);
}

static void in_request(unsigned series, unsigned number) {
    TimeTrace_request(number, "request");
    literal(series, number);
}

static unsigned recorded_before;

static void nothing(void) {}

static void other_site(void) {
    TimeTrace_record("another site");
}

static void one_item(void) {
    literal(BEFORE, recorded_before++);
}

static void fill_blocks(unsigned blocks) {
    for (unsigned i = 0; i < blocks; i++) {
        do
            one_item();
        while (TimeTraceDetail_thread_v1.block->used + 5 <= TIMETRACE_BLOCK_WORDS_);
    }
}

static void full_block(void) {
    fill_blocks(2);
}

static void full_ring(void) {
    fill_blocks(10);
}

static void pinned_ring(void) {
    uint64_t start = TimeTraceClock_now();
    one_item();
    TimeTrace_keepIfSlow(start);
    fill_blocks(8);
}

static void one_request(void) {
    in_request(BEFORE, recorded_before++);
}

static void held_ring(void) {
    one_request();
    fill_blocks(8);
}

/* The item that is left out must show as a gap before the next, whoever records that. */
static void after_freeze(void) {
    one_item();
    TimeTrace_freeze();
    literal(BEFORE, recorded_before);
    TimeTrace_resume();
}

/* As a handler finds things when it has interrupted a record. */
static void inside_record(void) {
    one_item();
    TimeTraceDetail_thread_v1.gate = TIMETRACE_BUSY_;
}

/* It is short and matters most, so no instruction of it is passed over. */
enum { INLINE_PATH = 1 };

static const struct path {
    const char *name;
    void (*prepare)(void);
    void (*record)(unsigned series, unsigned number);
} * path, paths[] = {
              {"the first event", nothing, literal},
              {"an inline event", one_item, literal},
              {"a new format pointer", other_site, pointer},
              {"a string", one_item, with_string},
              {"a ring that grows", full_block, literal},
              {"a ring that wraps", full_ring, literal},
              {"a ring that passes a kept block", pinned_ring, literal},
              {"a ring that holds a block for a request", held_ring, literal},
              {"a request", one_request, in_request},
              {"keepIfSlow", one_item, with_keep},
              {"an event after a freeze", after_freeze, literal},
              {"a handler's event", inside_record, literal},
};

static void record_many(unsigned series) {
    for (unsigned i = 0; i < MANY; i++)
        path->record(series, i);
}

static void act(void) {
    if (action == RESET)
        TimeTrace_reset();
    if (action == FORK)
        SET("live", "");
    uint64_t start = TimeTraceClock_now();
    /* A child may go straight back into the parent's half-written event. */
    handler_recorded = action != FORK || *tried % 2;
    if (handler_recorded)
        record_many(HANDLER);
    if (action == KEEP)
        TimeTrace_keepIfSlow(start);
    if (action == JUMP)
        siglongjmp(way_out, 1);
}

static uint64_t pool_checksum(void) {
    const struct tt_pool *pool = tt_process_pool();
    uint64_t sum = 0;
    for (size_t i = 0; pool && i < pool->untouched * sizeof *pool->blocks / 4; i++)
        sum = sum * 31 + ((const uint32_t *)pool->blocks)[i];
    return sum;
}

static void try_here(ucontext_t *context) {
    struct TimeTraceDetail_block *block = TimeTraceDetail_thread_v1.block;
    uint64_t checksum = pool_checksum();
    ++*tried;
    /* The bare system call runs no fork handlers, so the recorder takes the copy for the same process. */
    pid_t copy = action == FORK ? fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    EXPECT(copy >= 0);
    if (!copy) {
        is_copy = true;
        stop_stepping(context);
        act();
        return;
    }
    int status = wait_for(copy);
    if (status)
        dprintf(STDERR_FILENO, "that was at instruction %u of %s\n", steps, path->name);
    EXPECT_EQUAL(status, 0);
    EXPECT_EQUAL(pool_checksum(), checksum);
    /* The fork has closed the inline path, whose later instructions are still to be tried. */
    TimeTraceDetail_thread_v1.block = block;
}

static void on_trap(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    (void)number, (void)info;
    if (is_copy) {
        stop_stepping(context); /* it was copied just as it saved the flag, and has put it back */
    } else if (steps++ % stride == 0 || path == &paths[INLINE_PATH]) {
        try_here(context);
        if (action == FORK && !is_copy)
            try_here(context);
    }
    errno = saved_errno;
}

static unsigned count_queued(const struct tt_pool *pool, const struct tt_block_queue *queue, bool *seen) {
    unsigned count = 0;
    for (uint32_t block = queue->first; block; block = pool->links[block].behind, count++) {
        EXPECT(!seen[block]);
        EXPECT_EQUAL(pool->links[block].pins, 0);
        seen[block] = true;
    }
    return count;
}

static void expect_gap_after_freeze(unsigned series, unsigned number, const struct tt_event *event) {
    static bool follows_freeze;
    (void)number;
    EXPECT(!follows_freeze || event->gap);
    follows_freeze = series == BEFORE && path->prepare == after_freeze;
}

/* It runs after the recorder's own destructor, so every block should be back, and only once. */
static void check_at_thread_exit(void *unused) {
    static bool seen[TT_POOL_CATALOG_BLOCKS + 1000];
    (void)unused;
    const struct tt_pool *pool = tt_process_pool();
    unsigned returned = count_queued(pool, &pool->unused, seen) + count_queued(pool, &pool->retired, seen);
    if (!is_copy || (action != JUMP && action != KEEP))
        EXPECT_EQUAL(returned, pool->ring_share - pool->ring_left);
    struct audit audit = {.visit = expect_gap_after_freeze};
    audit_trace(&audit, tt_dump_snapshot());
    EXPECT_WHOLE(audit, AFTER, MANY);
    EXPECT_WHOLE(audit, HANDLER, handler_recorded ? MANY : 0);
    EXPECT_EQUAL(audit.dropped, 0);
    if (!is_copy || action == RECORD || action == KEEP)
        EXPECT_WHOLE(audit, SUBJECT, 1);
    if (is_copy && (action == RESET || action == FORK))
        EXPECT_WHOLE(audit, BEFORE, 0);
    else if (recorded_before)
        EXPECT_EQUAL(audit.series[BEFORE].last + 1, recorded_before);
    if (is_copy && action == RESET) /* an event that was under way may mark it again */
        EXPECT(audit.gaps <= 3);
    _exit(0);
}

static void *step_through(void *unused) {
    pthread_key_t key;
    pthread_key_create(&key, check_at_thread_exit);
    pthread_setspecific(key, &key);
    path->prepare();
    if (!sigsetjmp(way_out, 1)) {
        set_trap_flag(true);
        path->record(SUBJECT, 0);
        set_trap_flag(false);
    }
    record_many(AFTER);
    return unused;
}

static void try_all(enum action chosen, unsigned chosen_stride) {
    action = chosen;
    stride = chosen_stride;
    tried = share(sizeof *tried);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    SET("ring", "32K");
    SET("memory", "1M");
    SET("keep", "1");
    SET("live", action == FORK ? "./" : "");
    TimeTraceClock_ticksPerSecond();
    for (path = paths; path < paths + sizeof paths / sizeof *paths; path++) {
        pid_t child = fork();
        if (!child)
            run_thread(step_through, 0);
        EXPECT_EQUAL(wait_for(child), 0);
    }
    printf("%u\n", *tried);
}

#define ACTION(name, value)            \
    static void name(unsigned every) { \
        try_all(value, every);         \
    }
ACTION(records, RECORD)
ACTION(jumps, JUMP)
ACTION(resets, RESET)
ACTION(keeps, KEEP)
ACTION(forks, FORK)

SCENARIOS(SCENARIO(records), SCENARIO(jumps), SCENARIO(resets), SCENARIO(keeps), SCENARIO(forks))
