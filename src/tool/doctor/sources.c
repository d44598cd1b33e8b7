/* The checks that try what `timetrace run --all` records from. */
#include <stdlib.h>

#include "base/error.h"
#include "doctor/finding.h"
#include "launch/preload.h"
#include "launch/sched.h"
#include "sample/intake.h"

/* A refusal's message is its cause, a semicolon and its remedy. */
static void report_source(struct tt_doctor_finding *finding, int status, const char *success) {
    const char *message = status ? TimeTrace_errorMessage() : success, *remedy = strstr(message, "; ");
    int length = (int)(remedy ? (size_t)(remedy - message) : strlen(message));
    tt_doctor_say(finding, status ? TT_DOCTOR_WARNING : TT_DOCTOR_OK, "%.*s", length, message);
    if (remedy)
        tt_doctor_advise(finding, "%s", remedy + 2);
}

void tt_doctor_context_switches(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    tt_perf_buffers buffers = {0};
    report_source(finding, tt_sched_open_buffers(&buffers, false), "`run --sched` can record them");
    tt_perf_buffers_close(&buffers);
    free(buffers.items);
}

void tt_doctor_samples(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    struct tt_intake intake = {0};
    report_source(finding, tt_intake_open(&intake, 1000000), "`run --sample` can take and name them");
    tt_intake_free(&intake);
}

void tt_doctor_waits(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    (void)patient;
    char path[PATH_MAX];
    report_source(finding, tt_preload_find(path),
                  "`run --waits` can record them, in programs that are not static");
}
