/* Blocks as a source of events: a saved file, a live file, or this process's own pool. */
#ifndef TT_TTRACE_TTRACE_H
#define TT_TTRACE_TTRACE_H

#include "format/block.h"
#include "read/trace.h"

bool tt_ttrace_is_one(const void *start, size_t size);

/* Takes the descriptor, which must be seekable, even on failure. What is damaged or missing becomes a note.
 * For the command only: it handles SIGBUS while it copies a live file. */
int tt_ttrace_add_file(struct tt_trace *trace, int fd, const char *name);

/* Keeps a copy of every block that `produce` hands to the sink. */
int tt_ttrace_add_blocks(struct tt_trace *trace, int (*produce)(void *context, struct tt_block_sink *sink),
                         void *context, const char *name);

#endif
