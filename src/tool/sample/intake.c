/* Code may be mapped on one CPU and sampled on another, so the buffers are merged by time. */
#include "sample/intake.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

enum {
    LARGEST_BUFFER = 2 << 20,
    SMALLEST_BUFFER = 64 << 10,
    SAMPLE_ROOM = sizeof(struct tt_perf_sample) + TT_STACK_COPY + 64, /* with the report of a loss */
    MAPPING_ROOM = 1024,
    MOST_LAPSES = 4096,
    LONGEST_THROTTLING_NS = 10000000, /* it ends at the next tick */
};

/* Older headers lack these: PERF_FORMAT_LOST of Linux 6.0, and the `build_id` bit of 5.12. */
#define FORMAT_LOST (UINT64_C(1) << 4)
#define FLAG_BUILD_ID (UINT64_C(1) << 34)

static int open_with(struct tt_intake *intake, uint32_t period_ns, uint64_t read_format,
                     uint64_t more_flags) {
    struct perf_event_attr wanted = {.config = PERF_COUNT_SW_CPU_CLOCK,
                                     .sample_period = period_ns,
                                     .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                                     .sample_regs_user = TT_PERF_REGISTERS,
                                     .sample_stack_user = TT_STACK_COPY,
                                     .read_format = read_format,
                                     .mmap = 1,
                                     .mmap2 = 1,
                                     .comm = 1,
                                     .comm_exec = 1,
                                     .task = 1};
    char *place = (char *)&wanted + offsetof(struct perf_event_attr, read_format) + sizeof read_format;
    uint64_t flags;
    memcpy(&flags, place, sizeof flags);
    flags |= more_flags;
    memcpy(place, &flags, sizeof flags);
    return tt_perf_buffers_open(&intake->buffers, &wanted, SMALLEST_BUFFER, LARGEST_BUFFER);
}

int tt_intake_open(struct tt_intake *intake, uint32_t period_ns) {
#if !defined(__x86_64__) && !defined(__aarch64__)
    return tt_error(ENOTSUP, "stacks can be unwound only on x86-64 and aarch64");
#endif
    if (tt_binary_unsupported())
        return tt_error(ENOTSUP, "%s", tt_binary_unsupported());
    int status = open_with(intake, period_ns, FORMAT_LOST, FLAG_BUILD_ID);
    status = status == -EINVAL ? open_with(intake, period_ns, 0, FLAG_BUILD_ID) : status;
    return status == -EINVAL ? open_with(intake, period_ns, 0, 0) : status;
}

/* Past the limit, the last one grows to cover the rest. */
static void add_lapse(struct tt_intake *intake, int64_t from_ns, int64_t to_ns) {
    struct tt_lapse *last = intake->lapses.count ? &intake->lapses.items[intake->lapses.count - 1] : NULL;
    bool is_apart = !last || (from_ns > last->to_ns && intake->lapses.count < MOST_LAPSES);
    // NOLINTNEXTLINE(clang-analyzer-unix.cstring.NullArg): an array with a count has items
    struct tt_lapse *added = is_apart ? tt_array_push(&intake->lapses) : NULL;
    if (added)
        *added = (struct tt_lapse){from_ns, to_ns};
    else if (last)
        *last = (struct tt_lapse){from_ns < last->from_ns ? from_ns : last->from_ns,
                                  to_ns > last->to_ns ? to_ns : last->to_ns};
}

static uint64_t number_at(const struct tt_perf_buffer *buffer, uint64_t at) {
    uint64_t number;
    tt_perf_buffer_load(&number, buffer, at);
    return number;
}

static struct perf_event_header header_at(const struct tt_perf_buffer *buffer, uint64_t at) {
    struct perf_event_header header;
    tt_perf_buffer_load(&header, buffer, at);
    return header;
}

/* Gives INT64_MAX if there is no record there. */
static int64_t time_at(const struct tt_perf_buffer *buffer, uint64_t at) {
    if (at >= buffer->head)
        return INT64_MAX;
    struct perf_event_header header = header_at(buffer, at);
    size_t place =
        header.type == PERF_RECORD_SAMPLE ? offsetof(struct tt_perf_sample, time_ns) : header.size - 8u;
    return (int64_t)number_at(buffer, at + place);
}

/* Gives NULL if there is no room. */
static void *append(tt_perf_records *records, size_t most_bytes, const struct tt_perf_buffer *buffer,
                    size_t size) {
    if (records->count + size > most_bytes || !tt_array_reserve(records, records->count + size))
        return NULL;
    char *to = records->items + records->count;
    size_t at = buffer->tail & (buffer->size - 1),
           first = size < buffer->size - at ? size : buffer->size - at;
    memcpy(mempcpy(to, buffer->data + at, first), buffer->data, size - first);
    records->count += size;
    return to;
}

