#include "analyze/rows.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

const char *tt_row_kind_text(enum tt_row_kind kind) {
    static const char *const texts[] = {
        [TT_ROW_REQUEST] = "request", [TT_ROW_SPAN] = "span", [TT_ROW_STEP] = "step"};
    return texts[kind];
}

struct tt_gathered_row *tt_rows_open(struct tt_rows *rows, size_t index, enum tt_row_kind kind, uint32_t name,
                                     const struct tt_site *site) {
    struct tt_gathered_row *row = tt_array_at(&rows->all, index);
    if (row)
        *row = (struct tt_gathered_row){
            .site = site, .kind = kind, .name = name, .time.keeps_order = rows->options->slices};
    return row;
}

int tt_rows_add_counts(const struct tt_rows *rows, struct tt_gathered_row *row, uint32_t counted,
                       const uint64_t *values, bool is_pure) {
    size_t count = rows->counters->keys.count;
    if (!counted || !count)
        return 0;
    if (!row->counters && !(row->counters = calloc(count, sizeof *row->counters)))
        return tt_error_no_memory();
    for (size_t i = 0; i < count; i++) {
        struct tt_counter_sum *sum = &row->counters[i];
        if (!(counted >> i & 1) || (sum->is_pure && !is_pure))
            continue;
        if (sum->is_pure != is_pure)
            *sum = (struct tt_counter_sum){.is_pure = true};
        sum->sum += (double)values[i];
        sum->count++;
    }
    return 0;
}

static char *name_of(const struct tt_rows *rows, const struct tt_gathered_row *row) {
    const char *name = rows->names->keys.items[row->name].bytes;
    const char *later = row->repeat == TT_SUMMARY_MAX_REPEATS ? " and later" : "";
    char *text;
    if (row->repeat < 2)
        return strdup(name);
    return asprintf(&text, "%s (#%u%s)", name, row->repeat, later) < 0 ? NULL : text;
}

static void free_row(struct tt_gathered_row *row) {
    tt_samples_free(&row->time);
    tt_samples_free(&row->since);
    free(row->counters);
    row->counters = NULL;
}

bool tt_row_describe(struct tt_summary_row *row, struct tt_samples *times,
                     const struct tt_summary_options *options) {
    if (options->slices) {
        if (!(row->slices = calloc(TT_SUMMARY_SLICES, sizeof *row->slices)))
            return false;
        row->slice_count = tt_samples_slice(times, row->slices, TT_SUMMARY_SLICES);
    }
    tt_samples_describe(times, &row->time);
    if (options->slices && row->time.count) {
        row->grain = tt_samples_grain(times, row->time.median);
        row->tail = tt_samples_percentile(times, options->percentile / 100, options->errors);
    }
    return true;
}

static bool finish_row(const struct tt_rows *rows, struct tt_gathered_row *gathered,
                       struct tt_summary_row *row) {
    *row = (struct tt_summary_row){.kind = gathered->kind,
                                   .name = name_of(rows, gathered),
                                   .site = gathered->site,
                                   .self = gathered->self,
                                   .unfinished = gathered->unfinished,
                                   .has_several_lines = gathered->has_several_lines,
                                   .ipc = NAN};
    if (!tt_row_describe(row, &gathered->time, rows->options))
        return false;
    row->time.total -= gathered->repeated;
    if (gathered->repeat) {
        if (!(row->since = malloc(sizeof *row->since)))
            return false;
        tt_samples_describe(&gathered->since, row->since);
    }
    if (gathered->counters) {
        const struct tt_counter_sum *sums = gathered->counters;
        if (!(row->counter_means = calloc(rows->counters->keys.count, sizeof *row->counter_means)))
            return false;
        for (size_t i = 0; i < rows->counters->keys.count; i++)
            row->counter_means[i] = sums[i].count ? sums[i].sum / (double)sums[i].count : NAN;
    }
    free_row(gathered);
    return row->name;
}

struct place {
    double first, second;
    size_t index;
};

static int compare_places(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    return a->first != b->first     ? (a->first > b->first) - (a->first < b->first)
           : a->second != b->second ? (a->second > b->second) - (a->second < b->second)
                                    : (a->index > b->index) - (a->index < b->index);
}

/* Rows are large, so they are moved once each, along the cycles of the permutation. */
static int sort_rows(struct tt_summary_row *rows, size_t count) {
    struct place *places = calloc(count + 1, sizeof *places);
    if (!places)
        return tt_error_no_memory();
    for (size_t i = 0; i < count; i++)
        places[i] = rows[i].since ? (struct place){(double)rows[i].since->median, 0, i}
                                  : (struct place){rows[i].kind, -rows[i].time.total, i};
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count; i++) {
        struct tt_summary_row displaced = rows[i];
        for (size_t to = i, from; (from = places[to].index) != to; to = from) {
            rows[to] = from == i ? displaced : rows[from];
            places[to].index = to;
        }
    }
    free(places);
    return 0;
}

int tt_rows_finish(struct tt_rows *rows, const struct tt_trace *trace, struct tt_summary *summary) {
    int instructions = trace->instructions_counter, cycles = trace->cycles_counter;
    summary->has_ipc = instructions >= 0 && cycles >= 0;
    for (size_t i = 0; i < rows->all.count; i++) {
        if (!rows->all.items[i].site)
            continue;
        struct tt_summary_row *row = tt_array_push(&summary->rows);
        if (!row || !finish_row(rows, &rows->all.items[i], row))
            return tt_error_no_memory();
        if (summary->has_ipc && row->counter_means && row->counter_means[cycles] > 0)
            row->ipc = row->counter_means[instructions] / row->counter_means[cycles];
    }
    return sort_rows(summary->rows.items, summary->rows.count);
}

void tt_rows_free(struct tt_rows *rows) {
    for (size_t i = 0; i < rows->all.count; i++)
        free_row(&rows->all.items[i]);
    free(rows->all.items);
}

void tt_summary_free(struct tt_summary *summary) {
    for (size_t i = 0; i < summary->rows.count; i++) {
        struct tt_summary_row *row = &summary->rows.items[i];
        free(row->name);
        free(row->since);
        free(row->counter_means);
        free(row->slices);
    }
    free(summary->rows.items);
    *summary = (struct tt_summary){0};
}
