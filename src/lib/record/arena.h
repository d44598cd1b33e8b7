/* Private memory for the recorder's own tables: no lock, no malloc, and never freed. */
#ifndef TT_RECORD_ARENA_H
#define TT_RECORD_ARENA_H

#include <stddef.h>

/* Zeroed and aligned to a cache line, or NULL. */
void *tt_arena_take(size_t size);

#endif
