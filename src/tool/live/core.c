#include "live/core.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "record/pool.h"

/* A process has a pool for each copy of the library, and the library has places for 128. */
enum { MOST_POOLS = 256 };

/* What the library's own record of a pool says. It starts a mapping too, and is in every dump. */
struct owner {
    uint64_t address, id;
};

typedef TT_ARRAY(struct owner) owners;

static int find_owners(const struct tt_memory *memory, owners *found) {
    for (size_t i = 0; i < memory->regions.count && found->count < MOST_POOLS; i++) {
        struct tt_pool pool;
        if (!tt_memory_read(memory, memory->regions.items[i].start, &pool, offsetof(struct tt_pool, links)))
            continue;
        uint64_t address = (uintptr_t)pool.blocks;
        if ((uintptr_t)pool.info != address + TT_POOL_PROCESS_BLOCK * TT_BLOCK_SIZE + TT_BLOCK_HEADER_SIZE)
            continue;
        if (!tt_array_push(found))
            return -ENOMEM;
        found->items[found->count - 1] = (struct owner){address, pool.id};
    }
    return 0;
}

static const struct owner *owner_of(const owners *known, uint64_t address) {
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].address == address)
            return &known->items[i];
    return NULL;
}

/* Where the library's record has been merged with another mapping or cut off, only the name tells. */
static bool may_be_live_file(const struct tt_region *region, const struct owner *owner) {
    const char *extension = strrchr(region->path, '.');
    return owner || (extension && strcmp(extension, ".ttrace") == 0);
}

/* Another run may have taken the name since, even with the same pid. */
static int open_live_file(struct tt_core *core, const struct tt_region *region, const struct owner *owner,
                          struct tt_foreign_pool **pool) {
    if (!may_be_live_file(region, owner))
        return -ENOENT;
    struct stat file;
    bool is_regular = stat(region->path, &file) == 0 && S_ISREG(file.st_mode);
    int fd = is_regular ? open(region->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    int status = fd < 0 ? -ENOENT : tt_foreign_pool_open_file(pool, fd, region->path);
    if (!status && (owner ? (*pool)->id != owner->id : (*pool)->info.pid != core->facts.pid)) {
        tt_foreign_pool_close(*pool);
        status = -ENOENT;
    }
    if (status == -ENOENT)
        core->lost_file = region->path;
    return status;
}

int tt_core_open(struct tt_core *core, int fd, const char *name) {
    *core = (struct tt_core){.memory = {.fd = fd, .is_dump = true}};
    owners known = {0};
    int status = tt_elf_core_list_regions(&core->memory, &core->facts, name);
    status = status ? status : find_owners(&core->memory, &known);
    for (size_t i = 0; !status && i < core->memory.regions.count; i++) {
        const struct tt_region *region = &core->memory.regions.items[i];
        struct tt_foreign_pool *pool = NULL;
        status = region->path ? open_live_file(core, region, owner_of(&known, region->start), &pool)
                              : tt_foreign_pool_open_memory(&pool, &core->memory, region->start, name);
        if (!status)
            status = tt_foreign_pools_add(&core->pools, pool, region->start);
        else if (status == -ENOENT)
            status = 0;
        if (core->pools.count > MOST_POOLS)
            status = tt_error(EFBIG, "%s holds more than %d traces", name, MOST_POOLS);
    }
    free(known.items);
    return status;
}

void tt_core_close(struct tt_core *core) {
    tt_foreign_pools_close(&core->pools);
    tt_memory_close(&core->memory);
}
