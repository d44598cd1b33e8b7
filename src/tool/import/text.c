#include "import/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "import/foreign.h"
#include "import/scanner.h"
#include "import/sites.h"

struct text_source {
    struct tt_source source;
    struct tt_feed feed; /* the only one, since reading adds sites to the trace */
    bool is_being_read, is_shifted;
    struct tt_scanner scanner;
    struct tt_sites sites;
    uint64_t event_count, events_left;
    tt_time origin;
    double stretch;
};

/* Each process measures its machine's rate a little differently. Left so, 100 ppm would put a reply 100 µs
 * before its request after a second. */
static double stretch_to_common_rate(const struct tt_trace *trace, const struct tt_clock_info *clock) {
    double stretch = clock->ticks_per_second / trace->ticks_per_second - 1;
    return fabs(stretch) < TT_RATE_TOLERANCE ? stretch : 0;
}

/* Homa's users shift times to align two machines, whose ticks cannot be compared. */
static int note_undone_shift(const struct text_source *text) {
    struct tt_trace *trace = text->sites.trace;
    if (!text->is_shifted || trace->sources.count < 2)
        return 0;
    return tt_trace_note(trace, TT_NOTE_INFO,
                         "%s has shifted times, and is lined up by the ticks in its header; if the traces "
                         "are from different machines, delete their header lines",
                         text->sites.file_name);
}

static struct text_source *source_of(struct tt_feed *feed) {
    return (struct text_source *)((char *)feed - offsetof(struct text_source, feed));
}

static int open_feed(struct tt_source *source, struct tt_feed **feed) {
    struct text_source *text = (struct text_source *)source;
    if (text->is_being_read)
        return tt_error(EBUSY, "%s: a text trace has one reader at a time", text->sites.file_name);
    int status = note_undone_shift(text);
    if (status)
        return status;
    text->is_being_read = true;
    *feed = &text->feed;
    tt_scanner_rewind(&text->scanner);
    text->events_left = text->event_count;
    if (text->event_count) {
        const struct tt_process *process = text->scanner.threads.processes.items[0];
        text->origin = tt_process_time(process, process->first_ticks);
        text->stretch = stretch_to_common_rate(text->sites.trace, &process->clock);
        text->stretch += (1 + text->stretch) * process->stretch;
    }
    return 0;
}

static int next(struct tt_feed *feed, struct tt_event *event) {
    struct text_source *text = source_of(feed);
    if (!text->events_left) {
        tt_scanner_release(&text->scanner);
        return 0;
    }
    int status = tt_scanner_next(&text->scanner, event);
    if (status <= 0)
        return status ? status : tt_lines_changed(&text->scanner.lines);
    text->events_left--;
    const char *message = (const char *)event->arguments;
    event->site = tt_sites_find(&text->sites, (struct tt_slice){message, message + event->arguments_size});
    if (text->stretch != 0)
        event->time += tt_time_round((double)event->time * text->stretch);
    event->time += text->origin;
    event->kind = TT_EVENT_POINT;
    event->counts = NULL;
    return event->site ? 1 : -ENOMEM;
}

static void close_feed(struct tt_feed *feed) {
    source_of(feed)->is_being_read = false;
}

static void close_source(struct tt_source *source) {
    struct text_source *text = (struct text_source *)source;
    close(text->scanner.lines.fd);
    tt_scanner_release(&text->scanner);
    tt_text_threads_free(&text->scanner.threads);
    tt_sites_free(&text->sites);
    free(text);
}

static int count_events(struct tt_trace *trace, struct text_source *text) {
    struct tt_scanner *scanner = &text->scanner;
    struct tt_event event;
    int status;
    tt_scanner_rewind(scanner);
    for (uint64_t offset = 0; (status = tt_scanner_next(scanner, &event)) > 0;
         offset = scanner->lines.offset) {
        text->event_count += 1 + tt_scanner_skip_plain_events(scanner);
        if (scanner->lines.offset != offset && trace->progress)
            trace->progress(trace->progress_context, "checking lines", offset, scanner->lines.size);
    }
    tt_scanner_release(scanner);
    scanner->threads.is_complete = true;
    return status;
}

