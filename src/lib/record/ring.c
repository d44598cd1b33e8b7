#include "record/ring.h"

#include <string.h>

#include "base/assert.h"
#include "record/catalog.h"
#include "record/pins.h"
#include "record/store.h"
#include "timetrace/clock.h"

#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

enum {
    LARGEST_STEP = 256, /* blocks; a larger one would stall the thread for milliseconds */
    BASE_WORDS = 2,
    GAP_WORDS = 2,
    WIDE_RECORD_WORDS = 3,
};

static uint32_t ring_size = 64;

void tt_thread_info_set_name(struct tt_thread_info *thread, const char *name) {
    size_t length = strnlen(name, TT_MAX_THREAD_NAME);
    while (length && (name[length] & 0xc0) == 0x80) /* not inside a character */
        length--;
    memcpy(memset(thread->name, 0, sizeof thread->name), name, length);
    thread->name_words = tt_words_for(length + 1);
}

bool tt_thread_info_adopt_name(struct tt_thread_info *thread, const char *name) {
    /* A name from pthread_setname_np() is worth showing; one inherited from the process is not. */
    if (strcmp(name, thread->kernel_name) == 0 || strcmp(name, thread->pool->info->name) == 0)
        return false;
    tt_thread_info_set_name(thread, name);
    return true;
}

void tt_ring_set_size(uint32_t blocks) {
    STORE(ring_size, blocks);
}

static uint32_t blocks_wanted(const struct tt_ring *ring) {
    uint32_t size = __atomic_load_n(&ring_size, __ATOMIC_RELAXED), held = ring->count + ring->spare_count;
    return size > held ? size - held : 0;
}

static void add_overhead(struct tt_ring *ring, uint64_t start, uint64_t end) {
    /* About half a microsecond, without waiting for the clock's rate. */
#ifdef __aarch64__
    const int64_t shortest = 16;
#else
    const int64_t shortest = 1024;
#endif
    int64_t ticks = (int64_t)(end - start);
    if (ticks >= (__atomic_load_n(&TimeTraceDetail_usesCounter_v1, __ATOMIC_RELAXED) ? shortest : 512))
        ring->overhead += ticks;
}

void tt_ring_add_overhead(struct tt_ring *ring, uint64_t start) {
    add_overhead(ring, start, TimeTraceClock_now());
}

static void take_spares(struct tt_ring *ring, uint32_t count) {
    struct tt_pool *pool = ring->thread->pool;
    bool is_first = !ring->count;
    uint32_t taken = 0;
    if (tt_pool_has_blocks(pool, is_first)) {
        uint64_t start = TimeTraceClock_now();
        ring->spare_count += taken = tt_pool_take(pool, count, is_first, &ring->spare);
        tt_ring_add_overhead(ring, start);
    }
    if (!taken)
        tt_pool_flag(pool, TT_PROCESS_POOL_FULL);
}

void tt_ring_fill(struct tt_ring *ring, uint32_t most) {
    for (uint32_t before = UINT32_MAX;
         blocks_wanted(ring) && ring->spare_count < most && ring->spare_count != before;) {
        before = ring->spare_count;
        take_spares(ring, blocks_wanted(ring) < most - before ? blocks_wanted(ring) : most - before);
    }
}

static void add_flag(struct tt_block *block, uint32_t flag) {
    /* Pairs with the acquire in tt_block_copy(): a block that is seen sealed is seen whole. */
    __atomic_store_n(&block->flags, block->flags | flag, __ATOMIC_RELEASE);
}

static uint32_t pop_spare(struct tt_ring *ring) {
    uint32_t wanted = blocks_wanted(ring);
    uint32_t doubling = ring->count ? ring->count : 1;
    uint32_t step = doubling < LARGEST_STEP ? doubling : LARGEST_STEP;
    if (!ring->spare && wanted)
        take_spares(ring, step < wanted ? step : wanted);
    uint32_t index = ring->spare;
    if (index) {
        ring->spare = ring->thread->pool->links[index].next;
        ring->spare_count--;
    }
    return index;
}

