#include "export/lanes.h"

#include <stdlib.h>

static struct tt_drawn_request *find_place(struct tt_lanes *lanes) {
    if (lanes->free_places.count)
        return &lanes->requests.items[lanes->free_places.items[--lanes->free_places.count]];
    size_t count = lanes->requests.count + 1;
    bool has_room = count < 1 << TT_LANES_PLACE_BITS && tt_array_reserve(&lanes->free_places, count);
    return has_room ? tt_array_push(&lanes->requests) : NULL;
}

struct tt_drawn_request *tt_lanes_add(struct tt_drawing *drawing, struct tt_lanes *lanes,
                                      const struct tt_event *begin) {
    struct tt_drawn_request *request = find_place(lanes);
    if (!request || !tt_array_reserve(&request->arguments, begin->arguments_size + 1)) {
        tt_drawing_run_out_of_memory(drawing);
        return NULL;
    }
    begin->request->mark = tt_lanes_new_mark(lanes) | (uint64_t)(request - lanes->requests.items + 1);
    *request = (struct tt_drawn_request){.mark = begin->request->mark,
                                         .id = begin->request->id,
                                         .site = begin->site,
                                         .thread = begin->thread,
                                         .arguments = request->arguments,
                                         .begin = begin->time,
                                         .last = tt_drawn_time(begin->time)};
    request->arguments.count = begin->arguments_size;
    memcpy(request->arguments.items, begin->arguments, begin->arguments_size);
    return request;
}

void tt_lanes_open_slice(struct tt_drawing *drawing, struct tt_pile *pile,
                         const struct tt_drawn_request *request, struct tt_mark mark, tt_time time) {
    struct tt_event begin = {.site = request->site,
                             .arguments = request->arguments.items,
                             .arguments_size = (uint32_t)request->arguments.count};
    struct tt_details details = {0};
    tt_details_add_request(&details, request->id);
    tt_mark_describe(drawing, &mark, &begin);
    struct tt_open_slice slice = {.request = request->mark, .is_whole = mark.category == TT_CATEGORY_REQUEST};
    tt_pile_open(drawing, pile, slice, &mark, time, &details);
}

static struct tt_pile *add_lane(struct tt_drawing *drawing, tt_process_lanes *own,
                                const struct tt_process *process) {
    struct tt_pile *lane = tt_array_reserve(own, own->count + 1) ? calloc(1, sizeof *lane) : NULL;
    if (!lane)
        return NULL;
    lane->track = tt_tracks_add_process_lane(&drawing->tracks, process, "requests");
    return own->items[own->count++] = lane;
}

static struct tt_pile *find_lane(struct tt_drawing *drawing, struct tt_lanes *lanes,
                                 const struct tt_process *process, int64_t begin) {
    tt_process_lanes *own = tt_array_at(&lanes->processes, process->index);
    if (!own)
        return NULL;
    struct tt_pile *quietest = NULL;
    for (size_t i = 0; i < own->count; i++) {
        struct tt_pile *lane = own->items[i];
        if (!lane->open.count && lane->floor <= begin)
            return lane;
        if (!quietest || lane->floor < quietest->floor)
            quietest = lane;
    }
    if (!quietest || own->count < TT_MOST_PROCESS_LANES)
        return add_lane(drawing, own, process);
    if (quietest->open.count)
        tt_lanes_abandon(drawing, lanes, tt_lanes_find(lanes, quietest->open.items[0].request),
                         "too many requests were open");
    return quietest;
}

void tt_lanes_assign(struct tt_drawing *drawing, struct tt_lanes *lanes, struct tt_drawn_request *request) {
    struct tt_pile *lane = find_lane(drawing, lanes, request->thread->process, tt_drawn_time(request->begin));
    if (!lane || !tt_array_reserve(&lane->open, 1)) {
        tt_drawing_run_out_of_memory(drawing);
        return;
    }
    request->lane = lane;
    tt_lanes_open_slice(drawing, lane, request, (struct tt_mark){.category = TT_CATEGORY_REQUEST},
                        request->begin);
}

static void forget(struct tt_lanes *lanes, struct tt_drawn_request *request) {
    if (request->lane)
        request->lane->is_queued = false;
    request->mark = 0;
    lanes->free_places.items[lanes->free_places.count++] = (uint32_t)(request - lanes->requests.items);
}

void tt_lanes_finish(struct tt_drawing *drawing, struct tt_lanes *lanes, struct tt_drawn_request *request,
                     tt_time time) {
    if (request->lane) {
        tt_pile_cut(drawing, request->lane, 1, tt_drawn_time(time), "its request ended first");
        tt_pile_finish(drawing, request->lane, time);
    }
    forget(lanes, request);
}

void tt_lanes_abandon(struct tt_drawing *drawing, struct tt_lanes *lanes, struct tt_drawn_request *request,
                      const char *reason) {
    if (request->lane)
        tt_pile_cut(drawing, request->lane, 0, request->last, reason);
    forget(lanes, request);
}

void tt_lanes_free(struct tt_lanes *lanes) {
    for (size_t i = 0; i < lanes->requests.count; i++)
        free(lanes->requests.items[i].arguments.items);
    for (size_t i = 0; i < lanes->processes.count; i++) {
        tt_process_lanes *own = &lanes->processes.items[i];
        for (size_t j = 0; j < own->count; j++) {
            free(own->items[j]->open.items);
            free(own->items[j]);
        }
        free(own->items);
    }
    free(lanes->requests.items);
    free(lanes->free_places.items);
    free(lanes->processes.items);
}
