/* TimeTrace_keepIfSlow(). */
#include "lib/runtime/audit.h"
#include "runtime/process.h"

enum { REQUESTS, OTHERS, STEPS = 50, KEEP = 8, RING_BLOCKS = 16 };

static uint64_t second;

static unsigned blocks_taken(void) {
    return tt_process_pool()->ring_share - tt_process_pool()->ring_left;
}

/* A request claims to have begun `extra` sooner than it did. A busy machine cannot add seconds, so it cannot
 * change which are the slowest. */
static void serve(unsigned request, unsigned steps, uint64_t extra) {
    uint64_t start = TimeTraceClock_now();
    record_items(REQUESTS, request * steps, steps);
    TimeTrace_keepIfSlow(start - extra);
}

static unsigned *items_of;

static void count_by_request(unsigned series, unsigned number, const struct tt_event *event) {
    items_of[number / STEPS] += series == REQUESTS && event->flags & TT_EVENT_KEPT;
}

static struct audit audit_requests(unsigned requests) {
    struct audit audit = {.visit = count_by_request};
    items_of = share(requests * sizeof *items_of);
    audit_trace(&audit, tt_dump_snapshot());
    return audit;
}

struct timing {
    uint64_t least, most;
};

/* The length that the recorder saw lies between these two. */
static struct timing serve_and_time(unsigned request, unsigned sleep_us) {
    uint64_t start = TimeTraceClock_nowFenced();
    record_items(REQUESTS, request * STEPS, STEPS / 2);
    if (sleep_us)
        usleep(sleep_us);
    record_items(REQUESTS, request * STEPS + STEPS / 2, STEPS / 2);
    uint64_t end = TimeTraceClock_nowFenced();
    TimeTrace_keepIfSlow(start);
    struct timing timing = {end - start, TimeTraceClock_nowFenced() - start};
    /* An emulator's counter is coarse, and two requests must not share a tick. */
    while (TimeTraceClock_now() - start <= timing.most)
        continue;
    return timing;
}

/* Early on, some requests are made slow. Whichever really were the slowest must be there in full. */
static void planted(unsigned wraps) {
    const unsigned in_ring = RING_BLOCKS * ITEMS_PER_BLOCK / STEPS, requests = (wraps + 10) * (in_ring + 1);
    struct timing *timings = share(requests * sizeof *timings);
    SET("ring", "64K");
    for (unsigned i = 0; i < requests; i++)
        timings[i] = serve_and_time(i, i == 100 ? 100000 : i < 500 && i % 40 == 7 ? 1000 + 10 * i : 0);
    struct audit audit = audit_requests(requests);
    const unsigned passed = requests - in_ring - 2;
    unsigned kept = 0;
    uint64_t shortest_kept = UINT64_MAX, longest_lost = 0;
    for (unsigned i = 0; i < passed; i++) {
        EXPECT_EQUAL(items_of[i], items_of[i] ? STEPS : 0);
        kept += items_of[i] > 0;
        if (items_of[i] && timings[i].most < shortest_kept)
            shortest_kept = timings[i].most;
        if (!items_of[i] && timings[i].least > longest_lost)
            longest_lost = timings[i].least;
    }
    EXPECT(longest_lost <= shortest_kept);
    /* Any of the slowest that are missing here must be in the ring still. */
    unsigned recent = 0;
    for (unsigned i = passed; i < requests; i++)
        recent += timings[i].most >= longest_lost;
    EXPECT(kept <= KEEP && kept + recent >= KEEP);
    EXPECT(items_of[100] == STEPS || shortest_kept >= timings[100].least);
    EXPECT_EQUAL(audit.series[REQUESTS].last + 1, requests * STEPS);
    EXPECT(blocks_taken() <= RING_BLOCKS + 2 * (KEEP + 1));
    EXPECT(!strstr(audit.notes, "in full"));
    EXPECT_EQUAL(TimeTrace_save("slow.ttrace"), 0);
}

/* A ring of four blocks is sure to hold only three, since its newest may have just been emptied. */
enum { ALWAYS_FITS = 3 * ITEMS_PER_BLOCK - 20, SOMETIMES_FITS = 7 * ITEMS_PER_BLOCK / 2 };

