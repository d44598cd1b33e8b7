/* Where `export` and `report` write: a file that appears whole or not at all, even after Ctrl-C, or "-" for
 * stdout. There is one at a time. */
#ifndef TT_CLI_DESTINATION_H
#define TT_CLI_DESTINATION_H

#include "base/output.h"

/* Refuses a path that is one of the inputs. Returns NULL with the error message set. */
struct tt_output *tt_destination_open(const char *path, int input_count, char *const *inputs);

/* Puts the file in place if `status` is 0 and every write worked. Returns 0, or -errno with the message set;
 * the message for a `status` that is not 0 is the caller's. */
int tt_destination_close(int status);

/* The command, "export" or "report", that writes files with this path's extension; or NULL. */
const char *tt_destination_writer(const char *path);

#endif
