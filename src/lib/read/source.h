/* What a kind of input, such as a .ttrace file or a text trace, gives a trace. */
#ifndef TT_READ_SOURCE_H
#define TT_READ_SOURCE_H

#include "read/streak.h"
#include "read/trace.h"

/* One reading of a source, for one cursor. */
struct tt_feed {
    /* Returns 1 with an event, 0 at the end, or -errno. It sets time, site, thread, arguments,
     * arguments_size, kind, gap, flags (KEPT, PREEMPTED, HAS_KEY), overhead and counts; duration for a layer,
     * and key where it has one. The cursor works out the rest. */
    int (*next)(struct tt_feed *feed, struct tt_event *event);
    /* At the end: takes in what the source has gained since. NULL if the source cannot grow. */
    int (*resume)(struct tt_feed *feed);
    void (*close)(struct tt_feed *feed); /* or NULL */
    /* Or NULL. In place of next(): gives some of the next events if they are plain, and else none. They last
     * until either is called again. */
    struct tt_streak (*next_streak)(struct tt_feed *feed);
};

struct tt_source {
    /* Gives a feed at the first event. The trace is laid out by then, so tt_process_time() works. */
    int (*open_feed)(struct tt_source *source, struct tt_feed **feed);
    void (*close)(struct tt_source *source); /* or NULL */
};

/* The trace closes the source, even if this fails. Add its processes and threads before a cursor starts. */
int tt_trace_add_source(struct tt_trace *trace, struct tt_source *source);

/* The caller fills in the rest. Processes with a rate and no boot id, such as those of text traces, merge by
 * ticks with each other; with no rate, they start at zero and a tick is a nanosecond. */
struct tt_process *tt_trace_add_process(struct tt_trace *trace);
struct tt_thread *tt_trace_add_thread(struct tt_trace *trace, struct tt_process *process);

/* Takes `message`, even on failure. For a line of text, `format` is its masked message and `message` comes
 * from tt_message_verbatim(). */
struct tt_site *tt_trace_add_site(struct tt_trace *trace, enum tt_event_kind kind, const char *format,
                                  size_t format_length, struct tt_message *message);

/* A terminated copy that lasts as long as the trace. */
const char *tt_trace_string(struct tt_trace *trace, const char *text, size_t length);

/* The same for feeds, which may call it on different threads at once. */
const char *tt_trace_string_while_reading(struct tt_trace *trace, const char *text, size_t length);

/* A note that is there already is not added again. Feeds on different threads may call it at once. */
int tt_trace_note(struct tt_trace *trace, enum tt_note_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* To nearest, and within half of TT_TIME_LIMIT, so that two results can be added. */
static inline tt_time tt_time_round(double time) {
    const tt_time limit = TT_TIME_LIMIT / 2;
    if (!(time > (double)-limit && time < (double)limit))
        return time > 0 ? limit : -limit;
    return (tt_time)(time + (time < 0 ? -0.5 : 0.5));
}

/* The stamp of a moment on the kernel's raw clock. */
static inline uint64_t tt_clock_info_ticks(const struct tt_clock_info *clock, uint64_t raw_ns) {
    struct tt_epoch epoch = {clock->anchor_ticks, .raw_ns = clock->anchor_raw_ns};
    for (size_t i = clock->earlier_epoch_count;
         i && (int64_t)(raw_ns - clock->earlier_epochs[i - 1].until_raw_ns) < 0; i--)
        epoch = clock->earlier_epochs[i - 1];
    double since = (double)(int64_t)(raw_ns - epoch.raw_ns) * clock->ticks_per_second / 1e9;
    return epoch.ticks + (uint64_t)tt_time_round(since);
}

/* The inverse of tt_process_time(). */
static inline uint64_t tt_process_ticks(const struct tt_process *process, tt_time time) {
    return process->origin_ticks +
           (uint64_t)tt_time_round((double)tt_time_subtract(time, process->origin_time) /
                                   process->time_per_tick);
}

/* Where a stamp of this process lies on the trace's timeline. */
static inline tt_time tt_process_time(const struct tt_process *process, uint64_t ticks) {
    uint64_t since = ticks - process->origin_ticks;
    double time = (double)(int64_t)since * process->time_per_tick;
    if (__builtin_expect(since < process->plain_ticks, 1))
        return process->origin_time + (tt_time)(time + 0.5); // NOLINT(bugprone-incorrect-roundings)
    return process->origin_time + tt_time_round(time);
}

#endif
