/* Threads that check and load the blocks of a trace ahead of the thread that reads it. They take tasks in the
 * order of the offers, and start only once several wait, so a small trace costs no thread. */
#ifndef TT_IMPORT_CREW_H
#define TT_IMPORT_CREW_H

#include "base/task.h"

/* The reading thread could not keep up with more. */
enum { TT_CREW_MOST_THREADS = 3 };

/* How many CPUs the calling thread may run on besides its own, up to that limit. */
int tt_crew_spare_cpus(void);

/* Returns NULL for no threads, or if memory runs out. Tasks then run without a crew. */
struct tt_crew *tt_crew_create(int threads);

/* Every task must have been finished. `crew` may be NULL. */
void tt_crew_close(struct tt_crew *crew);

#endif
