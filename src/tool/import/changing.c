#include "import/changing.h"

#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "format/block.h"
#include "import/spool.h"

enum { BATCH_BLOCKS = 32, MOST_READS = 3 };

struct copy {
    struct tt_trace *trace;
    const char *name;
    int fd;
    struct tt_output output;
    off_t size;
    TT_ARRAY(uint32_t) checksums; /* by place in the file, of what was copied */
    struct tt_block batch[BATCH_BLOCKS];
};

/* The writer holds a lock. Where there are no locks, it may be there. */
bool tt_changing_is_so(int fd) {
    return flock(fd, LOCK_SH | LOCK_NB) != 0;
}

static bool is_whole(const struct tt_block *block) {
    return block->used <= TT_BLOCK_WORDS && block->checksum == tt_block_checksum(block);
}

/* A read can overlap a write. A block that stays bad is copied as it is, and so is reported as damage. */
static int take_block(struct copy *copy, struct tt_block *block, size_t place) {
    for (int reads = 1; place && reads < MOST_READS && !is_whole(block); reads++) {
        usleep(1000);
        if (pread(copy->fd, block, sizeof *block, (off_t)(place * sizeof *block)) != sizeof *block)
            return 0;
    }
    if (!tt_array_extend(&copy->checksums, place + 1))
        return -ENOMEM;
    copy->checksums.items[place] = block->checksum;
    tt_output_bytes(&copy->output, block, sizeof *block);
    copy->size += sizeof *block;
    return 0;
}

static bool is_new_description(const struct copy *copy, const struct tt_block *block, size_t place) {
    bool is_description =
        place && block->process && (block->kind == TT_BLOCK_PROCESS || block->kind == TT_BLOCK_CATALOG);
    return is_description &&
           (place >= copy->checksums.count || copy->checksums.items[place] != block->checksum);
}

static int make_pass(struct copy *copy, bool takes_all) {
    size_t place = 0;
    for (ssize_t got = sizeof copy->batch; got == sizeof copy->batch && !copy->output.status;) {
        got = pread(copy->fd, copy->batch, sizeof copy->batch, (off_t)(place * TT_BLOCK_SIZE));
        if (got < 0)
            return tt_error(errno, "%s: cannot read: %s", copy->name, tt_error_text(errno));
        for (struct tt_block *block = copy->batch; block < copy->batch + got / TT_BLOCK_SIZE;
             block++, place++)
            if ((takes_all || is_new_description(copy, block, place)) && take_block(copy, block, place))
                return -ENOMEM;
        if (copy->trace->progress)
            copy->trace->progress(copy->trace->progress_context, "copying the input", 0, 0);
    }
    return 0;
}

/* The second pass finds the call sites of events that were written during the first. */
static int copy_to(struct copy *copy, int fd) {
    int status = tt_output_open_fd(&copy->output, fd);
    if (status)
        return status;
    status = make_pass(copy, true);
    status = status ? status : make_pass(copy, false);
    int written = tt_output_close(&copy->output);
    return status || !written ? status : tt_spool_failure(copy->name, -written);
}

int tt_changing_copy(struct tt_trace *trace, int fd, const char *name, off_t *size) {
    struct copy *copy = calloc(1, sizeof *copy);
    if (!copy)
        return tt_error_no_memory();
    copy->trace = trace;
    copy->name = name;
    copy->fd = fd;
    int result = tt_spool_open_unnamed(name), status = result < 0 ? result : copy_to(copy, result);
    if (status && result >= 0)
        close(result);
    *size = copy->size;
    free(copy->checksums.items);
    free(copy);
    return status ? status : result;
}
