/* Reads a trace and counts the items of each series. Any torn or repeated item, any item that is missing with
 * no gap to mark it, any wrong time and any damage ends the program. */
#ifndef TESTS_FLIGHT_AUDIT_H
#define TESTS_FLIGHT_AUDIT_H

#include <fcntl.h>

#include "import/blocks.h"
#include "lib/runtime/scenario.h"
#include "runtime/dump.h"
#include "support/cursors.h"
#include "ttrace/source.h"

enum { MOST_SERIES = 64 };

struct series {
    unsigned count, first, last;
    unsigned kept;        /* of `count`, those that are there only for TimeTrace_keepIfSlow() */
    uint64_t gaps_before; /* how many its thread had had at the last item */
};

struct audit {
    struct series series[MOST_SERIES];
    uint64_t events, gaps, dropped, clock_checks;
    unsigned threads, pid, losses;
    char notes[2048];
    /* Called for each item, if set. */
    void (*visit)(unsigned series, unsigned number, const struct tt_event *event);
};

static inline void audit_item(struct audit *audit, const struct tt_event *event, uint64_t gaps) {
    unsigned words[3];
    EXPECT_EQUAL(event->arguments_size, sizeof words);
    memcpy(words, event->arguments, sizeof words);
    unsigned number = words[0];
    EXPECT(words[1] < MOST_SERIES);
    EXPECT_EQUAL(words[2], item_check(words[1], number));
    struct series *series = &audit->series[words[1]];
    if (!series->count++)
        series->first = number;
    else if (gaps == series->gaps_before)
        EXPECT_EQUAL(number, series->last + 1);
    else
        EXPECT(number > series->last);
    series->last = number;
    series->gaps_before = gaps;
    series->kept += !!(event->flags & TT_EVENT_KEPT);
    if (audit->visit)
        audit->visit(words[1], number, event);
}

/* The bounds on the kernel's clock at the trace's time 0, which must leave room for it. */
struct origin {
    int64_t earliest, latest;
};

static inline void audit_clock(struct origin *origin, const struct tt_event *event) {
    int64_t read;
    memcpy(&read, event->arguments, sizeof read);
    /* Loose enough for an emulator's coarse counter, and a rate from two anchors a millisecond apart. */
    int64_t time = event->time / TT_TIME_PER_NS, slack = 5000 + time / 500;
    int64_t earliest = read - time - slack, latest = read - time + event->step / TT_TIME_PER_NS + slack;
    origin->earliest = earliest > origin->earliest ? earliest : origin->earliest;
    if (event->flags & TT_EVENT_HAS_STEP && latest < origin->latest)
        origin->latest = latest;
    EXPECT(origin->earliest <= origin->latest);
}

static inline void audit_notes(struct audit *audit, const struct tt_trace *trace) {
    for (size_t i = 0; i < trace->notes.count; i++) {
        const struct tt_note *note = &trace->notes.items[i];
        size_t used = strlen(audit->notes);
        snprintf(audit->notes + used, sizeof audit->notes - used, "%s\n", note->text);
        if (note->kind == TT_NOTE_DAMAGE)
            dprintf(STDERR_FILENO, "%s\n", note->text);
        EXPECT(note->kind != TT_NOTE_DAMAGE);
        audit->losses += note->kind == TT_NOTE_LOSS;
        if (strstr(note->text, "dropped for lack of room"))
            audit->dropped = strtoull(note->text, NULL, 10);
    }
}

/* Closes the trace. */
static inline void audit_trace(struct audit *audit, struct tt_trace *trace) {
    EXPECT(trace);
    EXPECT_EQUAL(start_reading(trace), 0);
    *audit = (struct audit){.visit = audit->visit, .threads = trace->threads.count};
    audit->pid = trace->processes.count ? trace->processes.items[0]->pid : 0;
    uint64_t *gaps = calloc(trace->threads.count + 1, sizeof *gaps);
    EXPECT(gaps);
    int item = tt_intern_find(&trace->names, ITEM_FORMAT, strlen(ITEM_FORMAT));
    int clock = tt_intern_find(&trace->names, CLOCK_FORMAT, strlen(CLOCK_FORMAT));
    struct origin origin = {INT64_MIN, INT64_MAX};
    for (const struct tt_event *event; (event = read_event(trace)); audit->events++) {
        gaps[event->thread->index] += !!event->gap;
        audit->gaps += !!event->gap;
        if ((int)event->site->name_index == item) {
            audit_item(audit, event, gaps[event->thread->index]);
        } else if ((int)event->site->name_index == clock) {
            audit_clock(&origin, event);
            audit->clock_checks++;
        }
    }
    EXPECT_EQUAL(reading_status(trace), 0);
    audit_notes(audit, trace);
    free(gaps);
    stop_reading(trace);
}

static inline struct audit audit_self(void) {
    struct audit audit = {0};
    audit_trace(&audit, tt_dump_snapshot());
    return audit;
}

static inline struct audit audit_file(const char *path) {
    struct audit audit = {0};
    struct tt_trace *trace = tt_trace_create();
    int fd = open(path, O_RDONLY);
    EXPECT(trace && fd >= 0);
    EXPECT_EQUAL(tt_import_add_blocks(trace, fd, path), 0);
    audit_trace(&audit, trace);
    return audit;
}

/* The series has items 0 to `total` - 1, and no others. */
#define EXPECT_WHOLE(audit, index, total)                                 \
    do {                                                                  \
        EXPECT_EQUAL((audit).series[index].count, total);                 \
        EXPECT_EQUAL((audit).series[index].last + ((total) != 0), total); \
    } while (0)

/* Its newest items, up to `total` - 1, are there with none missing between. */
#define EXPECT_TAIL(audit, index, total)                                                \
    do {                                                                                \
        EXPECT_EQUAL((audit).series[index].last + 1, total);                            \
        EXPECT_EQUAL((audit).series[index].first + (audit).series[index].count, total); \
    } while (0)

#endif
