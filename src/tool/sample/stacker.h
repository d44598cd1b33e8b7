/* From the kernel's records to samples whose stacks have numbers, and to the catalog that names those stacks
 * and their threads. An address is named once; after that a frame costs three look-ups. */
#ifndef TT_SAMPLE_STACKER_H
#define TT_SAMPLE_STACKER_H

#include "sample/spaces.h"
#include "write/stack_writer.h"

struct tt_taken_sample {
    uint64_t time_ns;
    uint32_t pid, tid, stack;
};

typedef TT_ARRAY(struct tt_taken_sample) tt_taken_samples;

/* Start a catalog in a zeroed one. */
struct tt_stacker {
    struct tt_stack_writer catalog;
    tt_taken_samples samples; /* the caller empties it */
    uint64_t cut_stacks;      /* that went on beyond the kernel's copy */
    uint64_t dropped;         /* for lack of memory */

    struct tt_spaces spaces;
    TT_ARRAY(struct tt_frame_record) frames; /* of the addresses that have been named, with no callers */
    struct tt_intern names;                  /* of threads */
    struct tt_map thread_names; /* tid -> its name's number + 1, and above that the catalog that has it */
    uint32_t catalogs;          /* so far */
};

/* Describes all that follows in the catalog of this observer. An earlier one must have been flushed. */
void tt_stacker_start_catalog(struct tt_stacker *stacker, struct tt_block_sink *sink, uint64_t observer);

void tt_stacker_take(struct tt_stacker *stacker, const tt_perf_records *records);
void tt_stacker_free(struct tt_stacker *stacker);

#endif
