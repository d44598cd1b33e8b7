/* Keeping that ages: TIMETRACE_KEEP_WINDOW. */
#include "lib/runtime/audit.h"
#include "runtime/keeping.h"
#include "runtime/process.h"

enum { FILLER, RING_BLOCKS = 8, KEEP = 2, PER_WINDOW = 4, WINDOWS = 8, UNIT_NS = 20000 };
enum keeping { AS_REQUEST, AS_INTERVAL };

static void fill(unsigned blocks) {
    static unsigned filled;
    record_items(FILLER, filled, blocks * ITEMS_PER_BLOCK);
    filled += blocks * ITEMS_PER_BLOCK;
}

static void offer(enum keeping keeping, uint64_t from, uint64_t to) {
    (keeping == AS_REQUEST ? tt_keeping_offer_request : TimeTraceDetail_keep_v1)(from, to);
}

/* Windows end here and nowhere else. */
static void turn_window(enum keeping keeping) {
    SET("keep_window", "1ms");
    usleep(15000);
    uint64_t now = TimeTraceClock_now();
    offer(keeping, now - 1, now);
    SET("keep_window", "0");
}

/* It is exactly as long as asked, however busy the machine is, and shares no block with another. */
static void serve(enum keeping keeping, unsigned id, unsigned units) {
    uint64_t length = TimeTraceClock_fromNanoseconds((uint64_t)units * UNIT_NS), start, end;
    fill(2);
    TimeTraceClock_busyWait(2 * (uint64_t)units * UNIT_NS);
    do {
        start = TimeTraceClock_nowFenced();
        TimeTrace_record("request %u", id);
        end = TimeTraceClock_nowFenced();
    } while (end - start >= length);
    offer(keeping, end - length, end);
}

static uint64_t requests_in_trace(void) {
    uint64_t found = 0;
    struct tt_trace *trace = tt_dump_snapshot();
    EXPECT(trace && start_reading(trace) == 0);
    for (const struct tt_event *event; (event = read_event(trace));)
        if (strcmp(event->site->format, "request %u") == 0)
            found |= UINT64_C(1) << *event->arguments;
    stop_reading(trace);
    return found;
}

/* Each window is quicker than the one before, and its last two requests are its slowest. */
static void windows(unsigned keeping) {
    const uint64_t slowest_of_first = 3 << (PER_WINDOW - KEEP);
    SET("ring", "12K"); /* too small to hold any block on trial */
    SET("keep", "2");
    SET("keep_window", "0");
    for (unsigned window = 0; window < WINDOWS; window++) {
        for (unsigned i = 0; i < PER_WINDOW; i++)
            serve(keeping, window * PER_WINDOW + i, (WINDOWS - window) * PER_WINDOW + i);
        fill(2 * RING_BLOCKS);
        uint64_t slowest_of_this = slowest_of_first << window * PER_WINDOW;
        EXPECT_EQUAL(requests_in_trace(), slowest_of_first | slowest_of_this | slowest_of_this >> PER_WINDOW);
        turn_window(keeping);
    }
    const struct tt_pool *pool = tt_process_pool();
    EXPECT(pool->ring_share - pool->ring_left <= 3 + 2 * (3 * KEEP + 1));
}

/* The warm-up's requests are longer, and take all the blocks that the ring may hold. */
static void crowded(unsigned unused) {
    (void)unused;
    SET("ring", "32K");
    SET("keep_window", "0");
    for (unsigned i = 0; i < 8; i++) {
        uint64_t start = TimeTraceClock_now();
        fill(RING_BLOCKS - 2);
        usleep(2000);
        offer(AS_REQUEST, start, TimeTraceClock_now());
    }
    fill(2 * RING_BLOCKS);
    EXPECT_EQUAL(tt_process_pool()->held, 4 * RING_BLOCKS);
    turn_window(AS_REQUEST);
    serve(AS_REQUEST, 5, 10);
    fill(4 * RING_BLOCKS);
    EXPECT_EQUAL(requests_in_trace(), 1 << 5);
}

static void handle_one(enum keeping keeping, unsigned id, const char *event, unsigned sleep_us) {
    uint64_t start = TimeTraceClock_now();
    if (keeping == AS_REQUEST)
        TimeTrace_beginRequest(id, "request");
    if (sleep_us)
        usleep(sleep_us);
    TimeTrace_record("%s", event);
    if (keeping == AS_REQUEST)
        TimeTrace_endRequest(id);
    else
        TimeTrace_keepIfSlow(start);
}

/* As a program does it. Eight requests would have to stall for as long as the incident to change the result.
 */
static void incident(unsigned keeping) {
    SET("ring", "32K");
    SET("keep_window", "0");
    for (unsigned id = 0; id < 8; id++)
        handle_one(keeping, id, "warm-up", 25000);
    SET("keep_window", "100ms");
    usleep(15000); /* with a slow counter, the window is looked at only this often */
    for (unsigned id = 8; id < 5000; id++) {
        handle_one(keeping, id, id == 1000 ? "incident" : "usual", id == 1000 ? 10000 : 0);
        if (id == 1000)
            SET("keep_window", "0");
    }
    EXPECT_EQUAL(TimeTrace_save("aged.ttrace"), 0);
}

SCENARIOS(SCENARIO(windows), SCENARIO(crowded), SCENARIO(incident))
