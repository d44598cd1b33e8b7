#include "ttrace/switches.h"

enum { PID = 1, TID, PREEMPTED, LEFT_NS, BACK_NS = LEFT_NS + 2, SWITCH_WORDS = BACK_NS + 2 };

static uint64_t ticks_at(const struct tt_owner *owner, uint64_t raw_ns) {
    double since =
        (double)(int64_t)(raw_ns - owner->anchor.raw_ns) * owner->process->clock.ticks_per_second / 1e9;
    return owner->anchor.ticks + (uint64_t)tt_time_round(since);
}

static uint64_t id_of(const struct tt_lane *lane) {
    return (uint64_t)lane->owner->info.pid << 32 | lane->tid;
}

/* An exec, or a reused id, gives several threads the same ids at different times. */
static const struct tt_lane *find_lane(const struct tt_blocks *blocks, const uint32_t *record) {
    uint64_t id = (uint64_t)record[PID] << 32 | record[TID];
    size_t low = 0;
    for (size_t high = blocks->lanes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (id_of(blocks->lanes.items[middle]) < id)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < blocks->lanes.count && id_of(blocks->lanes.items[low]) == id; low++) {
        const struct tt_lane *lane = blocks->lanes.items[low];
        if (lane->thread && ticks_at(lane->owner, tt_get_wide(record + LEFT_NS)) - lane->first_ticks <
                                lane->last_ticks - lane->first_ticks)
            return lane;
    }
    return NULL;
}

uint32_t tt_switches_decode(const struct tt_blocks *blocks, const struct tt_block *block,
                            struct tt_item *items) {
    uint32_t count = 0;
    for (uint32_t at = 0, words;
         at < block->used && (words = tt_tag_words(block->words[at])) && words <= block->used - at;
         at += words) {
        const uint32_t *record = block->words + at;
        const struct tt_lane *lane = tt_tag_number(*record) == TT_RECORD_SWITCH && words >= SWITCH_WORDS
                                         ? find_lane(blocks, record)
                                         : NULL;
        if (lane)
            items[count++] =
                (struct tt_item){.key = tt_process_time(lane->owner->process,
                                                        ticks_at(lane->owner, tt_get_wide(record + LEFT_NS))),
                                 .at = at};
    }
    return count;
}

int tt_off_cpu_fill_event(const struct tt_blocks *blocks, const struct tt_lane *lane, uint64_t from,
                          uint64_t to, bool is_preempted, struct tt_event *event) {
    if (lane->gap || lane->open_holes > 0)
        return 0;
    tt_time time = tt_process_time(lane->owner->process, from),
            end = tt_process_time(lane->owner->process, to);
    *event = (struct tt_event){.time = time,
                               .site = blocks->off_cpu_sites[is_preempted],
                               .thread = lane->thread,
                               .arguments = (const uint8_t *)"",
                               .kind = TT_EVENT_OFF_CPU,
                               .flags = is_preempted ? TT_EVENT_PREEMPTED : 0,
                               .duration = end > time ? end - time : 0};
    return 1;
}

int tt_switches_fill_event(const struct tt_blocks *blocks, const uint32_t *record, struct tt_event *event) {
    const struct tt_lane *lane = find_lane(blocks, record);
    return lane && tt_off_cpu_fill_event(blocks, lane, ticks_at(lane->owner, tt_get_wide(record + LEFT_NS)),
                                         ticks_at(lane->owner, tt_get_wide(record + BACK_NS)),
                                         record[PREEMPTED], event);
}
