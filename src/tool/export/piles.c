#include "export/piles.h"

void tt_pile_draw_queue(struct tt_drawing *drawing, struct tt_pile *pile, int64_t time) {
    if (time <= pile->floor)
        return;
    struct tt_mark mark = {.track = pile->track,
                           .category = TT_CATEGORY_QUEUE,
                           .time = pile->floor,
                           .name = drawing->is_filtered ? "in the queue, or filtered out" : "in the queue"};
    drawing->canvas->slice(drawing->canvas, &mark, time);
    pile->floor = time;
}

void tt_pile_cut(struct tt_drawing *drawing, struct tt_pile *pile, size_t count, int64_t time,
                 const char *reason) {
    struct tt_details details = tt_details_unfinished(reason);
    while (pile->open.count > count)
        tt_pile_close(drawing, pile, time, &details);
}

bool tt_pile_make_room(struct tt_drawing *drawing, struct tt_pile *pile, int64_t time) {
    size_t count = pile->open.count;
    while (count && pile->open.items[count - 1].span && pile->open.items[count - 1].span->site->is_scope)
        count--;
    tt_pile_cut(drawing, pile, count, time, "too many spans were open");
    return count < TT_PILE_MOST_SPANS;
}
