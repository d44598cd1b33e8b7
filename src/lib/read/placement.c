#include "read/placement.h"

#include <stdlib.h>

#include "base/error.h"
#include "read/source.h"

enum { NOTE_NO_SHARED_CLOCK, NOTE_WALL_CLOCK, NOTE_LIKE_RATE };
static const char *const notes[] = {
    [NOTE_NO_SHARED_CLOCK] = "some traces share no clock with the others, so they start at zero",
    [NOTE_WALL_CLOCK] = "traces of different hosts, boots or clocks are merged by wall clock, so "
                        "their order is only as good as those clocks' agreement",
    [NOTE_LIKE_RATE] = "a trace that names no boot is taken to be of the machine with the same clock "
                       "rate, and merged by ticks"};

struct group {
    const struct tt_clock_info *clock; /* the best measured of its members' */
    uint64_t first_ticks;
    int64_t first_wall_ns; /* 0 if unknown */
    tt_time first_time;
    size_t next_of_boot; /* a group from after the counter started again, or 0 */
};

struct grouping {
    TT_ARRAY(struct group) groups;
    struct tt_intern boots;
    TT_ARRAY(size_t) group_of_boot, group_of_process;
    bool has_guessed;
};

static double rate_of(const struct tt_clock_info *clock) {
    return clock->ticks_per_second > 0 ? clock->ticks_per_second : 1e9;
}

static bool have_like_rates(const struct tt_clock_info *a, const struct tt_clock_info *b) {
    return a->ticks_per_second > 0 &&
           __builtin_fabs(a->ticks_per_second - b->ticks_per_second) < a->ticks_per_second / 100;
}

/* Of two processes of one boot: whether the counter started again between them, as it may at a suspend. */
static bool read_other_counts(const struct tt_clock_info *a, const struct tt_clock_info *b) {
    const double microsecond_ns = 1e3, second_ns = 1e9;
    double counted_ns = (double)(int64_t)(b->anchor_ticks - a->anchor_ticks) * 1e9 / rate_of(a);
    double raw_ns = (double)(int64_t)(b->anchor_raw_ns - a->anchor_raw_ns);
    /* An export anchors all its processes at one moment, and off the raw clock. */
    if (!a->anchor_raw_ns || !b->anchor_raw_ns)
        return a->anchor_wall_ns && a->anchor_wall_ns == b->anchor_wall_ns &&
               __builtin_fabs(counted_ns) > microsecond_ns;
    return a->raised_by != b->raised_by ||
           (raw_ns > 0 ? counted_ns < raw_ns / 2 - second_ns : counted_ns > raw_ns / 2 + second_ns);
}

/* Gives the index of the process's group, which is groups.count if it needs a new one. */
static int find_group(struct grouping *grouping, const struct tt_clock_info *clock, size_t *index) {
    if (!clock->boot_id[0]) {
        for (*index = 0; *index < grouping->groups.count; ++*index) {
            const struct tt_clock_info *other = grouping->groups.items[*index].clock;
            /* With two wall clocks to go by, a like rate is too weak a sign. */
            if (have_like_rates(clock, other) && !(clock->anchor_wall_ns && other->anchor_wall_ns)) {
                grouping->has_guessed |= other->boot_id[0];
                break;
            }
        }
        return 0;
    }
    char key[sizeof clock->boot_id + 1] = {clock->is_fallback};
    memcpy(key + 1, clock->boot_id, strnlen(clock->boot_id, sizeof clock->boot_id));
    int boot = tt_intern_add(&grouping->boots, key, sizeof key);
    if (boot < 0)
        return boot;
    if ((size_t)boot == grouping->group_of_boot.count) {
        if (!tt_array_push(&grouping->group_of_boot))
            return -ENOMEM;
        grouping->group_of_boot.items[boot] = grouping->groups.count;
    }
    *index = grouping->group_of_boot.items[boot];
    while (*index < grouping->groups.count &&
           read_other_counts(grouping->groups.items[*index].clock, clock)) {
        struct group *group = &grouping->groups.items[*index];
        *index = group->next_of_boot = group->next_of_boot ? group->next_of_boot : grouping->groups.count;
    }
    return 0;
}

