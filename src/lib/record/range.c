#include "record/range.h"

#include <errno.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compat.h"

enum {
    /* The places fill the second eighth of the address space from the top: 128 GiB each, with 47 bits. */
    PLACES = 128,
    PLACES_IN_ADDRESS_SPACE = 8 * PLACES,
    PLACE_ALIGNMENT = 2 << 20,
    /* Under mlockall(), a range counts against RLIMIT_MEMLOCK only up to this share of it. */
    LOCKED_DIVISOR = 8,
};

static size_t whole_pages(size_t size) {
    size_t page = (size_t)getpagesize();
    return (size + page - 1) / page * page;
}

static int map_near(struct tt_range *range, void *hint, size_t size, int fd) {
    size = whole_pages(size);
    void *start = mmap(hint, size, PROT_READ | PROT_WRITE,
                       fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, fd, 0);
    if (start == MAP_FAILED)
        return -errno;
    *range = (struct tt_range){start, size};
    return 0;
}

/* The places follow from an address on the first stack. So they are as random as that is, and all copies of
 * the library in a process agree on them: one that is taken has a mapping at its start. */
int tt_range_map(struct tt_range *range, int fd, size_t first, size_t most) {
    uintptr_t top = getauxval(AT_RANDOM) & -(uintptr_t)PLACE_ALIGNMENT;
    uintptr_t room = top / PLACES_IN_ADDRESS_SPACE & -(uintptr_t)PLACE_ALIGNMENT;
    for (unsigned i = 1; i <= PLACES && most <= room; i++) {
        char *place = (char *)(top - (PLACES + i) * room);
        int status = map_near(range, place, first, fd);
        if (status || range->start == place)
            return status;
        tt_range_unmap(*range);
    }
    return map_near(range, NULL, most, fd);
}

static bool may_stay_locked(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_MEMLOCK, &limit) || size <= limit.rlim_cur / LOCKED_DIVISOR;
}

/* New pages take the properties of the last one, which may be a mapping of its own by now. */
static bool extend(char *last_page, size_t page, size_t more) {
    return syscall(SYS_mremap, last_page, page, page + more, 0) != -1;
}

bool tt_range_grow(struct tt_range *range, size_t size) {
    size = whole_pages(size);
    if (size <= range->size)
        return true;
    size_t page = (size_t)getpagesize(), more = size - range->size;
    char *last_page = range->start + range->size - page;
    if (!may_stay_locked(size) || !extend(last_page, page, more)) {
        munlock(last_page, page);
        if (!extend(last_page, page, more))
            return false;
    }
    range->size = size;
    return true;
}

void tt_range_wipe_on_fork(void *start, size_t size) {
    madvise(start, size, MADV_WIPEONFORK);
}

void tt_range_unmap(struct tt_range range) {
    munmap(range.start, range.size);
}
