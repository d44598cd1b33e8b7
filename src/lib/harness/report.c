#include "harness/report.h"

#include <stdlib.h>

#include "base/error.h"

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
