#include "report/diff_table.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/warn.h"

static const char *percent_text(char text[TT_NUMBER_ROOM], double percent) {
    if (isnan(percent))
        return "-";
    if (isinf(percent))
        return percent > 0 ? "+∞" : "-∞";
    tt_snprintf(text, TT_NUMBER_ROOM, fabs(percent) < 0.05 ? "0.0%%" : "%+.*f%%", fabs(percent) < 100,
                percent);
    return text;
}

static void add_both(struct tt_view *view, const struct tt_diff_row *row, enum tt_figure figure) {
    for (const struct tt_diff_side *side = row->sides; side < row->sides + 2; side++) {
        if (side->count)
            tt_table_time(&view->table, side->figures[figure]);
        else
            tt_table_empty(&view->table);
    }
}

static void add_percent(struct tt_view *view, double percent) {
    char text[TT_NUMBER_ROOM];
    if (view->is_for_people)
        tt_table_text(&view->table, percent_text(text, percent));
    else
        tt_table_number(&view->table, fabs(percent) < 0.005 ? 0 : percent, 2);
}

static void add_change(struct tt_view *view, const struct tt_change *change) {
    char low[TT_NUMBER_ROOM], high[TT_NUMBER_ROOM];
    add_percent(view, change->percent);
    if (change->verdict == TT_UNJUDGED && !view->is_for_people)
        tt_table_empty(&view->table);
    else
        tt_table_text(&view->table, tt_verdict_text(change->verdict));
    if (!view->is_for_people) {
        add_percent(view, change->low);
        add_percent(view, change->high);
    } else if (isnan(change->low)) {
        tt_table_text(&view->table, "-");
    } else {
        tt_view_printf(view, "%s to %s", percent_text(low, change->low), percent_text(high, change->high));
    }
}

/* People get the figure that is judged, and then the other: the median, or the tail. */
static void add_row_for_people(struct tt_view *view, const struct tt_diff *diff,
                               const struct tt_diff_row *row) {
    const struct tt_change *other = diff->percentile ? &row->median : &row->tail;
    add_both(view, row, diff->percentile ? TT_FIGURE_TAIL : TT_FIGURE_MEDIAN);
    add_change(view, &row->judged);
    add_both(view, row, diff->percentile ? TT_FIGURE_MEDIAN : TT_FIGURE_TAIL);
    add_percent(view, other->percent);
    tt_table_text(&view->table,
                  other->verdict == TT_SLOWER || other->verdict == TT_FASTER || other->verdict == TT_SAME
                      ? tt_verdict_text(other->verdict)
                      : "-");
}

static void add_row_for_programs(struct tt_view *view, const struct tt_diff *diff,
                                 const struct tt_diff_row *row) {
    add_both(view, row, TT_FIGURE_MEDIAN);
    add_change(view, &row->judged);
    add_both(view, row, TT_FIGURE_P99);
    add_percent(view, row->p99_change);
    for (int side = 0; side < 2; side++)
        tt_table_count(&view->table, row->sides[side].count);
    tt_table_number(&view->table, tt_diff_tail_percentile(diff), 4);
    add_both(view, row, TT_FIGURE_TAIL);
    add_change(view, &row->tail);
}

static void add_row(struct tt_view *view, const struct tt_diff *diff, const struct tt_diff_row *row) {
    static const enum tt_style styles[TT_SAME + 1] = {
        [TT_SLOWER] = TT_STYLE_BAD, [TT_FASTER] = TT_STYLE_GOOD};
    tt_view_style_row(view, styles[row->judged.verdict]);
    tt_table_text(&view->table, tt_row_kind_text(row->kind));
    tt_table_text(&view->table, row->name);
    (view->is_for_people ? add_row_for_people : add_row_for_programs)(view, diff, row);
}

static void name_columns(struct tt_view *view, const struct tt_diff *diff) {
    static const struct {
        const char *title, *key;
        enum tt_align align;
    } columns[] = {{"kind", "kind", TT_ALIGN_LEFT},
                   {"name", "name", TT_ALIGN_LEFT},
                   {"before", "before_median_ns", TT_ALIGN_RIGHT},
                   {"after", "after_median_ns", TT_ALIGN_RIGHT},
                   {"change", "change_percent", TT_ALIGN_RIGHT},
                   {"verdict", "verdict", TT_ALIGN_WHOLE},
                   {"interval", "low_percent", TT_ALIGN_RIGHT}};
    static const char *const keys[] = {
        "high_percent", "before_p99_ns",    "after_p99_ns",     "p99_change_percent", "before_count",
        "after_count",  "tail_percentile",  "before_tail_ns",   "after_tail_ns",      "tail_change_percent",
        "tail_verdict", "tail_low_percent", "tail_high_percent"};
    static const char *const titles[2][4] = {
        {"p99 before", "p99 after", "p99 change", "p99 verdict"},
        {"median before", "median after", "median change", "median verdict"}};
    for (size_t i = 0; i < TT_COUNT(columns); i++)
        tt_view_column(view, columns[i].title, columns[i].key, columns[i].align);
    for (size_t i = 0; i < TT_COUNT(keys); i++)
        tt_view_column(view, NULL, keys[i], TT_ALIGN_RIGHT);
    for (size_t i = 0; i < 4; i++)
        tt_view_column(view, titles[diff->percentile != 0][i], NULL, i < 3 ? TT_ALIGN_RIGHT : TT_ALIGN_WHOLE);
}

