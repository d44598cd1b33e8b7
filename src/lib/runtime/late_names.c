#include "runtime/late_names.h"

#include <string.h>

#include "base/file.h"
#include "base/shield.h"
#include "base/signals.h"
#include "runtime/thread.h"
#include "timetrace/clock.h"

/* No thread has this many rings of its own. */
#define NAME_RING UINT32_MAX

static bool read_kernel_name(uint32_t tid, char name[TT_KERNEL_NAME_SIZE + 1]) {
    char path[64], digits[10], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + tid % 10);
    while (tid /= 10);
    memcpy(mempcpy(stpcpy(path, "/proc/self/task/"), first, digits + sizeof digits - first), "/comm",
           sizeof "/comm");
    ssize_t length = tt_file_read_text(path, name, TT_KERNEL_NAME_SIZE + 1);
    if (length > 0 && name[length - 1] == '\n')
        name[length - 1] = '\0';
    return length > 0;
}

/* Moves on to the next running thread that has a new name, and describes it. */
static bool next_renamed(const struct tt_recorder **cursor, struct tt_thread_info *thread) {
    char name[TT_KERNEL_NAME_SIZE + 1];
    while (tt_threads_next_unnamed(cursor, thread))
        if (read_kernel_name(thread->tid, name) && tt_thread_info_adopt_name(thread, name))
            return true;
    return false;
}

int tt_late_names_put(struct tt_pool *pool, struct tt_block_sink *sink, struct tt_block *scratch) {
    struct tt_thread_info thread;
    int status = 0;
    for (const struct tt_recorder *cursor = NULL; !status && next_renamed(&cursor, &thread);) {
        tt_block_start(scratch, TT_BLOCK_EVENTS, pool->id);
        scratch->flags = TT_BLOCK_FIRST | TT_BLOCK_SEALED;
        scratch->opened = TimeTraceClock_now();
        scratch->thread = thread.number;
        scratch->tid = thread.tid;
        scratch->ring = NAME_RING;
        scratch->resets = __atomic_load_n(&pool->info->resets, __ATOMIC_RELAXED);
        memcpy(tt_block_add_record(scratch, TT_RECORD_NAME, thread.name_words), thread.name,
               thread.name_words * sizeof *thread.name);
        status = sink->put(sink, scratch);
    }
    return status;
}

void tt_late_names_store(struct tt_pool *pool) {
    struct tt_thread_info thread;
    TT_HOLD_CANCELLATION();
    sigset_t signals;
    tt_signals_block(&signals);
    for (const struct tt_recorder *cursor = NULL; next_renamed(&cursor, &thread);) {
        struct tt_ring ring = {.thread = &thread, .id = NAME_RING};
        tt_ring_write_record(&ring, __atomic_load_n(&pool->info->resets, __ATOMIC_RELAXED), TT_RECORD_NAME,
                             thread.name, thread.name_words);
        tt_ring_retire(&ring);
    }
    tt_signals_restore(&signals);
}
