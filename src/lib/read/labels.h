/* A label is the thread's name or id, after its pid if there are several processes, after its host if there
 * are several of those. Threads that would share one get their ids too. */
#ifndef TT_READ_LABELS_H
#define TT_READ_LABELS_H

#include "read/trace.h"

/* Gives every thread a label that no other has. One that its source chose is kept as far as that allows. */
int tt_labels_assign(struct tt_trace *trace);

#endif
