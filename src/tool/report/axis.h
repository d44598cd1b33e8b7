/* An axis of times in an SVG picture, with round ticks. Times are in the unit of tt_time. */
#ifndef TT_REPORT_AXIS_H
#define TT_REPORT_AXIS_H

#include <stdbool.h>

#include "base/output.h"

enum { TT_AXIS_MAX_TICKS = 24 };

struct tt_axis {
    double low, high;
    double from, to; /* where those two lie in the picture */
    bool is_logarithmic;
    int tick_count;
    double ticks[TT_AXIS_MAX_TICKS];
};

/* Both hold the range, and have at most about `ticks` ticks. A logarithmic one starts at 1 ns or above. */
struct tt_axis tt_axis_linear(double low, double high, double from, double to, int ticks);
struct tt_axis tt_axis_logarithmic(double low, double high, double from, double to, int ticks);

/* A time outside the range is placed at the nearer end. */
double tt_axis_place(const struct tt_axis *axis, double time);

/* "2.5 ms": as many figures as the tick has. */
void tt_axis_label(struct tt_output *html, double tick);

/* Grid lines that run from `start` to `end` across the axis, with labels to the left, or below. */
void tt_axis_draw_vertical(struct tt_output *html, const struct tt_axis *axis, double start, double end);
void tt_axis_draw_horizontal(struct tt_output *html, const struct tt_axis *axis, double start, double end);

#endif
