/* An executable or a shared library on disk, and the names of what is in it. It never looks on the network.
 *
 * Addresses are the file's own, as `nm` shows them: what the process saw, less the load bias. Symbols and
 * debug information are read when they are first needed. One thread at a time may use a binary. */
#ifndef TT_SYMBOLS_BINARY_H
#define TT_SYMBOLS_BINARY_H

#include <stddef.h>

#include "read/cause.h"

struct tt_binary;

/* Why this build can open no binary, with the remedy; or NULL. */
const char *tt_binary_unsupported(void);

/* `path` may be "[vdso]". `source` is that path, or another way to the file, such as through /proc. Returns
 * 0, or with the message set: -ESTALE if `build_id_size` is not 0 and the file has another id; -ENOTSUP in a
 * build without libdw; or another -errno. */
int tt_binary_open_from(struct tt_binary **binary, const char *source, const char *path, const void *build_id,
                        size_t build_id_size);

static inline int tt_binary_open(struct tt_binary **binary, const char *path, const void *build_id,
                                 size_t build_id_size) {
    return tt_binary_open_from(binary, path, path, build_id, build_id_size);
}

void tt_binary_close(struct tt_binary *binary);

/* Whether the file has been written over since it was opened. Nothing more is read from it then. */
bool tt_binary_has_changed(struct tt_binary *binary);

/* Gives the address of the code at an offset in the file. */
bool tt_binary_address_at(const struct tt_binary *binary, uint64_t offset, uint64_t *address);

/* Gives the function at the address and then those inlined there, outermost first, and returns how many: at
 * least 1. They are valid until the next call. For a return address, ask about the byte before it. */
int tt_binary_name_code(struct tt_binary *binary, uint64_t address, const struct tt_named_frame **frames);

/* "db_mutex" or "server+0x40", valid until the next call; or NULL. */
const char *tt_binary_name_data(struct tt_binary *binary, uint64_t address);

#endif
