/* The waits and turns of a .ttrace file that is being written. */
#ifndef TT_WRITE_WAIT_RECORDS_H
#define TT_WRITE_WAIT_RECORDS_H

#include "format/waits.h"
#include "write/encoder.h"

/* Describes whatever the wait is the first to refer to. Returns 0 or -errno. */
int tt_encoder_add_wait(struct tt_encoder *encoder, struct tt_block *block, const struct tt_event *event);
void tt_encoder_add_turn(const struct tt_encoder *encoder, struct tt_block *block,
                         const struct tt_event *event);

#endif
