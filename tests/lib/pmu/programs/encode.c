/* encode ROOT LIST: prints, for the machine whose sys/ and proc/ are under ROOT, a line for each counter: its
 * label, then each term as WEIGHT,TYPE,CONFIG,CONFIG1,FLAGS. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "pmu/list.h"

int main(int count, char **words) {
    static struct tt_pmu_plan plan;
    struct tt_pmu_machine machine;
    if (count != 3)
        return 2;
    tt_pmu_machine_detect(&machine, words[1]);
    if (tt_pmu_plan_parse(&plan, &machine, words[2], NULL) != 0) {
        fprintf(stderr, "%s\n", TimeTrace_errorMessage());
        return 2;
    }
    for (const struct tt_pmu_counter *counter = plan.counters; counter < plan.counters + plan.count;
         counter++) {
        printf("%s", counter->label);
        for (const struct tt_pmu_term *term = counter->terms; term < counter->terms + counter->term_count;
             term++)
            printf("\t%d,%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%" PRIu32, term->weight, term->event.type,
                   term->event.config, term->event.config1, term->event.flags);
        printf("\n");
    }
    return 0;
}
