#include "record/range.h"

#include <errno.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/assert.h"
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

/* With a `place`, it returns -EEXIST if that is taken. */
static int map_one(struct tt_range *range, char *place, int fd) {
    range->size = whole_pages(range->size);
    range->start = mmap(place, range->size, PROT_READ | PROT_WRITE,
                        fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, fd, 0);
    if (range->start == MAP_FAILED)
        return -errno;
    if (!place || range->start == place)
        return 0;
    tt_range_unmap(*range);
    return -EEXIST;
}

/* One page more keeps the kernel from joining the two. */
static size_t distance_past(const struct tt_range *first) {
    return whole_pages(first->most) + (size_t)getpagesize();
}

static int map_both(struct tt_range *first, struct tt_range *second, char *place, int fd) {
    int status = map_one(first, place, -1);
    if (!status && (status = map_one(second, place ? place + distance_past(first) : NULL, fd)))
        tt_range_unmap(*first);
    return status;
}

/* The places follow from an address on the first stack. So they are as random as that is, and all copies of
 * the library in a process agree on them: one that is taken has a mapping at its start. */
int tt_range_map_pair(struct tt_range *first, struct tt_range *second, int fd) {
    uintptr_t top = getauxval(AT_RANDOM) & -(uintptr_t)PLACE_ALIGNMENT;
    uintptr_t room = top / PLACES_IN_ADDRESS_SPACE & -(uintptr_t)PLACE_ALIGNMENT;
    bool fits = distance_past(first) + second->most <= room;
    for (unsigned i = 1; fits && i <= PLACES; i++) {
        int status = map_both(first, second, (char *)(top - (PLACES + i) * room), fd);
        if (status != -EEXIST)
            return status;
    }
    first->size = first->most;
    second->size = second->most;
    return map_both(first, second, NULL, fd);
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
    TT_ASSERT(size <= range->most);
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
