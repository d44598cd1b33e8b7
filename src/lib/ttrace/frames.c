#include "ttrace/frames.h"

#include <errno.h>
#include <stdlib.h>

#include "read/stacks.h"

int tt_frames_read(struct tt_frames *frames, struct tt_trace *trace, const struct tt_record *record) {
    frames->trace = trace;
    if (tt_record_is(record, TT_RECORD_TEXT, 2) && record->words[0]) {
        const char *text = (const char *)(record->words + 1);
        int index =
            tt_intern_add(&trace->strings, text, strnlen(text, (record->count - 1) * sizeof(uint32_t)));
        return index < 0 ? index : tt_map_set(&frames->texts, record->words[0], index + 1);
    }
    if (!tt_record_is(record, TT_RECORD_FRAME, tt_words_for(sizeof(struct tt_frame_record))))
        return 0;
    struct tt_frame_record *frame = tt_array_push(&frames->waiting);
    if (frame)
        memcpy(frame, record->words, sizeof *frame);
    return frame ? 0 : -ENOMEM;
}

const char *tt_frames_text(const struct tt_frames *frames, uint32_t number) {
    size_t known = tt_map_get(&frames->texts, number);
    return known ? frames->trace->strings.keys.items[known - 1].bytes : "";
}

const struct tt_stack *tt_frames_stack(const struct tt_frames *frames, uint32_t number) {
    size_t known = tt_map_get(&frames->stacks, number);
    return known ? frames->trace->stacks.items[known - 1] : NULL;
}

static const char *own_text(const struct tt_frames *frames, uint32_t number, const char *otherwise) {
    const char *text = tt_frames_text(frames, number);
    return *text ? text : tt_trace_string(frames->trace, otherwise, strlen(otherwise));
}

static int settle_frame(struct tt_frames *frames, const struct tt_frame_record *frame) {
    const char *name = own_text(frames, frame->name, TT_UNKNOWN_FUNCTION),
               *module = own_text(frames, frame->module, ""), *file = own_text(frames, frame->file, "");
    const struct tt_function *function =
        name && module && file
            ? tt_trace_function(frames->trace, name, module, frame->flags & TT_FRAME_SYSTEM)
            : NULL;
    const struct tt_stack *caller = tt_frames_stack(frames, frame->caller),
                          *stack = function
                                       ? tt_trace_stack(frames->trace, caller, function, file, frame->line)
                                       : NULL;
    return stack ? tt_map_set(&frames->stacks, frame->number, stack->index + 1) : -ENOMEM;
}

static int compare_frames(const void *left, const void *right) {
    const struct tt_frame_record *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* A caller has a lower number, so in this order it is known first. */
int tt_frames_settle(struct tt_frames *frames) {
    if (!frames->waiting.count)
        return 0;
    qsort(frames->waiting.items, frames->waiting.count, sizeof *frames->waiting.items, compare_frames);
    int status = 0;
    for (size_t i = 0; i < frames->waiting.count && !status; i++) {
        const struct tt_frame_record *frame = &frames->waiting.items[i];
        if (frame->number && !tt_frames_stack(frames, frame->number))
            status = settle_frame(frames, frame);
    }
    frames->waiting.count = 0;
    return status;
}

void tt_frames_free(struct tt_frames *frames) {
    free(frames->waiting.items);
    tt_map_free(&frames->texts);
    tt_map_free(&frames->stacks);
}
