#include "ttrace/settle.h"

#include <stdlib.h>

#include "base/error.h"
#include "ttrace/companions.h"
#include "ttrace/epochs.h"
#include "ttrace/rate.h"
#include "ttrace/selections.h"

static int compare_sites(const void *left, const void *right) {
    uint32_t a = ((const struct tt_numbered_site *)left)->number,
             b = ((const struct tt_numbered_site *)right)->number;
    return (a > b) - (a < b);
}

const struct tt_numbered_site *tt_settled_site(const struct tt_described_process *described,
                                               uint32_t number) {
    struct tt_numbered_site key = {.number = number};
    return described->sites.count
               ? bsearch(&key, described->sites.items, described->sites.count, sizeof key, compare_sites)
               : NULL;
}

/* A catalog may have been copied twice. Without the repeats, a site's number is nearly always its place. */
static void sort_sites(struct tt_descriptions *descriptions, struct tt_described_process *described) {
    struct tt_numbered_site *sites = described->sites.items;
    size_t kept = 0;
    if (described->sites.count)
        qsort(sites, described->sites.count, sizeof *sites, compare_sites);
    for (size_t i = 0; i < described->sites.count; i++) {
        const struct tt_site *site = sites[i].site;
        if (site->end) {
            descriptions->trace->sites.items[site->end->index]->file = site->file;
            descriptions->trace->sites.items[site->end->index]->line = site->line;
        }
        if (!kept || sites[kept - 1].number != sites[i].number)
            sites[kept++] = sites[i];
    }
    described->sites.count = kept;
}

static int settle_functions(struct tt_trace *trace, struct tt_described_process *described) {
    struct tt_numbered_site site = {.least_words = TT_FUNCTION_EVENT_WORDS};
    int got;
    while ((got = tt_function_tables_take(&described->functions, trace, &site.number, &site.site)) > 0) {
        if (!tt_array_push(&described->sites))
            return -ENOMEM;
        described->sites.items[described->sites.count - 1] = site;
    }
    return got ? got : tt_function_tables_settle_muted(&described->functions, trace, described->process);
}

static bool is_believable(double rate) {
    return rate >= 1 && rate <= 1e12;
}

static int settle_clock(struct tt_descriptions *descriptions, struct tt_described_process *described) {
    struct tt_clock_info *clock = &described->process->clock;
    struct tt_rate rate = tt_rate_from_anchors(described->anchors.items, described->anchors.count);
    /* The latest, since the wall clock is more often right later than sooner. */
    if (described->anchors.count)
        described->anchor = described->anchors.items[described->anchors.count - 1];
    clock->is_fallback = described->info.flags & TT_PROCESS_FALLBACK_CLOCK;
    clock->ticks_per_second = clock->is_fallback                           ? 1e9
                              : is_believable(described->info.stated_rate) ? described->info.stated_rate
                                                                           : rate.ticks_per_second;
    clock->calibration_ns = rate.measured_ns;
    clock->anchor_ticks = described->anchor.ticks;
    clock->anchor_raw_ns = described->anchor.raw_ns;
    clock->anchor_wall_ns = described->anchor.wall_ns;
    memcpy(clock->boot_id, described->info.boot_id, sizeof clock->boot_id - 1);
    if (!is_believable(clock->ticks_per_second)) {
        *clock = (struct tt_clock_info){0};
        /* A bounded file overwrites a process's descriptions one by one, after its last events. */
        if (descriptions->has_dropped && !described->threads_seen)
            return 0;
        return tt_trace_note(descriptions->trace, TT_NOTE_DAMAGE,
                             "%s: the clock's rate is missing, so a tick is shown as a nanosecond",
                             descriptions->name);
    }
    if (tt_epochs_settle(described))
        return -ENOMEM;
    if (rate.has_jumped)
        return tt_trace_note(descriptions->trace, TT_NOTE_INFO,
                             "the clock jumped during the run (a suspend or a migration); durations across "
                             "the jump may be wrong");
    return 0;
}

#define COPY_TEXT(field) \
    (process->field =    \
         tt_trace_string(descriptions->trace, info->field, strnlen(info->field, sizeof info->field)))

int tt_settle_process(struct tt_descriptions *descriptions, struct tt_described_process *described) {
    struct tt_process *process = described->process;
    const struct tt_process_info *info = &described->info;
    if (described->host)
        return tt_frames_settle(&described->frames);
    if (settle_functions(descriptions->trace, described))
        return -ENOMEM;
    sort_sites(descriptions, described);
    process->has_waits |= info->flags & TT_PROCESS_HAS_WAITS;
    process->pid = info->pid;
    process->has_switches = descriptions->has_switches || info->flags & TT_PROCESS_HAS_SWITCHES;
    process->has_samples = descriptions->has_samples || info->flags & TT_PROCESS_HAS_SAMPLES;
    if (tt_frames_settle(&described->frames) ||
        tt_lapses_give(process, &described->lapses, &descriptions->lapses))
        return -ENOMEM;
    if (!COPY_TEXT(name) || !COPY_TEXT(host) || !COPY_TEXT(kernel) || !COPY_TEXT(cpu_model))
        return -ENOMEM;
    return settle_clock(descriptions, described);
}

static int note_losses(struct tt_descriptions *descriptions, uint32_t flags, uint64_t dropped,
                       uint64_t lost_threads) {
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
        {TT_PROCESS_REQUESTS_FORGOTTEN,
         "too many requests were open at once for all to be timed, so a slow one may not have been kept"},
    };
    struct tt_trace *trace = descriptions->trace;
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

int tt_settle_processes(struct tt_descriptions *descriptions) {
    uint32_t flags = 0;
    uint64_t dropped = 0, lost_threads = 0;
    tt_lapses_settle(&descriptions->lapses);
    for (size_t i = 0; i < descriptions->processes.count; i++) {
        struct tt_described_process *described = descriptions->processes.items[i];
        int status = tt_settle_process(descriptions, described);
        status = status ? status : tt_selections_note_unmatched(descriptions->trace, described->process);
        if (status)
            return status;
        flags |= described->info.flags;
        dropped += described->info.dropped;
        if (described->info.flags & TT_PROCESS_REUSED_BLOCKS &&
            described->info.threads > described->threads_seen)
            lost_threads += described->info.threads - described->threads_seen;
    }
    if (flags & TT_PROCESS_WAITS_ONLY && tt_companions_join(descriptions))
        return -ENOMEM;
    return note_losses(descriptions, flags, dropped, lost_threads);
}
