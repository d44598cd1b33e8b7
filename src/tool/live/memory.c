#include "live/memory.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/module.h"

static int compare_with_region(const void *key, const void *item) {
    uint64_t address = *(const uint64_t *)key;
    const struct tt_region *region = item;
    return address < region->start ? -1 : address >= region->end;
}

struct tt_region *tt_memory_region(const struct tt_memory *memory, uint64_t address) {
    return memory->regions.count ? bsearch(&address, memory->regions.items, memory->regions.count,
                                           sizeof *memory->regions.items, compare_with_region)
                                 : NULL;
}

/* The kernel splits a mapping wherever a property changes, as munlock() does to a pool that grows. */
uint64_t tt_memory_extent(const struct tt_memory *memory, uint64_t address) {
    uint64_t end = address;
    for (const struct tt_region *region;
         (region = tt_memory_region(memory, end)) && region->start + region->size > end;)
        end = region->start + region->size;
    return end - address;
}

bool tt_memory_read(const struct tt_memory *memory, uint64_t address, void *bytes, size_t size) {
    uint64_t offset = address;
    if (memory->is_dump) {
        const struct tt_region *region = tt_memory_region(memory, address);
        if (!region || size > region->size || address - region->start > region->size - size)
            return false;
        offset = region->offset + (address - region->start);
    }
    /* A system call is no barrier on aarch64. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return pread(memory->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Where nothing is mapped a read fails, but an address space that is gone reads as an empty file. */
bool tt_memory_is_gone(const struct tt_memory *memory) {
    char byte;
    return !memory->is_dump && pread(memory->fd, &byte, 1, 0) == 0;
}

/* Linkers put notes in a module's first page, so that core dumps have its build id. */
bool tt_memory_holds_library(const struct tt_memory *memory) {
    char page[4096];
    for (size_t i = 0; i < memory->regions.count; i++)
        if (memory->regions.items[i].kind == TT_REGION_MODULE &&
            tt_memory_read(memory, memory->regions.items[i].start, page, sizeof page) &&
            tt_module_has_note(page, sizeof page))
            return true;
    return false;
}

void tt_memory_forget_regions(struct tt_memory *memory) {
    for (size_t i = 0; i < memory->regions.count; i++)
        free(memory->regions.items[i].path);
    memory->regions.count = 0;
}

void tt_memory_close(struct tt_memory *memory) {
    tt_memory_forget_regions(memory);
    free(memory->regions.items);
    if (memory->fd >= 0)
        close(memory->fd);
}
