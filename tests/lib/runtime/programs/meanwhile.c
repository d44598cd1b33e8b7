/* What is kept of other threads when a request is slow. Threads take turns, so no result depends on timing.
 */
#include <semaphore.h>

#include "lib/runtime/audit.h"
#include "runtime/process.h"

enum { VICTIM, CULPRIT, EARLY, FILLER, MORE_FILLER, RING_BLOCKS = 64, LAP = RING_BLOCKS * ITEMS_PER_BLOCK };

static sem_t helpers_turn, mains_turn;
static void (*task)(void);

static void *help(void *unused) {
    for (;;) {
        sem_wait(&helpers_turn);
        task();
        sem_post(&mains_turn);
    }
    return unused;
}

static void on_helper(void (*chosen)(void)) {
    if (!task) {
        sem_init(&helpers_turn, 0, 0);
        sem_init(&mains_turn, 0, 0);
        pthread_detach(start_thread(help, 0));
    }
    task = chosen;
    sem_post(&helpers_turn);
    sem_wait(&mains_turn);
}

static void lap_three_times(void) {
    record_items(FILLER, 0, 3 * LAP);
}

static void save(void) {
    EXPECT_EQUAL(TimeTrace_save("kept.ttrace"), 0);
}

static void begin_rebuild(void) {
    record_items(EARLY, 0, 10 * ITEMS_PER_BLOCK);
    TimeTrace_begin("rebuild index");
    for (unsigned i = 0; i < 5 * ITEMS_PER_BLOCK; i++) {
        TimeTrace_scope("part");
        ITEM(CULPRIT, i);
    }
}

static void end_rebuild(void) {
    TimeTrace_end();
}

enum victim { INTERVAL, SCOPE, OPEN };

/* The culprit's span begins several blocks before the slow request does. */
static void early_begin(unsigned victim) {
    on_helper(begin_rebuild);
    uint64_t start = TimeTraceClock_nowFenced();
    if (victim == SCOPE) {
        TimeTrace_request(7, "request %s", "seven");
        ITEM(VICTIM, 0);
        on_helper(end_rebuild);
    } else {
        if (victim == OPEN)
            TimeTracePlain_beginRequest(7, "request seven");
        ITEM(VICTIM, 0);
        on_helper(end_rebuild);
        if (victim == OPEN)
            TimeTrace_endRequest(7);
        else
            TimeTrace_keepIfSlow(start);
    }
    on_helper(lap_three_times);
    record_items(MORE_FILLER, 0, 3 * LAP);
    struct audit audit = audit_self();
    EXPECT_WHOLE(audit, VICTIM, 1);
    EXPECT_WHOLE(audit, CULPRIT, 5 * ITEMS_PER_BLOCK);
    EXPECT_EQUAL(audit.series[CULPRIT].kept, 5 * ITEMS_PER_BLOCK);
    EXPECT(audit.series[FILLER].count < 3 * LAP);
    EXPECT(!strstr(audit.notes, "in full"));
    save();
}

/* However slow the machine is, the ring laps in far less time than the span took. */
static void rebuild_and_lap(void) {
    for (uint64_t wait = 100000;; wait *= 4) {
        {
            TimeTrace_scope("rebuild index");
            usleep(wait);
        }
        uint64_t start = TimeTraceClock_now();
        lap_three_times();
        if (TimeTraceClock_toNanoseconds(TimeTraceClock_now() - start) < 4000 * wait)
            return;
    }
}

/* The culprit has overwritten its ring before the victim wakes up to say that it was slow. */
static void late_victim(unsigned unused) {
    (void)unused;
    TimeTrace_keepIfSlow(TimeTraceClock_now() - 1000);
    uint64_t start = TimeTraceClock_now();
    on_helper(rebuild_and_lap);
    TimeTrace_keepIfSlow(start);
    save();
}

static void finish_request(void) {
    TimeTrace_enterRequest(0);
    record_items(CULPRIT, 0, 3 * ITEMS_PER_BLOCK);
    TimeTrace_endRequest(0);
}

/* Request 0 begins on one thread and ends on another, and the many after it fill both rings. */
static void crossing(unsigned unused) {
    (void)unused;
    TimeTrace_beginRequest(0, "crossing %d", 1);
    ITEM(VICTIM, 0);
    TimeTrace_leaveRequest();
    on_helper(finish_request);
    on_helper(lap_three_times);
    record_items(MORE_FILLER, 0, 3 * LAP);
    struct audit audit = audit_self();
    EXPECT_EQUAL(audit.series[VICTIM].kept, 1);
    EXPECT_EQUAL(audit.series[CULPRIT].kept, 3 * ITEMS_PER_BLOCK);
    save();
}

static unsigned blocks_taken(void) {
    return tt_process_pool()->ring_share - tt_process_pool()->ring_left;
}

static unsigned recorded;

static void record_three_blocks(void) {
    record_items(CULPRIT, recorded, 3 * ITEMS_PER_BLOCK);
    recorded += 3 * ITEMS_PER_BLOCK;
}

/* Each interval is the slowest yet, and overlaps all that the other thread has ever done. */
static void bounded(unsigned megabytes) {
    const unsigned ring = 8;
    SET("ring", "32K");
    SET("memory", megabytes ? "16M" : "192K");
    uint64_t start = TimeTraceClock_now();
    for (unsigned i = 0; i < 200; i++) {
        on_helper(record_three_blocks);
        TimeTrace_keepIfSlow(start);
    }
    EXPECT_EQUAL(tt_process_pool()->held, megabytes ? 4 * ring : 192 / 4 / 4);
    EXPECT(blocks_taken() <= 2 * ring + 4 * ring);
    struct audit audit = audit_self();
    EXPECT_EQUAL(audit.dropped, 0);
    EXPECT_EQUAL(audit.series[CULPRIT].last + 1, recorded);
    EXPECT(strstr(audit.notes, "could not be kept in full"));
    TimeTrace_reset();
    on_helper(record_three_blocks);
    EXPECT_EQUAL(tt_process_pool()->held, 0);
}

static void too_long(unsigned unused) {
    (void)unused;
    {
        TimeTrace_request(1, "longer than its ring");
        lap_three_times();
    }
    EXPECT(strstr(audit_self().notes, "could not be kept in full"));
}

static void open_at_once(unsigned count) {
    for (unsigned i = 0; i < count; i++)
        TimeTrace_beginRequest(i, "request");
    for (unsigned i = 0; i < count; i++)
        TimeTrace_endRequest(i);
    TimeTrace_endRequest(count); /* it began in another process */
    puts(audit_self().notes);
}

SCENARIOS(SCENARIO(early_begin), SCENARIO(late_victim), SCENARIO(crossing), SCENARIO(bounded),
          SCENARIO(too_long), SCENARIO(open_at_once))
