#include "harness/case.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/output.h"

static struct tt_bench_parameter *find(const struct tt_bench_description *description, const char *name) {
    for (size_t i = 0; i < description->parameters.count; i++)
        if (strcmp(description->parameters.items[i].name, name) == 0)
            return &description->parameters.items[i];
    return NULL;
}

int tt_bench_description_set(struct tt_bench_description *description, const char *name, const char *value) {
    struct tt_bench_parameter fresh = {strdup(name), strdup(value)}, *slot = find(description, name);
    if (!fresh.name || !fresh.value || (!slot && !(slot = tt_array_push(&description->parameters)))) {
        free(fresh.name);
        free(fresh.value);
        return tt_error_no_memory();
    }
    free(slot->name);
    free(slot->value);
    *slot = fresh;
    return 0;
}

void tt_bench_description_free(struct tt_bench_description *description) {
    for (size_t i = 0; i < description->parameters.count; i++) {
        free(description->parameters.items[i].name);
        free(description->parameters.items[i].value);
    }
    free(description->parameters.items);
    *description = (struct tt_bench_description){0};
}

int tt_bench_case_init(struct tt_bench_case *item, const char *name, struct tt_bench_body body,
                       const struct tt_bench_description *description) {
    *item = (struct tt_bench_case){
        .name = strdup(name), .description = *description, .body = body, .analysis_ns = NAN};
    memset(&item->description.parameters, 0, sizeof item->description.parameters);
    int status = item->name ? 0 : tt_error_no_memory();
    for (size_t i = 0; !status && i < description->parameters.count; i++)
        status = tt_bench_description_set(&item->description, description->parameters.items[i].name,
                                          description->parameters.items[i].value);
    return status;
}

int tt_bench_case_join_group(struct tt_bench_case *item, const char *group) {
    struct tt_output text;
    if (tt_output_open_memory(&text))
        return -ENOMEM;
    tt_output_printf(&text, "%s%s%s", group, *group ? "/" : "", item->name);
    for (size_t i = 0; i < item->description.parameters.count; i++)
        tt_output_printf(&text, "/%s:%s", item->description.parameters.items[i].name,
                         item->description.parameters.items[i].value);
    item->group = strdup(group);
    item->full_name = strdup(tt_output_text(&text));
    return tt_output_close(&text) || !item->group || !item->full_name ? tt_error_no_memory() : 0;
}

void tt_bench_case_free(struct tt_bench_case *item) {
    for (size_t i = 0; i < item->threads.count; i++)
        free(item->threads.items[i].counts);
    free(item->threads.items);
    free(item->trials.items);
    tt_bench_description_free(&item->description);
    free(item->name);
    free(item->group);
    free(item->full_name);
}

const char *tt_bench_case_parameter(const struct tt_bench_case *item, const char *name) {
    const struct tt_bench_parameter *parameter = find(&item->description, name);
    return parameter ? parameter->value : NULL;
}

/* Without their signs, doubles compare as their bits do, and NaN is then the largest. */
static uint64_t size_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits << 1;
}

bool tt_bench_case_accepts(const struct tt_bench_case *item, double error) {
    return size_bits(error) <= size_bits(item->description.threshold);
}

double tt_bench_worse_error(double first, double second) {
    return size_bits(second) > size_bits(first) ? second : first;
}

double tt_bench_case_rate(const struct tt_bench_case *item, int unit, double time_ns) {
    double work = item->description.work[unit];
    return work > 0 && time_ns > 0 ? work * 1e9 / time_ns : NAN;
}

double tt_bench_case_count(const struct tt_bench_case *item, size_t trial, size_t thread, size_t column) {
    const struct tt_bench_trial *measured = &item->trials.items[trial];
    double total = NAN;
    for (size_t i = 0; i < measured->thread_count; i++) {
        const double *counts = item->threads.items[measured->first_thread + i].counts;
        if ((thread == TT_BENCH_ALL_THREADS || thread == i) && !isnan(counts[column]))
            total = (isnan(total) ? 0 : total) + counts[column];
    }
    return total;
}