static void show_tally(struct tt_view *view, const struct tt_diff *diff) {
    char line[320];
    size_t counts[TT_SAME + 1] = {0};
    int length = 0;
    for (size_t i = 0; i < diff->rows.count; i++)
        counts[diff->rows.items[i].judged.verdict]++;
    for (int verdict = 0; verdict <= TT_SAME; verdict++)
        if (counts[verdict] || verdict <= TT_FASTER)
            length += tt_snprintf(line + length, sizeof line - length, "%s%zu %s", length ? ", " : "",
                                  counts[verdict], tt_verdict_text(verdict));
    if (diff->percentile)
        length += tt_snprintf(line + length, sizeof line - length, ", at p%g", diff->percentile);
    tt_snprintf(line + length, sizeof line - length, ", from %zu run%s before and %zu after.",
                diff->runs[TT_BEFORE], tt_plural(diff->runs[TT_BEFORE]), diff->runs[TT_AFTER]);
    tt_view_line(view, TT_STYLE_BOLD, line);
}

/* A tail that only went along with its median is no news. */
static bool has_moved_on_its_own(const struct tt_diff_row *row) {
    if (row->tail.verdict != row->median.verdict)
        return true;
    return row->tail.verdict == TT_SLOWER ? row->tail.low > row->median.high
                                          : row->tail.high < row->median.low;
}

static void mention_tails(struct tt_view *view, const struct tt_diff *diff, enum tt_verdict verdict) {
    const struct tt_diff_row *chosen = NULL;
    size_t count = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct tt_diff_row *row = &diff->rows.items[i];
        if (row->tail.verdict != verdict || !has_moved_on_its_own(row))
            continue;
        count++;
        if (!chosen || row->kind < chosen->kind ||
            (row->kind == chosen->kind && fabs(row->tail.percent) > fabs(chosen->tail.percent)))
            chosen = row;
    }
    if (!chosen)
        return;
    char line[512], more[80] = "", change[TT_NUMBER_ROOM];
    if (count > 1)
        tt_snprintf(more, sizeof more, ", as it is in %zu more row%s", count - 1, tt_plural(count - 1));
    tt_snprintf(line, sizeof line, "The tail moved: the p99 of %s \"%.200s\" is %s (%s)%s.%s",
                tt_row_kind_text(chosen->kind), chosen->name, tt_verdict_text(verdict),
                percent_text(change, chosen->tail.percent), more,
                verdict == TT_SLOWER ? " To judge by it, add --percentile 99." : "");
    if (view->is_for_people)
        tt_view_line(view, verdict == TT_SLOWER ? TT_STYLE_BAD : TT_STYLE_GOOD, line);
    else
        tt_warn("%s", line);
}

void tt_diff_show(struct tt_view *view, const struct tt_diff *diff) {
    if (view->is_for_people)
        show_tally(view, diff);
    if (!diff->percentile) {
        mention_tails(view, diff, TT_SLOWER);
        mention_tails(view, diff, TT_FASTER);
    }
    if (view->is_for_people)
        tt_view_line(view, TT_STYLE_PLAIN, "");
    if (!tt_view_begin_table(view))
        return;
    static const char *const spare[] = {"p99 before",     "median before", "p99 after",
                                        "median after",   "interval",      "p99 verdict",
                                        "median verdict", "kind",          NULL};
    view->table.fitting.spare = spare;
    name_columns(view, diff);
    for (size_t i = 0; i < diff->rows.count; i++)
        add_row(view, diff, &diff->rows.items[i]);
    tt_view_end_table(view);
}

void tt_diff_report_notes(const struct tt_diff *diff) {
    if (!diff->compared)
        tt_warn("warning: the two sides have no step or span in common, so nothing was compared");
    else if (diff->runs[TT_BEFORE] == 1 && diff->runs[TT_AFTER] == 1)
        tt_warn("one run a side cannot show how runs differ by chance; to allow for that, give two folders "
                "of runs");
    if (diff->unjudged && diff->percentile)
        tt_warn("warning: %zu row%s came too seldom to judge p%g, which takes %" PRIu64 " times on each side",
                diff->unjudged, tt_plural(diff->unjudged), diff->percentile,
                tt_change_times_needed(diff->percentile));
    else if (diff->unjudged)
        tt_warn("warning: %zu row%s came only once, or in one run, on each side: too few to call a change",
                diff->unjudged, tt_plural(diff->unjudged));
}

/* A row fails only if all of its interval is past the limit. */
size_t tt_diff_report_failures(const struct tt_diff *diff, double limit) {
    size_t failures = 0;
    char figure[TT_NUMBER_ROOM] = "", change[TT_NUMBER_ROOM], low[TT_NUMBER_ROOM];
    if (diff->percentile)
        tt_snprintf(figure, sizeof figure, " at p%g", diff->percentile);
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct tt_diff_row *row = &diff->rows.items[i];
        if (row->judged.verdict != TT_SLOWER || !(row->judged.low > limit))
            continue;
        tt_warn("%s \"%.200s\" is slower%s than the limit of %g%% allows: %s, and at least %s",
                tt_row_kind_text(row->kind), row->name, figure, limit,
                percent_text(change, row->judged.percent), percent_text(low, row->judged.low));
        failures++;
    }
    return failures;
}
