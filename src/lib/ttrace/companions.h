/* The hooks that record waits have a pool of their own, so that they work beside any copy of the library, or
 * none. Such a pool is a *companion* of the program's pool, if there is one. The two then stand for one
 * process of the trace, and two of their threads with one id for one thread. Each keeps its own catalog and
 * its own holes. */
#ifndef TT_TTRACE_COMPANIONS_H
#define TT_TTRACE_COMPANIONS_H

#include "ttrace/entry.h"

/* Gives each companion that has no events yet the process of the program's pool. The processes must be
 * settled. Returns 0 or -ENOMEM. */
int tt_companions_join(struct tt_descriptions *descriptions);

/* The last thread of the process to have been given this id, or NULL. */
struct tt_indexed_thread *tt_companions_find_thread(const struct tt_descriptions *descriptions,
                                                    const struct tt_process *process, uint32_t tid);

/* The rest return 0 or -ENOMEM. Both of these let the thread be found, and the first also gives it its thread
 * of the trace. */
int tt_companions_add_thread(struct tt_descriptions *descriptions, struct tt_indexed_thread *indexed);
int tt_companions_list_thread(struct tt_descriptions *descriptions, struct tt_indexed_thread *indexed);

/* A thread's waits are missing between these ticks, of which the first is 0 if it is unknown. */
int tt_companions_add_lapse(struct tt_descriptions *descriptions, struct tt_described_process *companion,
                            struct tt_interval hole);

#endif
