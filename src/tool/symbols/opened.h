/* What the files of this folder share: the inside of an open binary. */
#ifndef TT_SYMBOLS_OPENED_H
#define TT_SYMBOLS_OPENED_H

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include "base/map.h"
#include "symbols/binary.h"
#include "symbols/extents.h"

enum { TT_MOST_INLINED = 64 };

/* A compilation unit. */
struct tt_unit {
    Dwarf_Die lines, scopes; /* they differ if the unit is split */
    bool has_listed_functions;
    tt_extents functions;
};

struct tt_binary {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    char *path;
    const char *name; /* the last part of the path */
    bool is_system, has_changed;
    int fd;
    struct stat when_opened;
    tt_extents segments; /* of code, by offset in the file; `what` is the address */

    bool has_listed_symbols, has_listed_units;
    tt_extents code_symbols, data_symbols, unit_extents;
    TT_ARRAY(struct tt_unit) units;
    Dwarf_Addr debug_bias;

    struct tt_map rule_places; /* address -> place in `rules` + 1 */
    TT_ARRAY(struct tt_unwind_rule *) rules;

    /* The last answer. */
    struct tt_named_frame frames[TT_MOST_INLINED];
    char *texts[TT_MOST_INLINED];
};

#endif
