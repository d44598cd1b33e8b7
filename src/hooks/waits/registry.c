#include "waits/registry.h"

#include <string.h>
#include <sys/prctl.h>

#include "base/pages.h"
#include "base/shield.h"
#include "clock/clock.h"
#include "record/catalog.h"
#include "record/ring.h"
#include "waits/modules.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

/* A call that returns sooner than this has not slept, or is ordinary work in the kernel. */
enum { SHORTEST_BLOCKING_NS = 5000, SHORTEST_IO_NS = 50000 };

enum { SITE_PLACES = 1 << 15, MOST_STACKS = SITE_PLACES / 2, MOST_SITES = SITE_PLACES * 3 / 4 };
enum { MENTION_PLACES = 4096, MOST_POSTS = 1 << 16 };

/* A site's place holds its number in these bits, and the rest of its hash. */
#define NUMBER_BITS UINT64_C(0xffff)

struct tt_registry {
    struct tt_pool *pool;
    uint64_t pool_id;
    uint64_t shortest_blocking, shortest_io;
    uint32_t site_count, post_count;
    bool has_noted_full;
    uint32_t mentioned[MENTION_PLACES];
    uint64_t sites[SITE_PLACES];
    struct tt_waiting_record *posts[MOST_POSTS];
};

static struct tt_registry *current;

