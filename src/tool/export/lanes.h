/* The open requests of a timeline, and the lanes that they are drawn on. A lane shows one request from its
 * begin to its end, with its spans and its time in the queue, and then serves the next. */
#ifndef TT_EXPORT_LANES_H
#define TT_EXPORT_LANES_H

#include "export/piles.h"

/* A request whose begin was drawn. It outlives the cursor's, which may go without an event. */
struct tt_drawn_request {
    uint64_t mark; /* the same as the cursor's request has; 0 if this place is free */
    uint64_t id;
    const struct tt_site *site;
    const struct tt_thread *thread; /* that began it */
    TT_ARRAY(uint8_t) arguments;
    tt_time begin;
    int64_t last;         /* the time of its latest event */
    struct tt_pile *lane; /* NULL for a scope that has kept to its thread's track */
    uint32_t runs;        /* how many threads are in it */
    uint64_t gaps;        /* that its first thread had had when it began */
};

typedef TT_ARRAY(struct tt_pile *) tt_process_lanes;

/* Zeroed, it is empty. */
struct tt_lanes {
    TT_ARRAY(struct tt_drawn_request) requests;
    TT_ARRAY(uint32_t) free_places;
    TT_ARRAY(tt_process_lanes) processes;
    uint64_t marks_made;
};

/* A mark holds a serial number, and below it the place of its request plus one, or 0. */
enum { TT_LANES_PLACE_BITS = 24 };

/* For a request whose begin was not drawn. */
static inline uint64_t tt_lanes_new_mark(struct tt_lanes *lanes) {
    return ++lanes->marks_made << TT_LANES_PLACE_BITS;
}

/* Returns NULL if the request has gone. What these two return lasts until the next is added. */
static inline struct tt_drawn_request *tt_lanes_find(const struct tt_lanes *lanes, uint64_t mark) {
    size_t place = mark & ((1 << TT_LANES_PLACE_BITS) - 1);
    return place && lanes->requests.items[place - 1].mark == mark ? &lanes->requests.items[place - 1] : NULL;
}

/* Marks the event's request. Returns NULL when memory runs out. */
struct tt_drawn_request *tt_lanes_add(struct tt_drawing *drawing, struct tt_lanes *lanes,
                                      const struct tt_event *begin);

/* Opens a slice that has the request's name, arguments and id. */
void tt_lanes_open_slice(struct tt_drawing *drawing, struct tt_pile *pile,
                         const struct tt_drawn_request *request, struct tt_mark mark, tt_time time);

/* Gives it a lane, and draws its begin there. If all are taken, the request that has been quiet for longest
 * is abandoned: its end is likely to be missing. */
void tt_lanes_assign(struct tt_drawing *drawing, struct tt_lanes *lanes, struct tt_drawn_request *request);

/* Both forget the request, and close its lane: at its end, or as unfinished at its last event. */
void tt_lanes_finish(struct tt_drawing *drawing, struct tt_lanes *lanes, struct tt_drawn_request *request,
                     tt_time time);
void tt_lanes_abandon(struct tt_drawing *drawing, struct tt_lanes *lanes, struct tt_drawn_request *request,
                      const char *reason);

void tt_lanes_free(struct tt_lanes *lanes);

#endif
