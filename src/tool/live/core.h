/* The pools in a core dump, from the kernel or from gcore. It needs no binary, and trusts nothing in the
 * file. A dump leaves shared files out, so a live file is read from its path, if it is still there. */
#ifndef TT_LIVE_CORE_H
#define TT_LIVE_CORE_H

#include "live/elf_core.h"
#include "live/pools.h"

struct tt_core {
    struct tt_memory memory;
    struct tt_core_facts facts;
    tt_foreign_pools pools; /* the `address` of each is the start of a region */
    const char *lost_file;  /* the path of a live file that could not be read, or NULL */
};

/* Takes the descriptor. Returns 0, even if it finds no pool, or -errno with the message set. Close it either
 * way, and do not move it meanwhile. */
int tt_core_open(struct tt_core *core, int fd, const char *name);

void tt_core_close(struct tt_core *core);

#endif
