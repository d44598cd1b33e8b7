/* Turns a script on stdin into a .ttrace file on stdout, so that tests can have traces that no recorder on
 * this machine would make. script.py writes the scripts: each line is a word and then numbers and hex text.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "read/source.h"
#include "support/cursors.h"
#include "write/ttrace.h"

struct scripted_event {
    struct tt_event event;
    uint64_t ticks;
    struct tt_counts counts;
};

static struct tt_trace *trace;
static TT_ARRAY(struct scripted_event) events;
static TT_ARRAY(struct tt_site *) sites;
static size_t next_event;
static char *rest;

static void *checked(void *pointer) {
    if (!pointer) {
        fprintf(stderr, "scripted: %s\n", TimeTrace_errorMessage());
        exit(1);
    }
    return pointer;
}

static uint64_t number(void) {
    return strtoull(rest, &rest, 10);
}

/* " x6869" is "hi". */
static const char *text(uint32_t *size) {
    char *bytes = rest += 2;
    uint32_t count = 0;
    for (; *rest > ' '; rest += 2)
        bytes[count++] = (char)strtoul((char[]){rest[0], rest[1], '\0'}, NULL, 16);
    if (size)
        *size = count;
    return checked((void *)tt_trace_string(trace, bytes, count));
}

static void add_process(void) {
    struct tt_process *process = checked(tt_trace_add_process(trace));
    process->pid = number();
    process->name = text(NULL);
    process->host = text(NULL);
    process->has_switches = number();
    process->clock =
        (struct tt_clock_info){.ticks_per_second = 1e9, .is_fallback = true, .boot_id = "one boot"};
}

static void add_thread(void) {
    struct tt_thread *thread = checked(tt_trace_add_thread(trace, trace->processes.items[number()]));
    thread->tid = number();
    thread->name = text(NULL);
}

static void add_site(void) {
    enum tt_event_kind kind = number();
    uint32_t types = number(), size;
    const char *format = text(&size);
    struct tt_message *message =
        (kind == TT_EVENT_VALUE ? tt_message_value : tt_message_compile)(format, size, types);
    struct tt_site *site = checked(tt_trace_add_site(trace, kind, format, size, checked(message)));
    site->file = text(NULL);
    site->line = number();
    site->is_scope = number();
    *(struct tt_site **)checked(tt_array_push(&sites)) = site;
}

static void add_counter(void) {
    const char *label = text(NULL);
    tt_intern_add(&trace->counters, label, strlen(label));
}

static void add_note(void) {
    enum tt_note_kind kind = number();
    tt_trace_note(trace, kind, "%s", text(NULL));
}

static void add_event(void) {
    struct scripted_event *added = checked(tt_array_push(&events));
    struct tt_event *event = &added->event;
    event->thread = trace->threads.items[number()];
    event->site = sites.items[number()];
    event->kind = event->site->kind;
    added->ticks = number();
    event->gap = number();
    event->flags = number();
    event->overhead = (tt_time)number() * TT_TIME_PER_NS;
    event->duration = (tt_time)number() * TT_TIME_PER_NS;
    event->key = number();
    event->arguments = (const uint8_t *)text(&event->arguments_size);
    for (unsigned i = 0; *rest == ' '; i++) {
        added->counts.values[i] = number();
        added->counts.counted |= 1u << i;
    }
    struct tt_process *process = event->thread->process;
    if (!process->has_events || added->ticks < process->first_ticks)
        process->first_ticks = added->ticks;
    process->has_events = true;
}

static int next(struct tt_feed *feed, struct tt_event *event) {
    (void)feed;
    if (next_event == events.count)
        return 0;
    const struct scripted_event *scripted = &events.items[next_event++];
    *event = scripted->event;
    event->time = tt_process_time(event->thread->process, scripted->ticks);
    event->counts = scripted->counts.counted ? &scripted->counts : NULL;
    return 1;
}

static int start(struct tt_source *source, struct tt_feed **feed) {
    static struct tt_feed only = {.next = next};
    (void)source;
    next_event = 0;
    *feed = &only;
    return 0;
}

static void release(struct tt_source *source) {
    (void)source;
    free(events.items);
    free(sites.items);
}

int main(void) {
    static const struct {
        const char *word;
        void (*add)(void);
    } lines[] = {{"process", add_process}, {"thread", add_thread}, {"site", add_site},
                 {"counter", add_counter}, {"note", add_note},     {"event", add_event}};
    static struct tt_source source = {start, release};
    trace = checked(tt_trace_create());
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        for (size_t i = 0; i < TT_COUNT(lines); i++) {
            if (strncmp(line, lines[i].word, strlen(lines[i].word)) == 0) {
                rest = line + strlen(lines[i].word);
                lines[i].add();
            }
        }
    }
    free(line);
    struct tt_output output;
    if (tt_trace_add_source(trace, &source) || tt_output_open_fd(&output, 1) ||
        tt_ttrace_write(cursor_of(trace), &output) || tt_output_close(&output))
        checked(NULL);
    stop_reading(trace);
    return 0;
}
