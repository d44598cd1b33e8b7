#ifndef TT_REPORT_STDOUT_H
#define TT_REPORT_STDOUT_H

#include "base/error.h"
#include "base/output.h"

/* Closes an output on stdout. Returns `status` if that is a failure already, else 0, or -errno with the
 * message set. */
static inline int tt_stdout_close(struct tt_output *output, int status) {
    int written = tt_output_close(output);
    if (status || !written)
        return status;
    return tt_error(-written, "cannot write to stdout: %s", tt_error_text(-written));
}

#endif
