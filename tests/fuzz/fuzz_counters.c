/* Counter lists, as the bytes of a file. */
#include <stdlib.h>
#include <string.h>

#include "pmu/list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct tt_pmu_machine machines[] = {
        {"/nonexistent", TT_PMU_SKYLAKE, 0, {{"", 0}}},
        {"/nonexistent", TT_PMU_ZEN4, 0, {{"", 0}}},
        {"/nonexistent", TT_PMU_GOLDEN_COVE, 2, {{"cpu_core", 4}, {"cpu_atom", 10}}},
    };
    static struct tt_pmu_plan plan;
    /* It would read whatever file the input named. */
    if (memchr(data, '@', size))
        return 0;
    plan.count = 0;
    int status = tt_pmu_plan_parse_bytes(&plan, &machines[size % 3], (const char *)data, size, "input");
    if (status > 0 || (status == 0 && plan.count == 0))
        abort();
    for (int i = 0; i < plan.count; i++) {
        const struct tt_pmu_counter *counter = &plan.counters[i];
        if (!*counter->label || !counter->meaning || !counter->term_count != (counter->error != 0) ||
            tt_pmu_plan_find(&plan, counter->label) != i)
            abort();
    }
    return 0;
}
