/* Writes a report in the format asked for. Calls return 0, or -errno with the message set. */
#ifndef TT_HARNESS_PUBLISH_H
#define TT_HARNESS_PUBLISH_H

#include "harness/report.h"

/* To stdout. */
int tt_bench_report_print(const struct tt_bench_report *report, enum tt_table_format format);

/* The names alone, to stdout. */
int tt_bench_report_list(const struct tt_bench_report *report);

/* To a file that appears whole or not at all, or for "-" to stdout. It is CSV or JSON as its name says; else
 * CSV if `format` is; else JSON. */
int tt_bench_report_save(const struct tt_bench_report *report, const char *path, enum tt_table_format format);

/* Fails as saving would, so that a long run does not end in a bad path. */
int tt_bench_report_check_path(const char *path);

#endif
