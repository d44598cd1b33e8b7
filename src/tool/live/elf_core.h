/* The layout of an ELF core file: which addresses it has, and which files they were mapped from. */
#ifndef TT_LIVE_ELF_CORE_H
#define TT_LIVE_ELF_CORE_H

#include "live/memory.h"

struct tt_core_facts {
    uint32_t pid; /* or 0. The kernel gives it in the process's pid namespace, and gcore in its own */
    bool is_cut;  /* the file ends before some of what it lists */
};

/* From the first bytes of a file. */
bool tt_elf_is_core(const void *head, size_t size);

/* Fills in the regions of a memory whose descriptor is a core file. Returns 0, or -errno with the message
 * set. */
int tt_elf_core_list_regions(struct tt_memory *memory, struct tt_core_facts *facts, const char *name);

#endif
