/* Which module holds an address. Nothing here takes the loader's lock: a caller may hold a lock that its
 * owner wants, or be the child of a fork that left it taken. Before glibc 2.35 there is no such way to ask,
 * and only the modules that were loaded at the start are known. */
#ifndef TT_WAITS_MODULES_H
#define TT_WAITS_MODULES_H

#include "record/pool.h"

/* Once, at load. */
void tt_modules_start(void);

/* The module's .eh_frame_hdr, and its name; or NULL. */
const uint8_t *tt_modules_unwind_index(uintptr_t address, const char **name);

/* Describes the module in the catalog, and returns the address's location (format/code.h), or 0. */
uint64_t tt_modules_locate(struct tt_pool *pool, uintptr_t address);

#endif
