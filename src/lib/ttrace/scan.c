#include "ttrace/scan.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "format/block.h"

enum { BATCH_BLOCKS = 32, BATCH_SIZE = BATCH_BLOCKS * TT_BLOCK_SIZE, MOST_BATCHES = 8 };

struct batch {
    struct tt_task task;
    int fd;
    uint64_t offset;
    int count; /* of blocks, or -errno */
    struct tt_scanned_block scanned[BATCH_BLOCKS];
    struct tt_block blocks[BATCH_BLOCKS];
};

/* The file's nth batch is in batches[n % batch_count]. */
struct tt_scan {
    struct tt_crew *crew;
    const char *name;
    int fd;
    uint64_t total, offered, given; /* batches */
    size_t batch_count;
    struct batch batches[];
};

/* Returns how many bytes there were, or -errno. */
static ssize_t read_batch(struct batch *batch) {
    ssize_t size = 0;
    for (ssize_t got = 1; got && size < BATCH_SIZE; size += got) {
        got = pread(batch->fd, (char *)batch->blocks + size, BATCH_SIZE - size, (off_t)batch->offset + size);
        if (got < 0)
            return -errno;
    }
    return size;
}

static void scan_batch(struct tt_task *task) {
    struct batch *batch = (struct batch *)task;
    ssize_t left = read_batch(batch);
    batch->count = left < 0 ? (int)left : (int)((left + TT_BLOCK_SIZE - 1) / TT_BLOCK_SIZE);
    for (int i = 0; i < batch->count; i++, left -= TT_BLOCK_SIZE) {
        struct tt_scanned_block *scanned = &batch->scanned[i];
        const struct tt_block *block = scanned->block = &batch->blocks[i];
        scanned->offset = batch->offset + (uint64_t)i * TT_BLOCK_SIZE;
        scanned->size = left < TT_BLOCK_SIZE ? (uint32_t)left : TT_BLOCK_SIZE;
        scanned->has_all_words = scanned->size >= TT_BLOCK_HEADER_SIZE && block->used <= TT_BLOCK_WORDS &&
                                 tt_block_size(block->used) <= scanned->size;
        scanned->is_sound = scanned->has_all_words && block->checksum == tt_block_checksum(block);
        scanned->is_abridged = scanned->is_sound && tt_abridge(block, &scanned->abridgement);
    }
}

struct tt_scan *tt_scan_open(int fd, const char *name, uint64_t file_size, struct tt_crew *crew) {
    uint64_t total = (file_size + BATCH_SIZE - 1) / BATCH_SIZE;
    size_t count = crew && total > MOST_BATCHES ? MOST_BATCHES : 1;
    struct tt_scan *scan = malloc(sizeof *scan + count * sizeof *scan->batches);
    if (scan)
        *scan = (struct tt_scan){crew, name, fd, total, .batch_count = count};
    else
        (void)tt_error_no_memory();
    return scan;
}

void tt_scan_close(struct tt_scan *scan) {
    while (scan->given < scan->offered)
        tt_task_finish(scan->crew, &scan->batches[scan->given++ % scan->batch_count].task);
    free(scan);
}

int tt_scan_next(struct tt_scan *scan, const struct tt_scanned_block **blocks) {
    for (; scan->offered < scan->total && scan->offered < scan->given + scan->batch_count; scan->offered++) {
        struct batch *batch = &scan->batches[scan->offered % scan->batch_count];
        batch->task.run = scan_batch;
        batch->fd = scan->fd;
        batch->offset = scan->offered * BATCH_SIZE;
        tt_task_offer(scan->crew, &batch->task);
    }
    if (scan->given == scan->total)
        return 0;
    struct batch *batch = &scan->batches[scan->given++ % scan->batch_count];
    tt_task_finish(scan->crew, &batch->task);
    *blocks = batch->scanned;
    if (batch->count < 0)
        return tt_error(-batch->count, "%s: cannot read at offset %llu: %s", scan->name,
                        (unsigned long long)batch->offset, tt_error_text(-batch->count));
    return batch->count;
}
