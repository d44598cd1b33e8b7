#include "pmu/access.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "pmu/arch.h"
#include "pmu/builder.h"
#include "pmu/reader.h"

static void refuse(struct tt_pmu_ability *ability, const char *problem) {
    size_t length = strcspn(problem, ";");
    snprintf(ability->cause, sizeof ability->cause, "%.*s", (int)length, problem);
    snprintf(ability->remedy, sizeof ability->remedy, "%s", problem[length] ? problem + length + 2 : "");
}

static void check_user_reads(const struct tt_pmu_plan *plan, struct tt_pmu_ability *ability) {
    struct tt_pmu_reader *reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    ability->works = reader && tt_pmu_reader_in_user_space(reader);
    if (plan->counters[plan->count - 1].terms[0].event.flags & TT_PMU_HYBRID)
        refuse(ability, "this CPU has several kinds of core, so each read is a system call");
    else if (!ability->works)
        refuse(ability, TT_PMU_USER_ACCESS_CAUSE "; " TT_PMU_USER_ACCESS_REMEDY);
    tt_pmu_reader_close(reader);
}

void tt_pmu_access_check(struct tt_pmu_access *access) {
    enum { SOFTWARE, HARDWARE };
    struct tt_pmu_plan *plan;
    *access = (struct tt_pmu_access){0};
    if (tt_pmu_plan_create(&plan, "dummy,cycles") != 0) {
        refuse(&access->software, TimeTrace_errorMessage());
        access->hardware = access->user_reads = access->software;
        return;
    }
    access->software.works = plan->countable >> SOFTWARE & 1;
    access->hardware.works = plan->countable >> HARDWARE & 1;
    refuse(&access->software, plan->counters[SOFTWARE].problem);
    refuse(&access->hardware, plan->counters[HARDWARE].problem);
    if (access->hardware.works)
        check_user_reads(plan, &access->user_reads);
    else
        access->user_reads = access->hardware;
    free(plan);
}
