/* Makes the process's pool as its settings ask, and describes the process in it. */
#ifndef TT_RUNTIME_POOL_SETUP_H
#define TT_RUNTIME_POOL_SETUP_H

#include "record/pool.h"

/* Returns the process's pool, which the first call creates, or NULL if there can be none. Safe in a signal
 * handler. */
struct tt_pool *tt_pool_setup(void);

#endif
