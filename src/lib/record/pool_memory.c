/* Makes a pool, maps and backs its blocks as they are needed, and lets go of it. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/signals.h"
#include "record/pool.h"

enum { PROCESS_BLOCK = 1, FIXED_BLOCKS = 2, SMALLEST_POOL = 8, SMALLEST_STEP = 64 };

static size_t bytes_of(uint32_t blocks) {
    return (size_t)blocks * TT_BLOCK_SIZE;
}

static size_t private_size(uint32_t blocks) {
    return (size_t)getpagesize() + sizeof(struct tt_pool) + (size_t)blocks * sizeof(struct tt_link);
}

static bool map_up_to(struct tt_pool *pool, uint32_t end) {
    if (!tt_range_grow(&pool->private_range, private_size(end)) ||
        !tt_range_grow(&pool->block_range, bytes_of(end)))
        return false;
    /* Pairs with the acquire in have_mapped(). */
    __atomic_store_n(&pool->mapped, end, __ATOMIC_RELEASE);
    return true;
}

/* Maps the blocks before `end` and their links, with some to spare if there is room. */
static bool have_mapped(struct tt_pool *pool, uint32_t end) {
    if (end <= __atomic_load_n(&pool->mapped, __ATOMIC_ACQUIRE))
        return true;
    sigset_t signals;
    uint32_t ample = end + end / 8 + SMALLEST_STEP;
    ample = ample < pool->capacity ? ample : pool->capacity;
    tt_signals_block(&signals);
    tt_lock_take(&pool->lock);
    bool is_mapped =
        end <= pool->mapped || (!pool->is_disconnected && (map_up_to(pool, ample) || map_up_to(pool, end)));
    tt_lock_release(&pool->lock);
    tt_signals_restore(&signals);
    return is_mapped;
}

/* Has the kernel add 0 to the word: FUTEX_WAKE_OP_PRIVATE with FUTEX_OP_ADD. musl has no header for them. */
static bool touch_in_kernel(uint32_t *word) {
    const int wake_op = 128 | 5, add_zero = 1 << 28;
    uint32_t unwatched = 0;
    return syscall(SYS_futex, &unwatched, wake_op, 0, 0L, word, add_zero) >= 0 || errno != EFAULT;
}

/* Touching a page that a full file system cannot back raises SIGBUS, but a system call that touches it only
 * fails. Unlike fallocate, this needs no descriptor, which the program might close. It changes no byte, since
 * another thread may have taken the blocks meanwhile. */
static bool fault_in(const struct tt_pool *pool, uint32_t first, uint32_t count) {
    struct tt_block *blocks = pool->blocks + first;
    if (pool->is_file || count > 1) {
        if (madvise(blocks, bytes_of(count), MADV_POPULATE_WRITE) == 0)
            return true;
        if (errno == EFAULT || errno == ENOMEM)
            return false;
    }
    /* Linux before 5.14, or pages larger than a block. */
    for (uint32_t i = 0; i < count; i++) {
        if (pool->is_file && !touch_in_kernel(&blocks[i].checksum))
            return false;
        __atomic_store_n(&blocks[i].checksum, 0, __ATOMIC_RELAXED); /* only saved files have one */
    }
    return true;
}

bool tt_pool_back(struct tt_pool *pool, uint32_t first, uint32_t count) {
    return have_mapped(pool, first + count) && fault_in(pool, first, count);
}

static uint64_t within_limit(uint64_t blocks, int resource, unsigned share) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) || limit.rlim_cur / share / TT_BLOCK_SIZE >= blocks)
        return blocks;
    return limit.rlim_cur / share / TT_BLOCK_SIZE;
}

