/* The input is a core file. It is sparse: a byte 0xa5 stands for zeros up to the next multiple of 4,096, so
 * that a few hundred bytes can hold a pool. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/images.h"
#include "support/cursors.h"
#include "ttrace/source.h"
#include "write/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int unfold(const uint8_t *data, size_t size) {
    int fd = memfd_create("core", MFD_CLOEXEC);
    off_t offset = 0;
    for (const uint8_t *end = data + size, *jump; data < end; data = jump + (jump < end)) {
        jump = memchr(data, 0xa5, end - data);
        jump = jump ? jump : end;
        if (pwrite(fd, data, jump - data, offset) != jump - data)
            abort();
        offset += jump - data;
        offset = jump < end ? (offset / TT_BLOCK_SIZE + 1) * TT_BLOCK_SIZE : offset;
    }
    if (ftruncate(fd, offset))
        abort();
    return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct tt_trace *trace = tt_trace_create();
    struct tt_index *index = trace ? tt_ttrace_add_index(trace) : NULL;
    struct tt_output output;
    struct tt_core core;
    if (!index || tt_output_open_memory(&output))
        abort();
    if (!tt_core_open(&core, unfold(data, size), "core") && !tt_import_check_core(&core, "core") &&
        !tt_import_add_core(index, &core, "core") && !tt_index_update(index))
        tt_text_write(cursor_of(trace), &output, 0);
    tt_core_close(&core);
    tt_output_close(&output);
    stop_reading(trace);
    return 0;
}
