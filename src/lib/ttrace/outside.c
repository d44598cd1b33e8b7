#include "ttrace/outside.h"

#include <stdlib.h>

#include "base/error.h"

static uint64_t id_of(const struct tt_indexed_thread *thread) {
    return (uint64_t)thread->described->info.pid << 32 | thread->tid;
}

static int compare_ids(const void *left, const void *right) {
    const struct tt_indexed_thread *a = *(struct tt_indexed_thread *const *)left,
                                   *b = *(struct tt_indexed_thread *const *)right;
    if (id_of(a) != id_of(b))
        return id_of(a) < id_of(b) ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

int tt_outside_sort_threads(struct tt_index *index) {
    size_t count = index->threads.count, item_size = sizeof(struct tt_indexed_thread *);
    if (!count)
        return 0;
    if (!tt_array_reserve(&index->threads_by_id, count))
        return -ENOMEM;
    index->threads_by_id.count = count;
    qsort(memcpy(index->threads_by_id.items, index->threads.items, count * item_size), count, item_size,
          compare_ids);
    return 0;
}

static uint64_t distance_to(const struct tt_indexed_thread *thread, uint64_t raw_ns) {
    uint64_t ticks = tt_outside_ticks(thread, raw_ns);
    if (tt_is_earlier(ticks, thread->first_ticks))
        return thread->first_ticks - ticks;
    return tt_is_earlier(thread->last_ticks, ticks) ? ticks - thread->last_ticks : 0;
}

/* Of a thread and its companion, it is the first that knows where the program's events are missing. */
static bool is_nearer(const struct tt_indexed_thread *a, const struct tt_indexed_thread *b, uint64_t raw_ns) {
    uint64_t distance = distance_to(a, raw_ns), other = distance_to(b, raw_ns);
    return distance < other || (distance == other && tt_described_is_companion(b->described));
}

static struct tt_indexed_thread *find_nearest(const struct tt_index *index, uint64_t first_id,
                                              uint64_t last_id, uint64_t raw_ns) {
    struct tt_indexed_thread *const *threads = index->threads_by_id.items, *nearest = NULL;
    size_t low = 0, count = index->threads_by_id.count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (id_of(threads[middle]) < first_id)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && id_of(threads[low]) <= last_id; low++)
        if (threads[low]->thread && (!nearest || is_nearer(threads[low], nearest, raw_ns)))
            nearest = threads[low];
    return nearest;
}

struct tt_indexed_thread *tt_outside_thread(const struct tt_index *index, uint32_t pid, uint32_t tid,
                                            uint64_t raw_ns) {
    uint64_t id = (uint64_t)pid << 32 | tid;
    return find_nearest(index, id, id, raw_ns);
}

struct tt_indexed_thread *tt_outside_any_thread(const struct tt_index *index, uint32_t pid, uint64_t raw_ns) {
    uint64_t id = (uint64_t)pid << 32;
    return find_nearest(index, id, id | UINT32_MAX, raw_ns);
}

void tt_outside_see(struct tt_indexed_thread *thread, uint64_t ticks) {
    struct tt_process *process = thread->described->process;
    if (tt_is_earlier(ticks, thread->first_ticks))
        thread->first_ticks = ticks;
    if (tt_is_earlier(thread->last_ticks, ticks))
        thread->last_ticks = ticks;
    if (!process->has_events || tt_is_earlier(ticks, process->first_ticks))
        process->first_ticks = ticks;
    process->has_events = true;
}

struct tt_indexed_thread *tt_outside_add_thread(struct tt_index *index,
                                                struct tt_described_process *described, uint32_t tid,
                                                const char *name, uint64_t ticks) {
    size_t place = index->threads.count;
    struct tt_indexed_thread *indexed = malloc(sizeof *indexed);
    struct tt_thread *thread = indexed && tt_array_reserve(&index->threads, place + 1)
                                   ? tt_trace_add_thread(index->descriptions.trace, described->process)
                                   : NULL;
    if (!thread) {
        free(indexed);
        (void)tt_error_no_memory();
        return NULL;
    }
    thread->tid = tid;
    thread->name = name;
    *indexed = (struct tt_indexed_thread){
        described, thread, (uint32_t)place, tid, .first_ticks = ticks, .last_ticks = ticks};
    tt_outside_see(indexed, ticks);
    return index->threads.items[index->threads.count++] = indexed;
}
