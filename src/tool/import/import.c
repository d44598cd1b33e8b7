#include "import/import.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "import/blocks.h"
#include "import/foreign.h"
#include "import/spool.h"
#include "import/text.h"
#include "live/elf_core.h"
#include "ttrace/saved.h"

static enum tt_encoding find_encoding(const char *head, size_t size) {
    if (tt_ttrace_is_one(head, size) || tt_elf_is_core(head, size))
        return TT_ENCODING_BINARY;
    if (size >= 2 && memcmp(head, "\xff\xfe", 2) == 0)
        return TT_ENCODING_UTF16_LITTLE;
    return size >= 2 && memcmp(head, "\xfe\xff", 2) == 0 ? TT_ENCODING_UTF16_BIG : TT_ENCODING_UTF8;
}

/* Returns a descriptor of a regular file with the same content, which may be `fd` itself, or -errno. */
static int make_seekable(struct tt_trace *trace, int fd, const char *name, enum tt_file_content *content) {
    struct stat file;
    if (fstat(fd, &file))
        return tt_error(errno, "cannot read %s: %s", name, tt_error_text(errno));
    /* Files in /proc claim to be empty. */
    bool is_seekable = S_ISREG(file.st_mode) && file.st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0;

    char head[TT_FOREIGN_HEAD];
    ssize_t size = tt_spool_read(fd, name, head, sizeof head);
    if (size < 0)
        return (int)size;
    enum tt_encoding encoding = find_encoding(head, size);
    *content = encoding != TT_ENCODING_BINARY ? TT_CONTENT_TEXT
               : tt_elf_is_core(head, size)   ? TT_CONTENT_CORE
                                              : TT_CONTENT_BLOCKS;
    const char *foreign = encoding == TT_ENCODING_UTF8 ? tt_foreign_identify(head, size) : NULL;
    if (foreign)
        return tt_error(EINVAL, "%s: not a trace: %s", name, foreign);
    if (is_seekable && (encoding == TT_ENCODING_BINARY || encoding == TT_ENCODING_UTF8))
        return fd;
    return tt_spool(trace, &(struct tt_spool_input){fd, name, encoding, head, size, size < TT_FOREIGN_HEAD});
}

static int open_descriptor(struct tt_trace *trace, int fd, const char *name, struct tt_opened_file *file) {
    enum tt_file_content content = TT_CONTENT_TEXT;
    int seekable = make_seekable(trace, fd, name, &content);
    if (seekable != fd)
        close(fd);
    if (seekable < 0)
        return seekable;
    *file = (struct tt_opened_file){name, seekable, content};
    return 0;
}

int tt_import_add_descriptor(struct tt_trace *trace, int fd, const char *name) {
    struct tt_opened_file file;
    int status = open_descriptor(trace, fd, name, &file);
    if (status)
        return status;
    return file.content != TT_CONTENT_TEXT ? tt_import_add_blocks(trace, file.fd, name)
                                           : tt_import_add_text(trace, file.fd, name);
}

int tt_import_open_path(struct tt_trace *trace, const char *path, struct tt_opened_file *file) {
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "stdin" : path;
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return tt_error(errno, "cannot open %s: %s%s", name, tt_error_text(errno),
                        errno == EMFILE ? "; raise `ulimit -n`, or merge the traces in groups" : "");
    return open_descriptor(trace, fd, name, file);
}