static int join_group(struct grouping *grouping, const struct tt_process *process) {
    size_t index;
    int status = find_group(grouping, &process->clock, &index);
    struct group *group = status ? NULL : tt_array_at(&grouping->groups, index);
    if (!group)
        return -ENOMEM;
    grouping->group_of_process.items[process->index] = index;
    if (!group->clock || (int64_t)(process->first_ticks - group->first_ticks) < 0)
        group->first_ticks = process->first_ticks;
    if (!group->clock || process->clock.calibration_ns > group->clock->calibration_ns)
        group->clock = &process->clock;
    return 0;
}

static double ticks_to_time(uint64_t later, uint64_t earlier, const struct tt_clock_info *clock) {
    return (double)(int64_t)(later - earlier) * (1e9 * TT_TIME_PER_NS / rate_of(clock));
}

/* Returns the group that starts first. */
static const struct group *place_groups(struct grouping *grouping) {
    const struct group *first = NULL;
    for (size_t i = 0; i < grouping->groups.count; i++) {
        struct group *group = &grouping->groups.items[i];
        const struct tt_clock_info *clock = group->clock;
        tt_time since_anchor =
            tt_time_round(ticks_to_time(group->first_ticks, clock->anchor_ticks, clock) / TT_TIME_PER_NS);
        if (clock->anchor_wall_ns <= 0 ||
            __builtin_add_overflow(clock->anchor_wall_ns, since_anchor, &group->first_wall_ns) ||
            group->first_wall_ns < 0)
            group->first_wall_ns = 0;
        if (!first ||
            (group->first_wall_ns && (!first->first_wall_ns || group->first_wall_ns < first->first_wall_ns)))
            first = group;
    }
    for (size_t i = 0; first && i < grouping->groups.count; i++) {
        struct group *group = &grouping->groups.items[i];
        if (group->first_wall_ns)
            group->first_time =
                tt_time_round((double)(group->first_wall_ns - first->first_wall_ns) * TT_TIME_PER_NS);
    }
    return first;
}

/* A text trace's source has settled the rate of its times already. */
static void place_process(struct tt_process *process, const struct group *group) {
    bool shares_rate = process->clock.boot_id[0];
    process->origin_ticks = shares_rate ? group->first_ticks : process->first_ticks;
    process->origin_time =
        tt_time_round(ticks_to_time(process->origin_ticks, group->first_ticks, group->clock));
    process->origin_time = group->first_time + process->origin_time > TT_TIME_LIMIT / 2
                               ? TT_TIME_LIMIT / 2
                               : group->first_time + process->origin_time;
    process->time_per_tick = ticks_to_time(1, 0, shares_rate ? group->clock : &process->clock);
    process->plain_ticks = (uint64_t)tt_time_round((double)TT_TIME_LIMIT / 4 / process->time_per_tick);
}

static int add_note(struct tt_trace *trace, int note) {
    return tt_trace_note(trace, TT_NOTE_INFO, "%s", notes[note]);
}

static int add_notes(struct tt_trace *trace, const struct grouping *grouping) {
    size_t with_wall = 0, count = grouping->groups.count;
    for (size_t i = 0; i < count; i++)
        with_wall += grouping->groups.items[i].first_wall_ns != 0;
    int status = 0;
    if (with_wall > 1)
        status = add_note(trace, NOTE_WALL_CLOCK);
    if (!status && count > 1 && with_wall < count)
        status = add_note(trace, NOTE_NO_SHARED_CLOCK);
    if (!status && grouping->has_guessed)
        status = add_note(trace, NOTE_LIKE_RATE);
    return status;
}

static int build(struct tt_trace *trace, struct grouping *grouping) {
    if (!tt_array_reserve(&grouping->group_of_process, trace->processes.count + 1))
        return -ENOMEM;
    /* Those with a boot id first, so that the others can find them. */
    for (int with_boot = 1; with_boot >= 0; with_boot--) {
        for (size_t i = 0; i < trace->processes.count; i++) {
            const struct tt_process *process = trace->processes.items[i];
            if (process->has_events && !!process->clock.boot_id[0] == with_boot &&
                join_group(grouping, process))
                return -ENOMEM;
        }
    }
    const struct group *first = place_groups(grouping);
    if (!first) {
        trace->ticks_per_second = trace->processes.count ? rate_of(&trace->processes.items[0]->clock) : 1e9;
        return 0;
    }
    for (size_t i = 0; i < trace->processes.count; i++)
        if (trace->processes.items[i]->has_events)
            place_process(trace->processes.items[i],
                          &grouping->groups.items[grouping->group_of_process.items[i]]);
    trace->ticks_per_second = rate_of(first->clock);
    trace->start_ticks = first->first_ticks;
    trace->start_wall_ns = first->first_wall_ns;
    return add_notes(trace, grouping);
}

