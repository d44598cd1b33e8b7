/* An event as the reader hands it out, and the things that it refers to. */
#ifndef TT_READ_EVENT_H
#define TT_READ_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/output.h"
#include "format/loss.h"
#include "format/message.h"
#include "read/cause.h"

/* Tenths of a nanosecond, as the text format has them. Events lie within TT_TIME_LIMIT (14 years) of zero,
 * so the difference of two never overflows; a sum of many may. */
typedef int64_t tt_time;
enum { TT_TIME_PER_NS = 10 };
#define TT_TIME_LIMIT ((INT64_C(1) << 62) - 1)

/* Only a damaged trace has sums that overflow. They wrap. */
static inline tt_time tt_time_add(tt_time a, tt_time b) {
    return (tt_time)((uint64_t)a + (uint64_t)b);
}

static inline tt_time tt_time_subtract(tt_time a, tt_time b) {
    return (tt_time)((uint64_t)a - (uint64_t)b);
}

/* A part is never longer than its whole, and a time that runs backwards has no parts. */
static inline tt_time tt_time_part(tt_time part, tt_time whole) {
    return part < whole ? part : whole > 0 ? whole : 0;
}

enum { TT_EVENT_MAX_COUNTERS = 32, TT_EVENT_MAX_DEPTH = 4096 };

enum tt_event_kind {
    TT_EVENT_POINT,
    TT_EVENT_BEGIN,
    TT_EVENT_END,
    TT_EVENT_VALUE,
    /* The next three are layers: what befell the thread from `time` for `duration`, as seen from outside. A
     * layer explains a step, and neither ends nor renames one. */
    TT_EVENT_OFF_CPU,
    TT_EVENT_SAMPLE, /* it was running `stack` at `time`; `duration` is the CPU time that this stands for */
    TT_EVENT_WAIT,   /* it was in `wait`, called from `stack` */
    /* A BEGIN enters its request, and an END leaves it. */
    TT_EVENT_REQUEST_BEGIN,
    TT_EVENT_REQUEST_END,
    TT_EVENT_REQUEST_ENTER,
    TT_EVENT_REQUEST_LEAVE,
};

enum tt_event_flag {
    /* The thread has an earlier event, with no gap since: step, overhead, off_cpu and counts are valid. */
    TT_EVENT_HAS_STEP = 1,
    /* It is here only because TimeTrace_keepIfSlow() kept it, so statistics must leave it out. */
    TT_EVENT_KEPT = 2,
    /* An END or a REQUEST_END whose begin was not handed out, or is in doubt. It closes nothing and has no
     * duration. */
    TT_EVENT_ORPHAN = 4,
    /* A BEGIN past TT_EVENT_MAX_DEPTH. It opens nothing, and its END is an orphan. */
    TT_EVENT_TOO_DEEP = 8,
    /* An OFF_CPU that was preempted rather than blocked. */
    TT_EVENT_PREEMPTED = 16,
    /* Spans were cut off since the thread's previous event: `cut` is valid. */
    TT_EVENT_HAS_CUT = 32,
    /* The END of a scope that was cut earlier, because a span around it ended first. */
    TT_EVENT_LATE = 64,
    /* An END that names its BEGIN by `key`. */
    TT_EVENT_HAS_KEY = 128,
    /* A REQUEST_ENTER or REQUEST_END of a request that no thread was in. */
    TT_EVENT_FROM_QUEUE = 256,
    /* A BEGIN whose span holds no other event: see tt_cursor_start_with_hindsight(). */
    TT_EVENT_NEVER_ENDS = 512,
};

/* A stretch between suspends, in which the counter kept step with the kernel's raw clock: see
 * ttrace/epochs.h. */
struct tt_epoch {
    uint64_t ticks, raw_ns; /* one moment in it */
    uint64_t until_raw_ns;
    uint32_t raised_by; /* times 2³² */
};

/* See wall.h. */
struct tt_wall_point {
    uint64_t ticks;
    int64_t wall_ns;
};

/* What a process knew of its clock. Anything unknown is zero or empty. */
struct tt_clock_info {
    double ticks_per_second;
    uint64_t anchor_ticks;   /* a moment in ticks... */
    uint64_t anchor_raw_ns;  /* ...on the kernel's raw clock... */
    int64_t anchor_wall_ns;  /* ...and in nanoseconds since 1970 */
    uint64_t calibration_ns; /* how long the rate was measured over */
    bool is_fallback;        /* ticks are nanoseconds of CLOCK_MONOTONIC_RAW */
    char boot_id[40];
    uint32_t raised_by; /* of the anchor's epoch, which is the last */
    const struct tt_epoch *earlier_epochs;
    size_t earlier_epoch_count;
};

/* When layers were dropped, by the kernel's raw clock. Ask tt_process_lacks(). */
struct tt_lapse {
    int64_t from_ns, to_ns;
};

struct tt_lapses {
    const struct tt_lapse *items; /* in order, and apart */
    size_t count;
};

