#include "live/pools.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "clock/clock.h"
#include "format/board.h"

/* Above the 64 GiB of rings that TIMETRACE_MEMORY allows, with their catalogs. */
enum { MOST_BLOCKS = (1 << 24) + (1 << 16) };

static int check_header(const struct tt_file_header *header, const char *name) {
    if (header->magic != TT_MAGIC || header->state != TT_FILE_LIVE)
        return -ENOENT;
    if (header->version > TT_FORMAT_VERSION)
        return tt_error(
            ENOTSUP,
            "%s records in format version %u, which is newer than this timetrace's %d; upgrade timetrace",
            name, header->version, TT_FORMAT_VERSION);
    return 0;
}

/* Closes the pool on failure. */
static int finish_opening(struct tt_foreign_pool **opened, struct tt_foreign_pool *pool, uint32_t capacity) {
    struct tt_block *block = &pool->drain.scratch;
    int status = tt_drain_open(&pool->drain, pool->mapping.pool, capacity, NULL) ? tt_error_no_memory() : 0;
    pool->drain.copier.far = pool->file < 0 ? &pool->remote.far : NULL;
    tt_foreign_pool_select(pool, NULL);
    bool has_process = pool->file < 0 ? pool->remote.far.copy(&pool->remote.far, TT_POOL_PROCESS_BLOCK, block)
                                      : tt_block_copy(block, &pool->mapping.pool[TT_POOL_PROCESS_BLOCK]);
    if (status || !has_process || block->kind != TT_BLOCK_PROCESS) {
        tt_foreign_pool_close(pool);
        return status ? status : -ENOENT;
    }
    pool->id = block->process;
    memcpy(&pool->info, block->words, sizeof pool->info);
    *opened = pool;
    return 0;
}

int tt_foreign_pool_open_file(struct tt_foreign_pool **opened, int fd, const char *name) {
    struct tt_file_header header;
    struct stat file;
    struct tt_mapping mapping;
    bool may_be_pool = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
                       file.st_size / TT_BLOCK_SIZE > TT_POOL_PROCESS_BLOCK &&
                       pread(fd, &header, sizeof header, 0) == sizeof header;
    int status = may_be_pool ? check_header(&header, name) : -ENOENT;
    if (!status && (status = tt_mapping_open(&mapping, fd, file.st_size / TT_BLOCK_SIZE)))
        status = tt_error(-status, "%s: cannot map the live file: %s", name, tt_error_text(-status));
    struct tt_foreign_pool *pool = status ? NULL : calloc(1, sizeof *pool);
    if (!pool) {
        close(fd);
        if (status)
            return status;
        tt_mapping_close(&mapping);
        return tt_error_no_memory();
    }
    pool->version = header.version;
    pool->file = fd;
    pool->mapping = mapping;
    pool->mapping.is_cut = header.blocks_in_use > mapping.capacity;
    return finish_opening(opened, pool, mapping.capacity);
}

int tt_foreign_pool_open_memory(struct tt_foreign_pool **opened, const struct tt_memory *memory,
                                uint64_t address, const char *name) {
    struct tt_file_header header;
    int status =
        tt_memory_read(memory, address, &header, sizeof header) ? check_header(&header, name) : -ENOENT;
    if (status)
        return status;
    struct tt_foreign_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return tt_error_no_memory();
    pool->version = header.version;
    pool->file = -1;
    tt_remote_open(&pool->remote, memory, address);
    return finish_opening(opened, pool, MOST_BLOCKS);
}

void tt_foreign_pool_select(struct tt_foreign_pool *pool, struct tt_block_sink *sink) {
    pool->drain.copier.sink = sink;
    if (pool->file >= 0)
        tt_mapping_guard(&pool->mapping);
}

bool tt_foreign_pool_is_cut(const struct tt_foreign_pool *pool) {
    return pool->mapping.is_cut || pool->remote.is_cut;
}

bool tt_foreign_pool_owes_answer(struct tt_foreign_pool *pool) {
    _Static_assert(TT_BOARD_OFFSET + offsetof(struct tt_board, checksum) <=
                       TT_BLOCK_HEADER_SIZE + 4 * TT_LOOK_WORDS,
                   "a look covers the counts");
    tt_foreign_pool_select(pool, NULL);
    const struct tt_board *board = tt_board_of((struct tt_block *)tt_copier_look(&pool->drain.copier, 0));
    return __atomic_load_n(&board->posts, __ATOMIC_RELAXED) !=
           __atomic_load_n(&board->answered, __ATOMIC_RELAXED);
}

int tt_foreign_pool_put_anchor(const struct tt_foreign_pool *pool, struct tt_block_sink *sink) {
    char boot_id[sizeof pool->info.boot_id];
    if (tt_file_read_text("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id) <= 0 ||
        strncmp(boot_id, pool->info.boot_id, sizeof boot_id) != 0)
        return 0;
    struct tt_anchor anchor = tt_clock_anchor_of(!(pool->info.flags & TT_PROCESS_FALLBACK_CLOCK));
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_CATALOG, pool->id);
    memcpy(tt_block_add_record(&block, TT_RECORD_ANCHOR, tt_words_for(sizeof anchor)), &anchor,
           sizeof anchor);
    return sink->put(sink, &block);
}

void tt_foreign_pool_close(struct tt_foreign_pool *pool) {
    tt_drain_free(&pool->drain);
    if (pool->file >= 0) {
        tt_mapping_close(&pool->mapping);
        close(pool->file);
    }
    free(pool);
}

int tt_foreign_pools_add(tt_foreign_pools *pools, struct tt_foreign_pool *pool, uint64_t address) {
    if (!tt_array_reserve(pools, pools->count + 1)) {
        tt_foreign_pool_close(pool);
        return -ENOMEM;
    }
    pool->address = address;
    pools->items[pools->count++] = pool;
    return 0;
}

void tt_foreign_pools_close(tt_foreign_pools *pools) {
    for (size_t i = 0; i < pools->count; i++)
        tt_foreign_pool_close(pools->items[i]);
    free(pools->items);
}
