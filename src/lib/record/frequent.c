#include "record/frequent.h"

#include "timetrace/clock.h"

enum {
    /* Frequent: so many calls within so long. */
    WINDOW_CALLS = 8192,
    WINDOW_NS = 400000000,
    /* Short: all but one call in so many take less than so long. */
    LONG_ONE_IN = 8,
    SHORT_NS = 1000,
    TINY_NS = 100,
    /* Worth its cost all the same: one call in so many takes at least so long. */
    SLOW_ONE_IN = 2048,
    SLOW_NS = 10000,
    /* Or most of its first calls made so many of their own, as a request's handler does. */
    BUSY_CALLEES = 64,
    FEWEST_BUSY_CALLS = 4,
    /* While nothing new turns up, one block in so many is examined. */
    QUIET_STRIDE = 16,
};

struct open_call {
    struct tt_traced_function *function;
    uint32_t frame, stamp;
    uint32_t inner_ticks;  /* in recorded callees */
    uint32_t calls_before; /* in the block */
};

struct examination {
    struct tt_pool *pool;
    uint64_t opened, window_ticks;
    uint32_t tiny_ticks, short_ticks, slow_ticks;
    uint32_t calls, depth;
    bool has_news;
};

static bool is_taken;
static uint32_t blocks_to_pass;
/* Static, to spare a fiber's stack. The first is what the block began in. */
static struct open_call stack[1 + TT_BLOCK_WORDS / TT_FUNCTION_EVENT_WORDS];

bool tt_frequent_is_due(void) {
    uint32_t left = __atomic_load_n(&blocks_to_pass, __ATOMIC_RELAXED);
    if (left)
        __atomic_store_n(&blocks_to_pass, left - 1, __ATOMIC_RELAXED);
    return !left;
}

void tt_frequent_forget_lock(void) {
    __atomic_store_n(&is_taken, false, __ATOMIC_RELAXED);
}

static bool is_worth_recording(const struct examination *exam, const struct tt_call_tally *tally) {
    bool is_short = (tally->calls - tally->short_calls) * LONG_ONE_IN <= tally->calls;
    if (!is_short || (uint64_t)tally->slow_bodies * SLOW_ONE_IN >= tally->all_calls)
        return true;
    bool is_tiny = tally->short_ticks / tally->short_calls < exam->tiny_ticks;
    return !is_tiny && (tally->is_busy || (uint64_t)tally->slow_calls * SLOW_ONE_IN >= tally->all_calls);
}

static void close_window(const struct examination *exam, struct tt_traced_function *function) {
    struct tt_call_tally *tally = &function->tally;
    if (is_worth_recording(exam, tally))
        tally->was_spared = true;
    else
        tt_traced_mute(exam->pool, function, TimeTraceClock_now());
    tally->window_start = exam->opened;
    tally->calls = tally->short_calls = tally->short_ticks = 0;
}

/* Of a call that reaches past the block only a part is seen. That counts if it is long or busy already. */
static void count_call(struct examination *exam, const struct open_call *call, uint32_t end, bool is_whole) {
    struct tt_call_tally *tally = &call->function->tally;
    uint32_t ticks = end - call->stamp;
    bool is_short = ticks < exam->short_ticks, is_busy = exam->calls - call->calls_before >= BUSY_CALLEES;
    if ((!is_whole && is_short && !is_busy) || call->function->muted_at)
        return;
    if ((int64_t)(exam->opened - tally->window_start) > (int64_t)exam->window_ticks)
        *tally = (struct tt_call_tally){.window_start = exam->opened, .is_busy = tally->is_busy};
    tally->all_calls++;
    tally->busy_calls += is_busy;
    tally->is_busy |=
        tally->busy_calls >= FEWEST_BUSY_CALLS && 2 * (uint64_t)tally->busy_calls >= tally->all_calls;
    if (is_short) {
        tally->short_calls++;
        tally->short_ticks += ticks;
        exam->has_news |= !tally->was_spared;
    } else if (ticks >= exam->slow_ticks) {
        tally->slow_calls++;
        tally->slow_bodies += (int32_t)(ticks - call->inner_ticks) >= (int32_t)exam->slow_ticks;
    }
    if (++tally->calls == WINDOW_CALLS)
        close_window(exam, call->function);
}

/* Calls that a jump has left are passed over. */
static void see_return(struct examination *exam, struct tt_traced_function *function, uint32_t frame,
                       uint32_t stamp) {
    while (exam->depth && (int32_t)(frame - stack[exam->depth].frame) > 0)
        exam->depth--;
    struct open_call *call = &stack[exam->depth];
    if (!exam->depth) {
        call->function = function;
        count_call(exam, call, stamp, false);
        call->inner_ticks = stamp - call->stamp;
    } else if (call->function == function && call->frame == frame) {
        count_call(exam, call, stamp, true);
        stack[--exam->depth].inner_ticks += stamp - call->stamp;
    }
}

static void see_call(struct examination *exam, struct tt_traced_function *function, uint32_t frame,
                     uint32_t stamp) {
    while (exam->depth && (int32_t)(frame - stack[exam->depth].frame) >= 0)
        exam->depth--;
    stack[++exam->depth] = (struct open_call){function, frame, stamp, .calls_before = ++exam->calls};
}

static void follow_calls(struct examination *exam, const struct tt_block *block) {
    uint32_t overhead = 0, stamp = 0;
    bool has_started = false;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record);) {
        if (tt_record_is(&record, TT_RECORD_OVERHEAD, 2))
            overhead += record.words[0];
        /* The low halves of the stamps no longer tell how long the open calls have taken. */
        if (tt_record_is(&record, TT_RECORD_BASE, 1) || tt_record_is(&record, TT_RECORD_GAP, 1))
            has_started = false;
        bool may_be_function = record.tag >> 20 == TT_FUNCTION_EVENT_WORDS;
        struct tt_traced_function *function =
            may_be_function ? tt_traced_find(tt_tag_number(record.tag)) : NULL;
        if (!function)
            continue;
        stamp = record.words[0] - overhead;
        if (!has_started)
            stack[exam->depth = 0] = (struct open_call){.stamp = stamp, .calls_before = exam->calls};
        has_started = true;
        if (tt_tag_number(record.tag) == function->number)
            see_call(exam, function, record.words[1], stamp);
        else
            see_return(exam, function, record.words[1], stamp);
    }
    for (; exam->depth; exam->depth--) {
        count_call(exam, &stack[exam->depth], stamp, false);
        stack[exam->depth - 1].inner_ticks += stamp - stack[exam->depth].stamp;
    }
}

void tt_frequent_examine(struct tt_pool *pool, const struct tt_block *block, double ticks_per_ns) {
    if (__atomic_exchange_n(&is_taken, true, __ATOMIC_ACQUIRE))
        return;
    struct examination exam = {.pool = pool,
                               .opened = block->opened,
                               .window_ticks = (uint64_t)(WINDOW_NS * ticks_per_ns),
                               .tiny_ticks = (uint32_t)(TINY_NS * ticks_per_ns),
                               .short_ticks = (uint32_t)(SHORT_NS * ticks_per_ns),
                               .slow_ticks = (uint32_t)(SLOW_NS * ticks_per_ns)};
    follow_calls(&exam, block);
    __atomic_store_n(&blocks_to_pass, exam.has_news ? 0 : QUIET_STRIDE - 1, __ATOMIC_RELAXED);
    __atomic_store_n(&is_taken, false, __ATOMIC_RELEASE);
}
