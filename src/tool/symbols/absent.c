/* What stands in for this folder in a build without libdw. */
#include <stdlib.h>

#include "base/error.h"
#include "symbols/unwind.h"

#ifndef TT_HAS_LIBDW

const char *tt_binary_unsupported(void) {
    return "this timetrace was built without libdw; install libdw-dev (elfutils-devel) and build it again";
}

int tt_binary_open_from(struct tt_binary **binary, const char *source, const char *path, const void *build_id,
                        size_t build_id_size) {
    (void)binary, (void)source, (void)path, (void)build_id, (void)build_id_size;
    return tt_error(ENOTSUP, "%s", tt_binary_unsupported());
}

/* There is never a binary to call the rest with. */

void tt_binary_close(struct tt_binary *binary) {
    (void)binary;
}

bool tt_binary_has_changed(struct tt_binary *binary) {
    (void)binary;
    abort();
}

bool tt_binary_address_at(const struct tt_binary *binary, uint64_t offset, uint64_t *address) {
    (void)binary, (void)offset, (void)address;
    abort();
}

int tt_binary_name_code(struct tt_binary *binary, uint64_t address, const struct tt_named_frame **frames) {
    (void)binary, (void)address, (void)frames;
    abort();
}

const char *tt_binary_name_data(struct tt_binary *binary, uint64_t address) {
    (void)binary, (void)address;
    abort();
}

enum tt_unwound tt_unwind_step(struct tt_unwinding *state, struct tt_binary *binary, uint64_t address) {
    (void)state, (void)binary, (void)address;
    return TT_UNWOUND_LOST;
}

#endif
