/* Makes the process's pool as its settings ask, and describes the process in it. */
#ifndef TT_RUNTIME_POOL_SETUP_H
#define TT_RUNTIME_POOL_SETUP_H

#include "record/pool.h"

/* Call it with the process's lock. Safe in a signal handler. Returns 0 or -errno. */
int tt_pool_setup(struct tt_pool **pool);

#endif
