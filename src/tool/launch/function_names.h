/* Names the functions that one process's hooks recorded, so that its trace needs no binary later. */
#ifndef TT_LAUNCH_FUNCTION_NAMES_H
#define TT_LAUNCH_FUNCTION_NAMES_H

#include "base/map.h"
#include "format/code.h"
#include "launch/result.h"

struct tt_seen_module {
    struct tt_module_record record;
    char *path;
    bool has_failed;
};

/* Zeroed, it has seen nothing. */
struct tt_function_names {
    TT_ARRAY(struct tt_seen_module) modules;
    TT_ARRAY(uint64_t) locations; /* that are not yet named */
    struct tt_map module_places;  /* number -> place + 1 */
    struct tt_map seen;           /* location -> 1 */
};

/* Takes each of the process's catalog blocks. It opens the binaries at once, before they can be replaced, but
 * leaves reading them for later, since a stream must not fall behind. What memory does not allow is named
 * when the trace is read. */
void tt_function_names_see(struct tt_function_names *names, const struct tt_block *catalog);

void tt_function_names_write(struct tt_function_names *names, struct tt_result *result, uint64_t process);
void tt_function_names_free(struct tt_function_names *names);

#endif
