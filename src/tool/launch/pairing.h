/* From the kernel's records of threads leaving and entering CPUs to intervals off the CPU. */
#ifndef TT_LAUNCH_PAIRING_H
#define TT_LAUNCH_PAIRING_H

#include "base/heap.h"
#include "sample/buffers.h"

struct tt_switch {
    uint64_t left_ns, back_ns;
    uint32_t pid, tid;
    bool is_preempted;
};

/* A zeroed one is ready for buffers to be added. */
struct tt_pairing {
    tt_perf_buffers buffers;
    TT_ARRAY(struct tt_switch) switches; /* the caller empties it */
    bool has_lost;

    uint64_t *departures; /* by tid: twice the time, plus one if preempted; 0 while on a CPU */
    uint64_t doubt_until_ns;
    tt_heap order;
};

/* Reads the records that were made before it was called, by the clock that stamps them. */
void tt_pairing_read(struct tt_pairing *pairing, uint64_t (*now_ns)(void));

/* Leaves the buffers' mappings and descriptors alone. */
void tt_pairing_free(struct tt_pairing *pairing);

#endif
