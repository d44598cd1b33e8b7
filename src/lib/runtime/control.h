/* The control word says whether recording is on, and how often it has been resumed and reset. Every site
 * tests it, and a thread's gate is a copy of it. It never returns to an earlier value with recording on, so
 * any change sends each thread down the general path once. */
#ifndef TT_RUNTIME_CONTROL_H
#define TT_RUNTIME_CONTROL_H

#include "timetrace/detail/record.h"

/* Bit 0 is "on", bits 1 to 31 count resumptions and forks, and the high half counts resets. */
static inline uint32_t tt_control_resets(uint64_t control) {
    return (uint32_t)(control >> 32);
}

void tt_control_freeze(void);
void tt_control_resume(void);
void tt_control_reset(void);

/* Sends every thread out of line at its next event, and leaves recording on or off. */
void tt_control_touch(void);

/* Freezes, unless recording has been resumed: copies of the static library may share the word, and each reads
 * the environment when it is loaded. */
void tt_control_start_frozen(void);

struct tt_pool;

/* Tells the pool's readers how many resets there have been. */
void tt_control_publish(struct tt_pool *pool);

#endif