/* A parent's registry is never unmapped: a signal handler may have forked in the middle of its use. */
__attribute__((noinline)) static struct tt_registry *create(struct tt_pool *pool, struct tt_registry *old) {
    TT_SHIELD_FLOATS();
    struct tt_registry *registry = tt_map_pages(sizeof *registry);
    if (!registry)
        return NULL;
    /* The pool has waited until the first anchor is a millisecond old. */
    struct tt_anchor first = tt_clock_first_anchor(), now = tt_clock_anchor();
    double ticks_per_ns = (double)(now.ticks - first.ticks) / (double)(now.raw_ns - first.raw_ns);
    registry->pool = pool;
    registry->pool_id = pool->id;
    registry->shortest_blocking = (uint64_t)(SHORTEST_BLOCKING_NS * ticks_per_ns);
    registry->shortest_io = (uint64_t)(SHORTEST_IO_NS * ticks_per_ns);
    if (__atomic_compare_exchange_n(&current, &old, registry, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return registry;
    munmap(registry, sizeof *registry);
    return old;
}

struct tt_registry *tt_registry_of(struct tt_pool *pool) {
    /* Pairs with the exchange in create(). */
    struct tt_registry *registry = __atomic_load_n(&current, __ATOMIC_ACQUIRE);
    return registry && registry->pool_id == pool->id ? registry : create(pool, registry);
}

uint64_t tt_registry_shortest(const struct tt_registry *registry, enum tt_wait_kind kind) {
    return kind == TT_WAIT_IO || kind == TT_WAIT_POLL ? registry->shortest_io : registry->shortest_blocking;
}

__attribute__((noinline)) static uint32_t describe_site(struct tt_registry *registry, enum tt_wrapped call,
                                                        enum tt_wait_kind kind,
                                                        const struct tt_callers *callers) {
    struct {
        struct tt_wait_site_record fixed;
        uint64_t locations[TT_WAIT_MOST_FRAMES];
    } record = {.fixed = {__atomic_add_fetch(&registry->site_count, 1, __ATOMIC_RELAXED), .kind = kind}};
    _Static_assert(sizeof record.fixed % sizeof *record.locations == 0,
                   "the locations follow with no padding");
    const char *name = tt_wrapped_calls[call].shown;
    memcpy(record.fixed.call, name, strlen(name));
    uint32_t count = 0;
    while (count < callers->count &&
           (record.locations[count] = tt_modules_locate(registry->pool, callers->addresses[count] - 1)))
        count++;
    size_t size = sizeof record.fixed + count * sizeof *record.locations;
    return tt_catalog_add(registry->pool, TT_RECORD_WAIT_SITE, &record, size) ? record.fixed.number : 0;
}

/* Two threads may describe one site at once. Both numbers are then valid. */
static uint32_t find_site(struct tt_registry *registry, enum tt_wrapped call, enum tt_wait_kind kind,
                          const struct tt_callers *callers, uint32_t most) {
    uint64_t hash = tt_hash_more(callers->hash, (uint64_t)kind << 32 | call), entry;
    uint64_t place = hash % SITE_PLACES;
    for (; (entry = __atomic_load_n(&registry->sites[place], __ATOMIC_ACQUIRE));
         place = (place + 1) % SITE_PLACES)
        if (!((entry ^ hash) & ~NUMBER_BITS))
            return entry & NUMBER_BITS;
    uint32_t number = LOAD(registry->site_count) < most ? describe_site(registry, call, kind, callers) : 0;
    /* Pairs with the acquire above: whoever uses the number does so after its record is in the catalog. */
    if (number)
        __atomic_compare_exchange_n(&registry->sites[place], &entry, (hash & ~NUMBER_BITS) | number, false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return number;
}

uint32_t tt_registry_site(struct tt_registry *registry, enum tt_wrapped call, enum tt_wait_kind kind,
                          const struct tt_callers *callers) {
    uint32_t number = find_site(registry, call, kind, callers, callers->count > 1 ? MOST_STACKS : MOST_SITES);
    if (number || callers->count == 1)
        return number;
    if (!__atomic_exchange_n(&registry->has_noted_full, true, __ATOMIC_RELAXED))
        tt_catalog_add_text(
            registry->pool, TT_RECORD_NOTE, TT_NOTE_LOSS,
            "waits came from too many different stacks, so later ones name only their caller");
    struct tt_callers first;
    tt_callers_set(&first, callers->addresses[0]);
    return find_site(registry, call, kind, &first, MOST_SITES);
}

static void describe_thread(struct tt_registry *registry, uint32_t tid, bool is_caller) {
    struct {
        struct tt_wait_thread_record fixed;
        char name[TT_KERNEL_NAME_SIZE];
    } record = {.fixed.tid = tid};
    /* A name that is inherited from the process is not worth showing. */
    if (is_caller && prctl(PR_GET_NAME, record.name) == 0 &&
        strcmp(record.name, registry->pool->info->name) == 0)
        memset(record.name, 0, sizeof record.name);
    __atomic_store_n(&registry->mentioned[tid % MENTION_PLACES], tid, __ATOMIC_RELAXED);
    tt_catalog_add(registry->pool, TT_RECORD_WAIT_THREAD, &record, sizeof record);
}

void tt_registry_mention(struct tt_registry *registry, uint32_t tid) {
    if (tid && LOAD(registry->mentioned[tid % MENTION_PLACES]) != tid)
        describe_thread(registry, tid, false);
}

void tt_registry_introduce(struct tt_registry *registry, uint32_t tid) {
    describe_thread(registry, tid, true);
}

static bool claim(struct tt_waiting_record *post, uint32_t tid) {
    uint32_t vacant = 0;
    return post && !LOAD(post->tid) &&
           __atomic_compare_exchange_n(&post->tid, &vacant, tid, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

struct tt_waiting_record *tt_registry_take_post(struct tt_registry *registry, uint32_t tid) {
    for (uint32_t i = 0; i < LOAD(registry->post_count) && i < MOST_POSTS; i++) {
        struct tt_waiting_record *post = __atomic_load_n(&registry->posts[i], __ATOMIC_ACQUIRE);
        if (claim(post, tid))
            return post;
    }
    struct tt_catalog_entry entry;
    uint32_t place = __atomic_fetch_add(&registry->post_count, 1, __ATOMIC_RELAXED);
    uint32_t *words =
        place < MOST_POSTS ? tt_catalog_reserve(registry->pool, TT_WAITING_WORDS, &entry) : NULL;
    if (!words)
        return NULL;
    struct tt_waiting_record *post = tt_waiting_record_in(words);
    post->tid = tid;
    tt_catalog_commit(entry, TT_RECORD_WAITING);
    __atomic_store_n(&registry->posts[place], post, __ATOMIC_RELEASE);
    return post;
}
