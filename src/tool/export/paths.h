/* Stacks of names as one tree, in the form that folded stacks have them. Path 0 is the empty one, and every
 * other is a shorter one and a name. Calls that fail give 0, and set `status`. */
#ifndef TT_EXPORT_PATHS_H
#define TT_EXPORT_PATHS_H

#include "base/intern.h"
#include "base/map.h"
#include "base/output.h"

struct tt_path {
    uint32_t parent, name;
    uint32_t spans; /* how many of its names are those of spans */
};

struct tt_paths {
    TT_ARRAY(struct tt_path) all;
    struct tt_map children; /* parent and name -> path */
    struct tt_intern names; /* escaped; a name's number is its place, plus one */
    struct tt_output scratch;
    TT_ARRAY(uint32_t) reversed;
    int status; /* 0 or -ENOMEM */
};

/* Returns 0 or -ENOMEM. Close it either way. */
int tt_paths_open(struct tt_paths *paths);
void tt_paths_close(struct tt_paths *paths);

uint32_t tt_paths_name(struct tt_paths *paths, const char *text);
uint32_t tt_paths_extend(struct tt_paths *paths, uint32_t path, uint32_t name, bool is_span);

/* Writes ";outer;inner". */
void tt_paths_write(struct tt_paths *paths, uint32_t path, struct tt_output *output);

/* Writes one name as a frame of a folded stack, which its readers cannot take for anything else. */
void tt_folded_escape(struct tt_output *output, const char *text);

#endif
