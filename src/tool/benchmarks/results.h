/* What benchmark programs saved as JSON, ours or Google Benchmark's: one side of a comparison. */
#ifndef TT_BENCHMARKS_RESULTS_H
#define TT_BENCHMARKS_RESULTS_H

#include "base/intern.h"

/* What is known of the machine. Each fact is text, and "" if the file lacks it. */
enum tt_fact {
    TT_FACT_HOST,
    TT_FACT_MODEL,
    TT_FACT_ARCHITECTURE,
    TT_FACT_CPUS,
    TT_FACT_MHZ,
    TT_FACT_SCALING,
    TT_FACT_CACHES,
    TT_FACT_KERNEL,
    TT_FACTS
};
enum { TT_FACT_SIZE = 128 };

struct tt_facts {
    char texts[TT_FACTS][TT_FACT_SIZE];
};

const char *tt_fact_title(enum tt_fact fact);

/* The first fact from `from` on in which the two machines differ, or TT_FACTS. */
enum tt_fact tt_facts_next_difference(const struct tt_facts *first, const struct tt_facts *second,
                                      enum tt_fact from);

/* One benchmark's trials in one run. */
struct tt_result_run {
    size_t run, count;
    double sum;
};

struct tt_benchmark {
    TT_ARRAY(double) times;      /* of one call, in ns, in the order of the trials */
    TT_ARRAY(double) wall_times; /* the same with the time that other processes took */
    TT_ARRAY(struct tt_result_run) runs;
    double blur_ns;
    bool has_failed, is_unverified;
};

/* A zeroed one is empty. */
struct tt_results {
    struct tt_intern names;
    TT_ARRAY(struct tt_benchmark) benchmarks; /* by the number of the name */
    struct tt_intern aggregated;              /* the names that have aggregates, with trials or without */
    TT_ARRAY(struct tt_facts) machines;       /* one for each run */
};

/* Adds a run. `text` has a terminator after `size` bytes, and is overwritten. Returns 0, or -errno with the
 * message set. */
int tt_results_parse(struct tt_results *results, char *text, size_t size, const char *path);

/* The next benchmark that has only aggregates, and so cannot be judged; or NULL. `*place` starts at 0. */
const char *tt_results_next_without_trials(const struct tt_results *results, size_t *place);

void tt_results_free(struct tt_results *results);

#endif
