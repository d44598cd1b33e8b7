#include "analyze/periods.h"

#include "base/error.h"

int tt_periods_add(struct tt_periods *periods, tt_time start, tt_time end) {
    struct tt_period last = {.end = -TT_TIME_LIMIT};
    if (periods->all.count)
        last = periods->all.items[periods->all.count - 1];
    start = start > last.end ? start : last.end;
    if (end <= start || end > TT_TIME_LIMIT)
        return 0;
    struct tt_period *period = tt_array_push(&periods->all);
    if (!period)
        return -ENOMEM;
    *period = (struct tt_period){end, last.total + (end - start)};
    return 0;
}

static tt_time total_until(const struct tt_periods *periods, tt_time time) {
    const struct tt_period *all = periods->all.items;
    size_t low = 0, high = periods->all.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    tt_time ended = low ? all[low - 1].total : 0;
    if (low == periods->all.count)
        return ended;
    tt_time with_part = all[low].total - (all[low].end - time);
    return with_part > ended ? with_part : ended;
}

tt_time tt_periods_between(const struct tt_periods *periods, tt_time start, tt_time end) {
    return periods->all.count && start < end ? total_until(periods, end) - total_until(periods, start) : 0;
}
