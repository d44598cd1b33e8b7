/* The checks of `timetrace doctor`, and what each finds. */
#ifndef TT_DOCTOR_FINDING_H
#define TT_DOCTOR_FINDING_H

#include "cpu/affinity.h"

enum tt_doctor_status { TT_DOCTOR_OK, TT_DOCTOR_WARNING, TT_DOCTOR_UNKNOWN };

struct tt_doctor_finding {
    enum tt_doctor_status status;
    char text[600];
    char fix[600];
};

struct tt_doctor_patient {
    const char *root;
    TimeTraceCpuSet allowed;
};

typedef void tt_doctor_check(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding);

void tt_doctor_say(struct tt_doctor_finding *finding, enum tt_doctor_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void tt_doctor_advise(struct tt_doctor_finding *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* system.c: these read files, so they also work on a copy. */
tt_doctor_check tt_doctor_clock_source, tt_doctor_governor, tt_doctor_turbo, tt_doctor_smt,
    tt_doctor_isolation, tt_doctor_virtualisation;

/* clock.c: these measure. */
tt_doctor_check tt_doctor_clock_step, tt_doctor_clock_cost, tt_doctor_clock_agreement;

/* abilities.c: these try the counters. */
tt_doctor_check tt_doctor_software_counters, tt_doctor_hardware_counters, tt_doctor_counter_reads;

/* sources.c: these try what `run` records from. */
tt_doctor_check tt_doctor_context_switches, tt_doctor_samples, tt_doctor_waits;

/* The agreement check, for any clock that counts in our ticks. */
void tt_doctor_compare_clocks(const TimeTraceCpuSet *cpus, uint64_t (*read_clock)(void),
                              struct tt_doctor_finding *finding);

#endif
