#include "write/text.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/number.h"
#include "read/layer.h"
#include "read/source.h"

/* "%*.1f" for a width of up to 8. */
__attribute__((noinline)) static char *put_padded(char *to, tt_time tenths, int width) {
    uint64_t size = tenths < 0 ? -(uint64_t)tenths : (uint64_t)tenths;
    int length = 3 + (tenths < 0) + (size >= 100) + (size >= 1000) + (size >= 10000) + (size >= 100000) +
                 (size >= 1000000);
    memset(to, ' ', 8);
    return tt_put_tenths(to + (length < width ? width - length : 0), tenths);
}

/* "ddd.d" for fewer than 10,000 tenths. */
static inline char *put_last_figures(char *to, uint32_t tenths) {
    uint32_t whole = tenths / 10;
    to = tt_put_triple(to, whole);
    to[0] = '.';
    to[1] = (char)('0' + tenths - whole * 10);
    return to + 2;
}

static inline char *put_delta(char *to, tt_time tenths) {
    if ((uint64_t)tenths >= 10000)
        return put_padded(to, tenths, 6);
    char *end = put_last_figures(to + 1, (uint32_t)tenths);
    to[0] = ' ';
    to[1] = tenths < 1000 ? ' ' : to[1];
    to[2] = tenths < 100 ? ' ' : to[2];
    return end;
}

/* The figures of the latest time down to the microsecond, which the next line often shares. */
struct time_cache {
    tt_time from;
    size_t length;
    char figures[TT_NUMBER_ROOM];
};

static inline char *put_time(char *to, tt_time tenths, struct time_cache *cache) {
    if (tenths < 1000000 || !cache)
        return put_padded(to, tenths, 8);
    if ((uint64_t)(tenths - cache->from) >= 10000) {
        cache->from = tenths - tenths % 10000;
        cache->length = tt_put_u64(cache->figures, (uint64_t)tenths / 10000) - cache->figures;
    }
    memcpy(to, cache->figures, 16);
    return put_last_figures(to + cache->length, (uint32_t)(tenths - cache->from));
}

#define PUT_LITERAL(to, text) ((char *)memcpy(to, text, sizeof(text)) + sizeof(text) - 1)

static void write_escaped(struct tt_output *output, const char *text) {
    tt_escape_line(output, text, strlen(text));
}

static void write_time(struct tt_output *output, const char *before, tt_time time, const char *after) {
    output->next = stpcpy(tt_put_tenths(stpcpy(tt_output_reserve(output, 128), before), time), after);
}

static void write_counts(const struct tt_trace *trace, const struct tt_counts *counts,
                         struct tt_output *output) {
    char separator = '\t';
    for (uint32_t left = counts->counted | counts->missed; left; left &= left - 1, separator = ' ') {
        int i = __builtin_ctz(left);
        tt_output_char(output, separator);
        write_escaped(output, trace->counters.keys.items[i].bytes);
        char *to =
            stpcpy(tt_output_reserve(output, 2 * TT_NUMBER_ROOM), counts->scaled >> i & 1 ? "=~" : "=");
        output->next =
            counts->counted >> i & 1 ? tt_put_u64(to, counts->values[i]) : stpcpy(to, "not-counted");
    }
    int cycles = trace->cycles_counter, instructions = trace->instructions_counter;
    if (cycles >= 0 && instructions >= 0 && counts->counted >> cycles & counts->counted >> instructions & 1 &&
        counts->values[cycles])
        tt_output_printf(output, " IPC=%.2f",
                         (double)counts->values[instructions] / (double)counts->values[cycles]);
}

/* How a thread's lines are being written. */
struct thread_lines {
    uint32_t label_length; /* 0 for no label */
    bool in_kept;
};

static void write_rare_ending(const struct tt_trace *trace, const struct tt_event *event, bool with_counts,
                              struct tt_output *output) {
    if (tt_event_closes_span(event) || tt_event_closes_request(event))
        write_time(output, " (", event->duration, " ns)");
    else if (tt_event_is_layer(event))
        tt_layer_describe(event, output);
    if (event->counts && with_counts)
        write_counts(trace, event->counts, output);
}

__attribute__((always_inline)) static inline void write_line_start(const struct tt_event *event, tt_time time,
                                                                   tt_time delta, size_t label_length,
                                                                   struct time_cache *cache,
                                                                   struct tt_output *output) {
    /* A label is far shorter than this. */
    char *to = put_time(tt_output_reserve(output, 1024), time, cache);
    to = put_delta(PUT_LITERAL(to, " ns (+"), delta);
    to = PUT_LITERAL(to, " ns): [") - 1;
    if (label_length) {
        to = mempcpy(to + 1, event->thread->label, label_length);
        to = PUT_LITERAL(to, "] ");
    }
    if (event->kind == TT_EVENT_BEGIN)
        to = PUT_LITERAL(to, "begin ");
    else if (event->kind == TT_EVENT_END)
        to = event->site->begin ? PUT_LITERAL(to, "end ") : PUT_LITERAL(to, "end");
    else if (tt_event_marks_request(event))
        to = tt_put_event_prefix(to, event);
    output->next = to;
}

