/* What the two halves of the .ttrace writer share: descriptions (describe.c) and events (ttrace.c). */
#ifndef TT_WRITE_ENCODER_H
#define TT_WRITE_ENCODER_H

#include "base/map.h"
#include "read/source.h"
#include "write/stack_writer.h"

struct tt_encoded_process {
    /* Some of its times lie between two ticks, as a text trace's may, so its ticks become tenths of a ns. */
    bool counts_tenths;
    uint32_t site_count;
    struct tt_block *catalog; /* what is not yet written, or NULL */
    struct tt_stack_writer stacks;
    struct tt_map stack_numbers; /* by a stack's index */
};

struct tt_encoder {
    struct tt_saver saver;
    struct tt_trace *trace;
    struct tt_output *output;
    struct tt_encoded_process *processes;
    struct tt_intern site_keys; /* a process's index and a site's */
    TT_ARRAY(uint32_t) site_numbers;
    struct tt_intern wait_sites, wait_threads; /* that have been described */
    size_t notes_written;
    struct tt_block scratch;
};

static inline void tt_encoder_put(struct tt_encoder *encoder, struct tt_block *block) {
    encoder->saver.sink.put(&encoder->saver.sink, block);
}

uint64_t tt_encoder_ticks(const struct tt_encoder *encoder, const struct tt_process *process, tt_time time);

void tt_encoder_describe_process(struct tt_encoder *encoder, const struct tt_process *process);

/* Sites are otherwise described at their first event, which one that is off may never have. Returns 0 or
 * -errno. */
int tt_encoder_describe_switched_sites(struct tt_encoder *encoder, const struct tt_process *process);
void tt_encoder_write_notes(struct tt_encoder *encoder);

/* Returns the site's number in that process, describing it if it is new, or -errno. */
int tt_encoder_site(struct tt_encoder *encoder, const struct tt_process *process, const struct tt_site *site);

/* The same for a stack. NULL has the number 0. */
int tt_encoder_stack(struct tt_encoder *encoder, const struct tt_process *process,
                     const struct tt_stack *stack);

void tt_encoder_flush_sites(struct tt_encoder *encoder, const struct tt_process *process);

#endif
