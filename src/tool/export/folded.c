/* Folded stacks: a line for each stack, with the nanoseconds that were spent at its top. A stack is the
 * thread's name, its request, its open spans, and then the calls of a sample or a wait.
 *
 * Each moment counts once. Waits are measured. The rest of a thread's time is that of its samples, if its
 * process has any, and otherwise that of its steps inside spans and requests. */
#include <stdlib.h>

#include "analyze/names.h"
#include "base/error.h"
#include "base/number.h"
#include "export/export.h"
#include "export/paths.h"
#include "read/source.h"

/* How far out from the innermost span a traced function is looked for. */
enum { SPANS_SEARCHED = 16 };

struct thread {
    uint32_t name;
    uint32_t path;                    /* its request and open spans; a span's or request's mark is one too */
    uint32_t own_path;                /* where it is outside requests, while it is in one */
    const struct tt_request *request; /* only compared, since it may have gone */
    tt_time waited;                   /* since its last event */
};

struct folding {
    struct tt_paths paths;
    struct tt_names names;
    struct thread *threads;
    TT_ARRAY(uint32_t) by_name, by_function; /* the paths' number for each, or 0 */
    struct tt_map times;                     /* thread's name and path -> time */
    struct tt_output text;
};

static void charge(struct folding *folding, const struct thread *thread, uint32_t path, tt_time time) {
    uint64_t key = (uint64_t)thread->name << 32 | path, before = tt_map_get(&folding->times, key);
    bool fits = time > 0 && before <= UINT64_MAX - (uint64_t)time;
    if (fits && tt_map_set(&folding->times, key, before + (uint64_t)time))
        folding->paths.status = -ENOMEM;
}

static uint32_t cached_name(struct folding *folding, uint32_t *cache, const char *text) {
    if (!cache)
        folding->paths.status = -ENOMEM;
    else if (!*cache)
        *cache = tt_paths_name(&folding->paths, text);
    return cache ? *cache : 0;
}

static uint32_t name_of_function(struct folding *folding, const struct tt_function *function) {
    return cached_name(folding, tt_array_at(&folding->by_function, function->index), function->name);
}

static uint32_t name_of_event(struct folding *folding, const struct tt_event *event) {
    int number = tt_names_of_event(&folding->names, event);
    return number < 0 ? cached_name(folding, NULL, "")
                      : cached_name(folding, tt_array_at(&folding->by_name, number),
                                    tt_names_text(&folding->names, number));
}

/* A traced function is a span and a frame too. The spans stand for it and for its callers. */
static uint32_t add_calls(struct folding *folding, uint32_t path, const struct tt_stack *stack) {
    uint32_t names[TT_STACK_MAX_DEPTH], count = 0;
    for (; stack && count < TT_STACK_MAX_DEPTH; stack = stack->caller)
        names[count++] = name_of_function(folding, stack->function);
    const struct tt_path *all = folding->paths.all.items;
    uint32_t inside = count;
    for (uint32_t span = path, tries = 0; all[span].spans && inside == count && tries < SPANS_SEARCHED;
         tries++) {
        for (inside = 0; inside < count && names[inside] != all[span].name;)
            inside++;
        span = all[span].parent;
    }
    while (inside)
        path = tt_paths_extend(&folding->paths, path, names[--inside], false);
    return path;
}

static uint32_t name_of_wait(struct folding *folding, const struct tt_wait *wait) {
    tt_output_clear(&folding->text);
    tt_output_printf(&folding->text, "[wait] %s", wait->call);
    if (*wait->object)
        tt_output_printf(&folding->text, " (%s)", wait->object);
    return tt_paths_name(&folding->paths, tt_output_text(&folding->text));
}

static void see_layer(struct folding *folding, struct thread *thread, const struct tt_event *layer) {
    if (layer->kind == TT_EVENT_WAIT)
        thread->waited = tt_time_add(thread->waited, layer->duration);
    if (layer->kind == TT_EVENT_OFF_CPU || layer->flags & TT_EVENT_KEPT ||
        (layer->kind == TT_EVENT_WAIT && layer->wait->is_idle))
        return;
    uint32_t path = add_calls(folding, thread->path, layer->stack);
    if (layer->kind == TT_EVENT_WAIT)
        path = tt_paths_extend(&folding->paths, path, name_of_wait(folding, layer->wait), false);
    else if (!layer->stack)
        path = tt_paths_extend(&folding->paths, path, tt_paths_name(&folding->paths, TT_UNKNOWN_FUNCTION),
                               false);
    charge(folding, thread, path, layer->duration);
}

static void move(struct folding *folding, struct thread *thread, struct tt_request *request) {
    if (!thread->request)
        thread->own_path = thread->path;
    if (request && !request->mark)
        request->mark = tt_paths_extend(&folding->paths, 0, tt_paths_name(&folding->paths, "request"), false);
    thread->request = request;
    thread->path = request ? (uint32_t)request->mark : thread->own_path;
}

/* Only the cursor knows which spans were cut, or are another thread's in the same request. */
static void trim(const struct folding *folding, struct thread *thread, uint32_t depth) {
    while (folding->paths.all.items[thread->path].spans > depth)
        thread->path = folding->paths.all.items[thread->path].parent;
}

