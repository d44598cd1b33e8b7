#include "harness/report.h"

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
