#include "ttrace/companions.h"

#include <stdlib.h>

#include "base/error.h"

/* A settled process's anchors are in order, and the first and the last bound its life. */
static uint64_t birth(const struct tt_described_process *described) {
    return described->anchors.items[0].ticks;
}

/* A pid is used again later, and in other namespaces and on other hosts. */
static bool may_be_one_process(const struct tt_described_process *a, const struct tt_described_process *b) {
    const struct tt_clock_info *clock = &a->process->clock, *other = &b->process->clock;
    return a->anchors.count && b->anchors.count && strcmp(clock->boot_id, other->boot_id) == 0 &&
           clock->is_fallback == other->is_fallback && !tt_is_earlier(a->anchor.ticks, birth(b)) &&
           !tt_is_earlier(b->anchor.ticks, birth(a));
}

static uint64_t distance(const struct tt_described_process *a, const struct tt_described_process *b) {
    return tt_is_earlier(birth(a), birth(b)) ? birth(b) - birth(a) : birth(a) - birth(b);
}

/* The programs' own pools, in a list for each pid. Places are plus one. */
struct by_pid {
    struct tt_map last;
    TT_ARRAY(size_t) previous;
};

/* A process that calls exec has a pair of pools for each program, which were loaded together. */
static struct tt_described_process *find_host(const struct tt_descriptions *descriptions,
                                              const struct by_pid *hosts,
                                              const struct tt_described_process *companion) {
    struct tt_described_process *best = NULL;
    for (size_t place = tt_map_get(&hosts->last, companion->info.pid); place;
         place = hosts->previous.items[place - 1]) {
        struct tt_described_process *host = descriptions->processes.items[place - 1];
        if (may_be_one_process(host, companion) &&
            (!best || distance(host, companion) < distance(best, companion)))
            best = host;
    }
    return best;
}

int tt_companions_join(struct tt_descriptions *descriptions) {
    struct by_pid hosts = {0};
    size_t count = descriptions->processes.count;
    int status = tt_array_extend(&hosts.previous, count) ? 0 : -ENOMEM;
    for (size_t i = 0; i < count && !status; i++) {
        const struct tt_described_process *described = descriptions->processes.items[i];
        hosts.previous.items[i] = tt_map_get(&hosts.last, described->info.pid);
        if (!tt_described_is_companion(described) && !described->is_observer)
            status = tt_map_set(&hosts.last, described->info.pid, i + 1);
    }
    for (size_t i = 0; i < count && !status; i++) {
        struct tt_described_process *described = descriptions->processes.items[i];
        bool is_free =
            tt_described_is_companion(described) && !described->host && !described->process->has_events;
        struct tt_described_process *host = is_free ? find_host(descriptions, &hosts, described) : NULL;
        if (!host)
            continue;
        described->host = host;
        described->process = host->process;
        described->process->has_waits = true;
    }
    tt_map_free(&hosts.last);
    free(hosts.previous.items);
    return status;
}

static uint64_t key_of(const struct tt_process *process, uint32_t tid) {
    return (uint64_t)process->index << 32 | tid;
}

struct tt_indexed_thread *tt_companions_find_thread(const struct tt_descriptions *descriptions,
                                                    const struct tt_process *process, uint32_t tid) {
    return (struct tt_indexed_thread *)(uintptr_t)tt_map_get(&descriptions->threads_by_tid,
                                                             key_of(process, tid));
}

int tt_companions_list_thread(struct tt_descriptions *descriptions, struct tt_indexed_thread *indexed) {
    const struct tt_process *process = indexed->described->process;
    indexed->namesake = tt_companions_find_thread(descriptions, process, indexed->tid);
    return tt_map_set(&descriptions->threads_by_tid, key_of(process, indexed->tid), (uintptr_t)indexed);
}

int tt_companions_add_thread(struct tt_descriptions *descriptions, struct tt_indexed_thread *indexed) {
    struct tt_process *process = indexed->described->process;
    struct tt_indexed_thread *namesake = tt_companions_find_thread(descriptions, process, indexed->tid);
    /* Within one pool, a thread with an earlier one's id is a new thread. */
    bool is_same = namesake && (namesake->described != indexed->described || !namesake->rings);
    indexed->thread = is_same ? namesake->thread : tt_trace_add_thread(descriptions->trace, process);
    if (!indexed->thread)
        return -ENOMEM;
    indexed->thread->tid = indexed->tid;
    return tt_companions_list_thread(descriptions, indexed);
}

static int64_t raw_ns_at(const struct tt_clock_info *clock, uint64_t ticks) {
    struct tt_epoch epoch = {clock->anchor_ticks, .raw_ns = clock->anchor_raw_ns};
    for (size_t i = clock->earlier_epoch_count;
         i && tt_is_earlier(ticks, tt_clock_info_ticks(clock, clock->earlier_epochs[i - 1].until_raw_ns));
         i--)
        epoch = clock->earlier_epochs[i - 1];
    double since = (double)(int64_t)(ticks - epoch.ticks) * 1e9 / clock->ticks_per_second;
    return (int64_t)(epoch.raw_ns + (uint64_t)tt_time_round(since));
}

int tt_companions_add_lapse(struct tt_descriptions *descriptions, struct tt_described_process *companion,
                            struct tt_interval hole) {
    struct tt_described_process *owner = companion->host ? companion->host : companion;
    const struct tt_clock_info *clock = &owner->process->clock;
    if (!companion->anchors.count || !clock->ticks_per_second)
        return 0;
    struct tt_lapse *lapse = tt_array_push(&owner->lapses.by_source[TT_LAYER_WAITS]);
    if (!lapse)
        return -ENOMEM;
    *lapse = (struct tt_lapse){raw_ns_at(clock, hole.from ? hole.from : birth(companion)),
                               raw_ns_at(clock, hole.to)};
    return tt_lapses_give(owner->process, &owner->lapses, &descriptions->lapses);
}
