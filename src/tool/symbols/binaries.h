/* Names for the code of the modules that traces refer to. The binaries that were used last stay open until
 * the process ends. One thread at a time may call these. */
#ifndef TT_SYMBOLS_BINARIES_H
#define TT_SYMBOLS_BINARIES_H

#include "format/code.h"
#include "read/trace.h"
#include "symbols/binary.h"

/* Gives the module's binary, which is valid until the next call. Fails as tt_binary_open() does. */
int tt_binaries_open(struct tt_binary **binary, const struct tt_module_record *module, const char *path);

/* Gives the function that starts at the address. Returns 0, or -errno with the message set. */
int tt_binaries_name_function(const struct tt_module_record *module, const char *path, uint64_t address,
                              struct tt_named_frame *frame);

/* For a trace's `name_code`. */
tt_code_namer tt_binaries_name_for_trace;

#endif
