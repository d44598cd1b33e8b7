#include "launch/collector.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static int folder_of(const struct tt_collector *collector) {
    return dirfd(collector->folder->listing);
}

/* Memory that runs out is treated as a disk that does: the live files are kept. */
static void take_status(struct tt_collector *collector, int status) {
    if (status < 0 && !collector->result->status)
        collector->result->status = status;
}

static size_t place_of(const struct tt_collector *collector, const char *name) {
    size_t low = 0;
    for (size_t high = collector->files.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(collector->files.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int adopt(struct tt_collector *collector, const char *name) {
    size_t place = place_of(collector, name);
    if (place < collector->files.count && strcmp(collector->files.items[place]->name, name) == 0)
        return 0;
    if (!tt_array_reserve(&collector->files, collector->files.count + 1))
        return -ENOMEM;
    struct tt_live *live, **files = collector->files.items;
    int status = tt_live_open(&live, folder_of(collector), name, collector->result);
    if (status)
        return status;
    memmove(files + place + 1, files + place, (collector->files.count++ - place) * sizeof(struct tt_live *));
    files[place] = live;
    if (live->pid < TT_PID_LIMIT)
        collector->recording_pids[live->pid / 8] |= 1 << live->pid % 8;
    return 0;
}

static void give_up_on(struct tt_collector *collector, const char *name, int status) {
    if (status == -EAGAIN) {
        collector->cut_files++;
        unlinkat(folder_of(collector), name, 0);
    } else if (!collector->unreadable_files++) {
        tt_result_note(collector->result, TT_NOTE_LOSS, "cannot read the live file %s, so it is left out: %s",
                       name,
                       status == -EPROTO   ? "its library is newer than this timetrace; upgrade timetrace"
                       : status == -EACCES ? "it is another user's; run timetrace as that user or as root"
                                           : tt_error_text(-status));
    }
}

static void discover(struct tt_collector *collector, bool is_last_chance) {
    rewinddir(collector->folder->listing);
    for (struct dirent *entry; (entry = readdir(collector->folder->listing));) {
        const char *extension = strrchr(entry->d_name, '.');
        int status = extension && strcmp(extension, ".ttrace") == 0 ? adopt(collector, entry->d_name) : 0;
        if (status && is_last_chance)
            give_up_on(collector, entry->d_name, status);
    }
}

void tt_collector_discover(struct tt_collector *collector) {
    discover(collector, false);
}

static bool is_uncounted(struct tt_collector *collector, uint32_t pid) {
    if (!collector->has_companions || pid >= TT_PID_LIMIT)
        return true;
    bool is_counted = collector->counted_pids[pid / 8] >> pid % 8 & 1;
    collector->counted_pids[pid / 8] |= 1 << pid % 8;
    return !is_counted;
}

static void finish_file(struct tt_collector *collector, struct tt_live *live) {
    tt_live_finish(live);
    collector->processes += live->has_events && is_uncounted(collector, live->pid);
    collector->cut_files += live->mapping.is_cut;
    collector->missed_blocks += tt_live_missed_blocks(live);
}

/* The file goes only when its copy has been written. */
static bool release_file(struct tt_collector *collector, struct tt_live *live) {
    if (collector->result->status)
        return false;
    finish_file(collector, live);
    if (tt_result_flush(collector->result))
        return false;
    collector->result->holds_only_copy = true;
    unlinkat(folder_of(collector), live->name, 0);
    tt_live_close(live);
    return true;
}

static void check_files(struct tt_collector *collector, bool releases) {
    size_t kept = 0;
    collector->in_use = 0;
    for (size_t i = 0; i < collector->files.count; i++) {
        struct tt_live *live = collector->files.items[i];
        enum tt_live_state state = tt_live_check(live, folder_of(collector));
        collector->in_use += state == TT_LIVE_IN_USE;
        if (state != TT_LIVE_ENDED || !releases || !release_file(collector, live))
            collector->files.items[kept++] = live;
    }
    collector->files.count = kept;
}

void tt_collector_release(struct tt_collector *collector) {
    check_files(collector, true);
}

void tt_collector_check(struct tt_collector *collector) {
    check_files(collector, false);
}

bool tt_collector_stream(struct tt_collector *collector, uint64_t now_ns) {
    bool is_behind = false;
    for (size_t i = 0; i < collector->files.count && !collector->result->status; i++) {
        int status = tt_live_stream(collector->files.items[i], now_ns);
        take_status(collector, status);
        is_behind |= status > 0;
        collector->result->holds_only_copy = true;
    }
    return !tt_result_flush(collector->result) && is_behind;
}

void tt_collector_finish(struct tt_collector *collector) {
    discover(collector, true);
    tt_collector_check(collector);
    for (size_t i = 0; i < collector->files.count && !collector->result->status; i++)
        finish_file(collector, collector->files.items[i]);
    if (collector->cut_files)
        tt_result_note(collector->result, TT_NOTE_DAMAGE,
                       "%zu live file%s truncated or never finished, so events may be missing",
                       collector->cut_files, collector->cut_files == 1 ? " was" : "s were");
    if (collector->unreadable_files > 1)
        tt_result_note(collector->result, TT_NOTE_LOSS, "%zu live files in all could not be read",
                       collector->unreadable_files);
}

void tt_collector_remove_files(struct tt_collector *collector) {
    for (size_t i = 0; i < collector->files.count; i++)
        unlinkat(folder_of(collector), collector->files.items[i]->name, 0);
}

void tt_collector_free(struct tt_collector *collector) {
    for (size_t i = 0; i < collector->files.count; i++)
        tt_live_close(collector->files.items[i]);
    free(collector->files.items);
}
