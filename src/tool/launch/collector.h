/* All the live files of a run: finds them, copies them to the result, and lets go of those that have ended.
 */
#ifndef TT_LAUNCH_COLLECTOR_H
#define TT_LAUNCH_COLLECTOR_H

#include "launch/folder.h"
#include "launch/live.h"

/* Linux's PID_MAX_LIMIT. */
enum { TT_PID_LIMIT = 1 << 22 };

/* Set the first three, and zero the rest. */
struct tt_collector {
    struct tt_folder *folder;
    struct tt_result *result;
    bool has_companions; /* a process may have a second file, for its waits */

    TT_ARRAY(struct tt_live *) files; /* by name */
    size_t in_use;                    /* how many were certainly being written at the last scan */
    size_t processes;                 /* that had events */
    size_t cut_files, unreadable_files;
    uint64_t missed_blocks;
    uint8_t recording_pids[TT_PID_LIMIT / 8], counted_pids[TT_PID_LIMIT / 8];
};

/* Looks for new files. */
void tt_collector_discover(struct tt_collector *collector);

/* Copies and removes the files of processes that have ended, unless the result cannot be written. */
void tt_collector_release(struct tt_collector *collector);

/* Only counts the files that are in use. */
void tt_collector_check(struct tt_collector *collector);

/* Copies finished blocks. Returns whether more are waiting. */
bool tt_collector_stream(struct tt_collector *collector, uint64_t now_ns);

/* Copies all the rest, and notes which files were damaged. They stay in the folder. */
void tt_collector_finish(struct tt_collector *collector);

/* After that and once the result is safe: removes every file that was copied. */
void tt_collector_remove_files(struct tt_collector *collector);

void tt_collector_free(struct tt_collector *collector);

static inline bool tt_collector_has_seen(const struct tt_collector *collector, uint32_t pid) {
    return pid < TT_PID_LIMIT && collector->recording_pids[pid / 8] >> pid % 8 & 1;
}

#endif
