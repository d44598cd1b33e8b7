/* Writes a report in the format asked for. */
#ifndef TT_HARNESS_PUBLISH_H
#define TT_HARNESS_PUBLISH_H

#include "harness/report.h"

/* To stdout. Returns 0, or -errno with the message set. */
int tt_bench_report_print(const struct tt_bench_report *report, enum tt_table_format format);

#endif
