/* A run of a file's lines, last first. The run is read forwards once to divide it into batches, and then a
 * batch at a time from the end, so only one batch is in memory. */
#ifndef TT_IMPORT_BACKWARDS_H
#define TT_IMPORT_BACKWARDS_H

#include "base/array.h"
#include "import/lines.h"

/* A zeroed one is inactive. */
struct tt_backwards {
    bool is_active;
    TT_ARRAY(struct tt_lines_mark) batches; /* where each that is still unread starts */
    struct tt_lines_mark batch;             /* where the loaded one starts, and the unread ones end */
    struct tt_lines_mark end;               /* of the run */
    TT_ARRAY(char) text;                    /* the loaded batch, with a line break after each line */
    TT_ARRAY(size_t) starts;                /* in `text`, of the lines that are yet to be given */
};

/* Takes the lines ahead, up to the first for which `is_past` holds. Returns 0, or -errno with the message
 * set. */
int tt_backwards_start(struct tt_backwards *backwards, struct tt_lines *lines,
                       bool (*is_past)(struct tt_slice line, void *context), void *context);

/* As tt_lines_next(). When it returns 0 it is inactive, and `lines` goes on after the run. */
int tt_backwards_next(struct tt_backwards *backwards, struct tt_lines *lines, struct tt_slice *line);

/* Frees everything and makes it inactive. */
void tt_backwards_stop(struct tt_backwards *backwards);

#endif
