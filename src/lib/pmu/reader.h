/* Reads a plan's counters for one thread. Every call is safe in a signal handler and leaves errno alone, and
 * a handler may read while a read is under way. */
#ifndef TT_PMU_READER_H
#define TT_PMU_READER_H

#include <sys/types.h>

#include "pmu/plan.h"
#include "pmu/reading.h"

struct tt_pmu_reader;
struct tt_pmu_group;
struct tt_pmu_group_values;

/* Starts those counters of `mask` that are countable. With `tid` 0 they count the calling thread, and only it
 * may read them. Otherwise they count that thread of this process, and any one thread may read them.
 * The plan must outlast the reader. Returns NULL, with the message set, only when memory runs out. */
struct tt_pmu_reader *tt_pmu_reader_open(const struct tt_pmu_plan *plan, uint32_t mask, pid_t tid);

/* The same, but the counts take in every thread and process that the thread starts afterwards, except for
 * counters that are `from_usage`. Every read is a system call. */
struct tt_pmu_reader *tt_pmu_reader_open_inherited(const struct tt_pmu_plan *plan, uint32_t mask, pid_t tid);

/* Counts every thread that the process has or will have, and the processes that they start. Every read is a
 * system call for each thread that it has now. Unlike the other calls here, it allocates. Returns NULL with
 * the message set if the threads cannot be listed. */
struct tt_pmu_reader *tt_pmu_reader_open_process(const struct tt_pmu_plan *plan);

/* Returns 0 if all that was countable has opened. Else it returns -errno (too many descriptors, say) and sets
 * the message; the other counters still count. */
int tt_pmu_reader_status(const struct tt_pmu_reader *reader);

/* The cause and the remedy for a countable counter that is not valid in this reader. */
void tt_pmu_reader_problem(const struct tt_pmu_reader *reader, int index, char problem[TT_PMU_PROBLEM_SIZE]);

/* Both arrays have plan->count items. Counts start anywhere, so only differences mean something. Take those
 * as signed: a counter with a negative term can step back a little. */
struct tt_pmu_reading tt_pmu_read(struct tt_pmu_reader *reader, uint64_t *counts, struct tt_pmu_times *times);

/* Returns the bytes read or -errno. Unlike read(), it is not a cancellation point. */
long tt_pmu_group_read(const struct tt_pmu_group *group, struct tt_pmu_group_values *values);

/* The counters that can be read just now with no system call. */
uint32_t tt_pmu_reader_in_user_space(const struct tt_pmu_reader *reader);

/* Any thread may close a reader that is not being read. Both take NULL. */
void tt_pmu_reader_close(struct tt_pmu_reader *reader);

/* Closes, in a forked child, a reader that the parent opened. The child must not read it. */
void tt_pmu_reader_forget(struct tt_pmu_reader *reader);

#endif
