/* Rows of cells as aligned text for people. Where they are too wide for a terminal, long texts lose their
 * middles and the least useful columns are left out, and a last line says so. */
#ifndef TT_BASE_ALIGNED_H
#define TT_BASE_ALIGNED_H

#include <stdbool.h>

#include "base/output.h"

/* A LEFT column may be shortened. A WHOLE one lines up as it does, and is shortened only as a last resort. */
enum tt_align { TT_ALIGN_LEFT, TT_ALIGN_RIGHT, TT_ALIGN_WHOLE };

struct tt_column {
    char *name;
    enum tt_align align;
    size_t width; /* of its widest cell */
    bool is_dropped;
};

struct tt_fitting {
    size_t room; /* the terminal's width, or 0 if nothing is to be cut */
    const char *const
        *spare; /* names of the columns to drop, the least useful first, up to a NULL; or NULL */
};

/* The cells lie from `cells` to `end`, row by row, each escaped and terminated. */
void tt_aligned_write(struct tt_output *output, struct tt_column *columns, size_t count, const char *cells,
                      const char *end, struct tt_fitting fitting);

#endif
