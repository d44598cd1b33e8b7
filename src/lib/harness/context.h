/* The head of a JSON report, which describes the machine, and the members that all its objects are made of.
 */
#ifndef TT_HARNESS_CONTEXT_H
#define TT_HARNESS_CONTEXT_H

#include "base/output.h"

void tt_bench_json_context(struct tt_output *output, const char *program);

/* Each adds a member after an earlier one. A number that is not finite is left out. */
void tt_bench_json_text(struct tt_output *output, const char *key, const char *text);
void tt_bench_json_number(struct tt_output *output, const char *key, double value);

#endif
