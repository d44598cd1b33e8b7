/* Opens a reader of the whole process: an inherited one for each thread, in a list. */
#include <stdlib.h>

#include "base/error.h"
#include "cpu/tasks.h"
#include "pmu/reader.h"
#include "pmu/state.h"

/* A sum of times needs every reader's. */
static struct tt_pmu_reader *open_with_times(const struct tt_pmu_plan *plan, uint32_t mask, pid_t tid) {
    struct tt_pmu_reader *reader = tt_pmu_reader_open_inherited(plan, mask, tid);
    if (reader)
        reader->has_times = true;
    return reader;
}

/* The kernel's accounting already has a sum for the process, so only the first reader asks for that. */
static struct tt_pmu_reader *open_each(const struct tt_pmu_plan *plan, const tt_tids *tids) {
    struct tt_pmu_reader *first = open_with_times(plan, UINT32_MAX, 0);
    if (!first)
        return NULL;
    first->is_of_process = true;
    for (size_t i = 1; i < tids->count; i++) {
        struct tt_pmu_reader *other =
            open_with_times(plan, first->valid & ~first->from_usage, tids->items[i]);
        if (!other) {
            tt_pmu_reader_close(first);
            return NULL;
        }
        if (other->error == ESRCH) {
            tt_pmu_reader_close(other);
            continue;
        }
        if (other->unopened) {
            first->valid &= ~other->unopened;
            first->unopened |= other->unopened;
            first->error = other->error;
        }
        other->next_thread = first->next_thread;
        first->next_thread = other;
    }
    return first;
}

static bool has_newcomer(const tt_tids *before, const tt_tids *after) {
    for (size_t i = 0; i < after->count; i++)
        if (!tt_threads_has(before, after->items[i]))
            return true;
    return false;
}

/* A thread that is born meanwhile may or may not have inherited counters, and nothing tells which. */
struct tt_pmu_reader *tt_pmu_reader_open_process(const struct tt_pmu_plan *plan) {
    enum { TRIES = 100 };
    tt_tids before = {0}, after = {0};
    struct tt_pmu_reader *reader = NULL;
    for (int try = 0; try < TRIES; try++) {
        if (tt_threads_list(&before) != 0 || !(reader = open_each(plan, &before)))
            break;
        int status = tt_threads_list(&after);
        if (status == 0 && !has_newcomer(&before, &after))
            break;
        tt_pmu_reader_close(reader);
        reader = NULL;
        if (status != 0)
            break;
        tt_error_describe("threads keep starting while their counters are opened; ask before they start");
    }
    free(before.items);
    free(after.items);
    return reader;
}