/* Leaves the block's `next` alone, since a pin may follow it. */
static uint32_t pop_oldest(struct tt_ring *ring) {
    TT_ASSERT(ring->count && ring->oldest);
    uint32_t index = ring->oldest;
    ring->oldest = ring->thread->pool->links[index].next;
    ring->count--;
    return index;
}

static struct tt_hold_context hold_context(const struct tt_ring *ring, uint32_t resets) {
    return (struct tt_hold_context){ring->thread->pool, ring->thread->number, resets,
                                    __atomic_load_n(&ring_size, __ATOMIC_RELAXED)};
}

/* Takes the oldest block out of the ring, and returns it unless it must stay. A block that stays is replaced
 * from the pool. */
static uint32_t pass_oldest(struct tt_ring *ring, bool is_held) {
    struct tt_pool *pool = ring->thread->pool;
    uint32_t index = pop_oldest(ring);
    if (!pool->links[index].pins) {
        if (ring->count)
            tt_hold_note_loss(&ring->hold, pool->blocks[index].opened, pool->blocks[ring->oldest].opened);
        return index;
    }
    if (!ring->count) {
        ring->newest = 0;
        ring->block = NULL;
    }
    /* Last, since from here on a signal handler's keepIfSlow may give the block away. */
    add_flag(&pool->blocks[index], TT_BLOCK_KEPT | (is_held ? TT_BLOCK_HELD : 0));
    return 0;
}

static uint32_t next_block(struct tt_ring *ring, uint32_t resets) {
    struct tt_hold_context context;
    bool is_holding = !tt_hold_is_idle(&ring->hold, ring->thread->pool, resets);
    if (is_holding) {
        context = hold_context(ring, resets);
        tt_hold_review(&ring->hold, &context);
    }
    uint32_t index = 0;
    while (!index && !(index = pop_spare(ring)) && ring->count)
        index = pass_oldest(ring, is_holding && ring->count > 1 &&
                                      tt_hold_offer(&ring->hold, &context, ring->oldest));
    return index;
}

static void open_block(struct tt_ring *ring, struct tt_block *block, uint32_t resets, uint64_t now) {
    const struct tt_thread_info *thread = ring->thread;
    bool is_first = !ring->sequence || resets != ring->resets;
    ring->resets = resets;
    ring->started = is_first ? now : ring->started;
    tt_block_withdraw(block);
    STORE(block->sequence, ++ring->sequence);
    STORE(block->kind, TT_BLOCK_EVENTS);
    STORE(block->flags, is_first ? TT_BLOCK_FIRST : 0);
    STORE(block->process, thread->pool->id);
    STORE(block->opened, now);
    STORE(block->stamp_high, (uint32_t)(now >> 32));
    STORE(block->thread, thread->number);
    STORE(block->tid, thread->tid);
    STORE(block->ring, ring->id);
    STORE(block->resets, resets);
    uint32_t *to = tt_readings_store(&ring->readings, block->words);
    if (thread->name_words)
        to = tt_store_record(to, TT_RECORD_NAME, thread->name, thread->name_words);
    if (ring->id)
        to = tt_store_wide(tt_store_word(to, tt_record_tag(TT_RECORD_RING_START, WIDE_RECORD_WORDS)),
                           ring->started);
    tt_store_commit(block, to);
    tt_block_publish(block);
}

/* The order of the steps leaves the list fit to retire even
 * if a signal handler jumps out from between two of them. */
