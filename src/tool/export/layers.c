#include "export/layers.h"

#include "read/layer.h"

static void fill_lane(struct tt_scene *scene, const struct tt_event *layer, enum tt_lane lane,
                      struct tt_mark *mark) {
    tt_scene_fill_lane(scene, &scene->threads[layer->thread->index].floors[lane], mark,
                       tt_drawn_time(tt_time_add(layer->time, layer->duration)));
}

static void draw_off_cpu(struct tt_scene *scene, const struct tt_event *layer) {
    bool is_preempted = layer->flags & TT_EVENT_PREEMPTED;
    struct tt_mark mark = tt_mark_on(&scene->drawing, layer->thread, TT_LANE_OFF_CPU, TT_CATEGORY_OFF_CPU,
                                     tt_drawn_time(layer->time));
    mark.name = is_preempted ? "preempted" : "blocked";
    mark.name_id = is_preempted ? TT_NAME_PREEMPTED : TT_NAME_BLOCKED;
    fill_lane(scene, layer, TT_LANE_OFF_CPU, &mark);
}

static void add_stack(struct tt_scene *scene, struct tt_details *details, const struct tt_stack *stack) {
    if (!stack)
        return;
    tt_output_clear(&scene->text);
    tt_stack_describe(stack, &scene->text);
    tt_details_add_text(details, "stack", tt_output_text(&scene->text));
    if (scene->text.status)
        tt_drawing_run_out_of_memory(&scene->drawing);
}

/* An instant, since nothing is known of what ran just before or after. */
static void draw_sample(struct tt_scene *scene, const struct tt_event *sample) {
    struct tt_drawing *drawing = &scene->drawing;
    struct tt_mark mark =
        tt_mark_on(drawing, sample->thread, TT_LANE_SAMPLES, TT_CATEGORY_SAMPLE, tt_drawn_time(sample->time));
    struct tt_details details = {0};
    tt_details_add_time(&details, "cpu_ns", sample->duration);
    add_stack(scene, &details, sample->stack);
    mark.name = sample->stack ? sample->stack->function->name : TT_UNKNOWN_FUNCTION;
    mark.details = &details;
    drawing->canvas->instant(drawing->canvas, &mark);
    if (drawing->canvas->stack && sample->stack)
        drawing->canvas->stack(drawing->canvas, drawing->tracks.processes[sample->thread->process->index].pid,
                               drawing->tracks.threads[sample->thread->index].tid, mark.time, sample);
}

static void draw_wait(struct tt_scene *scene, const struct tt_event *layer) {
    const struct tt_wait *wait = layer->wait;
    struct tt_mark mark =
        tt_mark_on(&scene->drawing, layer->thread, TT_LANE_WAITS,
                   wait->is_idle ? TT_CATEGORY_IDLE : TT_CATEGORY_WAIT, tt_drawn_time(layer->time));
    struct tt_details details = {0};
    if (*wait->object)
        tt_details_add_text(&details, "object", wait->object);
    if (wait->other)
        tt_details_add_text(&details,
                            wait->kind == TT_WAIT_JOIN   ? "joined"
                            : wait->kind == TT_WAIT_LOCK ? "held_by"
                                                         : "woken_by",
                            wait->other->label);
    if (wait->other && wait->has_others)
        tt_details_add_text(&details, "others", "other threads had a part in it too");
    if (wait->is_unfinished)
        tt_details_add_text(&details, "unfinished", "it had not returned");
    add_stack(scene, &details, layer->stack);
    mark.name = wait->call;
    mark.details = &details;
    fill_lane(scene, layer, TT_LANE_WAITS, &mark);
}

void tt_layers_draw(struct tt_scene *scene, const struct tt_event *layer) {
    if (layer->kind == TT_EVENT_OFF_CPU)
        draw_off_cpu(scene, layer);
    else if (layer->kind == TT_EVENT_SAMPLE)
        draw_sample(scene, layer);
    else
        draw_wait(scene, layer);
}

void tt_layers_draw_turn(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawn_thread *thread = &scene->threads[event->thread->index];
    if (!tt_turn_follow(&thread->turn, event))
        return;
    struct tt_mark mark = tt_mark_on(&scene->drawing, event->thread, TT_LANE_TURNS, TT_CATEGORY_TURN,
                                     tt_drawn_time(thread->turn.begin));
    tt_mark_name(&scene->drawing, &mark, event->site->begin, event);
    tt_scene_fill_lane(scene, &thread->floors[TT_LANE_TURNS], &mark, tt_drawn_time(event->time));
}