/* The kernel's copy of the stack is followed by how much of it is filled. */
static void take_sample(struct tt_intake *intake, const struct tt_perf_buffer *buffer,
                        tt_perf_records *records, size_t most_bytes, int64_t time_ns) {
    size_t size = header_at(buffer, buffer->tail).size;
    struct tt_perf_sample *sample;
    if (size < sizeof *sample)
        return;
    uint64_t filled = size > sizeof *sample ? number_at(buffer, buffer->tail + size - 8) & ~UINT64_C(7) : 0;
    if ((sample = append(records, most_bytes, buffer, sizeof *sample + filled))) {
        sample->header.size = sizeof *sample + filled;
        sample->stack_size = filled;
    } else {
        intake->dropped++;
        add_lapse(intake, time_ns - LONGEST_THROTTLING_NS, time_ns);
    }
}

static void take_record(struct tt_intake *intake, struct tt_perf_buffer *buffer, tt_perf_records *records,
                        size_t most_bytes, int64_t time_ns) {
    struct perf_event_header header = header_at(buffer, buffer->tail);
    if (header.type == PERF_RECORD_SAMPLE) {
        take_sample(intake, buffer, records, most_bytes, time_ns);
    } else if (header.type == PERF_RECORD_LOST) {
        intake->reported_lost += number_at(buffer, buffer->tail + 16);
    } else if (header.type == PERF_RECORD_THROTTLE) {
        intake->throttlings++;
        add_lapse(intake, time_ns, time_ns + LONGEST_THROTTLING_NS);
    } else if (!append(records, 2 * most_bytes, buffer, header.size)) {
        intake->doubt_until_ns = time_ns;
    }
    buffer->tail += header.size;
}

/* While a buffer is full the kernel drops records, and says so only with the next that fits. */
static void hand_back(struct tt_intake *intake, struct tt_perf_buffer *buffer, uint64_t last_sample_ns,
                      uint64_t (*now_ns)(void)) {
    uint64_t room = tt_perf_buffer_hand_back(buffer);
    if (room < SAMPLE_ROOM)
        add_lapse(intake, (int64_t)last_sample_ns, (int64_t)now_ns());
    if (room < MAPPING_ROOM)
        intake->doubt_until_ns = now_ns();
}

static uint64_t last_sample_time(const struct tt_intake *intake, const struct tt_perf_buffer *buffer) {
    uint64_t time_ns = intake->last_round_ns;
    for (uint64_t at = buffer->control->data_tail; at < buffer->tail; at += header_at(buffer, at).size)
        if (header_at(buffer, at).type == PERF_RECORD_SAMPLE)
            time_ns = time_at(buffer, at);
    return time_ns;
}

/* It is passed on in each round until the records have caught up with the loss. */
static void pass_on_doubt(struct tt_intake *intake, tt_perf_records *records) {
    const struct perf_event_header doubt = {.type = TT_PERF_RECORD_DOUBT, .size = sizeof doubt};
    if (!intake->doubt_until_ns || !tt_array_reserve(records, records->count + sizeof doubt))
        return;
    memcpy(records->items + records->count, &doubt, sizeof doubt);
    records->count += sizeof doubt;
    if (intake->doubt_until_ns < intake->last_round_ns)
        intake->doubt_until_ns = 0;
}

void tt_intake_read(struct tt_intake *intake, tt_perf_records *records, size_t most_bytes,
                    uint64_t (*now_ns)(void)) {
    int64_t horizon = (int64_t)now_ns();
    pass_on_doubt(intake, records);
    intake->order.count = 0;
    for (size_t i = 0; i < intake->buffers.count; i++) {
        struct tt_perf_buffer *buffer = &intake->buffers.items[i];
        buffer->head = tt_perf_buffer_head(buffer);
        tt_heap_push(&intake->order, (struct tt_heap_entry){time_at(buffer, buffer->tail), i, buffer});
    }
    for (struct tt_heap_entry *first = intake->order.items; intake->order.count && first->time < horizon;) {
        struct tt_perf_buffer *buffer = first->item;
        take_record(intake, buffer, records, most_bytes, first->time);
        first->time = time_at(buffer, buffer->tail);
        tt_heap_settle(&intake->order);
    }
    for (size_t i = 0; i < intake->buffers.count; i++)
        hand_back(intake, &intake->buffers.items[i], last_sample_time(intake, &intake->buffers.items[i]),
                  now_ns);
    intake->last_round_ns = horizon;
}

void tt_intake_close(struct tt_intake *intake) {
    uint64_t counted = 0, values[2];
    for (size_t i = 0; i < intake->buffers.count; i++)
        if (read(intake->buffers.items[i].fd, values, sizeof values) == sizeof values)
            counted += values[1];
    intake->dropped += counted > intake->reported_lost ? counted : intake->reported_lost;
    intake->reported_lost = 0;
    tt_perf_buffers_close(&intake->buffers);
}

void tt_intake_free(struct tt_intake *intake) {
    tt_perf_buffers_close(&intake->buffers);
    free(intake->buffers.items);
    free(intake->lapses.items);
    free(intake->order.items);
}