static int explain_no_events(const struct tt_scanner *scanner) {
    const char *name = scanner->lines.name;
    if (scanner->damaged_lines)
        return tt_error(EINVAL, "%s:%" PRIu64 ": %s, and no other line is an event", name,
                        scanner->first_damaged_line, scanner->first_problem);
    char head[TT_FOREIGN_HEAD];
    ssize_t size = pread(scanner->lines.fd, head, sizeof head, 0);
    const char *seems = tt_foreign_guess(head, size > 0 ? size : 0);
    if (!seems && scanner->says_it_is_empty)
        return tt_error(ENODATA, "%s: no events: it is a trace in which nothing was recorded", name);
    return tt_error(EINVAL, "%s: no events: %s", name,
                    seems ? seems : "it seems to be text with no line like \"12.5 ns (+ 12.5 ns): message\"");
}

static int add_notes(struct tt_trace *trace, const struct tt_scanner *scanner) {
    const char *name = scanner->lines.name;
    const struct tt_segments *segments = &scanner->segments;
    int status = 0;
    if (scanner->damaged_lines > TT_SCANNER_MOST_WARNINGS)
        status = tt_trace_note(trace, TT_NOTE_DAMAGE, "%s: unreadable lines skipped after those: %" PRIu64,
                               name, scanner->damaged_lines - TT_SCANNER_MOST_WARNINGS);
    if (!status && scanner->losses > TT_SCANNER_MOST_LOSSES)
        status = tt_trace_note(trace, TT_NOTE_LOSS, "%s: further notes of lost events: %" PRIu64, name,
                               scanner->losses - TT_SCANNER_MOST_LOSSES);
    if (!status && segments->moved)
        status = tt_trace_note(trace, TT_NOTE_INFO,
                               "%s holds %" PRIu64 " traces; where headers are missing or overlap, a trace "
                               "starts at the end of the one before",
                               name, segments->count);
    return status;
}

/* The file's own zero stands for its first stamp, so a part of a trace keeps the times of the whole. */
static void set_clocks(const struct tt_scanner *scanner) {
    const struct tt_header *header = &scanner->segments.first;
    for (size_t i = 0; i < scanner->threads.processes.count; i++) {
        struct tt_process *process = scanner->threads.processes.items[i];
        process->has_events = true;
        process->first_in_text = scanner->threads.processes.items[0];
        if (tt_segments_has_clock(header)) {
            process->clock.ticks_per_second = header->ticks_per_second;
            process->first_ticks = header->start_ticks;
        }
    }
}

int tt_import_add_text(struct tt_trace *trace, int fd, const char *name) {
    struct stat file;
    const char *kept_name = tt_trace_string(trace, name, strlen(name));
    struct text_source *text = kept_name && fstat(fd, &file) == 0 ? calloc(1, sizeof *text) : NULL;
    if (!text) {
        int status = tt_error(errno, "cannot read %s: %s", name, tt_error_text(errno));
        close(fd);
        return status;
    }
    const char *slash = strrchr(kept_name, '/');
    text->source = (struct tt_source){open_feed, close_source};
    text->feed = (struct tt_feed){.next = next, .close = close_feed};
    text->scanner.lines = (struct tt_lines){.fd = fd, .name = kept_name, .size = file.st_size};
    text->scanner.threads =
        (struct tt_text_threads){.trace = trace, .process_name = slash ? slash + 1 : kept_name};
    text->sites = (struct tt_sites){.trace = trace, .file_name = kept_name};
    int status = tt_trace_add_source(trace, &text->source);
    if (status || (status = count_events(trace, text)))
        return status;
    if (!text->event_count)
        return explain_no_events(&text->scanner);
    set_clocks(&text->scanner);
    text->is_shifted = text->scanner.segments.first.shift != 0;
    trace->event_count += text->event_count;
    return add_notes(trace, &text->scanner);
}
