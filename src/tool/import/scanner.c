#include "import/scanner.h"

#include <errno.h>
#include <inttypes.h>

#include "import/dump.h"
#include "import/usual.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

void tt_scanner_release(struct tt_scanner *scanner) {
    tt_backwards_stop(&scanner->backwards);
    tt_lines_release(&scanner->lines);
}

void tt_scanner_rewind(struct tt_scanner *scanner) {
    tt_backwards_stop(&scanner->backwards);
    tt_lines_rewind(&scanner->lines);
    tt_text_threads_rewind(&scanner->threads);
    scanner->segments = (struct tt_segments){0};
    scanner->breaks = scanner->last_new_trace = 0;
    scanner->is_after_break = scanner->has_counters = false;
}

static void add_break(struct tt_scanner *scanner) {
    scanner->breaks++;
    scanner->is_after_break = true;
}

static int warn(struct tt_scanner *scanner, const char *problem) {
    if (scanner->threads.is_complete || ++scanner->damaged_lines > TT_SCANNER_MOST_WARNINGS)
        return 0;
    if (scanner->damaged_lines == 1) {
        scanner->first_damaged_line = scanner->lines.number;
        scanner->first_problem = problem;
    }
    return tt_trace_note(scanner->threads.trace, TT_NOTE_DAMAGE, "%s:%" PRIu64 ": %s; line skipped",
                         scanner->lines.name, scanner->lines.number, problem);
}

/* The event may have been any thread's, and the step over it would be two steps long. */
static int skip_event(struct tt_scanner *scanner, const char *problem) {
    add_break(scanner);
    return warn(scanner, problem);
}

static int read_header(struct tt_scanner *scanner, struct tt_slice text) {
    int found = tt_segments_read_header(&scanner->segments, text);
    if (found > 0 && !scanner->segments.header.is_raw) {
        tt_text_threads_forget_tags(&scanner->threads);
        scanner->threads.untagged.flags = 0;
        scanner->has_counters = false;
    }
    return found;
}

/* Behind a line that the program left unfinished. One that was commented out has nothing before its time. */
static bool hides_event(struct tt_slice comment) {
    const char *step = tt_slice_find(comment, " ns (+");
    return step && comment.start + strspn(comment.start, "# \t0123456789.-") < step;
}

static int read_other_line(struct tt_scanner *scanner, struct tt_slice text) {
    int status = tt_scanner_read_note(scanner, text);
    if (status)
        return status < 0 ? status : 0;
    if (*text.start == '#')
        return hides_event(text) ? warn(scanner, "an event follows other text that starts with #") : 0;
    if (scanner->lines.is_unterminated && tt_dialect_is_cut_event(text))
        return skip_event(scanner, "the event is cut short");
    if (tt_segments_expect_raw(&scanner->segments) && tt_dump_tells_of_loss(text))
        return skip_event(scanner, "the kernel's log lost messages here");
    int found = read_header(scanner, text);
    if (found > 0 || tt_slice_find(text, "No time trace events to print"))
        scanner->says_it_is_empty = true;
    if (found > 0 && scanner->segments.header.is_dump && !scanner->backwards.is_active)
        return tt_dump_start(&scanner->backwards, &scanner->lines);
    return found < 0 ? warn(scanner, "the header's number cannot be read") : 0;
}

/* Returns the kind of an event, TT_LINE_OTHER once it has dealt with any other line, or -errno. */
static int read_unusual_line(struct tt_scanner *scanner, struct tt_slice text, struct tt_line *line) {
    *line = (struct tt_line){.message = text};
    enum tt_line_kind kind = TT_LINE_OTHER;
    scanner->last_unusual_line = scanner->lines.number;
    text.end = tt_dialect_mend_spaces(text);
    if (*text.start != '#' && tt_segments_expect_raw(&scanner->segments))
        kind = tt_dialect_read_raw_event(text, line);
    if (*text.start != '#' && kind == TT_LINE_OTHER)
        kind = tt_dialect_read_event(text, line);
    if (kind == TT_LINE_DAMAGED)
        return skip_event(scanner, line->problem);
    if (kind == TT_LINE_OTHER)
        return read_other_line(scanner, text);
    struct tt_slice message = line->message;
    if (kind == TT_LINE_EVENT && tt_slice_take(&message, TT_HOMA_HEADER) &&
        read_header(scanner, line->message) > 0) {
        scanner->segments.header.shift = line->time;
        scanner->says_it_is_empty = true;
        return TT_LINE_OTHER;
    }
    return kind;
}

static inline struct tt_text_thread *take_declared_tag(struct tt_text_threads *threads,
                                                       struct tt_slice *message) {
    const char *close =
        *message->start == '[' ? memchr(message->start, ']', tt_slice_length(*message)) : NULL;
    if (!close || (close + 1 < message->end && close[1] != ' '))
        return NULL;
    struct tt_text_thread *thread =
        tt_text_threads_find_declared(threads, (struct tt_slice){message->start + 1, close});
    if (thread)
        message->start = close + 1 + (close + 1 < message->end);
    return thread;
}

static int find_thread(struct tt_text_threads *threads, struct tt_line *line,
                       struct tt_text_thread **thread) {
    if (threads->has_declared && (*thread = take_declared_tag(threads, &line->message)))
        return 0;
    if (line->tag.start)
        return tt_text_threads_find_foreign(threads, line->tag, thread);
    *thread = &threads->untagged;
    return unlikely(!threads->untagged.thread) ? tt_text_threads_add_untagged(threads) : 0;
}

