#include "import/spool.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "import/lines.h"

enum { CHUNK = 64 << 10 };

struct copy {
    struct tt_output output;
    enum tt_encoding encoding;
    size_t line_length;
    uint32_t high_surrogate;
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

static int cannot_copy(const char *name, int code) {
    return tt_error(code, "cannot keep a copy of %s in %s: %s; set TMPDIR to another folder", name,
                    temporary_folder(), tt_error_text(code));
}

static int open_unnamed(const char *name) {
    char *path;
    if (asprintf(&path, "%s/timetrace-XXXXXX", temporary_folder()) < 0)
        return tt_error_no_memory();
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    else
        fd = cannot_copy(name, errno);
    free(path);
    return fd;
}

static void put_character(struct tt_output *output, uint32_t code) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    tt_output_char(output, (char)(leads[more] | code >> 6 * more));
    while (more--)
        tt_output_char(output, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* Half a pair comes out as three bytes that are not UTF-8, and so is shown escaped. */
static void put_utf16(struct copy *copy, const unsigned char *bytes, size_t size) {
    int high_byte = copy->encoding == TT_ENCODING_UTF16_LITTLE;
    for (size_t at = 0; at + 1 < size; at += 2) {
        uint32_t code = (uint32_t)bytes[at + high_byte] << 8 | bytes[at + !high_byte];
        if (copy->high_surrogate && (code & 0xfc00) == 0xdc00)
            code = 0x10000 + ((copy->high_surrogate & 0x3ff) << 10 | (code & 0x3ff));
        else if (copy->high_surrogate)
            put_character(&copy->output, copy->high_surrogate);
        copy->high_surrogate = code >= 0xd800 && code < 0xdc00 ? code : 0;
        if (!copy->high_surrogate)
            put_character(&copy->output, code);
    }
}

/* Returns false once a line is surely too long, so that endless input does not fill the disk. */
static bool put(struct copy *copy, const char *bytes, size_t size) {
    if (copy->encoding == TT_ENCODING_BINARY || copy->encoding == TT_ENCODING_UTF8)
        tt_output_bytes(&copy->output, bytes, size);
    else
        put_utf16(copy, (const unsigned char *)bytes, size);
    if (copy->encoding != TT_ENCODING_BINARY)
        copy->line_length =
            memchr(bytes, '\n', size) || memchr(bytes, '\r', size) ? 0 : copy->line_length + size;
    return !copy->output.status && copy->line_length <= 2 * TT_LINE_LIMIT + CHUNK;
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
    return got < 0 ? (int)got : status ? cannot_copy(input->name, -status) : 0;
}

int tt_spool(struct tt_trace *trace, const struct tt_spool_input *input) {
    int fd = open_unnamed(input->name);
    int status = fd < 0 ? 0 : copy_all(trace, input, fd);
    if (status)
        close(fd);
    return status ? status : fd;
}
