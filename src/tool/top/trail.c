#include "top/trail.h"

#include <stdlib.h>

#include "base/error.h"

struct tt_trail_event {
    tt_time time, overhead;
    const struct tt_site *site;
    const struct tt_thread *thread;
    uint64_t id; /* of its request */
    uint32_t arguments_at, arguments_size, depth;
    uint16_t flags;
    uint8_t kind;
};

static void drop_older_half(struct tt_trail *trail) {
    struct tt_trail_event *events = trail->events.items;
    uint32_t bytes = events[TT_TRAIL_EVENTS].arguments_at;
    trail->events.count = TT_TRAIL_EVENTS;
    trail->dropped += TT_TRAIL_EVENTS;
    for (int i = 0; i < TT_TRAIL_EVENTS; i++) {
        events[i] = events[TT_TRAIL_EVENTS + i];
        events[i].arguments_at -= bytes;
    }
    trail->arguments.count -= bytes;
    memmove(trail->arguments.items, trail->arguments.items + bytes, trail->arguments.count);
}

int tt_trail_add(struct tt_trail *trail, const struct tt_event *event) {
    if (trail->events.count == (size_t)2 * TT_TRAIL_EVENTS)
        drop_older_half(trail);
    size_t at = trail->arguments.count;
    if (!tt_array_reserve(&trail->events, trail->events.count + 1) ||
        !tt_array_reserve(&trail->arguments, at + event->arguments_size + 1))
        return -ENOMEM;
    if (event->arguments_size)
        memcpy(trail->arguments.items + at, event->arguments, event->arguments_size);
    trail->arguments.count += event->arguments_size;
    uint64_t id = event->request ? event->request->id : event->key;
    trail->events.items[trail->events.count++] = (struct tt_trail_event){
        event->time,  event->overhead,       event->site,  event->thread, id,
        (uint32_t)at, event->arguments_size, event->depth, event->flags,  event->kind};
    return 0;
}

void tt_trail_clear(struct tt_trail *trail) {
    trail->events.count = trail->arguments.count = trail->dropped = 0;
}

void tt_trail_free(struct tt_trail *trail) {
    free(trail->events.items);
    free(trail->arguments.items);
}

static char *message_of(const struct tt_event *event, bool has_prefix, struct tt_output *scratch) {
    tt_output_clear(scratch);
    if (has_prefix)
        scratch->next = tt_put_event_prefix(tt_output_reserve(scratch, TT_EVENT_PREFIX_ROOM), event);
    tt_event_message(event, scratch);
    return strdup(tt_output_text(scratch));
}

static bool tell_step(struct tt_story_step *step, const struct tt_trail *trail,
                      const struct tt_trail_event *kept, struct tt_output *scratch) {
    struct tt_event event = {.site = kept->site,
                             .thread = kept->thread,
                             .arguments = trail->arguments.items + kept->arguments_at,
                             .arguments_size = kept->arguments_size,
                             .kind = kept->kind,
                             .flags = kept->flags,
                             .key = kept->id};
    step->is_queue = kept->flags & TT_EVENT_FROM_QUEUE;
    step->thread = strdup(kept->thread->label);
    step->message = message_of(&event, true, scratch);
    return step->thread && step->message;
}

/* From the end backwards, since the first events may be gone. */
static bool tell_steps(struct tt_story *story, const struct tt_trail *trail, size_t first,
                       struct tt_output *scratch) {
    const struct tt_trail_event *events = trail->events.items + first;
    size_t count = trail->events.count - first;
    if (!tt_array_extend(&story->steps, count))
        return false;
    uint32_t outer = events[count - 1].kind == TT_EVENT_END ? events[count - 1].depth : 0;
    tt_time at = story->took;
    for (size_t i = count; i--;) {
        struct tt_story_step *step = &story->steps.items[i];
        tt_time whole = i ? events[i].time - events[i - 1].time : 0;
        step->step = whole - tt_time_part(events[i].overhead, whole);
        step->at = at > 0 && (i || story->left_out) ? at : 0;
        at = tt_time_subtract(at, step->step);
        bool is_mark = events[i].kind >= TT_EVENT_REQUEST_BEGIN;
        step->depth = !is_mark && events[i].depth > outer ? events[i].depth - outer : 0;
        if (!tell_step(step, trail, &events[i], scratch))
            return false;
    }
    return true;
}

struct tt_story *tt_trail_tell(const struct tt_trail *trail, uint64_t first, const struct tt_event *end,
                               const char *name, tt_time took) {
    struct tt_output scratch;
    if (tt_output_open_memory(&scratch))
        return NULL;
    struct tt_story *story = calloc(1, sizeof *story);
    bool is_told = false;
    if (story) {
        story->took = took;
        story->left_out = first < trail->dropped ? trail->dropped - first : 0;
        story->name = strdup(name);
        story->message = message_of(end, false, &scratch);
        story->thread = strdup((end->kind == TT_EVENT_END ? end->thread : end->request->thread)->label);
        is_told = story->name && story->message && story->thread &&
                  tell_steps(story, trail, first + story->left_out - trail->dropped, &scratch);
    }
    if (!tt_output_close(&scratch) && is_told)
        return story;
    tt_story_free(story);
    (void)tt_error_no_memory();
    return NULL;
}

struct tt_story *tt_story_copy(const struct tt_story *story) {
    struct tt_story *copy = malloc(sizeof *copy);
    bool is_whole = copy;
    if (copy) {
        *copy = (struct tt_story){story->serial,
                                  story->begin,
                                  story->end,
                                  story->took,
                                  strdup(story->name),
                                  strdup(story->message),
                                  strdup(story->thread),
                                  .left_out = story->left_out};
        is_whole =
            copy->name && copy->message && copy->thread && tt_array_extend(&copy->steps, story->steps.count);
    }
    for (size_t i = 0; is_whole && i < story->steps.count; i++) {
        struct tt_story_step *step = &copy->steps.items[i];
        *step = story->steps.items[i];
        step->thread = strdup(step->thread);
        step->message = strdup(step->message);
        is_whole = step->thread && step->message;
    }
    if (is_whole)
        return copy;
    tt_story_free(copy);
    (void)tt_error_no_memory();
    return NULL;
}

void tt_story_free(struct tt_story *story) {
    if (!story)
        return;
    for (size_t i = 0; i < story->steps.count; i++) {
        free(story->steps.items[i].thread);
        free(story->steps.items[i].message);
    }
    free(story->steps.items);
    free(story->name);
    free(story->message);
    free(story->thread);
    free(story);
}
