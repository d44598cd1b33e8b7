#include "runtime/dump.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/file.h"
#include "base/new_file.h"
#include "base/pages.h"
#include "base/shield.h"
#include "clock/clock.h"
#include "format/copier.h"
#include "runtime/late_names.h"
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
    if (pool && !status)
        status = tt_late_names_put(pool, sink, scratch);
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
    struct tt_block *scratch = malloc(sizeof *scratch);
    int status = scratch ? dump(sink, scratch) : tt_error_no_memory();
    (void)unused;
    free(scratch);
    return status;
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
    TT_SHIELD_WRITES();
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

struct file_saver {
    struct tt_saver saver;
    int fd;
    uint32_t waiting;
    struct tt_block *batch; /* NULL if there is no memory for one */
};

static int flush_batch(struct file_saver *saver) {
    size_t size = saver->waiting * sizeof *saver->batch;
    saver->waiting = 0;
    return tt_file_write_all(saver->fd, saver->batch, size);
}

static int write_block(struct tt_saver *base, const struct tt_block *block) {
    struct file_saver *saver = (struct file_saver *)base;
    if (!saver->batch)
        return tt_file_write_all(saver->fd, block, sizeof *block);
    saver->batch[saver->waiting++] = *block;
    return saver->waiting == BATCH_BLOCKS ? flush_batch(saver) : 0;
}

static int write_blocks(int fd, struct tt_block *scratch, struct tt_block *batch) {
    struct file_saver saver = {.saver.write = write_block, .fd = fd, .batch = batch};
    int status = tt_saver_start(&saver.saver, scratch);
    status = status ? status : dump(&saver.saver.sink, scratch);
    status = status ? status : tt_saver_end(&saver.saver, scratch);
    return status ? status : flush_batch(&saver);
}

/* Apart, so that a block is on the stack only when there is no other memory. */
__attribute__((noinline)) static int write_blocks_from_stack(int fd) {
    struct tt_block scratch;
    return write_blocks(fd, &scratch, NULL);
}

static int write_binary(int fd) {
    const size_t size = (1 + BATCH_BLOCKS) * sizeof(struct tt_block);
    struct tt_block *blocks = tt_map_pages(size);
    if (!blocks)
        return write_blocks_from_stack(fd);
    int status = write_blocks(fd, blocks, blocks + 1);
    munmap(blocks, size);
    return status;
}

int tt_dump_save(const char *path) {
    TT_SHIELD_WRITES();
    struct tt_new_file file;
    int saved_errno = errno;
    int status = path ? check_pool() : tt_error(EINVAL, "cannot save the trace to a NULL path");
    status = status ? status : tt_new_file_open(&file, path);
    status = status ? status : tt_new_file_finish(&file, write_binary(file.fd));
    errno = saved_errno;
    return status;
}

int tt_dump_save_text(const char *path) {
    TT_SHIELD_WRITES();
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
