/* Opens a .ttrace file. A saved one is checked block by block and read again as needed; a live one is copied.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "ttrace/blocks.h"
#include "ttrace/ttrace.h"

enum { BATCH_BLOCKS = 32 };

bool tt_ttrace_is_one(const void *start, size_t size) {
    const uint64_t magic = TT_MAGIC;
    return size >= sizeof magic && memcmp(start, &magic, sizeof magic) == 0;
}

struct check {
    uint64_t offset, start; /* of this block, and of the header before it */
    uint64_t damaged, first_damaged;
    bool has_ended, is_incomplete;
};

static int check_block(struct tt_blocks *blocks, struct check *check, const struct tt_block *block,
                       size_t size) {
    /* Saved files can be joined with cat. */
    if (tt_ttrace_is_one(block, size) &&
        ((const struct tt_file_header *)block)->version == TT_FORMAT_VERSION) {
        check->is_incomplete |= check->offset && !check->has_ended;
        check->start = check->offset;
        check->has_ended = false;
        return 0;
    }
    if (size < TT_BLOCK_SIZE &&
        (size < TT_BLOCK_HEADER_SIZE || block->used > (size - TT_BLOCK_HEADER_SIZE) / sizeof *block->words) &&
        !check->has_ended)
        return 0;
    if (size < TT_BLOCK_HEADER_SIZE || block->used > (size - TT_BLOCK_HEADER_SIZE) / sizeof *block->words ||
        block->checksum != tt_block_checksum(block)) {
        check->first_damaged = check->damaged++ ? check->first_damaged : check->offset;
        return 0;
    }
    check->has_ended = block->kind == TT_BLOCK_END && block->used;
    if (check->has_ended && block->words[0] != (uint32_t)((check->offset - check->start) / TT_BLOCK_SIZE))
        check->is_incomplete = true;
    check->is_incomplete |= size < TT_BLOCK_SIZE;
    return tt_blocks_collect(blocks, block, check->offset);
}

static int note_damage(struct tt_blocks *blocks, const struct check *check, uint64_t size) {
    int status = 0;
    blocks->is_damaged = check->damaged || !check->has_ended || check->is_incomplete;
    if (check->damaged)
        status =
            tt_trace_note(blocks->trace, TT_NOTE_DAMAGE,
                          "%s: %llu damaged block%s of 4 KiB left out, the first at offset %llu",
                          blocks->name, (unsigned long long)check->damaged,
                          check->damaged == 1 ? " is" : "s are", (unsigned long long)check->first_damaged);
    if (!status && !check->has_ended)
        return tt_trace_note(blocks->trace, TT_NOTE_DAMAGE,
                             "%s: the file is cut short at offset %llu; whatever came after that is missing",
                             blocks->name, (unsigned long long)size);
    if (!status && check->is_incomplete)
        return tt_trace_note(
            blocks->trace, TT_NOTE_DAMAGE,
            "%s: the file is not as long as when it was saved; part of it is missing or was added",
            blocks->name);
    return status;
}

static int add_saved(struct tt_trace *trace, int fd, const char *name, uint64_t file_size) {
    struct tt_blocks *blocks = tt_blocks_create(trace, fd, name);
    struct tt_block *batch = blocks ? malloc(BATCH_BLOCKS * sizeof *batch) : NULL;
    if (!batch)
        return tt_error_no_memory();
    struct check check = {0};
    int status = 0;
    while (!status && check.offset < file_size) {
        ssize_t got = pread(fd, batch, BATCH_BLOCKS * sizeof *batch, (off_t)check.offset);
        if (got < 0)
            status = tt_error(errno, "%s: cannot read at offset %llu: %s", name,
                              (unsigned long long)check.offset, tt_error_text(errno));
        if (got <= 0)
            break;
        for (const struct tt_block *block = batch; got > 0 && !status;
             block++, got -= TT_BLOCK_SIZE, check.offset += TT_BLOCK_SIZE)
            status = check_block(blocks, &check, block, got < TT_BLOCK_SIZE ? (size_t)got : TT_BLOCK_SIZE);
        if (trace->progress)
            trace->progress(trace->progress_context, "checking", check.offset, file_size);
    }
    free(batch);
    status = status ? status : note_damage(blocks, &check, file_size);
    return status ? status : tt_blocks_index(blocks);
}

