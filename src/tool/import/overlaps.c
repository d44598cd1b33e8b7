#include "import/overlaps.h"

#include <errno.h>
#include <stdlib.h>

int tt_overlaps_add(struct tt_overlaps *overlaps, const struct tt_index *index, const char *file,
                    bool is_exported) {
    for (size_t i = 0; i < index->threads.count; i++) {
        const struct tt_indexed_thread *indexed = index->threads.items[i];
        if (!indexed->thread || !indexed->tid)
            continue;
        struct tt_thread_in_file *added = tt_array_push(&overlaps->threads);
        if (!added)
            return -ENOMEM;
        *added = (struct tt_thread_in_file){indexed, file, is_exported};
    }
    return 0;
}

/* Containers share a boot and reuse ids, so the names of the host and the program count too. */
static int compare_identities(const struct tt_thread *a, const struct tt_thread *b) {
    const struct tt_process *p = a->process, *q = b->process;
    if (a->tid != b->tid || p->pid != q->pid)
        return (a->tid != b->tid ? a->tid < b->tid : p->pid < q->pid) ? -1 : 1;
    int order = strncmp(p->clock.boot_id, q->clock.boot_id, sizeof p->clock.boot_id);
    order = order ? order : strcmp(p->host, q->host);
    return order ? order : strcmp(p->name, q->name);
}

static int compare_threads(const void *left, const void *right) {
    const struct tt_indexed_thread *a = ((const struct tt_thread_in_file *)left)->indexed,
                                   *b = ((const struct tt_thread_in_file *)right)->indexed;
    int order = compare_identities(a->thread, b->thread);
    return order ? order : (a->first_ticks > b->first_ticks) - (a->first_ticks < b->first_ticks);
}

int tt_overlaps_note(struct tt_overlaps *overlaps, struct tt_trace *trace) {
    struct tt_thread_in_file *threads = overlaps->threads.items;
    if (overlaps->threads.count < 2)
        return 0;
    qsort(threads, overlaps->threads.count, sizeof *threads, compare_threads);
    const struct tt_thread_in_file *ends_last = threads;
    for (const struct tt_thread_in_file *next = threads + 1; next < threads + overlaps->threads.count;
         next++) {
        bool is_same = compare_identities(ends_last->indexed->thread, next->indexed->thread) == 0;
        if (is_same && next->indexed->first_ticks <= ends_last->indexed->last_ticks &&
            next->file != ends_last->file && (next->is_exported || ends_last->is_exported))
            return tt_trace_note(trace, TT_NOTE_INFO,
                                 "%s and %s both show thread %u at one time; an exported file cannot be "
                                 "matched with others, so any events that they share count twice",
                                 ends_last->file, next->file, next->indexed->tid);
        if (!is_same || next->indexed->last_ticks > ends_last->indexed->last_ticks)
            ends_last = next;
    }
    return 0;
}