/* Brings the thread to where it was just before the event. */
static void catch_up(struct folding *folding, struct thread *thread, const struct tt_event *event) {
    if (event->gap) {
        thread->path = 0;
        thread->request = NULL;
    }
    bool ends_own_scope = event->kind == TT_EVENT_REQUEST_END && event->request && event->request->site &&
                          event->request->site->is_scope && event->request->thread == event->thread &&
                          !(event->flags & TT_EVENT_FROM_QUEUE);
    if (tt_kind_has_id(event->kind) && !ends_own_scope)
        return;
    if (event->request != thread->request)
        move(folding, thread, event->request);
    if (event->kind != TT_EVENT_END && !(event->flags & TT_EVENT_HAS_CUT))
        trim(folding, thread, event->depth);
}

static void follow_span(struct folding *folding, struct thread *thread, const struct tt_event *event) {
    struct tt_span *span = event->span;
    if (event->kind == TT_EVENT_BEGIN) {
        trim(folding, thread, event->depth);
        uint32_t outer = span->outer ? (uint32_t)span->outer->mark : thread->path;
        span->mark = thread->path =
            tt_paths_extend(&folding->paths, outer, name_of_event(folding, event), true);
    } else if (!(event->flags & TT_EVENT_LATE) && span->is_in_request == !!thread->request) {
        thread->path = folding->paths.all.items[span->mark].parent;
    }
    if (event->request)
        event->request->mark = thread->path;
}

static void see_event(struct folding *folding, struct thread *thread, const struct tt_event *event) {
    bool counts = event->flags & TT_EVENT_HAS_STEP && !(event->flags & TT_EVENT_KEPT);
    if (counts && thread->path && !event->thread->process->has_samples)
        charge(folding, thread, thread->path,
               tt_time_subtract(event->step, tt_time_add(event->overhead, thread->waited)));
    thread->waited = 0;
    if (tt_event_deepens(event) || tt_event_closes_span(event))
        follow_span(folding, thread, event);
    if (event->kind == TT_EVENT_REQUEST_BEGIN && event->request)
        event->request->mark = tt_paths_extend(&folding->paths, 0, name_of_event(folding, event), false);
    if (event->kind == TT_EVENT_REQUEST_BEGIN || event->kind == TT_EVENT_REQUEST_ENTER)
        move(folding, thread, event->request);
    else if (tt_event_marks_request(event) && event->request == thread->request)
        move(folding, thread, NULL);
}

static int fold(struct folding *folding, struct tt_cursor *cursor) {
    const struct tt_trace *trace = cursor->trace;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct tt_thread *thread = trace->threads.items[i];
        const char *name = *thread->name ? thread->name : thread->process->name;
        folding->threads[i].name = tt_paths_name(&folding->paths, *name ? name : "thread");
    }
    for (const struct tt_event *event; !folding->paths.status && (event = tt_cursor_next(cursor));) {
        struct thread *thread = &folding->threads[event->thread->index];
        catch_up(folding, thread, event);
        (tt_event_is_layer(event) ? see_layer : see_event)(folding, thread, event);
    }
    return folding->paths.status || folding->text.status ? tt_error_no_memory() : tt_cursor_status(cursor);
}

/* Those in use first, and by their keys. */
static int compare_times(const void *left, const void *right) {
    const struct tt_map_entry *a = left, *b = right;
    if (!a->value != !b->value)
        return a->value ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

/* It leaves the map of times fit only to be freed. */
static int write_lines(struct folding *folding, struct tt_trace *trace, struct tt_output *output) {
    struct tt_map *times = &folding->times;
    if (!times->count)
        return tt_trace_note(trace, TT_NOTE_INFO,
                             "there are no stacks to fold; record spans, or use `timetrace run --sample`");
    qsort(times->entries, times->capacity, sizeof *times->entries, compare_times);
    for (const struct tt_map_entry *line = times->entries; line < times->entries + times->count; line++) {
        tt_output_string(output, folding->paths.names.keys.items[(line->key >> 32) - 1].bytes);
        tt_paths_write(&folding->paths, (uint32_t)line->key, output);
        tt_output_char(output, ' ');
        output->next = tt_put_u64(tt_output_reserve(output, TT_NUMBER_ROOM),
                                  line->value / TT_TIME_PER_NS + (line->value % TT_TIME_PER_NS >= 5));
        tt_output_char(output, '\n');
    }
    return folding->paths.status ? tt_error_no_memory() : 0;
}

int tt_export_folded(struct tt_cursor *cursor, struct tt_output *output) {
    struct folding folding = {.threads = calloc(cursor->trace->threads.count + 1, sizeof *folding.threads)};
    int status = tt_paths_open(&folding.paths) | tt_output_open_memory(&folding.text);
    status = status || !folding.threads ? tt_error_no_memory()
                                        : tt_cursor_start_with_hindsight(cursor, TT_CURSOR_LAYERS);
    status = status ? status : tt_names_open(&folding.names, cursor->trace, NULL);
    status = status ? status : fold(&folding, cursor);
    status = status ? status : tt_cursor_note_faults(cursor);
    status = status ? status : write_lines(&folding, cursor->trace, output);
    tt_paths_close(&folding.paths);
    tt_names_close(&folding.names);
    tt_output_close(&folding.text);
    tt_map_free(&folding.times);
    free(folding.threads);
    free(folding.by_name.items);
    free(folding.by_function.items);
    return status;
}
