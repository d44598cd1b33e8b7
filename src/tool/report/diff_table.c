#include "report/diff_table.h"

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

static void add_both(struct tt_view *view, const struct tt_diff_row *row, bool of_tail) {
    for (const struct tt_diff_side *side = row->sides; side < row->sides + 2; side++) {
        if (side->count)
            tt_table_time(&view->table, of_tail ? side->p99 : side->median);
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

static void add_row(struct tt_view *view, const struct tt_diff_row *row) {
    static const enum tt_style styles[TT_SAME + 1] = {
        [TT_SLOWER] = TT_STYLE_BAD, [TT_FASTER] = TT_STYLE_GOOD};
    char low[TT_NUMBER_ROOM], high[TT_NUMBER_ROOM];
    tt_view_style_row(view, styles[row->verdict]);
    tt_table_text(&view->table, tt_row_kind_text(row->kind));
    tt_view_name(view, row->name);
    add_both(view, row, false);
    add_percent(view, row->change);
    if (row->verdict == TT_UNJUDGED && !view->is_for_people)
        tt_table_empty(&view->table);
    else
        tt_table_text(&view->table, tt_verdict_text(row->verdict));
    if (!view->is_for_people) {
        add_percent(view, row->low);
        add_percent(view, row->high);
    } else if (isnan(row->low)) {
        tt_table_text(&view->table, "-");
    } else {
        tt_view_printf(view, "%s to %s", percent_text(low, row->low), percent_text(high, row->high));
    }
    add_both(view, row, true);
    add_percent(view, row->p99_change);
    for (int side = 0; side < 2 && !view->is_for_people; side++)
        tt_table_count(&view->table, row->sides[side].count);
}

static void show_tally(struct tt_view *view, const struct tt_diff *diff) {
    char line[256];
    size_t counts[TT_SAME + 1] = {0};
    int length = 0;
    for (size_t i = 0; i < diff->rows.count; i++)
        counts[diff->rows.items[i].verdict]++;
    for (int verdict = 0; verdict <= TT_SAME; verdict++)
        if (counts[verdict] || verdict <= TT_FASTER)
            length += tt_snprintf(line + length, sizeof line - length, "%s%zu %s", length ? ", " : "",
                                  counts[verdict], tt_verdict_text(verdict));
    tt_snprintf(line + length, sizeof line - length, ", from %zu run%s before and %zu after.",
                diff->runs[TT_BEFORE], tt_plural(diff->runs[TT_BEFORE]), diff->runs[TT_AFTER]);
    tt_view_line(view, TT_STYLE_BOLD, line);
    tt_view_line(view, TT_STYLE_PLAIN, "");
}

void tt_diff_show(struct tt_view *view, const struct tt_diff *diff) {
    static const struct {
        const char *title, *key;
        enum tt_align align;
    } columns[] = {{"kind", "kind", TT_ALIGN_LEFT},
                   {"name", "name", TT_ALIGN_LEFT},
                   {"before", "before_median_ns", TT_ALIGN_RIGHT},
                   {"after", "after_median_ns", TT_ALIGN_RIGHT},
                   {"change", "change_percent", TT_ALIGN_RIGHT},
                   {"verdict", "verdict", TT_ALIGN_LEFT},
                   {"interval", "low_percent", TT_ALIGN_RIGHT},
                   {NULL, "high_percent", TT_ALIGN_RIGHT},
                   {"p99 before", "before_p99_ns", TT_ALIGN_RIGHT},
                   {"p99 after", "after_p99_ns", TT_ALIGN_RIGHT},
                   {"p99 change", "p99_change_percent", TT_ALIGN_RIGHT},
                   {NULL, "before_count", TT_ALIGN_RIGHT},
                   {NULL, "after_count", TT_ALIGN_RIGHT}};
    if (view->is_for_people)
        show_tally(view, diff);
    if (!tt_view_begin_table(view))
        return;
    for (size_t i = 0; i < TT_COUNT(columns); i++)
        tt_view_column(view, columns[i].title, columns[i].key, columns[i].align);
    for (size_t i = 0; i < diff->rows.count; i++)
        add_row(view, &diff->rows.items[i]);
    tt_view_end_table(view);
}

void tt_diff_report_notes(const struct tt_diff *diff) {
    size_t unjudged = 0;
    for (size_t i = 0; i < diff->rows.count; i++)
        unjudged += diff->rows.items[i].verdict == TT_UNJUDGED;
    if (!diff->compared)
        tt_warn("warning: the two sides have no step or span in common, so nothing was compared");
    else if (diff->runs[TT_BEFORE] == 1 && diff->runs[TT_AFTER] == 1)
        tt_warn("one run a side cannot show how runs differ by chance; to allow for that, give two folders "
                "of runs");
    if (unjudged)
        tt_warn("warning: %zu row%s came only once, or in one run, on each side: too few to call a change",
                unjudged, tt_plural(unjudged));
}

/* A row fails only if all of its interval is past the limit. */
size_t tt_diff_report_failures(const struct tt_diff *diff, double limit) {
    size_t failures = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct tt_diff_row *row = &diff->rows.items[i];
        char change[TT_NUMBER_ROOM], low[TT_NUMBER_ROOM];
        if (row->verdict != TT_SLOWER || !(row->low > limit))
            continue;
        tt_warn("%s \"%.200s\" is slower than the limit of %g%% allows: %s, and at least %s",
                tt_row_kind_text(row->kind), row->name, limit, percent_text(change, row->change),
                percent_text(low, row->low));
        failures++;
    }
    return failures;
}
