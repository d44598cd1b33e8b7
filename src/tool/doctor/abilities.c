/* The checks that try the counters. */
#include "doctor/finding.h"
#include "pmu/access.h"

static const struct tt_pmu_access *counter_access(void) {
    static struct tt_pmu_access access;
    static bool is_checked;
    if (!is_checked)
        tt_pmu_access_check(&access);
    is_checked = true;
    return &access;
}

static void report_ability(struct tt_doctor_finding *finding, const struct tt_pmu_ability *ability,
                           const char *success) {
    tt_doctor_say(finding, ability->works ? TT_DOCTOR_OK : TT_DOCTOR_WARNING, "%s",
                  ability->works ? success : ability->cause);
    tt_doctor_advise(finding, "%s", ability->remedy);
}

void tt_doctor_software_counters(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    report_ability(finding, &counter_access()->software, "page faults and the like can be counted");
}

void tt_doctor_hardware_counters(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    report_ability(finding, &counter_access()->hardware, "cycles and instructions can be counted");
}

void tt_doctor_counter_reads(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    if (counter_access()->hardware.works)
        report_ability(finding, &counter_access()->user_reads, "from user space, with no system call");
    else
        tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "there is no hardware counter to try");
}