static inline void write_line_end(const struct tt_trace *trace, const struct tt_event *event,
                                  bool with_counts, struct tt_output *output) {
    tt_message_render_line(event->site->message, event->arguments, event->arguments_size, output);
    if (event->kind != TT_EVENT_POINT || event->counts)
        write_rare_ending(trace, event, with_counts, output);
    tt_output_char(output, '\n');
}

struct printer {
    struct tt_cursor *cursor;
    struct tt_trace *trace;
    struct tt_output *output;
    bool has_labels, is_bare;
    size_t notes_written;
    struct thread_lines *threads;
    tt_text_prefix *write_prefix; /* or NULL */
};

static void write_trace_notes(struct printer *printer) {
    for (; printer->notes_written < printer->trace->notes.count; printer->notes_written++) {
        const struct tt_note *note = &printer->trace->notes.items[printer->notes_written];
        if (printer->is_bare && note->kind == TT_NOTE_INFO)
            continue;
        tt_output_string(printer->output, note->kind == TT_NOTE_INFO ? "# note: " : "# lost: ");
        write_escaped(printer->output, note->text);
        tt_output_char(printer->output, '\n');
    }
}

static void write_muted(struct tt_output *output, const struct tt_muted *muted, bool has_pid) {
    char time[TT_NUMBER_ROOM];
    *tt_put_tenths(time, tt_process_time(muted->process, muted->ticks)) = '\0';
    tt_output_printf(output, "# muted from %s ns", time);
    if (has_pid)
        tt_output_printf(output, " in pid %u", muted->process->pid);
    tt_output_string(output, ": ");
    write_escaped(output, muted->site->name);
    tt_output_char(output, '\n');
}

static void write_thread_note(struct tt_output *output, const struct tt_thread *thread) {
    const char *separator = ": ";
    tt_output_printf(output, "# thread [%s]", thread->label);
    const struct {
        const char *label, *text;
        uint32_t number;
    } fields[] = {{"tid", "", thread->tid},
                  {"pid", "", thread->process->pid},
                  {"host", thread->process->host, 0},
                  {"name", thread->name, 0}};
    for (size_t i = 0; i < TT_COUNT(fields); i++) {
        if (!fields[i].number && !*fields[i].text)
            continue;
        tt_output_printf(output, "%s%s %.0u", separator, fields[i].label, fields[i].number);
        write_escaped(output, fields[i].text);
        separator = ", ";
    }
    tt_output_char(output, '\n');
}

static void write_preamble(struct printer *printer, uint64_t start_ticks) {
    const struct tt_trace *trace = printer->trace;
    struct tt_output *output = printer->output;
    tt_output_printf(output, "CYCLES_PER_SECOND %f\nSTART_CYCLES %llu\n", trace->ticks_per_second,
                     (unsigned long long)start_ticks);
    for (size_t i = 0; printer->has_labels && i < trace->threads.count; i++)
        write_thread_note(output, trace->threads.items[i]);
    if (trace->counters.keys.count && !printer->is_bare)
        tt_output_string(output, "# counters: after each message, the counts since its thread's last event; "
                                 "~ marks one that is scaled\n");
    write_trace_notes(printer);
    for (size_t i = 0; i < trace->muted.count && !printer->is_bare; i++)
        write_muted(output, &trace->muted.items[i], trace->processes.count > 1);
}

static void start_thread_note(struct printer *printer, const char *word, const struct tt_event *event) {
    if (printer->has_labels)
        tt_output_printf(printer->output, "# %s [%s]: ", word, event->thread->label);
    else
        tt_output_printf(printer->output, "# %s: ", word);
}

static void write_event_notes(struct printer *printer, const struct tt_event *event) {
    bool *in_kept = &printer->threads[event->thread->index].in_kept, is_kept = event->flags & TT_EVENT_KEPT;
    if (tt_event_is_layer(event) || printer->is_bare)
        return;
    if (event->gap) {
        start_thread_note(printer, "gap", event);
        tt_output_printf(printer->output, "%s\n", tt_gap_text(event->gap));
        *in_kept = false;
    }
    if (is_kept != *in_kept) {
        start_thread_note(printer, is_kept ? "kept" : "recent", event);
        tt_output_string(printer->output,
                         is_kept ? "one of the slowest intervals\n" : "the ring's own history starts here\n");
        *in_kept = is_kept;
    }
    if (event->overhead) {
        start_thread_note(printer, "overhead", event);
        write_time(printer->output, "", event->overhead, " ns in the recorder\n");
    }
}

