#include "harness/publish.h"

#include "base/error.h"
#include "base/shield.h"

int tt_bench_report_print(const struct tt_bench_report *report, enum tt_table_format format) {
    TT_SHIELD_WRITES();
    static void (*const writers[])(const struct tt_bench_report *,
                                   struct tt_output *) = {[TT_TABLE_TEXT] = tt_bench_write_text,
                                                          [TT_TABLE_CSV] = tt_bench_write_csv,
                                                          [TT_TABLE_JSON] = tt_bench_write_json};
    struct tt_output output;
    int status = tt_output_open_stream(&output, stdout);
    if (status)
        return status;
    writers[format](report, &output);
    status = tt_output_close(&output);
    if (!status && fflush(stdout))
        status = -errno;
    return status ? tt_error(-status, "cannot write the report to stdout: %s", tt_error_text(-status)) : 0;
}
