/* The executable and the shared objects that a trace refers to. Each gets a number, which lasts for the
 * process and its children. One that is loaded again at the same address keeps its number; any other module
 * that takes its addresses gets a new one. Nothing is ever freed, so the pointers stay valid. */
#ifndef TT_RECORD_LOADED_H
#define TT_RECORD_LOADED_H

#include "format/code.h"
#include "record/pool.h"

struct tt_loaded_module {
    struct tt_loaded_module *older;
    uintptr_t code_start, code_end; /* of its executable segments together */
    uintptr_t unwind_index;         /* its .eh_frame_hdr, or 0 */
    uint64_t described_in;          /* the id of the last pool that got its record; atomic */
    uint32_t *slots;                /* for traced.h, if it has hooks */
    uintptr_t slot_mask;
    const char *loader_name;
    size_t record_size;
    struct tt_module_record record;
    char path[]; /* follows the record, as in the catalog */
};

/* The module that holds the address now, be it of code or of data. NULL if there is none, or no memory.
 * It takes the loader's lock for its list of modules, but calls no malloc and keeps errno. */
struct tt_loaded_module *tt_loaded_find(uintptr_t address);

/* The same for one module that the caller has found, with no lock. It may change errno. */
struct dl_phdr_info;
struct tt_loaded_module *tt_loaded_from(const struct dl_phdr_info *info, uintptr_t address);

/* Puts the module in the catalog, if it is not there. Returns false if there is no room. Safe in a signal
 * handler. */
bool tt_loaded_describe(struct tt_pool *pool, struct tt_loaded_module *module);

/* For a forked child's pool: describes the modules that the parent had described. */
void tt_loaded_inherit(struct tt_pool *pool);

#endif
