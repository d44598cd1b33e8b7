#include "top/reading.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#include "base/file.h"
#include "clock/clock.h"
#include "symbols/binaries.h"
#include "top/scorer.h"
#include "ttrace/forget.h"
#include "ttrace/source.h"

static bool is_of_this_boot(const struct tt_process_info *info) {
    char boot_id[sizeof info->boot_id];
    return tt_file_read_text("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id) <= 0 ||
           strncmp(boot_id, info->boot_id, sizeof boot_id) == 0;
}

/* The kernel refuses a read lease on a file that anyone has open or mapped for writing. */
static bool has_writer(int file) {
    /* If a writer opens the file just now, we are told by a signal: let it be one that is ignored. */
    if (fcntl(file, F_SETSIG, SIGURG))
        return false;
    if (fcntl(file, F_SETLEASE, F_RDLCK))
        return errno == EAGAIN;
    fcntl(file, F_SETLEASE, F_UNLCK);
    return false;
}

/* The pid in a live file may be that of a container, so its absence alone proves nothing. */
static bool is_left_behind(const struct tt_foreign_pool *pool) {
    return kill((pid_t)pool->info.pid, 0) && errno == ESRCH && !has_writer(pool->file);
}

int tt_reading_open(struct tt_reading *reading, pid_t pid, const char *path) {
    *reading = (struct tt_reading){0};
    int status = path ? tt_attach_path(&reading->attachment, path) : tt_attach_pid(&reading->attachment, pid);
    if (status)
        return status;
    struct tt_index *index =
        (reading->trace = tt_trace_create()) ? tt_ttrace_add_index(reading->trace) : NULL;
    if (!index || !(reading->copies = tt_copies_create(index, reading->attachment->name)))
        return -ENOMEM;
    reading->trace->name_code = tt_binaries_name_for_trace;
    tt_horizon_open(&reading->horizon, &reading->copies->sink);
    reading->has_ended = path && !is_of_this_boot(&reading->attachment->pools.items[0]->info);
    return 0;
}

int tt_reading_gather(struct tt_reading *reading, uint64_t now_ns) {
    return tt_attach_poll(reading->attachment, &reading->horizon.sink, now_ns);
}

static int take_blocks(struct tt_reading *reading) {
    struct tt_attachment *attachment = reading->attachment;
    const struct tt_foreign_pool *first = attachment->pools.items[0];
    reading->has_ended |= !attachment->proc.pid && is_left_behind(first);
    reading->moment = tt_clock_anchor_of(!(first->info.flags & TT_PROCESS_FALLBACK_CLOCK));
    int status = tt_attach_take_all(attachment, &reading->horizon.sink);
    reading->has_ended |= attachment->has_ended;
    for (size_t i = 0; !status && !reading->has_ended && i < attachment->pools.count; i++)
        if (attachment->pools.items[i]->mapping.is_cut)
            status = tt_trace_note(reading->trace, TT_NOTE_DAMAGE, "the live file is cut short");
    return status ? status
                  : tt_horizon_release(&reading->horizon, reading->has_ended ? NULL : &reading->moment.ticks);
}

int tt_reading_take(struct tt_reading *reading) {
    struct tt_copies *copies = reading->copies;
    int status = reading->cursor ? tt_index_forget(copies->index) : 0;
    if (reading->cursor)
        tt_copies_forget(copies);
    if (status || (status = take_blocks(reading)) || (status = tt_copies_add_to_index(copies)) ||
        (status = tt_index_update(copies->index)))
        return status;
    if (reading->cursor)
        return tt_cursor_resume(reading->cursor);
    if (!reading->trace->threads.count)
        return 0;
    reading->cursor = tt_cursor_create(reading->trace);
    reading->cursor_options = tt_scorer_cursor_options(reading->trace);
    return reading->cursor ? tt_cursor_start(reading->cursor, reading->cursor_options) : -ENOMEM;
}

tt_time tt_reading_time(const struct tt_reading *reading, uint64_t ticks) {
    return tt_process_time(reading->trace->threads.items[0]->process, ticks);
}

uint64_t tt_reading_dropped_events(const struct tt_reading *reading) {
    const struct tt_descriptions *descriptions = &reading->copies->index->descriptions;
    uint64_t dropped = 0;
    for (size_t i = 0; i < descriptions->processes.count; i++)
        dropped += descriptions->processes.items[i]->info.dropped;
    return dropped;
}

void tt_reading_close(struct tt_reading *reading) {
    tt_cursor_close(reading->cursor);
    tt_trace_close(reading->trace);
    tt_horizon_close(&reading->horizon);
    tt_attach_close(reading->attachment);
    *reading = (struct tt_reading){0};
}
