#include "launch/result.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/warn.h"

struct tt_size_text tt_size_text(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    struct tt_size_text size;
    double value = (double)bytes / 1024;
    int unit = 0;
    for (; value >= 1024 && unit < 3; unit++)
        value /= 1024;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit && value < 10, value, units[unit]);
    return size;
}

int tt_result_flush(struct tt_result *result) {
    if (!result->status)
        result->status =
            tt_file_write_all(result->file.fd, result->batch, result->waiting * sizeof *result->batch);
    result->waiting = 0;
    return result->status;
}

static int write_block(struct tt_saver *saver, const struct tt_block *block) {
    struct tt_result *result = (struct tt_result *)saver;
    result->batch[result->waiting++] = *block;
    result->bytes += sizeof *block;
    return result->waiting == TT_RESULT_BATCH ? tt_result_flush(result) : result->status;
}

int tt_result_open(struct tt_result *result, const char *path) {
    struct tt_block scratch;
    int status = tt_new_file_open(&result->file, path);
    if (status)
        return status;
    result->saver.write = write_block;
    tt_saver_start(&result->saver, &scratch);
    return tt_result_flush(result) ? tt_new_file_finish(&result->file, result->status) : 0;
}

void tt_result_put(struct tt_result *result, struct tt_block *block) {
    result->saver.sink.put(&result->saver.sink, block);
}

void tt_result_put_timed(struct tt_result *result, struct tt_block *block, uint64_t from_ns, uint64_t to_ns) {
    (void)from_ns;
    (void)to_ns;
    tt_result_put(result, block);
}

void tt_result_note(struct tt_result *result, enum tt_note_kind kind, const char *format, ...) {
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tt_warn("%s", text);
    struct tt_block block;
    size_t size = strlen(text) + 1;
    tt_block_start(&block, TT_BLOCK_CATALOG, 0);
    uint32_t *words = tt_block_add_record(&block, TT_RECORD_NOTE, 1 + tt_words_for(size));
    words[0] = kind;
    memcpy(words + 1, text, size);
    tt_result_put(result, &block);
}

/* Copies all that was written to `path`. Sets the message. */
static int copy_to(struct tt_result *result, int from, const char *path) {
    struct tt_new_file copy;
    int status = tt_new_file_open(&copy, path);
    if (status)
        return status;
    ssize_t got = 0;
    for (off_t at = 0; !status && (got = pread(from, result->batch, sizeof result->batch, at)) > 0; at += got)
        status = tt_file_write_all(copy.fd, result->batch, got);
    return tt_new_file_finish(&copy, got < 0 ? -errno : status);
}

/* Gives the file another name, which takes no space on a disk that is full. */
static bool keep_beside(const struct tt_new_file *file) {
    char name[NAME_MAX + 16];
    snprintf(name, sizeof name, "%s.partial", file->name);
    return renameat(file->folder, file->temporary, file->folder, name) == 0;
}

static void keep_in_refuge(struct tt_result *result, int written, const char *refuge) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/collected.ttrace", refuge);
    if (copy_to(result, written, path))
        tt_warn("what had been collected from the live files is lost: %s", TimeTrace_errorMessage());
}

int tt_result_finish(struct tt_result *result, const char *refuge) {
    struct tt_new_file *file = &result->file;
    struct tt_block scratch;
    struct stat facts;
    tt_saver_end(&result->saver, &scratch);
    int status = tt_result_flush(result), written = file->folder >= 0 ? dup(file->fd) : -1;
    bool is_beside = status && written >= 0 && result->holds_only_copy && keep_beside(file);
    /* A command such as `make clean` may have removed the temporary file, or its folder. */
    if (!status && written >= 0 && fstatat(file->folder, file->temporary, &facts, 0)) {
        tt_new_file_abandon(file);
        status = copy_to(result, written, file->path);
    } else {
        status = tt_new_file_finish(file, status);
    }
    if (status)
        tt_warn("%s", TimeTrace_errorMessage());
    if (is_beside)
        tt_warn("what was written until then is kept in \"%s.partial\"", file->name);
    else if (status && written >= 0 && result->holds_only_copy)
        keep_in_refuge(result, written, refuge);
    if (written >= 0)
        close(written);
    return status;
}