struct tt_process {
    uint32_t index;
    uint32_t pid;                                 /* 0 if unknown */
    const char *name, *host, *cpu_model, *kernel; /* "" if unknown */
    struct tt_clock_info clock;
    bool has_switches;           /* context switches were recorded, so an off_cpu of 0 means 0 */
    bool has_samples, has_waits; /* those were recorded, so a step without any had none */
    struct tt_lapses lapses[TT_LAYER_SOURCES]; /* the exceptions to those three */

    /* The patterns that switch its call sites (format/patterns.h), and since when; NULL if it never had any.
     */
    const char *site_patterns;
    uint64_t site_patterns_ticks;
    int64_t site_patterns_wall_ns;
    bool has_sites; /* one that is seen only by its waits or samples has none */

    /* Set by its source: the stamp of its earliest event, if it has any. */
    bool has_events;
    uint64_t first_ticks;
    bool knows_last; /* the same for its latest, which a text trace does not know */
    uint64_t last_ticks;
    TT_ARRAY(struct tt_wall_point) wall;    /* the trace frees it */
    const struct tt_process *first_in_text; /* in a text trace: the one whose clock all in the file share */

    /* Set when the trace is laid out: see tt_process_time(). */
    uint64_t origin_ticks;
    tt_time origin_time;
    double time_per_tick;
    uint64_t plain_ticks; /* from the origin, that need no care for sign or range */
    double stretch;       /* what alignment has added to each unit of its time; time_per_tick includes it */
};

struct tt_thread {
    uint32_t index;
    uint32_t tid; /* 0 if unknown */
    struct tt_process *process;
    const char *name;  /* "" if it has none */
    const char *label; /* what stands in [ ] before its messages: unique in the trace, and safe to print */

    /* Set by its source: its ring wrapped, and the unbroken history starts at this stamp. */
    bool has_wrapped;
    uint64_t history_ticks;
};

/* Which hook recorded a function's event, with its frame. */
enum tt_hook_kind { TT_HOOK_NONE, TT_HOOK_OF_CALL, TT_HOOK_OF_RETURN, TT_HOOK_OF_STRAY_RETURN };

/* Where events come from: a call site, or all the lines of a text trace that have one masked message. */
struct tt_site {
    uint32_t index;
    enum tt_event_kind kind;
    /* Of the step that ends at its events: the format, and for an END, "end " and its span's format. Sites
     * with one name have one name_index. */
    const char *name;
    uint32_t name_index;
    const char *format;
    const char *file; /* "" if unknown */
    uint32_t line;
    struct tt_message *message;
    const struct tt_site
        *begin;                /* of either kind of end: the site of its begin, or NULL if that is unknown */
    const struct tt_site *end; /* of either kind of begin: the site that its ends are given */
    bool is_scope;             /* a begin whose end comes when its block of code is left */
    bool is_turn;              /* begins or ends a turn of an event loop: see TT_CURSOR_TURNS */
    bool is_function;          /* the begin of a traced function, whose name is the span's */
    bool is_unshown; /* a marker for what was switched off, or the end of one: no cursor hands it out */
    bool is_muted;   /* such a begin, which is among the trace's `muted` */
    uint64_t muted_ticks;
    uint8_t hook; /* enum tt_hook_kind; only its source needs it */
};

/* Counts over a step, indexed as the trace's counter labels are. */
struct tt_counts {
    uint32_t counted; /* bit i: values[i] is valid */
    uint32_t scaled;  /* bit i: it ran for part of the step, and was scaled up */
    uint32_t missed;  /* bit i: it was asked for and did not run */
    uint64_t values[TT_EVENT_MAX_COUNTERS];
};

/* What cut a span off while its thread's history went on. */
enum tt_cut { TT_CUT_BY_OUTER = 1, TT_CUT_BY_REQUEST, TT_CUT_BY_DEPTH };

/* A span whose BEGIN was handed out. A cursor keeps it until the event after its END, or after its cut. */
struct tt_span {
    const struct tt_site *site;
    tt_time begin;
    const uint8_t *arguments;
    uint32_t arguments_size;
    uint32_t depth;
    bool is_kept;                /* its BEGIN was */
    bool is_in_request;          /* it nests within its request, not within its thread */
    bool end_is_hidden;          /* it was cut because the filter refused its END */
    uint8_t cut_by;              /* enum tt_cut, or 0 */
    const struct tt_span *outer; /* the shown one around it, or NULL; valid only at its BEGIN */

    /* The reader may set these at the BEGIN. */
    uint32_t name; /* spans of one name recur; its site's name_index at first */
    uint64_t mark; /* the reader's own; 0 at first */

    /* Final at its END. */
    tt_time overhead;               /* the recorder's own time inside it */
    double inner_time;              /* of the finished spans directly inside it, less their overhead */
    double repeated_time;           /* of the finished spans of its name inside it, each moment once */
    const struct tt_counts *counts; /* of the counters that ran in each of its steps; NULL if none did */

    const struct tt_span *next_cut;
};

