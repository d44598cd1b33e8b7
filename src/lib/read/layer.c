#include "read/layer.h"

#include "base/escape.h"
#include "base/number.h"
#include "read/source.h"

static void write_after(struct tt_output *output, const char *before, const char *text) {
    tt_output_string(output, before);
    tt_escape_line(output, text, strlen(text));
}

void tt_stack_describe(const struct tt_stack *stack, struct tt_output *output) {
    write_after(output, "", stack->function->name);
    if (*stack->file) {
        write_after(output, " (", stack->file);
        tt_output_printf(output, ":%u)", stack->line);
    }
    while ((stack = stack->caller))
        write_after(output, " < ", stack->function->name);
}

static void describe_wait(const struct tt_event *layer, struct tt_output *output) {
    const struct tt_wait *wait = layer->wait;
    tt_output_string(output, wait->is_idle ? " idled " : " waited ");
    output->next =
        stpcpy(tt_put_tenths(tt_output_reserve(output, 2 * TT_NUMBER_ROOM), layer->duration), " ns");
    if (wait->is_unfinished)
        tt_output_string(output, " (unfinished)");
    if (*wait->object)
        write_after(output, " for ", wait->object);
    if (wait->other)
        tt_output_printf(output, "%s [%s]%s",
                         wait->kind == TT_WAIT_JOIN   ? " for"
                         : wait->kind == TT_WAIT_LOCK ? ", held by"
                                                      : ", woken by",
                         wait->other->label, wait->has_others ? " among others" : "");
    if (layer->stack) {
        tt_output_string(output, ", in ");
        tt_stack_describe(layer->stack, output);
    }
}

void tt_layer_describe(const struct tt_event *layer, struct tt_output *output) {
    if (layer->kind == TT_EVENT_OFF_CPU) {
        char *to = stpcpy(tt_output_reserve(output, 64 + TT_NUMBER_ROOM), " off the CPU for ");
        output->next = stpcpy(tt_put_tenths(to, layer->duration), " ns");
    } else if (layer->kind == TT_EVENT_WAIT) {
        describe_wait(layer, output);
    } else if (layer->stack) {
        tt_output_string(output, " in ");
        tt_stack_describe(layer->stack, output);
    }
}

static tt_time time_at(const struct tt_process *process, uint64_t raw_ns) {
    return tt_process_time(process, tt_clock_info_ticks(&process->clock, raw_ns));
}

bool tt_process_lacks(const struct tt_process *process, enum tt_layer_source source, tt_time from,
                      tt_time to) {
    const struct tt_lapses *lapses = &process->lapses[source];
    size_t low = 0;
    for (size_t high = lapses->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (time_at(process, lapses->items[middle].to_ns) < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low < lapses->count && time_at(process, lapses->items[low].from_ns) <= to;
}
