/* The flame graphs: where slow requests spend their time, with the part that typical ones spend there too;
 * and the same for typical requests, on a scale of their own. Callers are above their callees. */
#include <math.h>

#include "report/html.h"
#include "report/report.h"

/* A chain is a run of frames that each hand nearly all their time to one callee. A long one loses its middle.
 */
enum { CHAIN_HEAD = 4, CHAIN_TAIL = 8, LONGEST_CHAIN = CHAIN_HEAD + CHAIN_TAIL + 3 };
#define CHAIN_SHARE 0.99
#define NARROWEST_SHARE 0.002

struct flame {
    const struct tt_frame *frames;
    bool is_of_slow;
    double whole, narrowest;
    struct tt_output *html; /* NULL while it is only measured */
    size_t boxes;
    int rows;
    bool is_too_deep;
};

static double time_of(const struct flame *flame, const struct tt_frame *frame) {
    return flame->is_of_slow ? frame->times.slow : frame->times.typical;
}

static void write_name(const struct tt_frame *frames, const struct tt_frame *frame, struct tt_output *html) {
    if (frame->kind == TT_FRAME_THREAD) {
        const struct tt_frame *wait = &frames[frame->parent];
        tt_output_string(html, wait->wait.kind == TT_WAIT_LOCK ? "held by " : "waiting for ");
    }
    tt_html_text(html, frame->name);
    if (frame->kind == TT_FRAME_WAIT && *frame->wait.object) {
        tt_output_string(html, " on ");
        tt_html_text(html, frame->wait.object);
    }
}

static void write_figures(const struct tt_frame_times *times, struct tt_output *html) {
    tt_output_string(html, "&#10;slow ");
    tt_html_time(html, times->slow);
    tt_output_string(html, ", typical ");
    tt_html_time(html, times->typical);
    if (times->slow_samples + times->typical_samples > 0)
        tt_output_printf(html, "&#10;samples: %.0f in slow requests, %.0f in typical ones",
                         times->slow_samples, times->typical_samples);
}

static const char *class_of(const struct tt_frame *frame) {
    if (frame->kind == TT_FRAME_THREAD)
        return " holder";
    bool is_code = frame->kind == TT_FRAME_FUNCTION || frame->kind == TT_FRAME_SPAN;
    return is_code ? "" : " state";
}

/* With `left_out`, the box stands for that many frames from this one on. */
static void write_box(struct flame *flame, const struct tt_frame *frame, int left_out, double left, int row) {
    struct tt_output *html = flame->html;
    flame->boxes++;
    flame->rows = row >= flame->rows ? row + 1 : flame->rows;
    if (!html)
        return;
    double time = time_of(flame, frame), usual = fmin(frame->times.typical / time, 1);
    tt_output_printf(
        html, "<button class=\"box%s\" style=\"--x:%.5f;--w:%.5f;--y:%d;--usual:%.0f%%\" title=\"",
        left_out ? " state" : class_of(frame), left / flame->whole, time / flame->whole, row, 100 * usual);
    for (int copy = 0; copy < 2; copy++) {
        if (left_out)
            tt_output_printf(html, "(%d more calls)", left_out);
        else
            write_name(flame->frames, frame, html);
        if (!copy)
            write_figures(&frame->times, html);
        tt_output_string(html, copy ? "</button>\n" : "\">");
    }
}

static const struct tt_frame *heir_of(const struct flame *flame, const struct tt_frame *frame) {
    for (uint32_t child = frame->first_child; child; child = flame->frames[child].next_sibling) {
        const struct tt_frame *heir = &flame->frames[child];
        bool is_call = heir->kind == TT_FRAME_FUNCTION || heir->kind == TT_FRAME_SPAN;
        if (is_call && time_of(flame, heir) >= CHAIN_SHARE * time_of(flame, frame))
            return heir;
    }
    return NULL;
}

/* Frames that together lose more than a chain's share are no chain, or its middle would hide real time. */
static int chain_length(const struct flame *flame, const struct tt_frame *first) {
    int length = 1;
    for (const struct tt_frame *frame = first;
         (frame = heir_of(flame, frame)) && time_of(flame, frame) >= CHAIN_SHARE * time_of(flame, first);)
        length++;
    return length;
}