/* A request of the program's own. A cursor keeps it until the event after its REQUEST_END. One that never
 * gets a REQUEST_END, or gets an orphan, is unfinished. */
struct tt_request {
    uint64_t id;
    const struct tt_site *site;     /* of its begin; NULL if that was not handed out */
    const struct tt_thread *thread; /* that began it */
    tt_time begin;
    bool is_kept;              /* its begin was */
    bool has_gap;              /* a thread lost history while it was in the request, or after it began it */
    uint64_t mark;             /* the reader's own; 0 at first */
    tt_time overhead;          /* the recorder's own time in it so far; at its end, at most its duration */
    struct tt_request *around; /* of a scope: the request that its thread goes back to, or NULL */

    /* At an event that takes it from the queue: the earliest that it can have been waiting for this thread.
     * If the thread took a later request first, this one was waiting for something else, such as a reply. */
    tt_time ready;
};

/* Valid until the next event is read; the site and the thread last as long as the trace. */
struct tt_event {
    tt_time time; /* since the trace's first event */
    const struct tt_site *site;
    const struct tt_thread *thread;
    /* Packed as site->message says. An end has those of its begin. */
    const uint8_t *arguments;
    uint32_t arguments_size;
    uint8_t kind;      /* enum tt_event_kind */
    uint8_t gap;       /* enum tt_gap. It cuts off the spans that were open. */
    uint16_t flags;    /* enum tt_event_flag */
    uint32_t depth;    /* open spans around it; a BEGIN and its END have the same */
    tt_time step;      /* since the thread's previous event, overhead included; may be negative */
    tt_time overhead;  /* the part of the step that was the recorder's own work */
    tt_time off_cpu;   /* the part of the step that the thread was off the CPU */
    tt_time preempted; /* the part of that for which it could have run; valid only if off_cpu is not 0 */
    tt_time duration;  /* of an end: since its begin, overhead included. Of a layer: how long. */
    const struct tt_counts *counts; /* NULL if there are none */
    struct tt_span *span;           /* of a BEGIN that opens one, and of an END that closes one */
    const struct tt_span *cut; /* spans that are no longer open, innermost first; a scope may yet end LATE */
    /* The request that the event is in, or that it begins, ends, enters or leaves; or NULL. */
    struct tt_request *request;
    /* From the source. For a BEGIN, or an END that has one: the span's key. For a request's own events, but
     * not for a REQUEST_LEAVE: its id. */
    uint64_t key;
    /* Valid only in the kinds that have them, so that other events need not clear them. */
    const struct tt_stack *stack; /* of a SAMPLE or a WAIT; NULL if it is unknown */
    const struct tt_wait *wait;   /* of a WAIT */
};

static inline bool tt_kind_is_layer(enum tt_event_kind kind) {
    return kind >= TT_EVENT_OFF_CPU && kind <= TT_EVENT_WAIT;
}

static inline bool tt_event_is_layer(const struct tt_event *event) {
    return tt_kind_is_layer(event->kind);
}

static inline bool tt_event_marks_request(const struct tt_event *event) {
    return event->kind >= TT_EVENT_REQUEST_BEGIN;
}

static inline bool tt_kind_has_id(enum tt_event_kind kind) {
    return kind >= TT_EVENT_REQUEST_BEGIN && kind != TT_EVENT_REQUEST_LEAVE;
}

static inline bool tt_event_closes_request(const struct tt_event *event) {
    return event->kind == TT_EVENT_REQUEST_END && !(event->flags & TT_EVENT_ORPHAN);
}

static inline bool tt_event_opens_span(const struct tt_event *event) {
    return event->kind == TT_EVENT_BEGIN && !(event->flags & TT_EVENT_TOO_DEEP);
}

/* Later events are inside that span. */
static inline bool tt_event_deepens(const struct tt_event *event) {
    return tt_event_opens_span(event) && !(event->flags & TT_EVENT_NEVER_ENDS);
}

static inline bool tt_event_closes_span(const struct tt_event *event) {
    return event->kind == TT_EVENT_END && !(event->flags & TT_EVENT_ORPHAN);
}

/* Appends the message as printf would have made it, unescaped. A VALUE gives "name = number". */
static inline void tt_event_message(const struct tt_event *event, struct tt_output *output) {
    tt_message_render(event->site->message, event->arguments, event->arguments_size, output);
}

/* Returns how many arguments it has. A VALUE has one. */
static inline int tt_event_arguments(const struct tt_event *event,
                                     struct tt_argument arguments[TT_MAX_ARGUMENTS]) {
    return tt_message_unpack(event->site->message, event->arguments, event->arguments_size, arguments);
}

/* Puts what a line has before the message, such as "end " or "begin request 7: ", and returns its end. */
enum { TT_EVENT_PREFIX_ROOM = 64 };
char *tt_put_event_prefix(char *to, const struct tt_event *event);

/* A few words for a note: "history overwritten". */
const char *tt_gap_text(enum tt_gap gap);

#endif
