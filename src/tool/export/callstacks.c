#include "export/callstacks.h"

#include <errno.h>
#include <stdlib.h>

#include "export/packets.h"

enum {
    PACKET_SAMPLE = 66,
    SAMPLE_PID = 2,
    SAMPLE_TID,
    SAMPLE_STACK,
    SAMPLE_MODE,
    SAMPLE_CLOCK,
    MODE_USER = 2
};
enum { INTERNED_FUNCTION_NAME = 5, INTERNED_FRAME, INTERNED_STACK };
enum { INTERNED_BUILD_ID = 16, INTERNED_PATH, INTERNED_MAPPING = 19 };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7, FRAME_NAME = 2, FRAME_MAPPING, FRAME_PC, STACK_FRAME = 2 };

/* Returns whether the caller is the first to ask. */
static bool claim(bool *is_known, struct tt_output *output) {
    if (!is_known)
        output->status = -ENOMEM;
    if (!is_known || *is_known)
        return false;
    return *is_known = true;
}

static uint32_t intern_module(struct tt_callstacks *callstacks, struct tt_output *output,
                              const char *module) {
    size_t known = callstacks->modules.keys.count;
    int place = tt_intern_add(&callstacks->modules, module, strlen(module));
    uint32_t id = (uint32_t)place + 1;
    if (place < 0) {
        output->status = -ENOMEM;
    } else if ((size_t)place == known) {
        struct tt_interning interning;
        tt_intern_text(output, INTERNED_BUILD_ID, id, "");
        tt_intern_text(output, INTERNED_PATH, id, module);
        char *to = tt_proto_number(tt_interning_open(output, &interning, INTERNED_MAPPING, id),
                                   MAPPING_BUILD_ID, id);
        tt_interning_close(output, &interning, tt_proto_number(to, MAPPING_PATH, id));
    }
    return id;
}

static void intern_function(struct tt_callstacks *callstacks, struct tt_output *output,
                            const struct tt_function *function) {
    if (!claim(tt_array_at(&callstacks->known_functions, function->index), output))
        return;
    uint32_t id = function->index + 1, module = intern_module(callstacks, output, function->module);
    struct tt_interning interning;
    tt_intern_text(output, INTERNED_FUNCTION_NAME, id, function->name);
    char *to = tt_proto_number(tt_interning_open(output, &interning, INTERNED_FRAME, id), FRAME_NAME, id);
    /* The trace has no addresses. Any number will do that keeps functions apart. */
    tt_interning_close(output, &interning,
                       tt_proto_number(tt_proto_number(to, FRAME_MAPPING, module), FRAME_PC, id));
}

static void intern_stack(struct tt_callstacks *callstacks, struct tt_output *output,
                         const struct tt_stack *stack) {
    if (!claim(tt_array_at(&callstacks->known_stacks, stack->index), output))
        return;
    uint32_t frames[TT_STACK_MAX_DEPTH], count = 0;
    for (const struct tt_stack *frame = stack; frame && count < TT_STACK_MAX_DEPTH; frame = frame->caller) {
        intern_function(callstacks, output, frame->function);
        frames[count++] = frame->function->index + 1;
    }
    struct tt_interning interning;
    char *to = tt_interning_open(output, &interning, INTERNED_STACK, stack->index + 1);
    while (count)
        to = tt_proto_number(to, STACK_FRAME, frames[--count]);
    tt_interning_close(output, &interning, to);
}

void tt_callstacks_write(struct tt_callstacks *callstacks, struct tt_output *output, uint32_t pid,
                         uint32_t tid, int64_t time, const struct tt_event *sample) {
    intern_stack(callstacks, output, sample->stack);
    callstacks->cpu_ns += (uint64_t)sample->duration / TT_TIME_PER_NS;
    struct tt_packet packet;
    char *to =
        tt_proto_number(tt_packet_open(output, &packet, TT_NEEDS_STATE), TT_PACKET_TIME, (uint64_t)time);
    packet.message = tt_proto_open(to, PACKET_SAMPLE);
    to = tt_proto_number(tt_proto_number(packet.message, SAMPLE_PID, pid), SAMPLE_TID, tid);
    to = tt_proto_number(tt_proto_number(to, SAMPLE_STACK, sample->stack->index + 1), SAMPLE_MODE, MODE_USER);
    tt_packet_close(output, &packet, tt_proto_number(to, SAMPLE_CLOCK, callstacks->cpu_ns));
}

void tt_callstacks_free(struct tt_callstacks *callstacks) {
    free(callstacks->known_stacks.items);
    free(callstacks->known_functions.items);
    tt_intern_free(&callstacks->modules);
}
