/* What a process's catalog says of its waits: their calls and stacks, their objects' names, and the threads
 * that they refer to. A record may come any number of times, and in any order. */
#ifndef TT_TTRACE_WAIT_TABLES_H
#define TT_TTRACE_WAIT_TABLES_H

#include "base/map.h"
#include "format/records.h"
#include "read/source.h"

struct tt_wait_site {
    const struct tt_site *site; /* named for the call; NULL until it is described */
    enum tt_wait_kind kind;
    uint32_t stack; /* its number, or 0 */
};

struct tt_wait_thread {
    uint32_t tid;
    const char *name;
};

/* Zeroed, they are empty. */
struct tt_wait_tables {
    TT_ARRAY(struct tt_wait_site) sites;
    struct tt_map site_places; /* number -> place + 1 */
    struct tt_map calls;       /* a name's index -> its tt_site */
    struct tt_map objects;     /* address -> name */
    TT_ARRAY(struct tt_wait_thread) threads;
    size_t threads_added; /* to the index */
};

/* Takes in a catalog's record if it is about waits. Returns 0 or -ENOMEM. */
int tt_wait_tables_read(struct tt_wait_tables *tables, struct tt_trace *trace,
                        const struct tt_record *record);

/* NULL if no such site is described. */
const struct tt_wait_site *tt_wait_tables_site(const struct tt_wait_tables *tables, uint32_t number);

void tt_wait_tables_free(struct tt_wait_tables *tables);

#endif
