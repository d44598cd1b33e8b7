/* Blocks as a source of events. Stores give blocks to an index, and each cursor merges them for itself. */
#ifndef TT_TTRACE_SOURCE_H
#define TT_TTRACE_SOURCE_H

#include "format/block.h"
#include "ttrace/index.h"

/* Adds a source with an empty index, which belongs to the trace. Returns NULL when memory runs out. */
struct tt_index *tt_ttrace_add_index(struct tt_trace *trace);

typedef int tt_block_producer(void *context, struct tt_block_sink *sink);

/* Adds a store with a copy of every block that `produce` hands to the sink. The caller updates the index. */
int tt_ttrace_copy_to_index(struct tt_index *index, tt_block_producer *produce, void *context,
                            const char *name);

/* Adds a source with only that store, ready to be read. */
int tt_ttrace_add_blocks(struct tt_trace *trace, tt_block_producer *produce, void *context, const char *name);

#endif
