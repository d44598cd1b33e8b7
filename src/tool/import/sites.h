/* The sites of a text trace: one for each message, with its numbers masked. */
#ifndef TT_IMPORT_SITES_H
#define TT_IMPORT_SITES_H

#include "import/slice.h"
#include "read/source.h"

/* Past either limit, new messages share one site, so that memory does not grow with the lines. */
enum { TT_SITES_LIMIT = 100000, TT_SITES_BYTE_LIMIT = 32 << 20 };

/* Set the first two, and zero the rest. */
struct tt_sites {
    struct tt_trace *trace;
    const char *file_name;
    struct tt_intern masks;
    TT_ARRAY(const struct tt_site *) by_mask;
    TT_ARRAY(char) scratch;
    size_t bytes;
    const struct tt_site *others;
};

/* Returns NULL when memory runs out. */
const struct tt_site *tt_sites_find(struct tt_sites *sites, struct tt_slice message);
void tt_sites_free(struct tt_sites *sites);

#endif