static int map_pool(struct tt_pool **result, int fd, uint32_t capacity) {
    if (fd >= 0 && ftruncate(fd, (off_t)bytes_of(capacity)))
        return -errno;
    uint32_t mapped = capacity < SMALLEST_STEP ? capacity : SMALLEST_STEP;
    struct tt_range private_range = {.size = private_size(mapped), .most = private_size(capacity)};
    struct tt_range block_range = {.size = bytes_of(mapped), .most = bytes_of(capacity)};
    int status = tt_range_map_pair(&private_range, &block_range, fd);
    if (status)
        return status;
    /* A huge page would make some event pay for clearing 2 MiB. */
    madvise(block_range.start, block_range.size, MADV_NOHUGEPAGE);
    /* A child has no use for the blocks, so the parent need not copy them on write. And if no fork handler
     * ran, a zeroed block sends the child's first event down the general path. */
    if (fd < 0)
        tt_range_wipe_on_fork(block_range.start, block_range.size);
    tt_range_wipe_on_fork(private_range.start, (size_t)getpagesize());
    struct tt_pool *pool = (struct tt_pool *)(private_range.start + getpagesize());
    *pool = (struct tt_pool){.blocks = (struct tt_block *)block_range.start,
                             .capacity = capacity,
                             .is_file = fd >= 0,
                             .links = (struct tt_link *)(pool + 1),
                             .claim = (struct tt_pool_claim *)private_range.start,
                             .block_range = block_range,
                             .private_range = private_range,
                             .mapped = mapped};
    pool->claim->is_ours = true;
    *result = pool;
    return 0;
}

/* Tells this run of this process from every other whose blocks may end up in the same file. */
static uint64_t unique_id(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) ^ (uint64_t)getpid() << 40) |
           UINT64_C(1) << 63;
}

int tt_pool_create(struct tt_pool **result, int fd, uint64_t ring_bytes) {
    uint64_t rings = ring_bytes / TT_BLOCK_SIZE, wanted = FIXED_BLOCKS + TT_POOL_CATALOG_BLOCKS + rings;
    /* Under a limit, most of the address space is left to the program. */
    uint64_t capacity = within_limit(wanted, RLIMIT_AS, 8);
    capacity = fd >= 0 ? within_limit(capacity, RLIMIT_FSIZE, 1) : within_limit(capacity, RLIMIT_DATA, 8);
    struct tt_pool *pool = NULL;
    int status = fd >= 0 ? -EFBIG : -ENOMEM;
    for (; capacity >= SMALLEST_POOL; capacity /= 4) {
        status = map_pool(&pool, fd, (uint32_t)capacity);
        bool smaller_may_fit = status == -ENOMEM || status == -EAGAIN;
        if (!smaller_may_fit)
            break;
    }
    if (!pool)
        return status;
    if (!fault_in(pool, 0, FIXED_BLOCKS)) {
        tt_pool_destroy(pool);
        return fd >= 0 ? -ENOSPC : -ENOMEM;
    }
    pool->id = unique_id();
    pool->untouched = FIXED_BLOCKS;
    pool->info = (struct tt_process_info *)pool->blocks[PROCESS_BLOCK].words;
    uint32_t most_rings = pool->capacity - FIXED_BLOCKS - (capacity < wanted ? pool->capacity / 8 : 0);
    pool->ring_left = pool->ring_share = rings < most_rings ? (uint32_t)rings : most_rings;
    pool->catalog_left = pool->capacity - FIXED_BLOCKS - pool->ring_share;
    if (pool->ring_share < rings)
        tt_pool_flag(pool, TT_PROCESS_NO_SPACE);
    *result = pool;
    return 0;
}

void tt_pool_publish(struct tt_pool *pool) {
    struct tt_block *process = &pool->blocks[PROCESS_BLOCK];
    tt_block_start(process, TT_BLOCK_PROCESS, pool->id);
    process->used = tt_words_for(sizeof *pool->info);
    struct tt_file_header *header = (struct tt_file_header *)pool->blocks;
    header->version = TT_FORMAT_VERSION;
    header->state = TT_FILE_LIVE;
    header->blocks_in_use = pool->untouched;
    /* Pairs with the acquire of whoever maps the file: with the magic, all of the above is there. */
    __atomic_store_n(&header->magic, TT_MAGIC, __ATOMIC_RELEASE);
}

void tt_pool_destroy(struct tt_pool *pool) {
    tt_range_unmap(pool->block_range);
    tt_range_unmap(pool->private_range);
}

void tt_pool_disconnect(struct tt_pool *pool) {
    pool->is_disconnected = true;
    /* Another thread of the parent may have been changing these. */
    pool->lock = (struct tt_lock){0};
    pool->unused.first = pool->retired.first = 0;
    /* Shared, though with nobody, so that `ulimit -d` counts it no more than it did the file. */
    if (pool->is_file)
        (void)!mmap(pool->blocks, pool->block_range.size, PROT_READ | PROT_WRITE,
                    MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}
