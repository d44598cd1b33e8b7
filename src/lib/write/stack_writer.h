/* Numbers stacks and their texts in the catalog of one process, each distinct one once. A stack is built from
 * its outermost frame inwards.
 *
 * Flush it before writing a block that uses its numbers, so that a file which is cut short has their names.
 */
#ifndef TT_WRITE_STACK_WRITER_H
#define TT_WRITE_STACK_WRITER_H

#include "base/intern.h"
#include "format/block.h"
#include "read/cause.h"

/* Set the first two, perhaps the third, and zero the rest. The sink's failures are for its owner to notice.
 */
struct tt_stack_writer {
    struct tt_block_sink *sink;
    uint64_t process;
    uint32_t block_flags;
    struct tt_intern texts, frames;
    uint32_t texts_forgotten, frames_forgotten;
    struct tt_block *block; /* what is not yet written, or NULL */
};

/* Returns the text's number, which is 0 for "", or -ENOMEM. A text of more than TT_MAX_FORMAT bytes is cut.
 */
int tt_stack_writer_text(struct tt_stack_writer *writer, const char *text);

/* Returns the number of the stack in which `caller`, or nothing if that is 0, calls the frame; or -ENOMEM. */
int tt_stack_writer_frame(struct tt_stack_writer *writer, uint32_t caller,
                          const struct tt_named_frame *frame);

/* The same in two steps, for a frame that will be in many stacks. The first returns 0 or -ENOMEM. */
int tt_stack_writer_number_texts(struct tt_stack_writer *writer, const struct tt_named_frame *frame,
                                 struct tt_frame_record *record);
int tt_stack_writer_add(struct tt_stack_writer *writer, uint32_t caller, struct tt_frame_record record);

/* Frees its tables. What comes again is written again, under a new number. */
void tt_stack_writer_forget(struct tt_stack_writer *writer);

/* Gives the zeroed words of any other record for the catalog, or NULL when memory runs out. */
uint32_t *tt_stack_writer_record(struct tt_stack_writer *writer, enum tt_record_kind kind, uint32_t words);

void tt_stack_writer_flush(struct tt_stack_writer *writer);
void tt_stack_writer_free(struct tt_stack_writer *writer);

#endif