/* `chained` is how many frames directly above are of this one's chain. */
// NOLINTNEXTLINE(misc-no-recursion): at most TT_REPORT_MAX_FLAME_ROWS deep
static void draw(struct flame *flame, const struct tt_frame *frame, double left, int row, int chained) {
    if (row == TT_REPORT_MAX_FLAME_ROWS) {
        flame->is_too_deep = true;
        return;
    }
    int length = chained == CHAIN_HEAD ? chain_length(flame, frame) : 0;
    int left_out = CHAIN_HEAD + length > LONGEST_CHAIN ? length - CHAIN_TAIL : 0;
    write_box(flame, frame, left_out, left, row);
    for (int i = 1; i < left_out; i++)
        frame = heir_of(flame, frame);
    const struct tt_frame *heir = heir_of(flame, frame);
    for (uint32_t next = frame->first_child; next; next = flame->frames[next].next_sibling) {
        const struct tt_frame *child = &flame->frames[next];
        if (time_of(flame, child) >= flame->narrowest) {
            draw(flame, child, left, row + 1, child == heir ? chained + 1 : 0);
            left += time_of(flame, child);
        }
    }
}

static void write_flame(const struct tt_profile *profile, bool is_of_slow, struct tt_output *html) {
    struct flame flame = {profile->frames.items, is_of_slow, .narrowest = 0};
    flame.whole = time_of(&flame, flame.frames);
    flame.narrowest = flame.whole * NARROWEST_SHARE / 2;
    do {
        flame = (struct flame){flame.frames, is_of_slow, flame.whole, 2 * flame.narrowest, .html = NULL};
        draw(&flame, flame.frames, 0, 0, 0);
    } while (flame.boxes > TT_REPORT_MAX_FLAME_BOXES);
    tt_output_printf(html, "<div class=\"rows flame\" style=--rows:%d>\n", flame.rows);
    flame.html = html;
    draw(&flame, flame.frames, 0, 0, 0);
    tt_output_string(html, "</div><p class=hint>The whole width is ");
    tt_html_time(html, flame.whole);
    tt_output_printf(html, ". Frames under %.1f%% of that%s are left out.</p>",
                     100 * flame.narrowest / flame.whole, flame.is_too_deep ? ", and the deepest," : "");
}

static void write_suspects(const struct tt_slow *slow, struct tt_output *html) {
    enum { MOST = 8 };
    const double least_share = 0.01, excess = slow->slow - slow->typical;
    size_t shown = 0;
    for (size_t i = 0; i < slow->suspects.count && shown < MOST; i++) {
        const struct tt_suspect *suspect = &slow->suspects.items[i];
        double own = suspect->own_slow - suspect->own_typical;
        if (!(excess > 0) || own < least_share * excess)
            continue;
        if (!shown++)
            tt_output_string(html, "<table><thead><tr><th class=text>Wherever it is called<th>Typical<th>Slow"
                                   "<th>Excess<th>Its own excess<th>Samples, slow<tbody>");
        tt_output_string(html, "<tr><td class=name>");
        tt_html_name(html, suspect->frame->name, NULL);
        tt_html_time_cell(html, suspect->times.typical);
        tt_html_time_cell(html, suspect->times.slow);
        tt_html_time_cell(html, tt_suspect_excess(suspect));
        tt_html_time_cell(html, own);
        if (suspect->times.slow_samples >= 0.5)
            tt_html_count_cell(html, (uint64_t)llround(suspect->times.slow_samples));
        else
            tt_html_number_cell(html, NAN);
    }
    tt_output_string(html, shown ? "</table>" : "");
}

void tt_report_flames(const struct tt_slow *slow, struct tt_output *html) {
    const struct tt_profile *profile = &slow->profile;
    if (profile->frames.count < 2 || !(profile->frames.items[0].times.slow > 0))
        return;
    tt_output_string(html,
                     "<section id=flames><h2>Where slow requests spend their time</h2><p class=hint>"
                     "A box is as wide as its mean time in a slow request, and lies under its caller. Its "
                     "<span class=\"swatch usual\">left part</span> is what a typical request spends there "
                     "too, and <span class=swatch>the rest</span> is extra. Click one to zoom.");
    if (profile->has_samples)
        tt_output_string(html, " Time on the CPU is estimated from samples.");
    tt_output_string(html, "</p>");
    write_flame(profile, true, html);
    write_suspects(slow, html);
    if (profile->frames.items[0].times.typical > 0) {
        tt_output_string(html, "<details><summary>Typical requests, on their own scale</summary>");
        write_flame(profile, false, html);
        tt_output_string(html, "</details>");
    }
    tt_output_string(html, "</section>\n");
}
