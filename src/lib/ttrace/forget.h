/* Lets an index that is read as it grows keep to a bounded size. */
#ifndef TT_TTRACE_FORGET_H
#define TT_TTRACE_FORGET_H

#include "ttrace/index.h"

/* Drops the entries that have been read, but for the last of each ring, from which the next update goes on.
 * No block of theirs is fetched again, so the store may drop them too. The index must be up to date, with one
 * cursor, which is at its end and may only resume. Returns 0 or -ENOMEM. */
int tt_index_forget(struct tt_index *index);

#endif
