#include "import/backwards.h"

#include <stdlib.h>

#include "base/error.h"

enum { BATCH_BYTES = 256 << 10 };

int tt_backwards_start(struct tt_backwards *backwards, struct tt_lines *lines,
                       bool (*is_past)(struct tt_slice line, void *context), void *context) {
    for (uint64_t next_batch = 0;;) {
        struct tt_lines_mark here = tt_lines_tell(lines);
        struct tt_slice line;
        int status = tt_lines_next(lines, &line);
        if (status < 0)
            return status;
        if (status == 0 || is_past(line, context)) {
            backwards->batch = backwards->end = here;
            backwards->is_active = true;
            return 0;
        }
        if (here.offset >= next_batch) {
            struct tt_lines_mark *batch = tt_array_push(&backwards->batches);
            if (!batch)
                return tt_error_no_memory();
            *batch = here;
            next_batch = here.offset + BATCH_BYTES;
        }
    }
}

static int keep_line(struct tt_backwards *backwards, struct tt_slice line) {
    size_t start = backwards->text.count, length = tt_slice_length(line);
    if (!tt_array_reserve(&backwards->text, start + length + 1 + TT_SLICE_PADDING) ||
        !tt_array_reserve(&backwards->starts, backwards->starts.count + 1))
        return tt_error_no_memory();
    memset(mempcpy(backwards->text.items + start, line.start, length), '\n', 1 + TT_SLICE_PADDING);
    backwards->text.count += length + 1;
    backwards->starts.items[backwards->starts.count++] = start;
    return 0;
}

static int load_batch(struct tt_backwards *backwards, struct tt_lines *lines) {
    uint64_t last_number = backwards->batch.number;
    backwards->batch = backwards->batches.items[--backwards->batches.count];
    tt_lines_seek(lines, backwards->batch);
    int status = 0;
    while (!status && lines->number < last_number) {
        struct tt_slice line;
        status = tt_lines_next(lines, &line);
        if (status >= 0)
            status = status ? keep_line(backwards, line) : tt_lines_changed(lines);
    }
    return status;
}

int tt_backwards_next(struct tt_backwards *backwards, struct tt_lines *lines, struct tt_slice *line) {
    if (!backwards->starts.count && !backwards->batches.count) {
        tt_lines_seek(lines, backwards->end);
        tt_backwards_stop(backwards);
        return 0;
    }
    int status = backwards->starts.count ? 0 : load_batch(backwards, lines);
    if (status)
        return status;
    lines->number = backwards->batch.number + backwards->starts.count;
    lines->is_unterminated = false;
    size_t start = backwards->starts.items[--backwards->starts.count];
    *line =
        (struct tt_slice){backwards->text.items + start, backwards->text.items + backwards->text.count - 1};
    backwards->text.count = start;
    return 1;
}

void tt_backwards_stop(struct tt_backwards *backwards) {
    free(backwards->batches.items);
    free(backwards->text.items);
    free(backwards->starts.items);
    *backwards = (struct tt_backwards){0};
}
