/* From what a file says of a process to the trace's view of it. */
#include <stdlib.h>

#include "base/error.h"
#include "ttrace/blocks.h"
#include "ttrace/rate.h"

static int compare_sites(const void *left, const void *right) {
    uint32_t a = ((const struct tt_numbered_site *)left)->number,
             b = ((const struct tt_numbered_site *)right)->number;
    return (a > b) - (a < b);
}

const struct tt_numbered_site *tt_owner_find_site(const struct tt_owner *owner, uint32_t number) {
    struct tt_numbered_site key = {.number = number};
    return owner->sites.count
               ? bsearch(&key, owner->sites.items, owner->sites.count, sizeof key, compare_sites)
               : NULL;
}

/* A catalog may have been copied twice. Without the repeats, a site's number is nearly always its place. */
static void sort_sites(struct tt_blocks *blocks, struct tt_owner *owner) {
    struct tt_numbered_site *sites = owner->sites.items;
    size_t kept = 0;
    if (owner->sites.count)
        qsort(sites, owner->sites.count, sizeof *sites, compare_sites);
    for (size_t i = 0; i < owner->sites.count; i++) {
        const struct tt_site *site = sites[i].site;
        if (site->end) {
            blocks->trace->sites.items[site->end->index]->file = site->file;
            blocks->trace->sites.items[site->end->index]->line = site->line;
        }
        if (!kept || sites[kept - 1].number != sites[i].number)
            sites[kept++] = sites[i];
    }
    owner->sites.count = kept;
}

static bool is_believable(double rate) {
    return rate >= 1 && rate <= 1e12;
}

static int describe_clock(struct tt_blocks *blocks, struct tt_owner *owner) {
    struct tt_clock_info *clock = &owner->process->clock;
    struct tt_rate rate = tt_rate_from_anchors(owner->anchors.items, owner->anchors.count);
    /* The latest, since the wall clock is more often right later than sooner. */
    if (owner->anchors.count)
        owner->anchor = owner->anchors.items[owner->anchors.count - 1];
    clock->is_fallback = owner->info.flags & TT_PROCESS_FALLBACK_CLOCK;
    clock->ticks_per_second = clock->is_fallback                       ? 1e9
                              : is_believable(owner->info.stated_rate) ? owner->info.stated_rate
                                                                       : rate.ticks_per_second;
    clock->calibration_ns = rate.measured_ns;
    clock->anchor_ticks = owner->anchor.ticks;
    clock->anchor_wall_ns = owner->anchor.wall_ns;
    memcpy(clock->boot_id, owner->info.boot_id, sizeof clock->boot_id - 1);
    if (!is_believable(clock->ticks_per_second)) {
        *clock = (struct tt_clock_info){0};
        return tt_trace_note(blocks->trace, TT_NOTE_DAMAGE,
                             "%s: the clock's rate is missing, so a tick is shown as a nanosecond",
                             blocks->name);
    }
    if (rate.has_jumped)
        return tt_trace_note(
            blocks->trace, TT_NOTE_INFO,
            "the clock jumped during the run (a suspend or a migration); times across the jump may be wrong");
    return 0;
}

#define COPY_TEXT(field) \
    (process->field = tt_trace_string(blocks->trace, info->field, strnlen(info->field, sizeof info->field)))

static int describe_owner(struct tt_blocks *blocks, struct tt_owner *owner) {
    struct tt_process *process = owner->process;
    const struct tt_process_info *info = &owner->info;
    sort_sites(blocks, owner);
    process->pid = info->pid;
    process->has_switches = blocks->has_switches || info->flags & TT_PROCESS_HAS_SWITCHES;
    if (!COPY_TEXT(name) || !COPY_TEXT(host) || !COPY_TEXT(kernel) || !COPY_TEXT(cpu_model))
        return -ENOMEM;
    return describe_clock(blocks, owner);
}

static int note_losses(struct tt_blocks *blocks, uint32_t flags, uint64_t dropped, uint64_t lost_threads) {
    static const struct {
        uint32_t flag;
        const char *text;
    } causes[] = {
        {TT_PROCESS_NO_SPACE, "the recorder could not get all its memory (a full tmpfs, or a limit such as "
                              "`ulimit -v`), so history may be short"},
        {TT_PROCESS_POOL_FULL,
         "the rings reached their cap, so some hold less than TIMETRACE_RING; raise TIMETRACE_MEMORY"},
        {TT_PROCESS_SITES_FULL, "there was no room for more call sites, so their events were dropped; a "
                                "format must be text that never changes"},
        {TT_PROCESS_KEEP_CUT,
         "a slow interval was longer than its ring or found no room, and could not be kept in full; raise "
         "TIMETRACE_RING or TIMETRACE_MEMORY"},
    };
    struct tt_trace *trace = blocks->trace;
    int status = 0;
    if (flags & TT_PROCESS_NO_SPACE)
        flags &= ~TT_PROCESS_POOL_FULL;
    if (dropped)
        status = tt_trace_note(trace, TT_NOTE_LOSS, "%llu event%s dropped for lack of room",
                               (unsigned long long)dropped, dropped == 1 ? " was" : "s were");
    if (!status && lost_threads)
        status = tt_trace_note(
            trace, TT_NOTE_LOSS,
            "all events of %llu exited thread%s were overwritten by later threads; raise TIMETRACE_MEMORY",
            (unsigned long long)lost_threads, lost_threads == 1 ? "" : "s");
    /* A thread's handlers and late destructors have rings of their own, and a whole one leaves no trace. */
    if (!status && !lost_threads && flags & TT_PROCESS_REUSED_BLOCKS)
        status = tt_trace_note(trace, TT_NOTE_LOSS,
                               "later threads took blocks of exited ones, whose events may be missing; raise "
                               "TIMETRACE_MEMORY");
    for (size_t i = 0; i < TT_COUNT(causes) && !status; i++)
        if (flags & causes[i].flag)
            status = tt_trace_note(trace, TT_NOTE_LOSS, "%s", causes[i].text);
    return status;
}

int tt_blocks_describe_owners(struct tt_blocks *blocks) {
    uint32_t flags = 0;
    uint64_t dropped = 0, lost_threads = 0;
    for (size_t i = 0; i < blocks->owners.count; i++) {
        struct tt_owner *owner = blocks->owners.items[i];
        int status = describe_owner(blocks, owner);
        if (status)
            return status;
        flags |= owner->info.flags;
        dropped += owner->info.dropped;
        if (owner->info.flags & TT_PROCESS_REUSED_BLOCKS && owner->info.threads > owner->threads_seen)
            lost_threads += owner->info.threads - owner->threads_seen;
    }
    return note_losses(blocks, flags, dropped, lost_threads);
}
