#include "ttrace/wall_points.h"

#include <errno.h>

#include "base/number.h"
#include "read/wall.h"
#include "ttrace/epochs.h"

static int add_anchor(struct tt_described_process *described, const struct tt_anchor *anchor) {
    return tt_wall_add(described->process, tt_epochs_ticks(described, anchor), anchor->wall_ns);
}

/* Neighbouring blocks often have the same reading. */
static int add_readings(struct tt_described_process *described, const uint32_t *words, uint32_t count) {
    const struct tt_process *process = described->process;
    for (; count >= TT_ANCHOR_WORDS; count -= TT_ANCHOR_WORDS, words += TT_ANCHOR_WORDS) {
        struct tt_anchor reading;
        memcpy(&reading, words, sizeof reading);
        bool is_repeat =
            process->wall.count && process->wall.items[process->wall.count - 1].ticks == reading.ticks;
        if (!is_repeat && add_anchor(described, &reading))
            return -ENOMEM;
    }
    return 0;
}

/* The recorder reads the clocks at each new base, and writes nothing if they still agree. That is worth a
 * point, or a later step could seem to have come before the thread's last events. */
static int add_silent_reading(struct tt_described_process *described, const uint32_t *written,
                              uint64_t ticks) {
    double rate = described->process->clock.ticks_per_second;
    struct tt_anchor reading;
    memcpy(&reading, written, sizeof reading);
    int64_t since = (int64_t)(ticks - tt_epochs_ticks(described, &reading)), wall_ns;
    if (!rate || __builtin_add_overflow(reading.wall_ns, tt_time_round((double)since * 1e9 / rate), &wall_ns))
        return 0;
    return tt_wall_add(described->process, ticks, wall_ns);
}

int tt_wall_points_read(struct tt_described_process *described, const struct tt_block *block,
                        uint32_t words) {
    const uint32_t *reading = NULL, *base = NULL;
    for (struct tt_record record = {0};
         (record.end < words || base) && tt_block_next_record(block, &record);) {
        if (tt_record_is(&record, TT_RECORD_CLOCKS, TT_ANCHOR_WORDS)) {
            reading = record.words;
            if (add_readings(described, record.words, record.count))
                return -ENOMEM;
        } else if (tt_record_is(&record, TT_RECORD_BASE, 1)) {
            base = record.words;
        } else if (base && record.at >= words && !(record.tag & TT_TAG_RECORD)) {
            bool was_checked = reading && record.count && !(record.tag & TT_TAG_STAMPED) && base > reading;
            return was_checked
                       ? add_silent_reading(described, reading, (uint64_t)*base << 32 | record.words[0])
                       : 0;
        }
    }
    return 0;
}

/* An exported file that has points of its own has one anchor, off the raw clock, which only places the
 * process. */
static int add_anchors(struct tt_described_process *described) {
    for (size_t i = 0; i < described->anchors.count; i++) {
        const struct tt_anchor *anchor = &described->anchors.items[i];
        bool only_places = !anchor->raw_ns && described->info.flags & TT_PROCESS_HAS_CLOCKS;
        if (!only_places && add_anchor(described, anchor))
            return -ENOMEM;
    }
    return 0;
}

static void find_last_events(struct tt_indexed_thread *const *threads, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct tt_process *process = threads[i]->described->process;
        if (!threads[i]->thread ||
            (process->knows_last && tt_is_earlier(threads[i]->last_ticks, process->last_ticks)))
            continue;
        process->last_ticks = threads[i]->last_ticks;
        process->knows_last = true;
    }
}

int tt_wall_points_settle(struct tt_descriptions *descriptions, struct tt_indexed_thread *const *threads,
                          size_t thread_count) {
    double largest_step = 0;
    find_last_events(threads, thread_count);
    for (size_t i = 0; i < descriptions->processes.count; i++) {
        struct tt_described_process *described = descriptions->processes.items[i];
        if (!described->process->has_events)
            continue;
        if (add_anchors(described))
            return -ENOMEM;
        double step = tt_wall_settle(described->process);
        largest_step = __builtin_fabs(step) > __builtin_fabs(largest_step) ? step : largest_step;
    }
    if (!largest_step || descriptions->has_noted_step)
        return 0;
    descriptions->has_noted_step = true;
    char text[TT_NUMBER_ROOM];
    /* A sleep can look like a step back too: the ticks that a restarted counter lost are rounded up. */
    return tt_trace_note(
        descriptions->trace, TT_NOTE_INFO,
        "the system clock jumped %s by %s during the run (it was set, or the machine slept); times of day "
        "follow it, but may be on the wrong side within seconds of the jump, and durations leave it out",
        largest_step > 0 ? "ahead" : "back", tt_duration_text(text, __builtin_fabs(largest_step)));
}
