/* Asks the kernel for samples, and empties its buffers. It does no more than copy, since a buffer holds only
 * a tenth of a second. */
#ifndef TT_SAMPLE_INTAKE_H
#define TT_SAMPLE_INTAKE_H

#include "base/heap.h"
#include "read/event.h"
#include "sample/buffers.h"
#include "sample/records.h"

/* Start with a zeroed one. */
struct tt_intake {
    tt_perf_buffers buffers;
    TT_ARRAY(struct tt_lapse) lapses; /* when samples were dropped */
    uint64_t dropped, throttlings;

    uint64_t reported_lost; /* by the kernel's records, which come late or never */
    uint64_t last_round_ns, doubt_until_ns;
    tt_heap order;
};

/* Returns 0, or -errno with the cause and the remedy as the message. */
int tt_intake_open(struct tt_intake *intake, uint32_t period_ns);

/* Appends the records that were made before it was called, by the clock that stamps them. Samples that would
 * take `records` past `most_bytes` are dropped. */
void tt_intake_read(struct tt_intake *intake, tt_perf_records *records, size_t most_bytes,
                    uint64_t (*now_ns)(void));

/* Stops sampling, and makes `dropped` final. */
void tt_intake_close(struct tt_intake *intake);
void tt_intake_free(struct tt_intake *intake);

#endif
