#include <stdarg.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"
#include "read/source.h"

enum { MOST_NOTES = 200, NOTE_SIZE = 4096 };

struct tt_trace *tt_trace_create(void) {
    struct tt_trace *trace = calloc(1, sizeof *trace);
    if (!trace) {
        (void)tt_error_no_memory();
        return NULL;
    }
    trace->cycles_counter = trace->instructions_counter = -1;
    trace->ticks_per_second = 1e9;
    pthread_mutex_init(&trace->notes_lock, NULL);
    return trace;
}

static void close_source(struct tt_source *source) {
    if (source->close)
        source->close(source);
}

void tt_trace_close(struct tt_trace *trace) {
    if (!trace)
        return;
    for (size_t i = 0; i < trace->sources.count; i++)
        close_source(trace->sources.items[i]);
    for (size_t i = 0; i < trace->processes.count; i++) {
        free(trace->processes.items[i]->wall.items);
        free(trace->processes.items[i]);
    }
    for (size_t i = 0; i < trace->threads.count; i++)
        free(trace->threads.items[i]);
    for (size_t i = 0; i < trace->sites.count; i++) {
        if (!trace->sites.items[i]->begin)
            free(trace->sites.items[i]->message);
        free(trace->sites.items[i]);
    }
    for (size_t i = 0; i < trace->functions.count; i++)
        free(trace->functions.items[i]);
    for (size_t i = 0; i < trace->stacks.count; i++)
        free(trace->stacks.items[i]);
    for (size_t i = 0; i < trace->notes.count; i++)
        free(trace->notes.items[i].text);
    pthread_mutex_destroy(&trace->notes_lock);
    free(trace->sources.items);
    free(trace->processes.items);
    free(trace->threads.items);
    free(trace->sites.items);
    free(trace->functions.items);
    free(trace->stacks.items);
    free(trace->notes.items);
    free(trace->muted.items);
    tt_intern_free(&trace->names);
    tt_intern_free(&trace->counters);
    tt_intern_free(&trace->strings);
    tt_intern_free(&trace->read_strings);
    tt_intern_free(&trace->function_keys);
    tt_intern_free(&trace->stack_keys);
    free(trace);
}

bool tt_trace_has_requests(const struct tt_trace *trace) {
    for (size_t i = 0; i < trace->sites.count; i++)
        if (tt_kind_has_id(trace->sites.items[i]->kind) && !trace->sites.items[i]->is_turn)
            return true;
    return false;
}

int tt_trace_add_source(struct tt_trace *trace, struct tt_source *source) {
    if (!tt_array_reserve(&trace->sources, trace->sources.count + 1)) {
        close_source(source);
        return -ENOMEM;
    }
    trace->sources.items[trace->sources.count++] = source;
    return 0;
}

static void *allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        (void)tt_error_no_memory();
    return memory;
}

struct tt_process *tt_trace_add_process(struct tt_trace *trace) {
    size_t index = trace->processes.count;
    struct tt_process *process =
        tt_array_reserve(&trace->processes, index + 1) ? allocate(sizeof *process) : NULL;
    if (process) {
        *process = (struct tt_process){.index = index, .name = "", .host = "", .cpu_model = "", .kernel = ""};
        trace->processes.items[trace->processes.count++] = process;
    }
    return process;
}

struct tt_thread *tt_trace_add_thread(struct tt_trace *trace, struct tt_process *process) {
    size_t index = trace->threads.count;
    struct tt_thread *thread = tt_array_reserve(&trace->threads, index + 1) ? allocate(sizeof *thread) : NULL;
    if (thread) {
        *thread = (struct tt_thread){.index = index, .process = process, .name = ""};
        trace->threads.items[trace->threads.count++] = thread;
        trace->is_laid_out = false;
    }
    return thread;
}

const char *tt_trace_string(struct tt_trace *trace, const char *text, size_t length) {
    int index = tt_intern_add(&trace->strings, text, length);
    return index < 0 ? NULL : trace->strings.keys.items[index].bytes;
}

const char *tt_trace_string_while_reading(struct tt_trace *trace, const char *text, size_t length) {
    pthread_mutex_lock(&trace->notes_lock);
    int index = tt_intern_add(&trace->read_strings, text, length);
    const char *copy = index < 0 ? NULL : trace->read_strings.keys.items[index].bytes;
    pthread_mutex_unlock(&trace->notes_lock);
    return copy;
}

static struct tt_site *add_named_site(struct tt_trace *trace, enum tt_event_kind kind, const char *name,
                                      size_t length) {
    size_t index = trace->sites.count;
    int name_index = tt_intern_add(&trace->names, name, length);
    struct tt_site *site =
        name_index >= 0 && tt_array_reserve(&trace->sites, index + 1) ? allocate(sizeof *site) : NULL;
    if (site) {
        name = trace->names.keys.items[name_index].bytes;
        *site = (struct tt_site){
            .index = index, .kind = kind, .name = name, .name_index = name_index, .format = name, .file = ""};
        trace->sites.items[trace->sites.count++] = site;
    }
    return site;
}

static bool add_end_site(struct tt_trace *trace, struct tt_site *begin) {
    enum tt_event_kind kind = begin->kind == TT_EVENT_BEGIN ? TT_EVENT_END : TT_EVENT_REQUEST_END;
    char *name = allocate(sizeof "end " + strlen(begin->format));
    struct tt_site *end =
        name ? add_named_site(trace, kind, name, stpcpy(stpcpy(name, "end "), begin->format) - name) : NULL;
    free(name);
    if (end) {
        end->format = begin->format;
        end->message = begin->message;
        end->begin = begin;
        begin->end = end;
    }
    return end;
}

struct tt_site *tt_trace_add_site(struct tt_trace *trace, enum tt_event_kind kind, const char *format,
                                  size_t format_length, struct tt_message *message) {
    if (!message) {
        (void)tt_error_no_memory();
        return NULL;
    }
    struct tt_site *site = add_named_site(trace, kind, format, format_length);
    if (!site) {
        free(message);
        return NULL;
    }
    site->message = message;
    bool is_begin = kind == TT_EVENT_BEGIN || kind == TT_EVENT_REQUEST_BEGIN;
    return !is_begin || add_end_site(trace, site) ? site : NULL;
}

/* Takes `text`. */
static int add_note(struct tt_trace *trace, enum tt_note_kind kind, char *text) {
    bool is_new = true;
    for (size_t i = 0; i < trace->notes.count && is_new; i++)
        is_new = strcmp(trace->notes.items[i].text, text) != 0;
    struct tt_note *note = is_new ? tt_array_push(&trace->notes) : NULL;
    if (note)
        *note = (struct tt_note){kind, text};
    else
        free(text);
    return is_new && !note ? -ENOMEM : 0;
}

int tt_trace_note(struct tt_trace *trace, enum tt_note_kind kind, const char *format, ...) {
    /* Not on the stack, since a program may print its trace from a small one. */
    char *text = allocate(NOTE_SIZE);
    if (!text)
        return -ENOMEM;
    va_list arguments;
    va_start(arguments, format);
    tt_vsnprintf(text, NOTE_SIZE, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&trace->notes_lock);
    if (trace->notes.count >= MOST_NOTES)
        tt_snprintf(text, NOTE_SIZE, "there are too many notes; the rest are left out");
    int status = add_note(trace, kind, text);
    pthread_mutex_unlock(&trace->notes_lock);
    return status;
}
