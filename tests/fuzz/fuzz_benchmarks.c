/* A benchmark's JSON, compared with itself and shown in every way. */
#include <stdlib.h>

#include "benchmarks/benchmarks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int parse(struct tt_results *results, const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    if (!text)
        abort();
    memcpy(text, data, size);
    int status = tt_results_parse(results, text, size, "input");
    free(text);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct tt_comparison comparison = {0};
    struct tt_output output;
    int status = 0;
    /* The length chooses no run before, one, or two. */
    for (size_t run = 0; run <= size % 3 && !status; run++)
        status = parse(&comparison.sides[run == 0], data, size);
    if (!status && !tt_comparison_make(&comparison) && !tt_output_open_memory(&output)) {
        if (comparison.counts[TT_CHANGE_SLOWER] || comparison.counts[TT_CHANGE_FASTER])
            abort();
        tt_benchmarks_write_table(&comparison, &output, TT_TABLE_TEXT);
        tt_benchmarks_write_table(&comparison, &output, TT_TABLE_JSON);
        tt_benchmarks_write_page(&comparison, &output);
        tt_benchmarks_gate(&comparison, 5);
        tt_output_close(&output);
    }
    tt_comparison_free(&comparison);
    return 0;
}
