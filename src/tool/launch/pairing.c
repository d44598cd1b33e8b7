/* A thread may leave one CPU and come back on another, so the buffers are merged by time. Only records from
 * before the round began are taken: a thread's earlier records were finished before that one was stamped, so
 * they are all there. */
#include "launch/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "launch/collector.h"

/* Room for a record, and the report of a loss that would come before it. */
enum { NEARLY_FULL = 64 };

struct record_end {
    uint32_t pid, tid;
    uint64_t time_ns;
};

static struct record_end end_before(const struct tt_perf_buffer *buffer, uint64_t at) {
    struct record_end end;
    tt_perf_buffer_load(&end, buffer, at - 16);
    tt_perf_buffer_load(&end.time_ns, buffer, at - 8);
    return end;
}

static struct perf_event_header next_header(const struct tt_perf_buffer *buffer) {
    struct perf_event_header header;
    tt_perf_buffer_load(&header, buffer, buffer->tail);
    return header;
}

/* Gives INT64_MAX if there is no next record. */
static int64_t next_time(const struct tt_perf_buffer *buffer) {
    if (buffer->tail >= buffer->head)
        return INT64_MAX;
    return (int64_t)end_before(buffer, buffer->tail + next_header(buffer).size).time_ns;
}

/* While a buffer is full, a thread may run and stop again unseen, and two switches would look like one long
 * one. The kernel reports a loss only later, so no interval that touches such a time is believed. */
static void take_record(struct tt_pairing *pairing, struct tt_perf_buffer *buffer, uint64_t doubt_from_ns) {
    struct perf_event_header header = next_header(buffer);
    struct record_end end = end_before(buffer, buffer->tail += header.size);
    pairing->has_lost |= header.type == PERF_RECORD_LOST;
    if (header.type != PERF_RECORD_SWITCH || end.tid >= TT_PID_LIMIT)
        return;
    uint64_t departure = pairing->departures[end.tid];
    bool is_leaving = header.misc & PERF_RECORD_MISC_SWITCH_OUT;
    pairing->departures[end.tid] =
        is_leaving ? end.time_ns << 1 | !!(header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) : 0;
    if (is_leaving || !departure || departure >> 1 < pairing->doubt_until_ns || end.time_ns > doubt_from_ns)
        return;
    struct tt_switch *found = tt_array_push(&pairing->switches);
    if (found)
        *found = (struct tt_switch){departure >> 1, end.time_ns, end.pid, end.tid, departure & 1};
    pairing->has_lost |= !found;
}

/* Returns since when a buffer has been full, or UINT64_MAX. */
static uint64_t start_round(struct tt_pairing *pairing) {
    uint64_t full_since_ns = UINT64_MAX;
    pairing->order.count = 0;
    for (size_t i = 0; i < pairing->buffers.count; i++) {
        struct tt_perf_buffer *buffer = &pairing->buffers.items[i];
        buffer->head = tt_perf_buffer_head(buffer);
        if (buffer->head - buffer->tail >= buffer->size - NEARLY_FULL &&
            end_before(buffer, buffer->head).time_ns < full_since_ns)
            full_since_ns = end_before(buffer, buffer->head).time_ns;
        pairing->has_lost |=
            !tt_heap_push(&pairing->order, (struct tt_heap_entry){next_time(buffer), i, buffer});
    }
    return full_since_ns;
}

/* Returns whether a buffer was full at any time until now. */
static bool hand_back_room(struct tt_pairing *pairing) {
    bool was_full = false;
    for (size_t i = 0; i < pairing->buffers.count; i++)
        was_full |= tt_perf_buffer_hand_back(&pairing->buffers.items[i]) <= NEARLY_FULL;
    return was_full;
}

void tt_pairing_read(struct tt_pairing *pairing, uint64_t (*now_ns)(void)) {
    /* Only the pages of the tids that occur are ever touched. */
    if (!pairing->departures && !(pairing->departures = calloc(TT_PID_LIMIT, sizeof *pairing->departures))) {
        pairing->has_lost = true;
        return;
    }
    int64_t horizon = (int64_t)now_ns();
    uint64_t doubt_from_ns = start_round(pairing);
    for (struct tt_heap_entry *first = pairing->order.items; pairing->order.count && first->time < horizon;) {
        take_record(pairing, first->item, doubt_from_ns);
        first->time = next_time(first->item);
        tt_heap_settle(&pairing->order);
    }
    if (hand_back_room(pairing)) {
        pairing->has_lost = true;
        pairing->doubt_until_ns = now_ns();
    }
}

void tt_pairing_free(struct tt_pairing *pairing) {
    free(pairing->buffers.items);
    free(pairing->switches.items);
    free(pairing->departures);
    free(pairing->order.items);
}
