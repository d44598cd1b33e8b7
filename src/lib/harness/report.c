#include "harness/report.h"

#include <stdlib.h>

#include "base/error.h"

int tt_bench_report_print(const struct tt_bench_report *report, enum tt_table_format format) {
    static void (*const writers[])(const struct tt_bench_report *,
                                   struct tt_output *) = {[TT_TABLE_TEXT] = tt_bench_write_text,
                                                          [TT_TABLE_CSV] = tt_bench_write_csv,
                                                          [TT_TABLE_JSON] = tt_bench_write_json};
    struct tt_output output;
    int status = tt_output_open_stream(&output, stdout);
    if (status)
        return status;
    writers[format](report, &output);
    status = tt_output_close(&output);
    if (!status && fflush(stdout))
        status = -errno;
    return status ? tt_error(-status, "cannot write the report to stdout: %s", tt_error_text(-status)) : 0;
}

struct tt_intern tt_bench_report_parameters(const struct tt_bench_report *report, struct tt_output *output) {
    struct tt_intern names = {0};
    for (size_t i = 0; i < report->count; i++) {
        const struct tt_bench_description *description = &report->cases[i].description;
        for (size_t j = 0; j < description->parameters.count; j++) {
            const char *name = description->parameters.items[j].name;
            if (tt_intern_add(&names, name, strlen(name)) < 0)
                output->status = -ENOMEM;
        }
    }
    return names;
}

const char *tt_bench_report_claim(struct tt_intern *taken, const char *name, struct tt_output *output) {
    size_t length = strlen(name);
    char *text = malloc(length + taken->keys.count + 1);
    int number = -ENOMEM;
    if (text) {
        memcpy(text, name, length + 1);
        while (tt_intern_find(taken, text, length) >= 0)
            text[length++] = '_';
        number = tt_intern_add(taken, text, length);
    }
    free(text);
    if (number < 0)
        output->status = number;
    return number < 0 ? name : taken->keys.items[number].bytes;
}
