/* Invariants. They are checked only in a `make CHECKED=1` build, as CI's and the fuzzers' are, since
 * an installed library must never end its host. Input is never asserted; it gets an error or a note. */
#ifndef TT_BASE_ASSERT_H
#define TT_BASE_ASSERT_H

#ifdef TT_CHECKED
#undef NDEBUG
#include <assert.h>
#define TT_ASSERT(condition) assert(condition)
#else
#define TT_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
