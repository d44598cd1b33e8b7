/* Homa's dump through the kernel's log, which has the newest event first. */
#ifndef TT_IMPORT_DUMP_H
#define TT_IMPORT_DUMP_H

#include "import/backwards.h"

/* Call it after the dump's header. It makes `backwards` give the dump's lines, unless they are oldest first
 * already. Returns 0, or -errno with the message set. */
int tt_dump_start(struct tt_backwards *backwards, struct tt_lines *lines);

/* Whether the line is the kernel's or journald's admission that it lost some of the log. */
bool tt_dump_tells_of_loss(struct tt_slice line);

#endif
