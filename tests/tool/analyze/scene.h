/* A trace made of planned events, for what no script can make the recorder write on demand. */
#ifndef TESTS_SCENE_H
#define TESTS_SCENE_H

#include <stdlib.h>

#include "analyze/slow.h"
#include "read/source.h"
#include "report/wording.h"
#include "support/cursors.h"
#include "support/unit.h"

struct planned {
    struct tt_event event;
    uint32_t id;
    size_t order;
    struct tt_counts *counts;
};

struct scene {
    struct tt_source source;
    struct tt_feed feed;
    struct tt_trace *trace;
    struct tt_process *process;
    struct tt_thread *threads[4];
    TT_ARRAY(struct planned) events;
    size_t next;
    tt_time now;
};

static inline int compare_planned(const void *left, const void *right) {
    const struct planned *a = left, *b = right;
    return a->event.time != b->event.time ? (a->event.time < b->event.time ? -1 : 1)
                                          : (a->order > b->order) - (a->order < b->order);
}

static inline int start_scene(struct tt_source *source, struct tt_feed **feed) {
    struct scene *scene = (struct scene *)source;
    if (scene->next != scene->events.count)
        qsort(scene->events.items, scene->events.count, sizeof *scene->events.items, compare_planned);
    scene->next = 0;
    *feed = &scene->feed;
    return 0;
}

static inline int next_in_scene(struct tt_feed *feed, struct tt_event *event) {
    struct scene *scene = (struct scene *)((char *)feed - offsetof(struct scene, feed));
    if (scene->next == scene->events.count)
        return 0;
    const struct planned *planned = &scene->events.items[scene->next++];
    *event = planned->event;
    event->arguments = (const uint8_t *)&planned->id;
    event->counts = planned->counts;
    return 1;
}

static inline void close_scene(struct tt_source *source) {
    struct scene *scene = (struct scene *)source;
    for (size_t i = 0; i < scene->events.count; i++)
        free(scene->events.items[i].counts);
    free(scene->events.items);
    free(scene);
}

static inline struct scene *open_scene(void) {
    struct scene *scene = calloc(1, sizeof *scene);
    scene->source = (struct tt_source){start_scene, close_scene};
    scene->feed.next = next_in_scene;
    scene->trace = tt_trace_create();
    scene->process = tt_trace_add_process(scene->trace);
    scene->process->has_events = scene->process->has_switches = true;
    for (size_t i = 0; i < TT_COUNT(scene->threads); i++)
        scene->threads[i] = tt_trace_add_thread(scene->trace, scene->process);
    assert_int_equal(tt_trace_add_source(scene->trace, &scene->source), 0);
    return scene;
}

static inline struct tt_site *site_for(struct scene *scene, enum tt_event_kind kind, const char *format) {
    struct tt_trace *trace = scene->trace;
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i]->kind == kind && strcmp(trace->sites.items[i]->name, format) == 0)
            return trace->sites.items[i];
    uint32_t types = strchr(format, '%') ? TT_TYPE_UINT32 : TT_TYPE_NONE;
    return tt_trace_add_site(trace, kind, format, strlen(format),
                             tt_message_compile(format, strlen(format), types));
}

/* Adds an event `after` nanoseconds past `scene->now`, and moves that on. `id` is its argument, and its
 * request's id or its span's key. The result lasts until the next is added. */
static inline struct planned *add(struct scene *scene, int thread, tt_time after, enum tt_event_kind kind,
                                  const char *format, uint32_t id) {
    struct planned *planned = tt_array_push(&scene->events);
    if (!planned)
        abort();
    planned->id = id;
    planned->order = scene->events.count;
    planned->event = (struct tt_event){.time = scene->now += after * TT_TIME_PER_NS,
                                       .site = site_for(scene, kind, format),
                                       .thread = scene->threads[thread],
                                       .arguments_size = strchr(format, '%') ? sizeof id : 0,
                                       .kind = kind,
                                       .key = id};
    return planned;
}

static inline void begin_scope(struct scene *scene, int thread, tt_time after, const char *format,
                               uint32_t key) {
    site_for(scene, TT_EVENT_BEGIN, format)->is_scope = true;
    add(scene, thread, after, TT_EVENT_BEGIN, format, key);
}

static inline void end_scope(struct scene *scene, int thread, tt_time after, uint32_t key) {
    add(scene, thread, after, TT_EVENT_END, "end", key)->event.flags = TT_EVENT_HAS_KEY;
}

static inline struct planned *leave_cpu(struct scene *scene, int thread, tt_time after, tt_time nanoseconds) {
    struct planned *planned = add(scene, thread, after, TT_EVENT_OFF_CPU, "", 0);
    planned->event.duration = nanoseconds * TT_TIME_PER_NS;
    return planned;
}

static struct tt_latencies latencies;

static inline void find_slow(struct tt_slow *slow, struct scene *scene, const struct tt_request_words *words,
                             const struct tt_slow_options *options) {
    assert_int_equal(tt_latencies_find(&latencies, cursor_of(scene->trace), words, NULL), 0);
    assert_int_equal(tt_slow_make(slow, cursor_of(scene->trace), &latencies, TT_ALL_GROUPS, options), 0);
}

static inline void forget_slow(struct tt_slow *slow) {
    tt_slow_free(slow);
    tt_latencies_free(&latencies);
}

/* The text lasts until the next call. */
static inline const char *paragraph_of(const struct tt_slow *slow) {
    static struct tt_output text;
    if (!text.start)
        assert_int_equal(tt_output_open_memory(&text), 0);
    tt_output_clear(&text);
    struct tt_prose prose = tt_plain_prose(&text);
    tt_slow_paragraph(slow, &prose);
    return tt_output_text(&text);
}

#endif
