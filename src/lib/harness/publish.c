#include "harness/publish.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/new_file.h"
#include "base/parse.h"
#include "base/shield.h"

typedef void writer(const struct tt_bench_report *report, struct tt_output *output);

static writer *const writers[] = {[TT_TABLE_TEXT] = tt_bench_write_text,
                                  [TT_TABLE_CSV] = tt_bench_write_csv,
                                  [TT_TABLE_JSON] = tt_bench_write_json};

static int print(const struct tt_bench_report *report, writer *write_report) {
    TT_SHIELD_WRITES();
    struct tt_output output;
    int status = tt_output_open_stream(&output, stdout);
    if (status)
        return status;
    write_report(report, &output);
    status = tt_output_close(&output);
    if (!status && fflush(stdout))
        status = -errno;
    return status ? tt_error(-status, "cannot write the report to stdout: %s", tt_error_text(-status)) : 0;
}

int tt_bench_report_print(const struct tt_bench_report *report, enum tt_table_format format) {
    return print(report, writers[format]);
}

static void write_names(const struct tt_bench_report *report, struct tt_output *output) {
    for (const struct tt_bench_case *item = report->cases; item < report->cases + report->count; item++) {
        tt_escape_line(output, item->full_name, strlen(item->full_name));
        tt_output_char(output, '\n');
    }
}

int tt_bench_report_list(const struct tt_bench_report *report) {
    return print(report, write_names);
}

static enum tt_table_format format_of(const char *path, enum tt_table_format asked) {
    const char *extension = strrchr(path, '.');
    if (extension && tt_parse_is_word(extension, ".json"))
        return TT_TABLE_JSON;
    return asked == TT_TABLE_CSV || (extension && tt_parse_is_word(extension, ".csv")) ? TT_TABLE_CSV
                                                                                       : TT_TABLE_JSON;
}

int tt_bench_report_save(const struct tt_bench_report *report, const char *path,
                         enum tt_table_format format) {
    TT_SHIELD_WRITES();
    writer *write_report = writers[format_of(path, format)];
    if (strcmp(path, "-") == 0)
        return print(report, write_report);
    struct tt_new_file file;
    struct tt_output output;
    int status = tt_new_file_open(&file, path);
    if (status)
        return status;
    if ((status = tt_output_open_fd(&output, file.fd)) == 0) {
        write_report(report, &output);
        status = tt_output_close(&output);
    }
    return tt_new_file_finish(&file, status);
}

int tt_bench_report_check_path(const char *path) {
    struct stat target;
    struct tt_new_file file;
    /* Opening a pipe and closing it again would end its reader. */
    if (strcmp(path, "-") == 0 || (stat(path, &target) == 0 && S_ISFIFO(target.st_mode)))
        return 0;
    int status = tt_new_file_open(&file, path);
    if (status == 0)
        tt_new_file_abandon(&file);
    return status;
}
