#ifndef TT_LAUNCH_SIZE_H
#define TT_LAUNCH_SIZE_H

#include <stdint.h>

/* "1.5 MiB". Use as tt_size_text(bytes).text. */
struct tt_size_text {
    char text[24];
};
struct tt_size_text tt_size_text(uint64_t bytes);

#endif
