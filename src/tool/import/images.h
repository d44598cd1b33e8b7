/* Adds the image of a process to an index: a running one, or its core dump. The caller updates the index.
 * Calls that fail return -errno with the message set: -ENODATA if the process has recorded nothing. */
#ifndef TT_IMPORT_IMAGES_H
#define TT_IMPORT_IMAGES_H

#include "live/attach.h"
#include "live/core.h"
#include "ttrace/index.h"

int tt_import_add_attachment(struct tt_index *index, struct tt_attachment *attachment);

/* For a core in which no pool was found, gives the reason. */
int tt_import_check_core(const struct tt_core *core, const char *name);
int tt_import_add_core(struct tt_index *index, struct tt_core *core, const char *name);

#endif