struct live_file {
    const struct tt_block *pool;
    uint32_t capacity;
    bool is_cut;
};

static sigjmp_buf truncated;

static void on_bus_error(int signal) {
    (void)signal;
    siglongjmp(truncated, 1); // NOLINT(bugprone-signal-handler): it leaves only our own copy loop
}

static int copy_live(void *context, struct tt_block_sink *sink) {
    struct live_file *file = context;
    struct sigaction guard = {.sa_handler = on_bus_error}, before;
    struct tt_block scratch;
    volatile int status = 0;
    sigaction(SIGBUS, &guard, &before);
    if (sigsetjmp(truncated, 1))
        file->is_cut = true;
    else if (__atomic_load_n(&((const struct tt_file_header *)file->pool)->magic, __ATOMIC_ACQUIRE) ==
             TT_MAGIC)
        status = tt_snapshot(file->pool, file->capacity, sink, &scratch);
    sigaction(SIGBUS, &before, NULL);
    return status;
}

static int add_live(struct tt_trace *trace, int fd, const char *name, uint64_t file_size, uint32_t in_use) {
    /* Room for what the process may add meanwhile, without mapping all that it ever could. */
    uint64_t whole = file_size / TT_BLOCK_SIZE, likely = 2 * (uint64_t)in_use + 16384;
    struct live_file file = {.capacity = (uint32_t)(whole < likely        ? whole
                                                    : likely < UINT32_MAX ? likely
                                                                          : UINT32_MAX),
                             .is_cut = in_use > whole};
    size_t size = (size_t)file.capacity * TT_BLOCK_SIZE;
    void *pool = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    int status = pool == MAP_FAILED
                     ? tt_error(errno, "%s: cannot map the live file: %s", name, tt_error_text(errno))
                     : 0;
    close(fd);
    if (status)
        return status;
    file.pool = pool;
    status = tt_ttrace_add_blocks(trace, copy_live, &file, name);
    munmap(pool, size);
    if (!status && file.is_cut)
        return tt_trace_note(trace, TT_NOTE_DAMAGE,
                             "%s: the live file is cut short; whatever came after the cut is missing", name);
    return status;
}

int tt_ttrace_add_file(struct tt_trace *trace, int fd, const char *name) {
    struct tt_file_header header = {0};
    struct stat file;
    int status = 0;
    if (fstat(fd, &file) || pread(fd, &header, sizeof header, 0) < 0)
        status = tt_error(errno, "%s: cannot read: %s", name, tt_error_text(errno));
    else if (header.magic != TT_MAGIC)
        status = tt_error(EINVAL, "%s: not a .ttrace file", name);
    else if (header.version > TT_FORMAT_VERSION)
        status = tt_error(
            ENOTSUP,
            "%s: written in format version %u, which is newer than this timetrace's %d; upgrade timetrace",
            name, header.version, TT_FORMAT_VERSION);
    else if (file.st_size < TT_BLOCK_SIZE)
        status = tt_error(EINVAL,
                          "%s: the file is cut short at offset %lld, inside its header, and holds no events",
                          name, (long long)file.st_size);
    if (status) {
        close(fd);
        return status;
    }
    if (header.state == TT_FILE_LIVE)
        return add_live(trace, fd, name, file.st_size, header.blocks_in_use);
    if (header.state != TT_FILE_SAVED &&
        (status = tt_trace_note(trace, TT_NOTE_DAMAGE, "%s: the header is damaged at offset 12", name))) {
        close(fd);
        return status;
    }
    return add_saved(trace, fd, name, file.st_size);
}
