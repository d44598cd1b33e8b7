/* The table of a comparison, and the gate. */
#include <math.h>

#include "base/error.h"
#include "base/number.h"
#include "base/warn.h"
#include "benchmarks/benchmarks.h"

static void add_time(struct tt_table *table, double time_ns) {
    char text[TT_NUMBER_ROOM];
    if (table->format != TT_TABLE_TEXT || isnan(time_ns)) {
        tt_table_number(table, time_ns, 3);
    } else if (time_ns < 9.995) {
        tt_snprintf(text, sizeof text, "%.2f ns", time_ns);
        tt_table_text(table, text);
    } else {
        tt_table_text(table, tt_duration_text(text, time_ns));
    }
}

static void add_percent(struct tt_table *table, double percent) {
    tt_table_number(table, fabs(percent) < 0.005 ? 0 : percent, 2);
}

static void add_for_people(struct tt_table *table, const struct tt_change_row *row) {
    char low[TT_CHANGE_TEXT_SIZE], high[TT_CHANGE_TEXT_SIZE], interval[3 * TT_CHANGE_TEXT_SIZE] = "-";
    tt_table_text(table, row->name);
    add_time(table, row->sides[0].mean);
    add_time(table, row->sides[1].mean);
    tt_table_text(table, tt_change_percent_text(low, row->change));
    if (!isnan(row->low))
        tt_snprintf(interval, sizeof interval, "%s to %s", tt_change_percent_text(low, row->low),
                    tt_change_percent_text(high, row->high));
    tt_table_text(table, interval);
    tt_table_text(table, tt_change_text(row->verdict, true));
}

static void add_for_programs(struct tt_table *table, const struct tt_change_row *row) {
    const struct tt_change_side *before = &row->sides[0], *after = &row->sides[1];
    tt_table_text(table, "benchmark");
    tt_table_text(table, row->name);
    add_time(table, before->median);
    add_time(table, after->median);
    add_percent(table, row->change);
    tt_table_text(table, tt_change_text(row->verdict, false));
    add_percent(table, row->low);
    add_percent(table, row->high);
    add_time(table, before->p99);
    add_time(table, after->p99);
    add_percent(table, 100 * (after->p99 / before->p99 - 1));
    tt_table_count(table, before->trials);
    tt_table_count(table, after->trials);
    add_time(table, before->mean);
    add_time(table, after->mean);
}

static void write_tally(const struct tt_comparison *comparison, struct tt_output *output) {
    const char *separator = "";
    for (enum tt_change verdict = 0; verdict < TT_CHANGES; verdict++) {
        if (!comparison->counts[verdict] && verdict != TT_CHANGE_SLOWER && verdict != TT_CHANGE_FASTER)
            continue;
        tt_output_printf(output, "%s%zu %s", separator, comparison->counts[verdict],
                         tt_change_text(verdict, true));
        separator = ", ";
    }
    size_t before = comparison->sides[0].machines.count;
    tt_output_printf(output, ", from %zu run%s before and %zu after.\n\n", before, before == 1 ? "" : "s",
                     comparison->sides[1].machines.count);
}

void tt_benchmarks_write_table(const struct tt_comparison *comparison, struct tt_output *output,
                               enum tt_table_format format) {
    static const char *const titles[] = {"benchmark", "before", "after", "change", "99% interval", "verdict"};
    /* All but the last two are those of a diff of traces. */
    static const char *const keys[] = {
        "kind",           "name",           "before_median_ns",   "after_median_ns",
        "change_percent", "verdict",        "low_percent",        "high_percent",
        "before_p99_ns",  "after_p99_ns",   "p99_change_percent", "before_count",
        "after_count",    "before_mean_ns", "after_mean_ns"};
    bool is_for_people = format == TT_TABLE_TEXT;
    struct tt_table table;
    if (tt_table_open_with(&table, output, format, keys, is_for_people ? 0 : TT_COUNT(keys), 0)) {
        output->status = -ENOMEM;
        return;
    }
    if (is_for_people) {
        static const char *const spare[] = {"before", "99% interval", NULL};
        table.fitting.spare = spare;
        write_tally(comparison, output);
        for (size_t i = 0; i < TT_COUNT(titles); i++)
            tt_table_column(&table, titles[i],
                            i == 0                      ? TT_ALIGN_LEFT
                            : i + 1 == TT_COUNT(titles) ? TT_ALIGN_WHOLE
                                                        : TT_ALIGN_RIGHT);
    }
    for (enum tt_change verdict = 0; verdict < TT_CHANGES; verdict++)
        for (size_t i = 0; i < comparison->rows.count; i++)
            if (comparison->rows.items[i].verdict == verdict)
                (is_for_people ? add_for_people : add_for_programs)(&table, &comparison->rows.items[i]);
    tt_table_close(&table);
}

/* A row fails only if all of its interval is past the limit. */
int tt_benchmarks_gate(const struct tt_comparison *comparison, double limit) {
    bool fails = false, has_judged = false, is_crowded = false;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct tt_change_row *row = &comparison->rows.items[i];
        char change[TT_CHANGE_TEXT_SIZE], low[TT_CHANGE_TEXT_SIZE];
        bool is_too_slow = row->low > limit;
        tt_change_percent_text(change, row->change);
        tt_change_percent_text(low, row->low);
        if (row->verdict == TT_CHANGE_WRONG)
            tt_warn("benchmark \"%.200s\" gave a wrong answer, or failed", row->name);
        else if (is_too_slow)
            tt_warn("benchmark \"%.200s\" is slower than the limit of %g%% allows: %s, and at least %s",
                    row->name, limit, change, low);
        else if (row->change > limit && row->depends_on_others)
            is_crowded = true;
        else if (row->change > limit && row->verdict != TT_CHANGE_SAME)
            tt_warn("warning: cannot tell whether benchmark \"%.200s\" is past the limit of %g%%: %s, but "
                    "within its noise; run more",
                    row->name, limit, change);
        fails |= is_too_slow || row->verdict == TT_CHANGE_WRONG;
        has_judged |= !isnan(row->low);
    }
    if (!fails && tt_results_next_without_trials(&comparison->sides[1], &(size_t){0}))
        return tt_error(EINVAL, "--fail-above cannot check a benchmark that has only aggregates");
    if (!fails && is_crowded)
        return tt_error(EINVAL, "--fail-above cannot check a benchmark that seems past the limit: other "
                                "processes took more from one side; run both on a quiet CPU");
    if (!fails && !has_judged)
        return tt_error(
            EINVAL, "--fail-above has nothing to check: no benchmark has two or more trials on both sides");
    return fails;
}