static bool advance(struct tt_ring *ring, uint32_t resets, uint32_t ready_blocks) {
    struct tt_pool *pool = ring->thread->pool;
    if (ring->block)
        add_flag(ring->block, TT_BLOCK_SEALED);
    uint32_t index = next_block(ring, resets);
    if (!index)
        return false;
    pool->links[index] = (struct tt_link){.previous = ring->newest};
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (ring->newest && ring->newest != index)
        pool->links[ring->newest].next = index;
    if (!ring->count++)
        ring->oldest = index;
    ring->newest = index;
    ring->block = &pool->blocks[index];
    if (!ring->thread->has_had_block) {
        ring->thread->has_had_block = true;
        __atomic_fetch_add(&pool->info->threads, 1, __ATOMIC_RELAXED);
    }
    if (ready_blocks && !ring->sequence && !ring->id)
        tt_ring_fill(ring, ready_blocks);
    uint64_t now = TimeTraceClock_now();
    if (!TIMETRACE_LIKELY_(ring->sequence && !tt_readings_are_due(&ring->readings, now))) {
        tt_readings_take(&ring->readings, pool);
        tt_catalog_renew_anchor(pool, now);
        tt_ring_add_overhead(ring, now);
        now = TimeTraceClock_now();
    }
    open_block(ring, ring->block, resets, now);
    return true;
}

static bool has_room(const struct tt_ring *ring, uint32_t resets, uint32_t words) {
    return ring->block && ring->resets == resets && ring->block->used + words <= TT_BLOCK_WORDS;
}

/* For a ring that has a block. A new block would start with the reading anyway. */
__attribute__((noinline)) static void read_clocks(struct tt_ring *ring, uint32_t resets, uint64_t now) {
    struct tt_block *block = ring->block;
    bool is_news = tt_readings_take(&ring->readings, ring->thread->pool);
    if (is_news && has_room(ring, resets, TT_READINGS_MOST_WORDS))
        tt_store_commit(block, tt_readings_store(&ring->readings, block->words + block->used));
    else if (is_news)
        advance(ring, resets, 0);
    /* A thread that seldom fills a block still passes here every few seconds. */
    tt_catalog_renew_anchor(ring->thread->pool, now);
    tt_ring_add_overhead(ring, now);
}

bool tt_ring_write_record(struct tt_ring *ring, uint32_t resets, enum tt_record_kind kind,
                          const uint32_t *words, uint32_t count) {
    uint64_t now = TimeTraceClock_now();
    if (ring->block && tt_readings_are_due(&ring->readings, now))
        read_clocks(ring, resets, now);
    if (!has_room(ring, resets, 1 + count) && !advance(ring, resets, 0))
        return false;
    tt_store_commit(ring->block, tt_store_record(ring->block->words + ring->block->used, kind, words, count));
    return true;
}

/* Two words at a time, since the first event of every block comes this way. */
static uint32_t *store_arguments(uint32_t *to, const uint32_t *words, uint32_t count) {
    uint32_t *end = to + count;
    for (uint64_t pair; end - to >= 2; words += 2) {
        memcpy(&pair, words, sizeof pair);
        to = tt_store_wide(to, pair);
    }
    return to < end ? tt_store_word(to, *words) : end;
}

/* Apart, so that its arrays burden only the stacks of those who asked for counters. */
__attribute__((noinline)) static uint32_t *read_counts(uint32_t *to, const struct tt_thread_info *thread) {
    return tt_store_counts(to, thread->counters, thread->counter_count);
}

