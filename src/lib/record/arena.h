/* The arena: private memory for recorders and the tables of sites. It takes no lock and does not call malloc,
 * so it is safe in a signal handler. Nothing is ever freed, so a thread may go on reading a table that has
 * been replaced. */
#ifndef TT_RECORD_ARENA_H
#define TT_RECORD_ARENA_H

#include <stddef.h>

/* Zeroed and aligned to a cache line, or NULL. */
void *tt_arena_take(size_t size);

/* What *slot points to, which is taken now if that is still NULL. Threads that race here get the same. */
void *tt_arena_need(void **slot, size_t size);

#endif