/* Every request is the slowest yet, and pins the whole ring. Each starts at another place in its block. */
static void ever_slower(unsigned requests) {
    second = TimeTraceClock_fromSeconds(1);
    SET("ring", "16K");
    for (unsigned served = 1; served <= requests; served++) {
        serve(served - 1, ALWAYS_FITS, served * second);
        EXPECT(blocks_taken() <= 4 * (KEEP + 2));
        if (served < KEEP)
            continue;
        struct audit audit = audit_self();
        EXPECT_TAIL(audit, REQUESTS, served * ALWAYS_FITS);
        EXPECT(audit.series[REQUESTS].count >= KEEP * ALWAYS_FITS);
    }
}

static bool is_cut_after(unsigned earlier_items) {
    SET("ring", "16K");
    record_items(OTHERS, 0, earlier_items);
    serve(0, SOMETIMES_FITS, 0);
    record_items(OTHERS, earlier_items, 2000);
    struct audit audit = audit_self();
    EXPECT_TAIL(audit, REQUESTS, SOMETIMES_FITS);
    bool is_cut = audit.series[REQUESTS].count < SOMETIMES_FITS;
    EXPECT_EQUAL(strstr(audit.notes, "could not be kept in full") != NULL, is_cut);
    return is_cut;
}

/* A request that starts late in a block reaches a fifth, which overwrites its start before it can be kept. */
static void nearly_too_long(unsigned unused) {
    (void)unused;
    for (unsigned is_late = 0; is_late <= 1; is_late++) {
        pid_t child = fork();
        if (!child) {
            EXPECT_EQUAL(is_cut_after(ITEMS_PER_BLOCK * (is_late ? 3 : 1) / 4), is_late);
            _exit(0);
        }
        EXPECT_EQUAL(wait_for(child), 0);
    }
}

/* Slow intervals take every block that there is. The thread must go on recording. */
static void no_room(unsigned requests) {
    second = TimeTraceClock_fromSeconds(1);
    SET("ring", "16K");
    SET("memory", "32K");
    for (unsigned i = 0; i < requests; i++)
        serve(i, SOMETIMES_FITS, (i + 1) * second);
    record_items(OTHERS, 0, 10000);
    struct audit audit = audit_self();
    EXPECT_EQUAL(audit.dropped, 0);
    EXPECT_TAIL(audit, OTHERS, 10000);
    EXPECT(strstr(audit.notes, "could not be kept in full"));
}

static void *serve_a_few(void *unused) {
    for (unsigned i = 0; i < 100; i++)
        serve_and_time(i, i == 3 ? 200 : 0);
    return unused;
}

static unsigned count_queued(const struct tt_pool *pool, const struct tt_block_queue *queue) {
    unsigned count = 0;
    for (uint32_t block = queue->first; block && count <= pool->capacity; block = pool->links[block].behind)
        count++;
    return count;
}

/* Exited threads must give back what they kept, or later ones would find no room. */
static void threads(unsigned count) {
    SET("ring", "8K");
    SET("memory", "256K");
    for (unsigned i = 0; i < count; i++) {
        TimeTrace_reset();
        run_thread(serve_a_few, 0);
        struct audit audit = audit_requests(100);
        EXPECT_EQUAL(audit.dropped, 0);
        EXPECT(audit.series[REQUESTS].kept > 0);
    }
    const struct tt_pool *pool = tt_process_pool();
    EXPECT_EQUAL(count_queued(pool, &pool->unused) + count_queued(pool, &pool->retired), blocks_taken());
}

/* A reset forgets the slow intervals, and how slow they were. */
static void reset(unsigned unused) {
    (void)unused;
    SET("ring", "16K");
    SET("keep", "1");
    serve(0, STEPS, TimeTraceClock_fromSeconds(100));
    TimeTrace_reset();
    serve(1, STEPS, 0);
    record_items(OTHERS, 0, 10000);
    struct audit audit = audit_requests(2);
    EXPECT_EQUAL(items_of[1], STEPS);
    EXPECT_EQUAL(audit.series[REQUESTS].count, STEPS);
}

SCENARIOS(SCENARIO(planted), SCENARIO(ever_slower), SCENARIO(nearly_too_long), SCENARIO(no_room),
          SCENARIO(threads), SCENARIO(reset))
