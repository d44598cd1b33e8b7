/* What this machine offers for measuring: the tables of `timetrace doctor`, `cpus` and `counters`. A
 * `sysroot` holds a copy of another machine's sys/ and proc/, or is NULL. Calls return 0, or -errno with the
 * message set. */
#ifndef TT_DOCTOR_DOCTOR_H
#define TT_DOCTOR_DOCTOR_H

#include "base/table.h"
#include "pmu/plan.h"

int tt_doctor_print_findings(struct tt_output *output, enum tt_table_format format, const char *sysroot);
int tt_doctor_print_cpus(struct tt_output *output, enum tt_table_format format, const char *sysroot);
int tt_doctor_print_counters(struct tt_output *output, enum tt_table_format format,
                             const struct tt_pmu_plan *plan);

#endif
