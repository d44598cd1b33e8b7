#include "base/output.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/file.h"
#include "base/number.h"

static int open_output(struct tt_output *output, size_t size, int fd, FILE *stream) {
    char *buffer = malloc(size);
    *output = (struct tt_output){.start = buffer, .next = buffer, .end = buffer, .stream = stream, .fd = fd};
    if (!buffer)
        return tt_error_no_memory();
    output->end += size;
    return 0;
}

int tt_output_open_fd(struct tt_output *output, int fd) {
    return open_output(output, 128 << 10, fd, NULL);
}

int tt_output_open_stream(struct tt_output *output, FILE *stream) {
    return open_output(output, 128 << 10, -1, stream);
}

int tt_output_open_memory(struct tt_output *output) {
    return open_output(output, 2 * TT_OUTPUT_MAX_RESERVE, -1, NULL);
}

static bool is_memory(const struct tt_output *output) {
    return !output->stream && output->fd < 0;
}

static int write_stream(FILE *stream, const char *bytes, size_t size) {
    errno = 0;
    if (fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0)
        return 0;
    return errno ? -errno : -EIO;
}

int tt_output_flush(struct tt_output *output) {
    if (is_memory(output))
        return output->status;
    size_t size = tt_output_size(output);
    if (!output->status && size)
        output->status = output->stream ? write_stream(output->stream, output->start, size)
                                        : tt_file_write_all(output->fd, output->start, size);
    output->next = output->start;
    return output->status;
}

void tt_output_make_room(struct tt_output *output) {
    if (!is_memory(output)) {
        tt_output_flush(output);
        return;
    }
    size_t used = tt_output_size(output), size = 2 * (size_t)(output->end - output->start);
    char *bigger = output->status ? NULL : malloc(size);
    if (!bigger) {
        output->status = -ENOMEM;
        output->next = output->start;
        return;
    }
    memcpy(bigger, output->start, used);
    free(output->start);
    output->start = bigger;
    output->next = bigger + used;
    output->end = bigger + size;
}

int tt_output_close(struct tt_output *output) {
    tt_output_flush(output);
    free(output->start);
    output->start = output->next = output->end = NULL;
    return output->status;
}

void tt_output_bytes(struct tt_output *output, const void *bytes, size_t size) {
    for (const char *next = bytes; size;) {
        size_t part = size < TT_OUTPUT_MAX_RESERVE ? size : TT_OUTPUT_MAX_RESERVE;
        memcpy(tt_output_reserve(output, part), next, part);
        output->next += part;
        next += part;
        size -= part;
    }
}

void tt_output_repeat(struct tt_output *output, char character, size_t count) {
    while (count--)
        tt_output_char(output, character);
}

void tt_output_printf(struct tt_output *output, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    char *room = tt_output_reserve(output, TT_OUTPUT_MAX_RESERVE);
    int length = tt_vsnprintf(room, TT_OUTPUT_MAX_RESERVE, format, arguments);
    if (length >= TT_OUTPUT_MAX_RESERVE) {
        char *text = malloc((size_t)length + 1);
        if (text)
            tt_output_bytes(output, text, tt_vsnprintf(text, (size_t)length + 1, format, again));
        else if (!output->status)
            output->status = -ENOMEM;
        free(text);
    } else if (length > 0) {
        output->next += length;
    }
    va_end(again);
    va_end(arguments);
}
