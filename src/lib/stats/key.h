/* Signed values share the unsigned code: with the sign bit flipped they sort as unsigned ones do, and lie the
 * same distance apart. So a value's key is `value ^ flip`. */
#ifndef TT_STATS_KEY_H
#define TT_STATS_KEY_H

#include <stdint.h>

#define TT_FLIP_UNSIGNED UINT64_C(0)
#define TT_FLIP_SIGNED (UINT64_C(1) << 63)

#endif
