/* Reading text traces, with no analysis: both passes over the file, from the page cache. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "import/import.h"
#include "read/cursor.h"
#include "support/measure.h"

enum { LINES = 1000000, ROUNDS = 5 };

static void write_own(FILE *file, unsigned line) {
    fprintf(file, "%8.1f ns (+%6.1f ns): ", line * 20.3, 20.3);
}

static void write_tagged(FILE *file, unsigned line) {
    for (int thread = 0; line == 0 && thread < 8; thread++)
        fprintf(file, "# thread [worker%d]\n", thread);
    write_own(file, line);
    fprintf(file, "[worker%u] ", line % 8);
}

static void write_ramcloud(FILE *file, unsigned line) {
    fprintf(file, "1700000000.%09u Trace.cc:100 in print NOTICE[4]: T%u ", line, line % 8);
    write_own(file, line);
}

static void write_homa(FILE *file, unsigned line) {
    fprintf(file, "%9.3f us (+%8.3f us) [C%02u] ", line * 0.02, 0.02, line % 8);
}

static void write_raw(FILE *file, unsigned line) {
    fprintf(file, "%s%llu [C%02u] ", line ? "" : "cpu_khz: 2000000\n", 81234567890123 + line * 41ULL,
            line % 8);
}

static const struct {
    const char *name;
    void (*write_start_of_line)(FILE *file, unsigned line);
} dialects[] = {{"Read text, 1 thread", write_own},
                {"Read text, 8 threads", write_tagged},
                {"Read a RAMCloud log", write_ramcloud},
                {"Read a Homa trace", write_homa},
                {"Read a raw Homa trace", write_raw}};

static double read_all(void *file) {
    double start = measure_now_ns();
    struct tt_trace *trace = tt_trace_create();
    struct tt_cursor *cursor = NULL;
    size_t count = 0;
    lseek(fileno(file), 0, SEEK_SET);
    if (trace && tt_import_add_descriptor(trace, dup(fileno(file)), "text") == 0 &&
        (cursor = tt_cursor_create(trace)) && tt_cursor_start(cursor, 0) == 0)
        while (tt_cursor_next(cursor))
            count++;
    if (count != LINES) {
        fprintf(stderr, "bench: read %zu lines of %d: %s\n", count, LINES, TimeTrace_errorMessage());
        exit(1);
    }
    tt_cursor_close(cursor);
    tt_trace_close(trace);
    return (measure_now_ns() - start) / LINES;
}

int main(void) {
    report_heading("Reading text traces");
    for (size_t i = 0; i < TT_COUNT(dialects); i++) {
        FILE *file = tmpfile();
        if (!file) {
            perror("bench");
            return 1;
        }
        for (unsigned line = 0; line < LINES; line++) {
            dialects[i].write_start_of_line(file, line);
            fprintf(file, BASELINE_FORMAT "\n", line, line % 4096);
        }
        fflush(file);
        struct contender contenders[] = {{.run = measure_printf_baseline},
                                         {.run = read_all, .context = file}};
        measure_interleaved(contenders, TT_COUNT(contenders), ROUNDS);
        report_row(dialects[i].name, 1 / contenders[1].ratio, "x printf", NO_TARGET, 0, "%.1f ns a line",
                   contenders[1].cost);
        fclose(file);
    }
    return 0;
}
