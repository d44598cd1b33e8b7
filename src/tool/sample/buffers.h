/* A perf event on every process that this one goes on to start, and the kernel's buffers of its records. The
 * event is put on this process but enabled only by exec, so it reports on our descendants alone, and they
 * hold nothing of it: when this process ends, so does the event. Records are stamped with
 * tt_clock_machine_ns(). */
#ifndef TT_SAMPLE_BUFFERS_H
#define TT_SAMPLE_BUFFERS_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"

/* One CPU's records. Each but a sample ends with a pid, a tid and a time. */
struct tt_perf_buffer {
    struct perf_event_mmap_page *control;
    const char *data;
    uint64_t size; /* a power of two */
    uint64_t head, tail;
    int fd;
};

typedef TT_ARRAY(struct tt_perf_buffer) tt_perf_buffers;

/* `wanted` says what to record. The buffers are as large as the kernel allows, between the two sizes. Returns
 * 0, or -errno with the cause and the remedy as the message. */
int tt_perf_buffers_open(tt_perf_buffers *buffers, const struct perf_event_attr *wanted, uint64_t least_size,
                         uint64_t most_size);

/* Leaves the array to be freed. */
void tt_perf_buffers_close(tt_perf_buffers *buffers);

static inline uint64_t tt_perf_buffer_head(const struct tt_perf_buffer *buffer) {
    /* Pairs with the kernel's barrier between a record and the head. */
    return __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE);
}

/* Lets the kernel use what lies before the tail. Returns the least room that there was until then. */
static inline uint64_t tt_perf_buffer_hand_back(struct tt_perf_buffer *buffer) {
    /* Our reads come before the kernel may write there, and the head is read after it may. */
    uint64_t old_tail = __atomic_exchange_n(&buffer->control->data_tail, buffer->tail, __ATOMIC_ACQ_REL);
    uint64_t used = tt_perf_buffer_head(buffer) - old_tail;
    return used < buffer->size ? buffer->size - used : 0;
}

/* Copies eight bytes. Records are multiples of that, so no such piece wraps. */
static inline void tt_perf_buffer_load(void *piece, const struct tt_perf_buffer *buffer, uint64_t at) {
    memcpy(piece, buffer->data + (at & (buffer->size - 1)), 8);
}

#endif
