/* What a process's catalog says of the functions that hooks recorded: their modules, locations and names, and
 * which were muted. Records may come in any order and any number of times, so a function waits until the
 * process is settled, and only then gets its site in the trace.
 *
 * Its name is the one in the catalog; else what the trace's `name_code` finds; else "module+0xADDRESS". */
#ifndef TT_TTRACE_FUNCTIONS_H
#define TT_TTRACE_FUNCTIONS_H

#include "base/map.h"
#include "format/code.h"
#include "read/source.h"

struct tt_listed_module {
    struct tt_module_record record;
    const char *path;
};

/* Zeroed, they are empty. */
struct tt_function_tables {
    TT_ARRAY(struct tt_function_site_record) waiting;
    TT_ARRAY(struct tt_muted_record) waiting_muted;
    TT_ARRAY(struct tt_listed_module) modules;
    TT_ARRAY(struct tt_named_frame) names;
    struct tt_map module_places; /* number -> place + 1 */
    struct tt_map name_places;   /* location -> place + 1 */
    struct tt_map sites;         /* location -> the index of its site + 1 */
};

/* Returns 1 if the record is one of theirs, 0 if not, or -ENOMEM. */
int tt_function_tables_read(struct tt_function_tables *tables, struct tt_trace *trace,
                            const struct tt_record *record);

/* Takes one waiting site, and gives its number and the site of its events. Returns 1, 0 if none is left, or
 * -ENOMEM. */
int tt_function_tables_take(struct tt_function_tables *tables, struct tt_trace *trace, uint32_t *number,
                            const struct tt_site **site);

/* Adds the muted functions to the trace's list. Returns 0 or -ENOMEM. */
int tt_function_tables_settle_muted(struct tt_function_tables *tables, struct tt_trace *trace,
                                    const struct tt_process *process);

/* Writes a location as "server+0x11c0". */
void tt_function_tables_spell(const struct tt_function_tables *tables, uint64_t location, char *text,
                              size_t size);

void tt_function_tables_free(struct tt_function_tables *tables);

/* A message that is just this text. NULL when memory runs out. */
struct tt_message *tt_function_message(const char *name, size_t length);

#endif
