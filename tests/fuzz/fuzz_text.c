/* Any bytes as a text trace, which is read twice, printed, and read back. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "import/import.h"
#include "import/usual.h"
#include "support/cursors.h"
#include "write/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
    if (!condition)
        abort();
}

/* Returns NULL if the bytes are refused. */
static struct tt_trace *open_bytes(const void *data, size_t size) {
    int fd = memfd_create("text", MFD_CLOEXEC);
    struct tt_trace *trace = tt_trace_create();
    require(trace && fd >= 0 && tt_file_write_all(fd, data, size) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    if (tt_import_add_descriptor(trace, fd, "text") == 0)
        return trace;
    stop_reading(trace);
    return NULL;
}

static uint64_t digest_times(struct tt_trace *trace) {
    uint64_t digest = 0;
    require(start_reading(trace) == 0);
    for (const struct tt_event *event; (event = read_event(trace));)
        digest = digest * 31 + (uint64_t)event->time + 1;
    require(reading_status(trace) == 0);
    return digest;
}

static bool read_alike(const struct tt_line *a, const struct tt_line *b) {
    return a->time == b->time && a->ticks == b->ticks && a->steps_back == b->steps_back &&
           a->message.start == b->message.start && a->tag.start == b->tag.start &&
           (!a->tag.start || a->tag.end == b->tag.end);
}

static void compare_fast_and_general_readings(const uint8_t *data, size_t size) {
    char text[128 + 1 + TT_SLICE_PADDING];
    size = size < 128 ? size : 128;
    memset(text, '\n', sizeof text);
    memcpy(text, data, size);
    struct tt_slice slice = {text, memchr(text, '\n', sizeof text)};
    struct tt_line fast = {0}, general = {0};
    if (tt_usual_read_event(slice, &fast))
        require(tt_dialect_read_event(slice, &general) == TT_LINE_EVENT && read_alike(&fast, &general));
    fast = general = (struct tt_line){0};
    if (tt_usual_read_raw_event(slice, &fast))
        require(tt_dialect_read_raw_event(slice, &general) == TT_LINE_RAW_EVENT &&
                read_alike(&fast, &general));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    compare_fast_and_general_readings(data, size);
    struct tt_trace *trace = open_bytes(data, size);
    if (!trace)
        return 0;
    uint64_t digest = digest_times(trace);
    struct tt_output printed;
    require(tt_output_open_memory(&printed) == 0 && tt_text_write(cursor_of(trace), &printed, 0) == 0);
    stop_reading(trace);

    /* Escapes can take a line past the limit. */
    if (size < 1 << 17) {
        trace = open_bytes(printed.start, tt_output_size(&printed));
        require(trace && digest_times(trace) == digest);
        stop_reading(trace);
    }
    tt_output_close(&printed);
    return 0;
}
