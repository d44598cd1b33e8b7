/* The two pictures of the requests' latency. Each has a fixed number of points, however many requests. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "report/axis.h"
#include "report/html.h"
#include "report/report.h"
#include "stats/stats.h"

enum { WIDTH = 520, HEIGHT = 250, LEFT = 72, RIGHT = WIDTH - 22, TOP = 12, BOTTOM = HEIGHT - 42 };
enum { CURVE_POINTS = 240, PERIODS = 140, RUNS = 60, SHORTEST_RUN = 5 };

static void open_chart(struct tt_output *html, const char *id, const char *title, const char *hint) {
    tt_output_printf(html,
                     "<section id=%s><h2>%s</h2><p class=hint>%s</p>"
                     "<svg class=chart viewBox=\"0 0 %d %d\" role=img aria-label=\"%s\">",
                     id, title, hint, WIDTH, HEIGHT, title);
}

static void close_chart(struct tt_output *html, const char *across) {
    tt_output_printf(html,
                     "<text class=middle transform=\"translate(10 %d)rotate(-90)\">Latency (log scale)</text>"
                     "<text class=middle x=%d y=%d>%s</text></svg></section>\n",
                     (TOP + BOTTOM) / 2, (LEFT + RIGHT) / 2, HEIGHT - 4, across);
}

/* The tail axis counts nines: 0 is the fastest request, 1 is p90 and 2 is p99. */
static double place_nines(double nines, double most) {
    return LEFT + fmin(nines / most, 1) * (RIGHT - LEFT);
}

static void write_percentile_tick(struct tt_output *html, double x, double percentile) {
    tt_output_printf(html,
                     "<path class=grid d=\"M%.1f %dV%d\"/><text class=middle x=%.1f y=%d>%.12g%%</text>", x,
                     TOP, BOTTOM, x, BOTTOM + 17, percentile);
}

static void write_curve(const struct tt_slow *slow, const tt_time *sorted, const struct tt_axis *latency,
                        struct tt_output *html) {
    size_t count = slow->requests.count;
    double most = fmax(log10((double)count), 1);
    open_chart(html, "curve", "Latency by percentile", "The tail is stretched. Slow requests are shaded.");
    double shade = place_nines(-log10(1 - slow->percentile / 100), most);
    tt_output_printf(html, "<path class=tint d=\"M%.1f %dH%dV%dH%.1fz\"/>", shade, TOP, RIGHT, BOTTOM, shade);
    tt_axis_draw_vertical(html, latency, LEFT, RIGHT);
    for (int nines = 0; nines <= most; nines += most > 6.5 ? 2 : 1)
        write_percentile_tick(html, place_nines(nines, most), 100 - 100 * pow(10, -nines));
    if (most < 4.5)
        write_percentile_tick(html, place_nines(log10(2), most), 50);
    tt_output_string(html, "<polyline class=line points=\"");
    for (int i = 0; i <= CURVE_POINTS; i++) {
        double nines = most * i / CURVE_POINTS;
        size_t rank = i == CURVE_POINTS ? count - 1 : tt_stats_rank(count, 1 - pow(10, -nines));
        tt_output_printf(html, "%.1f,%.1f ", place_nines(nines, most),
                         tt_axis_place(latency, (double)sorted[rank]));
    }
    tt_output_string(html, "\"/>");
    close_chart(html, "Percentile");
}

struct point {
    double time, latency;
};

/* Of runs of equally many requests: a period of time may hold only one slow request. `latencies` are in the
 * requests' order, and are reordered. */
static int find_medians(const struct tt_slow *slow, tt_time *latencies, struct point medians[RUNS]) {
    size_t count = slow->requests.count, runs = count / SHORTEST_RUN;
    runs = runs > RUNS ? RUNS : runs ? runs : 1;
    for (size_t i = 0; i < runs; i++) {
        size_t first = count * i / runs, size = count * (i + 1) / runs - first;
        size_t middle = tt_stats_rank(size, 0.5);
        tt_stats_select_i64(latencies + first, size, &middle, 1);
        medians[i] = (struct point){(double)slow->requests.items[first + middle].start,
                                    (double)latencies[first + middle]};
    }
    return (int)runs;
}

static void write_slowest_of_periods(const struct tt_slow *slow, const struct tt_axis *time,
                                     const struct tt_axis *latency, struct tt_output *html) {
    const struct tt_latency *request = slow->requests.items, *end = request + slow->requests.count;
    tt_output_string(html, "<path class=dots d=\"");
    for (int period = 1; request < end; period++) {
        double limit = period == PERIODS ? INFINITY : time->low + (time->high - time->low) * period / PERIODS;
        const struct tt_latency *slowest = NULL;
        for (; request < end && (double)request->start <= limit; request++)
            slowest = !slowest || request->latency > slowest->latency ? request : slowest;
        if (slowest)
            tt_output_printf(html, "M%.1f %.1fh0", tt_axis_place(time, (double)slowest->start),
                             tt_axis_place(latency, (double)slowest->latency));
    }
    tt_output_string(html, "\"/>");
}

static void write_history(const struct tt_slow *slow, const struct point *medians, int count,
                          const struct tt_axis *latency, struct tt_output *html) {
    const struct tt_latency *requests = slow->requests.items;
    struct tt_axis time = tt_axis_linear((double)requests[0].start,
                                         (double)requests[slow->requests.count - 1].start, LEFT, RIGHT, 6);
    open_chart(html, "history", "Latency over time",
               "Dots: each period's slowest. Line: the median. Dashes: where slow begins.");
    tt_axis_draw_vertical(html, latency, LEFT, RIGHT);
    tt_axis_draw_horizontal(html, &time, TOP, BOTTOM);
    tt_output_printf(html, "<path class=limit d=\"M%d %.1fH%d\"/>", LEFT,
                     tt_axis_place(latency, (double)slow->threshold), RIGHT);
    write_slowest_of_periods(slow, &time, latency, html);
    tt_output_string(html, "<polyline class=line points=\"");
    for (int i = 0; i < count; i++)
        tt_output_printf(html, "%.1f,%.1f ", tt_axis_place(&time, medians[i].time),
                         tt_axis_place(latency, medians[i].latency));
    tt_output_string(html, "\"/>");
    close_chart(html, "Time since the trace's first event");
}

int tt_report_latency(const struct tt_slow *slow, struct tt_output *html) {
    tt_time *latencies = calloc(slow->requests.count, sizeof *latencies);
    if (!latencies)
        return tt_error_no_memory();
    for (size_t i = 0; i < slow->requests.count; i++)
        latencies[i] = slow->requests.items[i].latency;
    struct point medians[RUNS];
    int median_count = find_medians(slow, latencies, medians);
    tt_stats_sort_i64(latencies, slow->requests.count);

    struct tt_axis axis =
        tt_axis_logarithmic((double)slow->latency.min, (double)slow->latency.max, BOTTOM, TOP, 8);
    tt_output_string(html, "<div class=pair>");
    write_curve(slow, latencies, &axis, html);
    write_history(slow, medians, median_count, &axis, html);
    tt_output_string(html, "</div>\n");
    free(latencies);
    return 0;
}
