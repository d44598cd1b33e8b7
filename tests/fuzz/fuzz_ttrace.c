/* An input that starts with the magic is a file. Any other is a row of blocks, each only as long as its
 * header says and with no checksum to get past, so that mutations reach the deep parts of the reader. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/blocks.h"
#include "support/cursors.h"
#include "ttrace/saved.h"
#include "ttrace/source.h"
#include "write/text.h"
#include "write/ttrace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct input {
    const uint8_t *data;
    size_t size;
};

static int produce(void *context, struct tt_block_sink *sink) {
    struct input input = *(struct input *)context;
    struct tt_block block;
    int status = 0;
    while (input.size >= TT_BLOCK_HEADER_SIZE && !status) {
        memcpy(&block, input.data, TT_BLOCK_HEADER_SIZE);
        size_t left = (input.size - TT_BLOCK_HEADER_SIZE) / 4, wanted = block.used % (TT_BLOCK_WORDS + 1);
        block.used = wanted < left ? wanted : left;
        size_t size = TT_BLOCK_HEADER_SIZE + 4 * block.used;
        memcpy(block.words, input.data + TT_BLOCK_HEADER_SIZE, size - TT_BLOCK_HEADER_SIZE);
        status = sink->put(sink, &block);
        input = (struct input){input.data + size, input.size - size};
    }
    return status;
}

static int add_file(struct tt_trace *trace, const void *data, size_t size) {
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    return tt_import_add_blocks(trace, fd, "input");
}

static bool is_wanted(void *context, const struct tt_event *event) {
    (void)context;
    return event->time % 3;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct tt_trace *trace = tt_trace_create(), *again = tt_trace_create();
    struct tt_output output;
    if (!trace || !again || tt_output_open_memory(&output))
        abort();
    struct input input = {data, size};
    int status = tt_ttrace_is_one(data, size) ? add_file(trace, data, size)
                                              : tt_ttrace_add_blocks(trace, produce, &input, "input");
    if (size % 4 == 1)
        cursor_of(trace)->keep = is_wanted;
    if (!status && !tt_text_write(cursor_of(trace), &output, size % 4 == 2 ? TT_TEXT_COMMON_HISTORY : 0)) {
        tt_output_clear(&output);
        /* What we write, we can read. */
        if (!tt_ttrace_write(cursor_of(trace), &output) &&
            (add_file(again, output.start, tt_output_size(&output)) ||
             tt_text_write(cursor_of(again), &output, 0)))
            abort();
    }
    tt_output_close(&output);
    stop_reading(trace);
    stop_reading(again);
    return 0;
}
