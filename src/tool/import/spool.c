#include "import/spool.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/utf16.h"
#include "import/lines.h"

enum { CHUNK = 64 << 10 };

struct copy {
    struct tt_output output;
    enum tt_encoding encoding;
    size_t line_length;
    int status;
    char waiting[TT_OUTPUT_MAX_RESERVE / 2]; /* UTF-16 that is yet to be converted */
    size_t waiting_size;
};

ssize_t tt_spool_read(int fd, const char *name, char *buffer, size_t size) {
    size_t filled = 0;
    while (filled < size) {
        ssize_t got = read(fd, buffer + filled, size - filled);
        if (got == 0)
            break;
        if (got > 0)
            filled += got;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return tt_error(errno, "cannot read %s: %s", name, tt_error_text(errno));
    }
    return (ssize_t)filled;
}

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int tt_spool_failure(const char *name, int code) {
    return tt_error(code, "cannot keep a copy of %s in %s: %s; set TMPDIR to another folder", name,
                    temporary_folder(), tt_error_text(code));
}

int tt_spool_open_unnamed(const char *name) {
    char *path;
    if (asprintf(&path, "%s/timetrace-XXXXXX", temporary_folder()) < 0)
        return tt_error_no_memory();
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    else
        fd = tt_spool_failure(name, errno);
    free(path);
    return fd;
}

static void put_utf16(struct copy *copy, const char *bytes, size_t size) {
    while (size) {
        size_t room = sizeof copy->waiting - copy->waiting_size, taken = size < room ? size : room;
        memcpy(copy->waiting + copy->waiting_size, bytes, taken);
        bytes += taken;
        size -= taken;
        struct tt_utf16 text = {copy->waiting, copy->waiting_size + taken,
                                .is_big_endian = copy->encoding == TT_ENCODING_UTF16_BIG};
        ssize_t length = tt_utf16_to_utf8(&text, tt_output_reserve(&copy->output, TT_UTF16_ROOM(text.size)));
        if (length < 0) {
            copy->status = (int)length;
            return;
        }
        copy->output.next += length;
        memmove(copy->waiting, text.bytes, text.size);
        copy->waiting_size = text.size;
    }
}

/* Returns false once a line is surely too long, so that endless input does not fill the disk. */
static bool put(struct copy *copy, const char *bytes, size_t size) {
    if (copy->encoding == TT_ENCODING_BINARY || copy->encoding == TT_ENCODING_UTF8)
        tt_output_bytes(&copy->output, bytes, size);
    else
        put_utf16(copy, bytes, size);
    if (copy->encoding != TT_ENCODING_BINARY)
        copy->line_length =
            memchr(bytes, '\n', size) || memchr(bytes, '\r', size) ? 0 : copy->line_length + size;
    return !copy->status && !copy->output.status && copy->line_length <= 2 * TT_LINE_LIMIT + CHUNK;
}

static int copy_all(struct tt_trace *trace, const struct tt_spool_input *input, int fd) {
    struct copy copy = {.encoding = input->encoding};
    int status = tt_output_open_fd(&copy.output, fd);
    if (status)
        return status;
    char chunk[CHUNK];
    ssize_t got = 0;
    /* A terminal tells of its end only once, and the head may have reached it. */
    bool goes_on = put(&copy, input->head, input->head_size) && !input->has_ended;
    while (goes_on && (got = tt_spool_read(input->fd, input->name, chunk, sizeof chunk)) > 0) {
        goes_on = put(&copy, chunk, got) && got == sizeof chunk;
        if (trace->progress)
            trace->progress(trace->progress_context, "copying the input", 0, 0);
    }
    status = tt_output_close(&copy.output);
    if (copy.status)
        return copy.status;
    return got < 0 ? (int)got : status ? tt_spool_failure(input->name, -status) : 0;
}

int tt_spool(struct tt_trace *trace, const struct tt_spool_input *input) {
    int fd = tt_spool_open_unnamed(input->name);
    int status = fd < 0 ? 0 : copy_all(trace, input, fd);
    if (status)
        close(fd);
    return status ? status : fd;
}
