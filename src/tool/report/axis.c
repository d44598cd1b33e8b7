#include "report/axis.h"

#include <math.h>

#include "base/array.h"
#include "read/event.h"

/* Round numbers are 1, 2, 5, 10, 20... nanoseconds, counted from 0. */
static double round_number(int index) {
    static const double figures[] = {1, 2, 5};
    int decade = index / 3;
    return figures[index % 3] * pow(10, decade) * TT_TIME_PER_NS;
}

static int first_round_number_from(double time) {
    int index = 0;
    while (round_number(index) < time)
        index++;
    return index;
}

struct tt_axis tt_axis_linear(double low, double high, double from, double to, int ticks) {
    double step = round_number(first_round_number_from((high - low) / ticks));
    struct tt_axis axis = {.low = low, .high = fmax(high, low + step), .from = from, .to = to};
    double first = ceil(low / step);
    for (int i = 0; i < TT_AXIS_MAX_TICKS && (first + i) * step <= axis.high; i++)
        axis.ticks[axis.tick_count++] = (first + i) * step;
    return axis;
}

struct tt_axis tt_axis_logarithmic(double low, double high, double from, double to, int ticks) {
    int first = first_round_number_from(low);
    first -= first && round_number(first) > low;
    int last = first_round_number_from(fmax(high, round_number(first + 1)));
    struct tt_axis axis = {round_number(first), round_number(last), from, to, true, 0, {0}};
    int stride = last - first < ticks ? 1 : 3 * ((last - first) / 3 / ticks + 1);
    for (int i = first; i <= last && axis.tick_count < TT_AXIS_MAX_TICKS; i++)
        if (i % stride == 0)
            axis.ticks[axis.tick_count++] = round_number(i);
    return axis;
}

double tt_axis_place(const struct tt_axis *axis, double time) {
    time = fmin(fmax(time, axis->low), axis->high);
    double part = axis->is_logarithmic ? log(time / axis->low) / log(axis->high / axis->low)
                  : time > axis->low   ? (time - axis->low) / (axis->high - axis->low)
                                       : 0;
    return axis->from + part * (axis->to - axis->from);
}

void tt_axis_label(struct tt_output *html, double tick) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    for (tick /= TT_TIME_PER_NS; fabs(tick) >= 1000 && unit + 1 < TT_COUNT(units); unit++)
        tick /= 1000;
    if (tick == 0)
        tt_output_char(html, '0');
    else
        tt_output_printf(html, "%.12g %s", tick, units[unit]);
}

void tt_axis_draw_vertical(struct tt_output *html, const struct tt_axis *axis, double start, double end) {
    for (int i = 0; i < axis->tick_count; i++) {
        double y = tt_axis_place(axis, axis->ticks[i]);
        tt_output_printf(html, "<path class=grid d=\"M%.0f %.1fH%.0f\"/><text class=end x=%.0f y=%.1f>",
                         start, y, end, start - 7, y + 4);
        tt_axis_label(html, axis->ticks[i]);
        tt_output_string(html, "</text>");
    }
}

void tt_axis_draw_horizontal(struct tt_output *html, const struct tt_axis *axis, double start, double end) {
    for (int i = 0; i < axis->tick_count; i++) {
        double x = tt_axis_place(axis, axis->ticks[i]);
        tt_output_printf(html, "<path class=grid d=\"M%.1f %.0fV%.0f\"/><text class=middle x=%.1f y=%.0f>", x,
                         start, end, x, end + 17);
        tt_axis_label(html, axis->ticks[i]);
        tt_output_string(html, "</text>");
    }
}
