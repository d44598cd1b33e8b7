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
    size_t most;
};

/* Maps two ranges whose `size` and `most` are set, side by side so that they share page tables. The second is
 * of `fd`, unless that is -1; the rest is zeroed private memory. Where they can have no room to grow, as
 * under ThreadSanitizer, they are mapped at their `most`. Returns 0 or -errno. */
int tt_range_map_pair(struct tt_range *first, struct tt_range *second, int fd);

/* Makes the size at least `size`, which is at most `most`. It needs no descriptor. One caller at a time. */
bool tt_range_grow(struct tt_range *range, size_t size);

/* A forked child finds zeros in these private pages, whether or not fork handlers ran. Linux before 4.14
 * leaves them as they are. */
void tt_range_wipe_on_fork(void *start, size_t size);

void tt_range_unmap(struct tt_range range);

#endif
