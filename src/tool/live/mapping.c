#include "live/mapping.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static struct tt_mapping *volatile guarded;
static uintptr_t page_size;

static size_t size_of(const struct tt_mapping *mapping) {
    return (size_t)mapping->capacity * TT_BLOCK_SIZE;
}

static void on_bus_error(int number, siginfo_t *info, void *context) {
    struct tt_mapping *mapping = guarded;
    char *address = info->si_addr;
    (void)context;
    if (mapping && (uintptr_t)address - (uintptr_t)mapping->pool < size_of(mapping) &&
        mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        mapping->is_cut = true;
    else
        signal(number, SIG_DFL);
}

int tt_mapping_open(struct tt_mapping *mapping, int fd, uint64_t blocks) {
    *mapping = (struct tt_mapping){.capacity = blocks < UINT32_MAX ? (uint32_t)blocks : UINT32_MAX};
    void *pool = mmap(NULL, size_of(mapping), PROT_READ, MAP_SHARED, fd, 0);
    if (pool == MAP_FAILED)
        return -errno;
    mapping->pool = pool;
    page_size = sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, NULL);
    return 0;
}

void tt_mapping_guard(struct tt_mapping *mapping) {
    guarded = mapping;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

void tt_mapping_close(struct tt_mapping *mapping) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    guarded = NULL;
    munmap((void *)mapping->pool, size_of(mapping));
    mapping->pool = NULL;
}
