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

int tt_result_flush(struct tt_result *result) {
    if (result->bounded)
        result->bytes = result->bounded->retention.slots.all.count * TT_BLOCK_SIZE;
    if (!result->status && result->bounded)
        result->status = tt_bounded_tend(result->bounded);
    else if (!result->status)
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

static void put_in_place(struct tt_result *result) {
    const struct tt_new_file *file = &result->file;
    result->is_in_place = renameat(file->folder, file->temporary, file->folder, file->name) == 0;
}

static int open_bounded(struct tt_result *result, uint64_t most_bytes) {
    struct tt_new_file *file = &result->file;
    if (file->folder < 0) {
        tt_new_file_abandon(file);
        return tt_error(EINVAL, "--max-size overwrites old events in place, so \"%s\" must be a regular file",
                        file->path);
    }
    int status = tt_bounded_open(&result->bounded, file->fd, most_bytes);
    if (status)
        return tt_new_file_finish(file, status);
    if (faccessat(file->folder, file->name, F_OK, 0))
        put_in_place(result);
    return 0;
}

int tt_result_open(struct tt_result *result, const char *path, uint64_t most_bytes) {
    struct tt_block scratch;
    int status = tt_new_file_open(&result->file, path);
    if (status)
        return status;
    if (most_bytes)
        return open_bounded(result, most_bytes);
    result->saver.write = write_block;
    tt_saver_start(&result->saver, &scratch);
    return tt_result_flush(result) ? tt_new_file_finish(&result->file, result->status) : 0;
}

void tt_result_commit(struct tt_result *result) {
    if (result->bounded && !result->is_in_place)
        put_in_place(result);
}

void tt_result_abandon(struct tt_result *result) {
    if (result->is_in_place)
        unlinkat(result->file.folder, result->file.name, 0);
    tt_new_file_abandon(&result->file);
}

void tt_result_put(struct tt_result *result, struct tt_block *block) {
    if (!result->bounded)
        result->saver.sink.put(&result->saver.sink, block);
    else if (block->kind == TT_BLOCK_CATALOG)
        tt_bounded_append(result->bounded, block);
    else
        tt_bounded_describe(result->bounded, block);
}

void tt_result_put_timed(struct tt_result *result, struct tt_block *block, uint64_t from_ns, uint64_t to_ns) {
    if (!result->bounded) {
        tt_result_put(result, block);
        return;
    }
    block->flags |= TT_BLOCK_SEALED;
    tt_bounded_put(result->bounded, block,
                   (struct tt_coverage){.from_ns = (int64_t)from_ns, .to_ns = (int64_t)to_ns});
    block->flags &= ~TT_BLOCK_SEALED;
}

bool tt_result_is_crowded_by(const struct tt_result *result, uint64_t process) {
    return result->bounded && tt_bounded_is_crowded_by(result->bounded, process);
}

void tt_result_end_process(struct tt_result *result, uint64_t process) {
    if (result->bounded)
        tt_bounded_end_process(result->bounded, process);
}

void tt_result_note(struct tt_result *result, enum tt_note_kind kind, const char *format, ...) {
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tt_warn("%s", text);
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_CATALOG, 0);
    tt_block_add_note(&block, kind, text);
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

/* What it holds stays at its path even after a failure. If the command has removed it, it is made again; if
 * someone has renamed it, it is theirs. */
static int finish_in_place(struct tt_result *result) {
    struct tt_new_file *file = &result->file;
    struct stat facts;
    int status = result->status;
    if (!status && fstat(file->fd, &facts) == 0 && !facts.st_nlink)
        status = copy_to(result, file->fd, file->path);
    else if (status)
        tt_error_describe("cannot write \"%s\": %s; it holds what was written until then", file->path,
                          tt_error_text(-status));
    tt_new_file_abandon(file);
    if (status)
        tt_warn("%s", TimeTrace_errorMessage());
    return status;
}

int tt_result_finish(struct tt_result *result, const char *refuge) {
    struct tt_new_file *file = &result->file;
    struct tt_block scratch;
    struct stat facts;
    if (!result->bounded) {
        tt_saver_end(&result->saver, &scratch);
    } else if (!tt_result_flush(result)) {
        result->status = tt_bounded_finish(result->bounded);
        tt_notice_tell(&result->bounded->notice, &result->bounded->retention);
    }
    if (result->is_in_place)
        return finish_in_place(result);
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

void tt_result_free(struct tt_result *result) {
    tt_bounded_free(result->bounded);
}
