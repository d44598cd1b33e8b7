/* The processes that the command left behind, which the kernel has made our children. */
#ifndef TT_LAUNCH_ORPHANS_H
#define TT_LAUNCH_ORPHANS_H

#include <stdbool.h>

/* Whether any has the library in it, and so may yet record. A build server or an ssh master has not. */
bool tt_orphans_may_record(void);

#endif
