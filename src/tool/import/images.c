#include "import/images.h"

#include "base/error.h"
#include "ttrace/source.h"

static int copy_attachment(void *attachment, struct tt_block_sink *sink) {
    return tt_attach_take_all(attachment, sink);
}

static bool has_cut_pool(const tt_foreign_pools *pools) {
    for (size_t i = 0; i < pools->count; i++)
        if (tt_foreign_pool_is_cut(pools->items[i]))
            return true;
    return false;
}

int tt_import_add_attachment(struct tt_index *index, struct tt_attachment *attachment) {
    struct tt_trace *trace = index->descriptions.trace;
    const char *name = attachment->name;
    int status = tt_ttrace_copy_to_index(index, copy_attachment, attachment, name);
    if (status)
        return status;
    /* Its last events might be without their sites, and any of them without a word of what is missing. */
    if (has_cut_pool(&attachment->pools) && attachment->has_ended)
        return tt_error(ESRCH, "%s exited or called exec while it was being read", name);
    if (has_cut_pool(&attachment->pools))
        status = tt_trace_note(trace, TT_NOTE_DAMAGE,
                               "%s: its pool is cut short; whatever came after the cut is missing", name);
    for (size_t i = 0; !status && i < attachment->pools.count; i++)
        if (tt_foreign_pool_owes_answer(attachment->pools.items[i]))
            status = tt_trace_note(trace, TT_NOTE_INFO,
                                   "%s has a switch of call sites to make before its next event", name);
    if (!status && attachment->proc.own_pid != attachment->proc.pid)
        status = tt_trace_note(trace, TT_NOTE_INFO,
                               "%s knows itself as process %d; the trace has its own process and thread ids",
                               name, (int)attachment->proc.own_pid);
    return status;
}

int tt_import_check_core(const struct tt_core *core, const char *name) {
    if (core->pools.count)
        return 0;
    if (core->lost_file)
        return tt_error(ENODATA,
                        "%s: the process recorded into the live file %s, which a core dump leaves out, and "
                        "which is gone or unreadable; `timetrace run` has such events in its own output",
                        name, core->lost_file);
    if (core->facts.is_cut)
        return tt_error(
            ENODATA,
            "%s: the core dump is cut short, and there are no events before the cut; raise `ulimit -c`",
            name);
    if (tt_memory_holds_library(&core->memory))
        return tt_error(ENODATA,
                        "%s: no events in the core dump: the process had recorded nothing, or its "
                        "coredump_filter left out private memory",
                        name);
    return tt_error(ENODATA, "%s: no events in the core dump, and no sign of the timetrace library", name);
}

static int copy_core(void *context, struct tt_block_sink *sink) {
    const struct tt_core *core = context;
    int status = 0;
    for (size_t i = 0; !status && i < core->pools.count; i++) {
        struct tt_foreign_pool *pool = core->pools.items[i];
        tt_foreign_pool_select(pool, sink);
        status = tt_copier_take_all(&pool->drain.copier);
    }
    return status;
}

static int put_anchor(void *pool, struct tt_block_sink *sink) {
    return tt_foreign_pool_put_anchor(pool, sink);
}

static uint64_t anchored_ns(const struct tt_described_process *described) {
    uint64_t first = UINT64_MAX, last = 0;
    for (size_t i = 0; i < described->anchors.count; i++) {
        uint64_t raw_ns = described->anchors.items[i].raw_ns;
        first = raw_ns < first ? raw_ns : first;
        last = raw_ns > last ? raw_ns : last;
    }
    return described->anchors.count ? last - first : UINT64_MAX;
}

/* A process that died young may have anchors only microseconds apart. Until the next boot, one can be added.
 */
static int secure_rate(struct tt_index *index, struct tt_foreign_pool *pool, const char *name) {
    const uint64_t enough_ns = 1000000;
    int place = tt_descriptions_find(&index->descriptions, pool->id);
    if (place < 0)
        return place;
    const struct tt_described_process *described = index->descriptions.processes.items[place];
    if (pool->info.flags & TT_PROCESS_FALLBACK_CLOCK || anchored_ns(described) >= enough_ns)
        return 0;
    int status = tt_ttrace_copy_to_index(index, put_anchor, pool, name);
    if (status || anchored_ns(described) >= enough_ns)
        return status;
    return tt_trace_note(
        index->descriptions.trace, TT_NOTE_INFO,
        "%s: the clock's rate was measured over only %llu µs, so long times are less exact than usual", name,
        (unsigned long long)anchored_ns(described) / 1000);
}

static int note_origin(struct tt_trace *trace, const struct tt_core *core, const struct tt_foreign_pool *pool,
                       const char *name) {
    const struct tt_region *region = tt_memory_region(&core->memory, pool->address);
    int status = 0;
    if (pool->file >= 0 && region)
        status = tt_trace_note(trace, TT_NOTE_INFO, "%s: the events are from the live file %s, as it is now",
                               name, region->path);
    if (!status && core->facts.pid && pool->info.pid != core->facts.pid)
        status = tt_trace_note(trace, TT_NOTE_INFO,
                               "%s is of process %u, but the events are of process %u: its id in a "
                               "container, or the parent that forked it",
                               name, core->facts.pid, pool->info.pid);
    return status;
}

int tt_import_add_core(struct tt_index *index, struct tt_core *core, const char *name) {
    struct tt_trace *trace = index->descriptions.trace;
    int status = tt_ttrace_copy_to_index(index, copy_core, core, name);
    if (!status)
        index->stores.items[index->stores.count - 1]->is_damaged = has_cut_pool(&core->pools);
    for (size_t i = 0; !status && i < core->pools.count; i++) {
        status = note_origin(trace, core, core->pools.items[i], name);
        status = status ? status : secure_rate(index, core->pools.items[i], name);
    }
    if (!status && core->lost_file)
        status =
            tt_trace_note(trace, TT_NOTE_LOSS,
                          "%s: the events of the live file %s are missing, since it is gone or unreadable",
                          name, core->lost_file);
    if (!status && core->facts.is_cut && !has_cut_pool(&core->pools))
        status =
            tt_trace_note(trace, TT_NOTE_INFO,
                          "%s: the core dump is cut short, but after the pool that holds these events", name);
    if (status || !has_cut_pool(&core->pools))
        return status;

    return tt_trace_note(trace, TT_NOTE_DAMAGE,
                         "%s: the core dump is cut short; whatever came after the cut is missing", name);
}
