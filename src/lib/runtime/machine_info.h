/* What a trace says of the machine that it was made on. */
#ifndef TT_RUNTIME_MACHINE_INFO_H
#define TT_RUNTIME_MACHINE_INFO_H

#include "format/layout.h"

/* Fills in the boot id, the host, the kernel and the CPU's model, which must be zeroed. */
void tt_machine_info_fill(struct tt_process_info *info);

#endif