bool tt_ring_write_event(struct tt_ring *ring, struct tt_new_event *event) {
    const struct tt_thread_info *thread = ring->thread;
    uint32_t words = tt_tag_words(event->tag),
             count_words = thread->counters ? tt_most_count_words(thread->counter_count) : 0;
    uint64_t earlier_overhead = ring->overhead;
    bool is_new_block =
        !has_room(ring, event->resets, GAP_WORDS + count_words + WIDE_RECORD_WORDS + BASE_WORDS + words);
    if (is_new_block && !advance(ring, event->resets, event->ready_blocks))
        return false;
    struct tt_block *block = ring->block;
    uint32_t *to = block->words + block->used;
    if (event->gap)
        to = tt_store_word(tt_store_word(to, tt_record_tag(TT_RECORD_GAP, GAP_WORDS)), event->gap);
    if (thread->counters)
        to = read_counts(to, thread);
    bool is_stamped = event->tag & TT_TAG_STAMPED;
    uint64_t stamp = is_stamped                          ? event->stamp
                     : is_new_block && !thread->counters ? block->opened
                                                         : TimeTraceClock_now();
    /* Nothing is committed yet, so the event can start again after the reading. */
    if (!is_new_block && !is_stamped && tt_readings_are_due(&ring->readings, stamp) &&
        !event->has_read_clocks) {
        read_clocks(ring, event->resets, stamp);
        ring->overhead = event->work_start ? earlier_overhead : ring->overhead;
        event->has_read_clocks = true;
        return tt_ring_write_event(ring, event);
    }
    if (event->work_start) {
        ring->overhead = earlier_overhead; /* any since then is part of this */
        add_overhead(ring, event->work_start, stamp);
    }
    if (stamp >> 32 != block->stamp_high) {
        /* The record does not copy the field, which a poster may spoil at any moment: see selection.h. */
        STORE(block->stamp_high, (uint32_t)(stamp >> 32));
        to = tt_store_word(tt_store_word(to, tt_record_tag(TT_RECORD_BASE, BASE_WORDS)),
                           (uint32_t)(stamp >> 32));
    }
    /* recordAt's stamp predates the recorder's work, so that work is in no step that ends at the stamp. */
    if (ring->overhead && !is_stamped)
        to = tt_store_wide(tt_store_word(to, tt_record_tag(TT_RECORD_OVERHEAD, WIDE_RECORD_WORDS)),
                           ring->overhead);
    ring->overhead = 0;
    event->stamp = stamp;
    to = tt_store_word(tt_store_word(to, event->tag), (uint32_t)stamp);
    tt_store_commit(block, store_arguments(to, event->arguments, words - 2));
    return true;
}

struct tt_pin tt_ring_pin(struct tt_ring *ring, uint64_t ticks) {
    struct tt_pool *pool = ring->thread->pool;
    struct tt_pin pin = {0};
    for (uint32_t index = ring->newest; pin.count < ring->count; index = pool->links[index].previous) {
        pin = (struct tt_pin){index, pin.count + 1};
        tt_pin_add(pool, index);
        if ((int64_t)(pool->blocks[index].opened - ticks) < 0 || pool->blocks[index].flags & TT_BLOCK_FIRST)
            return pin;
    }
    if (ring->sequence)
        tt_pool_flag(pool, TT_PROCESS_KEEP_CUT);
    return pin;
}

static void unpin(struct tt_ring *ring, struct tt_pin pin, enum tt_unpinned fate) {
    struct tt_pool *pool = ring->thread->pool;
    for (uint32_t index = pin.first, next; pin.count--; index = next) {
        next = pool->links[index].next;
        tt_pin_release(pool, index, fate);
    }
}

void tt_ring_unpin(struct tt_ring *ring, struct tt_pin pin) {
    unpin(ring, pin, TT_UNPINNED_DISCARD);
}

void tt_ring_retire_pin(struct tt_ring *ring, struct tt_pin pin) {
    unpin(ring, pin, TT_UNPINNED_RETIRE);
}

void tt_ring_retire(struct tt_ring *ring) {
    struct tt_pool *pool = ring->thread->pool;
    if (ring->block)
        add_flag(ring->block, TT_BLOCK_SEALED);
    struct tt_hold_context context = hold_context(ring, ring->resets);
    tt_hold_retire(&ring->hold, &context);
    for (uint32_t index = ring->oldest, next; index; index = next) {
        next = pool->links[index].next;
        tt_pool_put(pool, &pool->retired, index);
    }
    for (uint32_t index = ring->spare, next; index; index = next) {
        next = pool->links[index].next;
        tt_pool_put(pool, &pool->unused, index);
    }
}
