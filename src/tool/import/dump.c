#include "import/dump.h"

#include "import/usual.h"

struct order {
    bool has_event;
    uint64_t last_ticks, rises, falls;
};

/* A dump runs to the next trace, since the log's other lines may come between its events. */
static bool is_past_dump(struct tt_slice text, void *context) {
    struct order *order = context;
    struct tt_line line;
    text.end = tt_dialect_mend_spaces(text);
    if (*text.start == '#')
        return false;
    if (!tt_usual_read_raw_event(text, &line) && tt_dialect_read_raw_event(text, &line) != TT_LINE_RAW_EVENT)
        return tt_dialect_read_event(text, &line) == TT_LINE_EVENT ||
               tt_dialect_read_header(text, &(struct tt_header){0}) > 0;
    order->rises += order->has_event && line.ticks > order->last_ticks;
    order->falls += order->has_event && line.ticks < order->last_ticks;
    order->has_event = true;
    order->last_ticks = line.ticks;
    return false;
}

int tt_dump_start(struct tt_backwards *backwards, struct tt_lines *lines) {
    struct tt_lines_mark start = tt_lines_tell(lines);
    struct order order = {0};
    int status = tt_backwards_start(backwards, lines, is_past_dump, &order);
    if (order.rises > order.falls) {
        tt_backwards_stop(backwards);
        tt_lines_seek(lines, start);
    }
    return status;
}

bool tt_dump_tells_of_loss(struct tt_slice line) {
    return tt_slice_find(line, " printk messages dropped **") ||
           (tt_slice_find(line, "Missed ") && tt_slice_find(line, " kernel messages"));
}
