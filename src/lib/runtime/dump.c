#include "runtime/dump.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "base/module.h"
#include "base/new_file.h"
#include "base/pages.h"
#include "base/warn.h"
#include "clock/clock.h"
#include "format/copier.h"
#include "runtime/path.h"
#include "runtime/process.h"
#include "ttrace/source.h"
#include "write/plain.h"
#include "write/text.h"

enum { CALIBRATION_NS = 1000000, BATCH_BLOCKS = 32 };

static int check_pool(void) {
    int failure = __atomic_load_n(&tt_process.pool_failure, __ATOMIC_RELAXED);
    if (!failure)
        return 0;
    return tt_error(-failure,
                    "%llu events were dropped because the recorder could get no memory; raise `ulimit -v`",
                    (unsigned long long)__atomic_load_n(&tt_process.unstored, __ATOMIC_RELAXED));
}

/* The pool's blocks, then a fresh anchor. That is not put in the pool, which would grow with every dump. */
static int dump(struct tt_block_sink *sink, struct tt_block *scratch) {
    tt_process_enter();
    struct tt_pool *pool = tt_process_pool();
    int status = pool ? tt_snapshot(pool->blocks, pool->capacity, sink, scratch) : 0;
    if (pool && !status) {
        struct tt_anchor anchor = tt_clock_anchor_at_age(CALIBRATION_NS);
        tt_block_start(scratch, TT_BLOCK_CATALOG, pool->id);
        memcpy(tt_block_add_record(scratch, TT_RECORD_ANCHOR, tt_words_for(sizeof anchor)), &anchor,
               sizeof anchor);
        status = sink->put(sink, scratch);
    }
    tt_process_leave();
    return status;
}

static int produce_blocks(void *unused, struct tt_block_sink *sink) {
    struct tt_block scratch;
    (void)unused;
    return dump(sink, &scratch);
}

struct tt_trace *tt_dump_snapshot(void) {
    struct tt_trace *trace = check_pool() ? NULL : tt_trace_create();
    if (trace && tt_ttrace_add_blocks(trace, produce_blocks, NULL, "this process")) {
        tt_trace_close(trace);
        return NULL;
    }
    return trace;
}

/* Closes the output. A failure to write is left in its status, for the caller to name. */
static int write_text(struct tt_output *output) {
    struct tt_trace *trace = tt_dump_snapshot();
    int status = trace ? tt_text_write_trace(trace, output, 0) : -ENOMEM;
    tt_trace_close(trace);
    tt_output_close(output);
    return status;
}

int tt_dump_print(FILE *stream) {
    struct tt_output output;
    if (!stream)
        return tt_error(EINVAL, "cannot print the trace to a NULL stream");
    int status = tt_output_open_stream(&output, stream);
    if (status)
        return status;
    flockfile(stream);
    status = write_text(&output);
    funlockfile(stream);
    if (!status && output.status)
        return tt_error(-output.status, "cannot print the trace: %s", tt_error_text(-output.status));
    return status;
}

int tt_dump_print_plain(FILE *stream, double ticks_per_second, int keeps_old) {
    return tt_plain_write(tt_dump_snapshot(), stream, ticks_per_second, keeps_old);
}

/* Writes in batches. All of it lives in mapped memory, since a crash handler's stack may be small. */
struct file_saver {
    struct tt_saver saver;
    struct tt_new_file file;
    uint32_t waiting, batch_size;
    struct tt_block scratch, *batch;
};

static int flush_batch(struct file_saver *saver) {
    size_t size = saver->waiting * sizeof *saver->batch;
    saver->waiting = 0;
    return tt_file_write_all(saver->file.fd, saver->batch, size);
}

static int write_block(struct tt_saver *base, const struct tt_block *block) {
    struct file_saver *saver = (struct file_saver *)base;
    if (!saver->batch_size)
        return tt_file_write_all(saver->file.fd, block, sizeof *block);
    saver->batch[saver->waiting++] = *block;
    return saver->waiting == saver->batch_size ? flush_batch(saver) : 0;
}

static int save_with(struct file_saver *saver, const char *path) {
    saver->saver.write = write_block;
    int status = tt_new_file_open(&saver->file, path);
    if (status)
        return status;
    status = tt_saver_start(&saver->saver, &saver->scratch);
    status = status ? status : dump(&saver->saver.sink, &saver->scratch);
    status = status ? status : tt_saver_end(&saver->saver, &saver->scratch);
    return tt_new_file_finish(&saver->file, status ? status : flush_batch(saver));
}

/* Apart, so that the saver is on the stack only when there is no other memory. */
__attribute__((noinline)) static int save_on_stack(const char *path) {
    struct file_saver saver = {0};
    return save_with(&saver, path);
}

int tt_dump_save(const char *path) {
    const size_t size = sizeof(struct file_saver) + BATCH_BLOCKS * sizeof(struct tt_block);
    int status = path ? check_pool() : tt_error(EINVAL, "cannot save the trace to a NULL path"),
        saved_errno = errno;
    if (status)
        return status;
    struct file_saver *saver = tt_map_pages(size);
    if (saver) {
        saver->batch = (struct tt_block *)(saver + 1);
        saver->batch_size = BATCH_BLOCKS;
        status = save_with(saver, path);
        munmap(saver, size);
    } else {
        status = save_on_stack(path);
    }
    errno = saved_errno;
    return status;
}

static int save_text(const char *path) {
    struct tt_new_file file;
    struct tt_output output;
    int status = tt_new_file_open(&file, path);
    if (status)
        return status;
    status = tt_output_open_fd(&output, file.fd);
    if (status || (status = write_text(&output))) {
        tt_new_file_abandon(&file);
        return status;
    }
    return tt_new_file_finish(&file, output.status);
}

static int write_output_file(unsigned serial) {
    static const char extension[] = ".ttrace";
    char path[PATH_MAX];
    struct stat old;
    /* A device or a pipe keeps its name, even for a forked child. */
    bool is_shared = tt_path_expand(path, tt_process.output, false, 0) &&
                     (strncmp(path, "/dev/std", 8) == 0 || (stat(path, &old) == 0 && !S_ISREG(old.st_mode)));
    if (!is_shared && !tt_path_expand(path, tt_process.output, tt_process.is_forked, serial))
        return tt_error(ENAMETOOLONG, "cannot write the trace: its path is too long");
    size_t length = strlen(path);
    bool is_binary =
        length >= strlen(extension) && strcasecmp(path + length - strlen(extension), extension) == 0;
    return is_binary ? tt_dump_save(path) : save_text(path);
}

void tt_dump_at_exit(void) {
    bool to_stdout =
        __atomic_load_n(&tt_process.prints_at_exit, __ATOMIC_RELAXED) || strcmp(tt_process.output, "-") == 0;
    bool to_file = tt_process.output[0] && strcmp(tt_process.output, "-") != 0;
    if (!to_stdout && !to_file)
        return;
    /* An empty trace is worth writing only to replace an old one, and only once. */
    struct tt_module_copies copies = tt_module_find_copies();
    if (!tt_process_pool() && (tt_process.is_forked || copies.recording || !copies.is_first))
        return;
    if (to_stdout && tt_dump_print(stdout))
        tt_warn("%s", TimeTrace_errorMessage());
    if (to_file && write_output_file(copies.recording_before))
        tt_warn("%s", TimeTrace_errorMessage());
}
