#include "ttrace/source.h"

#include <stdlib.h>

#include "base/error.h"
#include "ttrace/copies.h"
#include "ttrace/merge.h"

struct source {
    struct tt_source source;
    struct tt_index index;
    struct tt_built_in_sites sites; /* added for the first feed */
};

static int open_feed(struct tt_source *base, struct tt_feed **feed) {
    struct source *source = (struct source *)base;
    struct tt_trace *trace = source->index.descriptions.trace;
    if (!source->sites.end && tt_built_in_sites_add(trace, &source->sites))
        return -ENOMEM;
    if (trace->has_turns && !source->sites.turn && tt_built_in_sites_add_turn(trace, &source->sites))
        return -ENOMEM;
    return tt_merge_open(&source->index, &source->sites, feed);
}

static void close_source(struct tt_source *source) {
    tt_index_free(&((struct source *)source)->index);
    free(source);
}

struct tt_index *tt_ttrace_add_index(struct tt_trace *trace) {
    struct source *source = malloc(sizeof *source);
    if (!source) {
        (void)tt_error_no_memory();
        return NULL;
    }
    *source = (struct source){.source = {open_feed, close_source}, .index.descriptions.trace = trace};
    return tt_trace_add_source(trace, &source->source) ? NULL : &source->index;
}

int tt_ttrace_copy_to_index(struct tt_index *index, tt_block_producer *produce, void *context,
                            const char *name) {
    struct tt_copies *copies = tt_copies_create(index, name);
    int status = copies ? produce(context, &copies->sink) : -ENOMEM;
    return status ? status : tt_copies_add_to_index(copies);
}

int tt_ttrace_add_blocks(struct tt_trace *trace, tt_block_producer *produce, void *context,
                         const char *name) {
    struct tt_index *index = tt_ttrace_add_index(trace);
    int status = index ? tt_ttrace_copy_to_index(index, produce, context, name) : -ENOMEM;
    return status ? status : tt_index_update(index);
}