static void cross_breaks(struct tt_scanner *scanner, struct tt_text_thread *thread) {
    bool is_new_trace = thread->breaks_seen < scanner->last_new_trace;
    if (!thread->gap && (thread->has_events || scanner->is_after_break))
        thread->gap = is_new_trace ? TT_GAP_NEW_TRACE : TT_GAP_DAMAGED;
    thread->breaks_seen = scanner->breaks;
    scanner->is_after_break = false;
}

/* getTrace() ends with no newline, so the next trace's first header can be on its last event's line. */
static void split_off_header(struct tt_scanner *scanner, struct tt_slice *message) {
    if (!tt_slice_take(&(struct tt_slice){scanner->lines.next, scanner->lines.end}, "START_CYCLES "))
        return;
    char *header = (char *)tt_slice_find(*message, "CYCLES_PER_SECOND ");
    if (header && read_header(scanner, (struct tt_slice){header, message->end}) > 0) {
        *header = '\n';
        message->end = header;
    }
}

static int hand_out(struct tt_scanner *scanner, struct tt_line *line, struct tt_event *event) {
    struct tt_text_thread *thread;
    int status = find_thread(&scanner->threads, line, &thread);
    if (unlikely(status))
        return status;
    if (unlikely(thread->breaks_seen != scanner->breaks))
        cross_breaks(scanner, thread);
    event->time = line->time;
    event->thread = thread->thread;
    event->gap = thread->gap;
    event->flags = thread->flags;
    event->overhead = thread->overhead;
    thread->gap = TT_GAP_NONE;
    thread->overhead = 0;
    thread->has_events = true;

    struct tt_slice message = line->message;
    const char *tab = scanner->has_counters ? memchr(message.start, '\t', tt_slice_length(message)) : NULL;
    if (unlikely(*scanner->lines.next == 'S'))
        split_off_header(scanner, &message);
    event->arguments = (const uint8_t *)message.start;
    event->arguments_size = (uint32_t)((tab && tab < message.end ? tab : message.end) - message.start);
    return 1;
}

/* Returns 1 for an event, 0 for any other line, or -errno. */
static int read_line(struct tt_scanner *scanner, struct tt_slice text, struct tt_event *event) {
    struct tt_segments *segments = &scanner->segments;
    struct tt_line line;
    bool may_be_raw = !segments->is_settled && tt_segments_expect_raw(segments);
    int kind = may_be_raw && tt_usual_read_raw_event(text, &line) ? TT_LINE_RAW_EVENT
               : tt_usual_read_event(text, &line)                 ? TT_LINE_EVENT
                                                                  : read_unusual_line(scanner, text, &line);
    if (kind <= TT_LINE_OTHER)
        return kind;
    bool is_raw = kind == TT_LINE_RAW_EVENT;
    if (unlikely(!segments->is_settled || tt_segments_restarts(segments, &line)) &&
        tt_segments_settle(segments, &line, is_raw)) {
        add_break(scanner);
        scanner->last_new_trace = scanner->breaks;
    }
    if (unlikely(!tt_segments_place(segments, &line)))
        return skip_event(scanner, "the event's time is out of range");
    return hand_out(scanner, &line, event);
}

static inline bool is_of_known_thread(struct tt_text_threads *threads, struct tt_line *line) {
    if (line->tag.start)
        return tt_tag_table_find(&threads->identities, line->tag) >= 0;
    return threads->untagged.thread || take_declared_tag(threads, &line->message);
}

uint64_t tt_scanner_skip_plain_events(struct tt_scanner *scanner) {
    struct tt_text_threads *threads = &scanner->threads;
    struct tt_segments *segments = &scanner->segments;
    struct tt_slice text;
    struct tt_line line;
    uint64_t count = 0;
    /* Times of the usual form are below a tenth of the limit, so with such a base they stay in range. */
    if (!segments->is_settled || scanner->backwards.is_active ||
        scanner->last_unusual_line == scanner->lines.number || segments->base > TT_TEXT_TIME_LIMIT / 2 ||
        segments->base < -TT_TEXT_TIME_LIMIT / 2)
        return 0;
    tt_time time = segments->previous;
    for (char *next; (next = tt_lines_peek(&scanner->lines, &text)); count++, time = line.time) {
        if (!tt_usual_read_event(text, &line) || line.time < time || *next == 'S' ||
            !is_of_known_thread(threads, &line))
            break;
        scanner->lines.next = next;
    }
    scanner->lines.number += count;
    if (count)
        tt_segments_place(segments, &(struct tt_line){.time = time});
    return count;
}

int tt_scanner_next(struct tt_scanner *scanner, struct tt_event *event) {
    for (;;) {
        struct tt_slice text;
        int status = unlikely(scanner->backwards.is_active)
                         ? tt_backwards_next(&scanner->backwards, &scanner->lines, &text)
                         : 0;
        if (!status)
            status = tt_lines_next(&scanner->lines, &text);
        if (unlikely(status <= 0))
            return status;
        status = read_line(scanner, text, event);
        if (status)
            return status == -ESTALE ? tt_lines_changed(&scanner->lines) : status;
    }
}
