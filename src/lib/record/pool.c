#include "record/pool.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/assert.h"
#include "base/compat.h"
#include "base/pages.h"

enum { PROCESS_BLOCK = 1, FIXED_BLOCKS = 2, SMALLEST_POOL = 8 };

static size_t bytes_of(uint32_t blocks) {
    return (size_t)blocks * TT_BLOCK_SIZE;
}

static size_t private_size(uint32_t capacity) {
    return sizeof(struct tt_pool) + (size_t)capacity * (sizeof(struct tt_link) + 2 * sizeof(uint32_t));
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

/* Takes up to `count` from a budget, but leaves `reserve`. */
static uint32_t draw(uint32_t *budget, uint32_t count, uint32_t reserve) {
    uint32_t left = __atomic_load_n(budget, __ATOMIC_RELAXED), drawn;
    do {
        uint32_t available = left > reserve ? left - reserve : 0;
        drawn = available < count ? available : count;
    } while (drawn && !__atomic_compare_exchange_n(budget, &left, left - drawn, true, __ATOMIC_RELAXED,
                                                   __ATOMIC_RELAXED));
    return drawn;
}

/* The budgets add up to the capacity, so a caller that has drawn `count` cannot run off the end. Blocks are
 * backed before they are claimed: a hole below `blocks_in_use` would be SIGBUS for whoever reads the pool. */
static uint32_t take_untouched(struct tt_pool *pool, uint32_t count) {
    uint32_t first = __atomic_load_n(&pool->untouched, __ATOMIC_RELAXED), end;
    do {
        end = first + count;
        TT_ASSERT(end <= pool->capacity);
        if (!fault_in(pool, first, count))
            return 0;
    } while (!__atomic_compare_exchange_n(&pool->untouched, &first, end, false, __ATOMIC_ACQ_REL,
                                          __ATOMIC_RELAXED));
    uint32_t *in_use = &((struct tt_file_header *)pool->blocks)->blocks_in_use;
    uint32_t known = __atomic_load_n(in_use, __ATOMIC_RELAXED);
    while (known < end &&
           !__atomic_compare_exchange_n(in_use, &known, end, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return first;
}

static uint32_t reserve_of(const struct tt_pool *pool, bool is_first) {
    return is_first ? 0 : pool->ring_share / 16;
}

bool tt_pool_has_blocks(const struct tt_pool *pool, bool is_first) {
    return __atomic_load_n(&pool->ring_left, __ATOMIC_RELAXED) > reserve_of(pool, is_first) ||
           !tt_queue_is_empty(&pool->unused) || !tt_queue_is_empty(&pool->retired);
}

static void push(struct tt_pool *pool, uint32_t *list, uint32_t block) {
    pool->links[block].next = *list;
    *list = block;
}

static uint32_t take_queued(struct tt_pool *pool, struct tt_queue *queue, uint32_t count, uint32_t *list) {
    uint32_t taken = 0, rest = *list;
    for (uint32_t block; taken < count && (block = tt_queue_take(queue)); taken++) {
        TT_ASSERT(block >= FIXED_BLOCKS && block < pool->capacity);
        pool->links[block].next = rest;
        *list = block;
        list = &pool->links[block].next;
    }
    return taken;
}

uint32_t tt_pool_take(struct tt_pool *pool, uint32_t count, bool is_first, uint32_t *list) {
    uint32_t taken = take_queued(pool, &pool->unused, count, list);
    uint32_t fresh = draw(&pool->ring_left, count - taken, reserve_of(pool, is_first));
    uint32_t first = fresh ? take_untouched(pool, fresh) : 0;
    if (fresh && !first) {
        /* Trying again at every block would cost each thread a failed system call. Where a large step has
         * failed there may still be room for new threads' first blocks. */
        draw(&pool->ring_left, UINT32_MAX, reserve_of(pool, is_first));
        tt_pool_flag(pool, TT_PROCESS_NO_SPACE);
        fresh = 0;
    }
    taken += fresh;
    while (fresh--)
        push(pool, list, first + fresh);
    if (!taken && (taken = take_queued(pool, &pool->retired, count, list)))
        tt_pool_flag(pool, TT_PROCESS_REUSED_BLOCKS);
    return taken;
}

uint32_t tt_pool_take_catalog(struct tt_pool *pool) {
    if (!draw(&pool->catalog_left, 1, 0))
        return 0;
    uint32_t block = take_untouched(pool, 1);
    if (!block) {
        __atomic_store_n(&pool->catalog_left, 0, __ATOMIC_RELAXED);
        tt_pool_flag(pool, TT_PROCESS_NO_SPACE);
    }
    return block;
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
    struct tt_pool *pool = tt_map_pages(private_size(capacity));
    if (!pool)
        return -ENOMEM;
    pool->blocks = mmap(NULL, bytes_of(capacity), PROT_READ | PROT_WRITE,
                        fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, fd, 0);
    if (pool->blocks == MAP_FAILED) {
        int status = -errno;
        munmap(pool, private_size(capacity));
        return status;
    }
    /* A huge page would make some event pay for clearing 2 MiB. */
    madvise(pool->blocks, bytes_of(capacity), MADV_NOHUGEPAGE);
    pool->capacity = capacity;
    pool->is_file = fd >= 0;
    pool->links = (struct tt_link *)(pool + 1);
    pool->unused = (struct tt_queue){.slots = (uint32_t *)(pool->links + capacity), .capacity = capacity};
    pool->retired = (struct tt_queue){.slots = pool->unused.slots + capacity, .capacity = capacity};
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
    munmap(pool->blocks, bytes_of(pool->capacity));
    munmap(pool, private_size(pool->capacity));
}

void tt_pool_disconnect(struct tt_pool *pool) {
    /* Shared, though with nobody, so that `ulimit -d` counts it no more than it did the file. */
    if (pool->is_file)
        (void)!mmap(pool->blocks, bytes_of(pool->capacity), PROT_READ | PROT_WRITE,
                    MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}
