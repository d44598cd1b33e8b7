/* The address space of another process, running or dumped, read through one descriptor. The process is never
 * stopped. The descriptor of a running one belongs to that address space, so after an exit or an exec it
 * reads nothing, whoever has the pid by then. */
#ifndef TT_LIVE_MEMORY_H
#define TT_LIVE_MEMORY_H

#include <stdint.h>

#include "base/array.h"

/* What a region may be the start of. */
enum tt_region_kind {
    TT_REGION_OTHER,
    TT_REGION_PRIVATE, /* writable, and of no file: a pool in memory */
    TT_REGION_SHARED,  /* writable, and the start of a file: a live file */
    TT_REGION_MODULE,  /* the start of a file that is not shared: a program or library */
};

struct tt_region {
    uint64_t start, end;
    uint64_t offset, size; /* of what the descriptor has of it, which in a dump may be less than all */
    enum tt_region_kind kind;
    uint64_t inode; /* or 0 if it is not known */
    char *path;     /* or NULL */
};

struct tt_memory {
    int fd; /* -1 if it could not be opened */
    bool is_dump;
    TT_ARRAY(struct tt_region) regions; /* by address */
};

/* The region that holds the address, or NULL. */
struct tt_region *tt_memory_region(const struct tt_memory *memory, uint64_t address);

/* How many bytes can be read from this address on, as of the list of regions. */
uint64_t tt_memory_extent(const struct tt_memory *memory, uint64_t address);

/* Returns whether it read them all. It is later than every earlier read, but keeps no order within itself. */
bool tt_memory_read(const struct tt_memory *memory, uint64_t address, void *bytes, size_t size);

/* Whether a running process has exited or called exec. */
bool tt_memory_is_gone(const struct tt_memory *memory);

/* Whether some module has the library's ELF note, which stripping leaves. */
bool tt_memory_holds_library(const struct tt_memory *memory);

void tt_memory_forget_regions(struct tt_memory *memory);
void tt_memory_close(struct tt_memory *memory);

#endif
