/* Threads as an observer outside them knows them: by process id, thread id and the kernel's raw clock. */
#ifndef TT_TTRACE_OUTSIDE_H
#define TT_TTRACE_OUTSIDE_H

#include "ttrace/index.h"

static inline uint64_t tt_outside_ticks(const struct tt_indexed_thread *thread, uint64_t raw_ns) {
    return tt_clock_info_ticks(&thread->described->process->clock, raw_ns);
}

/* Lists the index's threads by id, for the next two. Returns 0 or -ENOMEM. */
int tt_outside_sort_threads(struct tt_index *index);

/* An exec, or a reused id, gives several threads the same ids at different times, so these give the one that
 * is nearest in time; or NULL. The second takes any thread of the process. */
struct tt_indexed_thread *tt_outside_thread(const struct tt_index *index, uint32_t pid, uint32_t tid,
                                            uint64_t raw_ns);
struct tt_indexed_thread *tt_outside_any_thread(const struct tt_index *index, uint32_t pid, uint64_t raw_ns);

/* Adds a thread that has no blocks, seen at `ticks`, to the index and the trace. `name` must be the trace's.
 * Gives NULL when memory runs out. */
struct tt_indexed_thread *tt_outside_add_thread(struct tt_index *index,
                                                struct tt_described_process *described, uint32_t tid,
                                                const char *name, uint64_t ticks);

/* Widens the time that the thread and its process are known for. */
void tt_outside_see(struct tt_indexed_thread *thread, uint64_t ticks);

#endif