static bool is_placed(const struct tt_process *process) {
    return process->time_per_tick > 0;
}

/* Beside a placed process that reads the same counter, if there is one. */
static int place_latecomer(struct tt_trace *trace, struct tt_process *late) {
    for (size_t i = 0; late->clock.boot_id[0] && i < trace->processes.count; i++) {
        const struct tt_process *other = trace->processes.items[i];
        if (is_placed(other) && other->clock.is_fallback == late->clock.is_fallback &&
            strcmp(other->clock.boot_id, late->clock.boot_id) == 0) {
            late->origin_ticks = other->origin_ticks;
            late->origin_time = other->origin_time;
            late->time_per_tick = other->time_per_tick;
            late->plain_ticks = other->plain_ticks;
            return 0;
        }
    }
    place_process(late, &(struct group){.clock = &late->clock, .first_ticks = late->first_ticks});
    return add_note(trace, NOTE_NO_SHARED_CLOCK);
}

int tt_place_processes(struct tt_trace *trace) {
    bool has_placed = false;
    for (size_t i = 0; i < trace->processes.count; i++)
        has_placed |= is_placed(trace->processes.items[i]);
    if (has_placed) {
        int status = 0;
        for (size_t i = 0; i < trace->processes.count && !status; i++)
            if (trace->processes.items[i]->has_events && !is_placed(trace->processes.items[i]))
                status = place_latecomer(trace, trace->processes.items[i]);
        return status;
    }
    struct grouping grouping = {0};
    int status = build(trace, &grouping);
    free(grouping.groups.items);
    free(grouping.group_of_boot.items);
    free(grouping.group_of_process.items);
    tt_intern_free(&grouping.boots);
    return status;
}

static tt_time first_time_of(const struct tt_process *process) {
    return tt_process_time(process, process->first_ticks);
}

static struct tt_process *earliest_process(const struct tt_trace *trace) {
    struct tt_process *earliest = NULL;
    for (size_t i = 0; i < trace->processes.count; i++) {
        struct tt_process *process = trace->processes.items[i];
        if (process->has_events && (!earliest || first_time_of(process) < first_time_of(earliest)))
            earliest = process;
    }
    return earliest;
}

static tt_time within_half_the_limit(tt_time time) {
    const tt_time limit = TT_TIME_LIMIT / 2;
    return time > limit ? limit : time < -limit ? -limit : time;
}

static void move_process(struct tt_process *process, const struct tt_move *move) {
    tt_time change = tt_time_round(move->offset + move->slope * (double)(process->origin_time - move->from));
    process->origin_time = within_half_the_limit(process->origin_time + change);
    process->time_per_tick *= 1 + move->slope;
    process->stretch += (1 + process->stretch) * move->slope;
}

/* The trace's rate stays that of the clock that was first, so its starting stamp is on that clock too. */
void tt_move_processes(struct tt_trace *trace, const struct tt_move *moves) {
    const struct tt_process *was_first = earliest_process(trace);
    if (!was_first)
        return;
    for (size_t i = 0; i < trace->processes.count; i++)
        move_process(trace->processes.items[i], &moves[i]);
    tt_time zero = first_time_of(earliest_process(trace));
    for (size_t i = 0; i < trace->processes.count; i++)
        trace->processes.items[i]->origin_time =
            within_half_the_limit(trace->processes.items[i]->origin_time - zero);
    uint64_t ticks_earlier =
        (uint64_t)tt_time_round((double)first_time_of(was_first) / was_first->time_per_tick);
    trace->start_ticks -= ticks_earlier < trace->start_ticks ? ticks_earlier : trace->start_ticks;
    if (trace->start_wall_ns &&
        __builtin_add_overflow(trace->start_wall_ns, zero / TT_TIME_PER_NS, &trace->start_wall_ns))
        trace->start_wall_ns = 0;
}

void tt_placement_withdraw_notes(struct tt_trace *trace) {
    size_t left = 0;
    for (size_t i = 0; i < trace->notes.count; i++) {
        struct tt_note note = trace->notes.items[i];
        bool is_ours = false;
        for (size_t j = 0; j < TT_COUNT(notes); j++)
            is_ours |= strcmp(note.text, notes[j]) == 0;
        if (is_ours)
            free(note.text);
        else
            trace->notes.items[left++] = note;
    }
    trace->notes.count = left;
}