/* Where the last of the wrapped rings starts, or the earliest possible time. */
static tt_time find_cut(const struct tt_trace *trace, uint64_t *ticks) {
    tt_time cut = INT64_MIN;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct tt_thread *thread = trace->threads.items[i];
        if (thread->has_wrapped && tt_process_time(thread->process, thread->history_ticks) > cut) {
            cut = tt_process_time(thread->process, thread->history_ticks);
            *ticks = thread->history_ticks;
        }
    }
    return cut;
}

/* As "%.1f" rounds: by the exact value, and ties to even. */
static tt_time to_tenths(double nanoseconds) {
    long double exact = (long double)__builtin_fabs(nanoseconds) * 10;
    tt_time tenths = exact < 0x1p62 ? (tt_time)exact : INT64_C(1) << 62;
    tenths += exact - tenths > 0.5 || (exact - tenths == 0.5 && tenths % 2);
    return nanoseconds < 0 ? -tenths : tenths;
}

/* PerfUtils rounds a delta, where we subtract rounded times, and its users' tests compare the text. A time
 * gives back its ticks exactly at any rate below 10 GHz. */
__attribute__((noinline)) static void write_bare_start(const struct printer *printer,
                                                       const struct tt_event *event, tt_time origin,
                                                       tt_time previous) {
    double per_tick = event->thread->process->time_per_tick, rate = printer->trace->ticks_per_second;
    double first = (double)tt_time_round((double)origin / per_tick);
    double now = ((double)tt_time_round((double)event->time / per_tick) - first) / rate * 1e9;
    double before = ((double)tt_time_round((double)previous / per_tick) - first) / rate * 1e9;
    write_line_start(event, to_tenths(now), to_tenths(now - before), 0, NULL, printer->output);
}

/* Returns whether there were any. */
static bool write_events(struct printer *printer, tt_time cut, tt_time origin) {
    struct tt_output *output = printer->output;
    const bool is_unusual = printer->is_bare || printer->write_prefix;
    struct time_cache cache = {0};
    const struct tt_event *event;
    while ((event = tt_cursor_next(printer->cursor)) && event->time < cut)
        continue;
    if (!event)
        return false;
    for (tt_time previous = event->time; event && !output->status; event = tt_cursor_next(printer->cursor)) {
        const struct thread_lines *thread = &printer->threads[event->thread->index];
        if (event->gap | event->overhead | (event->flags & TT_EVENT_KEPT) | thread->in_kept)
            write_event_notes(printer, event);
        if (is_unusual && printer->write_prefix)
            printer->write_prefix(event, output);
        if (is_unusual && printer->is_bare)
            write_bare_start(printer, event, origin, previous);
        else
            write_line_start(event, event->time - origin, event->time - previous, thread->label_length,
                             &cache, output);
        previous = event->time;
        write_line_end(printer->trace, event, !printer->is_bare, output);
    }
    return true;
}

int tt_text_write_prefixed(struct tt_cursor *cursor, struct tt_output *output, unsigned options,
                           tt_text_prefix *write_prefix) {
    struct tt_trace *trace = cursor->trace;
    int status = tt_cursor_start(cursor, TT_CURSOR_LAYERS);
    if (status)
        return status;
    struct printer printer = {cursor,
                              trace,
                              output,
                              trace->threads.count > 1 && !(options & TT_TEXT_NO_LABELS),
                              options & TT_TEXT_BARE,
                              .threads = calloc(trace->threads.count + 1, sizeof *printer.threads),
                              .write_prefix = write_prefix};
    if (!printer.threads)
        return tt_error_no_memory();
    for (size_t i = 0; printer.has_labels && i < trace->threads.count; i++)
        printer.threads[i].label_length = strlen(trace->threads.items[i]->label);
    uint64_t start_ticks = trace->start_ticks;
    tt_time cut = options & TT_TEXT_COMMON_HISTORY ? find_cut(trace, &start_ticks) : INT64_MIN;
    write_preamble(&printer, start_ticks);
    if (cut > 0)
        tt_output_string(output, "# lost: events from before the start of a wrapped ring are left out; set "
                                 "keepOldEvents to see them\n");
    bool has_events = write_events(&printer, cut, cut == INT64_MIN ? 0 : cut);
    write_trace_notes(&printer);
    if (!has_events && !printer.is_bare)
        tt_output_string(output, trace->event_count ? "# note: no event passes the filters\n"
                                                    : "# note: there are no events\n");
    free(printer.threads);
    return tt_cursor_status(cursor);
}

int tt_text_write(struct tt_cursor *cursor, struct tt_output *output, unsigned options) {
    return tt_text_write_prefixed(cursor, output, options, NULL);
}

int tt_text_write_trace(struct tt_trace *trace, struct tt_output *output, unsigned options) {
    struct tt_cursor *cursor = tt_cursor_create(trace);
    int status = cursor ? tt_text_write(cursor, output, options) : -ENOMEM;
    tt_cursor_close(cursor);
    return status;
}
