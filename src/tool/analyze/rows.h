/* The rows of a summary while they are gathered. */
#ifndef TT_ANALYZE_ROWS_H
#define TT_ANALYZE_ROWS_H

#include "analyze/samples.h"
#include "analyze/summary.h"

struct tt_counter_sum {
    double sum;
    uint64_t count;
    bool is_pure; /* it holds none of the recorder's own work */
};

/* One with no site is unused. */
struct tt_gathered_row {
    const struct tt_site *site;
    struct tt_samples time;
    struct tt_counter_sum *counters; /* or NULL */
    double self;
    double repeated; /* the part of its times that is inside others of them */
    uint64_t unfinished;
    bool has_several_lines;
    enum tt_row_kind kind;
    uint32_t name;
    uint32_t repeat; /* on a timeline, from 1; else 0 */
    struct tt_samples since;
};

struct tt_rows {
    TT_ARRAY(struct tt_gathered_row) all;
    const struct tt_intern *names;
    const struct tt_intern *counters;
    const struct tt_summary_options *options;
};

struct tt_gathered_row *tt_rows_open(struct tt_rows *rows, size_t index, enum tt_row_kind kind, uint32_t name,
                                     const struct tt_site *site);

/* The row of a name, off a timeline; valid until the next is asked for. NULL when memory runs out. */
static inline struct tt_gathered_row *tt_rows_find(struct tt_rows *rows, enum tt_row_kind kind, uint32_t name,
                                                   const struct tt_site *site) {
    size_t index = TT_ROW_KINDS * (size_t)name + kind;
    return index < rows->all.count && rows->all.items[index].site
               ? &rows->all.items[index]
               : tt_rows_open(rows, index, kind, name, site);
}

/* Bit i of `counted` says that values[i] is valid. The recorder's work cannot be taken out of counts, so
 * those that are not pure serve only until there are others. Returns 0 or -ENOMEM. */
int tt_rows_add_counts(const struct tt_rows *rows, struct tt_gathered_row *row, uint32_t counted,
                       const uint64_t *values, bool is_pure);

/* Fills in the figures of a row that come from its times alone. Returns false when memory runs out. */
bool tt_row_describe(struct tt_summary_row *row, struct tt_samples *times,
                     const struct tt_summary_options *options);

/* Works out the figures, and puts the rows in the summary in order. Returns 0 or -ENOMEM. */
int tt_rows_finish(struct tt_rows *rows, const struct tt_trace *trace, struct tt_summary *summary);
void tt_rows_free(struct tt_rows *rows);

#endif
