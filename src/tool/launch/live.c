#include "launch/live.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clock/clock.h"
#include "launch/unfinished.h"

enum { MOST_COUNTED_THREADS = 1 << 20 };

static void count_block(struct tt_live *live, const struct tt_block *block) {
    bool is_sealed = block->flags & TT_BLOCK_SEALED;
    uint64_t *finished = block->ring || block->thread >= MOST_COUNTED_THREADS
                             ? NULL
                             : tt_array_at(&live->finished, block->thread);
    live->has_events = true;
    if (!finished)
        return;
    live->copied_blocks += is_sealed;
    if (block->sequence - !is_sealed > *finished) {
        live->finished_blocks += block->sequence - !is_sealed - *finished;
        *finished = block->sequence - !is_sealed;
    }
}

static int put_block(struct tt_block_sink *sink, struct tt_block *block) {
    struct tt_live *live = (struct tt_live *)sink;
    if (block->kind == TT_BLOCK_EVENTS)
        count_block(live, block);
    if (live->is_companion)
        tt_wait_names_see(&live->wait_names, block);
    if (block->kind == TT_BLOCK_CATALOG)
        tt_function_names_see(&live->function_names, block);
    if (live->result->bounded)
        tt_sifter_put(&live->sifter, block);
    else
        tt_result_put(live->result, block);
    return 0;
}

static int open_file(int folder, const char *name) {
    return openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

static int map_file(struct tt_mapping *mapping, int fd) {
    struct tt_file_header header = {0};
    struct stat file;
    if (fstat(fd, &file))
        return -errno;
    if (!S_ISREG(file.st_mode) || file.st_size < 2 * TT_BLOCK_SIZE ||
        pread(fd, &header.magic, sizeof header.magic, 0) < 0 || header.magic != TT_MAGIC)
        return -EAGAIN;
    /* Again, since the magic is stored last. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (pread(fd, &header, sizeof header, 0) < 0 || header.state != TT_FILE_LIVE)
        return -EAGAIN;
    if (header.version > TT_FORMAT_VERSION)
        return -EPROTO;
    return tt_mapping_open(mapping, fd, file.st_size / TT_BLOCK_SIZE);
}

int tt_live_open(struct tt_live **opened, int folder, const char *name, struct tt_result *result) {
    struct tt_mapping mapping = {0};
    int fd = open_file(folder, name);
    if (fd < 0)
        return errno == ENOENT ? -EAGAIN : -errno;
    int status = map_file(&mapping, fd);
    close(fd);
    if (!mapping.pool)
        return status;
    struct tt_live *live = calloc(1, sizeof *live + strlen(name) + 1);
    if (!live) {
        tt_mapping_close(&mapping);
        return -ENOMEM;
    }
    *live = (struct tt_live){.sink = {put_block}, .result = result, .mapping = mapping};
    memcpy(live->name, name, strlen(name) + 1);
    if (tt_drain_open(&live->drain, mapping.pool, mapping.capacity, &live->sink)) {
        tt_live_close(live);
        return -ENOMEM;
    }
    tt_mapping_guard(&live->mapping);
    const struct tt_process_info *info = tt_pool_info(mapping.pool);
    live->id = mapping.pool[1].process;
    live->pid = info->pid;
    live->has_fallback_clock = __atomic_load_n(&info->flags, __ATOMIC_RELAXED) & TT_PROCESS_FALLBACK_CLOCK;
    live->sifter = (struct tt_sifter){result->bounded, &live->drain.copier, live->id,
                                      .has_fallback_clock = live->has_fallback_clock};
    live->is_companion = __atomic_load_n(&info->flags, __ATOMIC_RELAXED) & TT_PROCESS_WAITS_ONLY;
    tt_wait_names_start(&live->wait_names, result, live->id);
    *opened = live;
    return 0;
}

/* The kernel grants a read lease only on a file that nobody has open, or mapped, for writing. Unlike a pid,
 * that holds across exec and namespaces. */
enum tt_live_state tt_live_check(struct tt_live *live, int folder) {
    struct stat file;
    int fd = open_file(folder, live->name);
    if (fd < 0)
        return TT_LIVE_UNKNOWN;
    enum tt_live_state state = fcntl(fd, F_SETLEASE, F_RDLCK) == 0 ? TT_LIVE_ENDED
                               : errno == EAGAIN                   ? TT_LIVE_IN_USE
                                                                   : TT_LIVE_UNKNOWN;
    live->mapping.is_cut |= fstat(fd, &file) == 0 && file.st_size / TT_BLOCK_SIZE < live->mapping.capacity;
    close(fd);
    return state;
}

int tt_live_stream(struct tt_live *live, uint64_t now_ns) {
    tt_mapping_guard(&live->mapping);
    int status = tt_drain_poll(&live->drain, now_ns);
    if (!status && live->sifter.bounded)
        tt_sifter_flush(&live->sifter, now_ns);
    return status ? status : tt_wait_names_write(&live->wait_names);
}

static void finish_waits(struct tt_live *live, uint64_t now) {
    tt_unfinished_put(live->mapping.pool, tt_copier_blocks_in_use(&live->drain.copier), now, &live->sink);
    int status = tt_wait_names_write(&live->wait_names);
    if (!live->result->status)
        live->result->status = status;
}

void tt_live_finish(struct tt_live *live) {
    tt_mapping_guard(&live->mapping);
    const struct tt_file_header *header = (const struct tt_file_header *)live->mapping.pool;
    live->mapping.is_cut |=
        __atomic_load_n(&header->blocks_in_use, __ATOMIC_RELAXED) > live->mapping.capacity;
    tt_drain_finish(&live->drain);
    tt_function_names_write(&live->function_names, live->result, live->id);
    /* What was overwritten before a reset was not wanted. */
    if (__atomic_load_n(&tt_pool_info(live->mapping.pool)->resets, __ATOMIC_RELAXED))
        live->finished_blocks = 0;
    /* A process that was killed early left only anchors that are a millisecond apart. */
    struct tt_anchor anchor = tt_clock_anchor_of(!live->has_fallback_clock);
    if (live->is_companion)
        finish_waits(live, anchor.ticks);
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_CATALOG, live->id);
    memcpy(tt_block_add_record(&block, TT_RECORD_ANCHOR, tt_words_for(sizeof anchor)), &anchor,
           sizeof anchor);
    if (live->has_events)
        tt_result_put(live->result, &block);
}

uint64_t tt_live_missed_blocks(const struct tt_live *live) {
    return live->finished_blocks > live->copied_blocks ? live->finished_blocks - live->copied_blocks : 0;
}

void tt_live_close(struct tt_live *live) {
    if (live->sifter.bounded)
        tt_sifter_close(&live->sifter);
    tt_wait_names_free(&live->wait_names);
    tt_mapping_close(&live->mapping);
    tt_drain_free(&live->drain);
    tt_function_names_free(&live->function_names);
    free(live->finished.items);
    free(live);
}
