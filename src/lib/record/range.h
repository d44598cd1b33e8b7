/* A mapping that grows in place, and reserves nothing beforehand. mlockall() fails if a process's address
 * space is larger than RLIMIT_MEMLOCK, even where it has no access, and makes all that is writable resident.
 * So a range starts far below the kernel's own placements, where nothing else is likely to come. Safe in a
 * signal handler.
 */
#ifndef TT_RECORD_RANGE_H
#define TT_RECORD_RANGE_H

#include <stdbool.h>
#include <stddef.h>

struct tt_range {
    char *start;
    size_t size; /* what is mapped: whole pages */
};

/* Maps `first` bytes of a file, or with `fd` -1 of zeroed private memory, with room to grow to `most`. Where
 * no such place can be had, as under ThreadSanitizer, it maps `most` at once. Returns 0 or -errno. */
int tt_range_map(struct tt_range *range, int fd, size_t first, size_t most);

/* Makes the size at least `size`, which is at most `most`. It needs no descriptor. One caller at a time. */
bool tt_range_grow(struct tt_range *range, size_t size);

/* A forked child finds zeros in these private pages, whether or not fork handlers ran. Linux before 4.14
 * leaves them as they are. */
void tt_range_wipe_on_fork(void *start, size_t size);

void tt_range_unmap(struct tt_range range);

#endif
