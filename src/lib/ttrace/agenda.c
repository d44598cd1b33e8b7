#include "ttrace/agenda.h"

#include <stdlib.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/task.h"

/* The sources of a trace share these, so that many files take no more memory than one. */
enum { MOST_LOADS = 8, MOST_RUNS_AHEAD = MOST_LOADS * TT_LONGEST_ROW };

/* The runs of consecutive starts. The nth of these is in loads[n % load_count]. */
struct tt_load {
    struct tt_task task;
    const struct tt_event_maker *maker;
    bool is_offered;
    size_t count, loaded; /* loading stops at a failure */
    struct tt_run *runs[TT_LONGEST_ROW];
    struct tt_item scratch[TT_MOST_ITEMS];
};

static struct tt_trace *trace_of(const struct tt_agenda *agenda) {
    return agenda->maker->index->descriptions.trace;
}

static struct tt_load *load_of(const struct tt_agenda *agenda, size_t start) {
    return &agenda->loads[start / agenda->runs_a_load % agenda->load_count];
}

static void load_runs(struct tt_task *task) {
    struct tt_load *load = (struct tt_load *)task;
    tt_runs_fetch_rows(load->runs, load->count);
    while (load->loaded < load->count && !tt_run_load(load->runs[load->loaded], load->maker, load->scratch))
        load->loaded++;
}

static int make_loads(struct tt_agenda *agenda) {
    const struct tt_trace *trace = trace_of(agenda);
    size_t share = trace->sources.count < MOST_RUNS_AHEAD ? MOST_RUNS_AHEAD / trace->sources.count : 1;
    agenda->runs_a_load = share < TT_LONGEST_ROW ? share : TT_LONGEST_ROW;
    agenda->load_count = trace->crew ? share / agenda->runs_a_load : 1;
    agenda->loads = calloc(agenda->load_count, sizeof *agenda->loads);
    return agenda->loads ? 0 : tt_error_no_memory();
}

/* When switches and samples start depends on where their threads lie in time, which the index does not know.
 */
static int find_start_of_layers(struct tt_agenda *agenda, const struct tt_entry *entry, tt_time *start) {
    struct tt_run *run = tt_run_create(&agenda->spares, entry);
    if (!run)
        return -ENOMEM;
    int status = tt_run_load(run, agenda->maker, agenda->loads->scratch);
    bool has_items = run->next < run->end;
    *start = has_items ? run->next->time : 0;
    tt_run_retire(&agenda->spares, run);
    return status ? status : has_items;
}

static int add_entry(struct tt_agenda *agenda, size_t place) {
    const struct tt_entry *entry = &agenda->maker->index->entries.items[place];
    tt_time start = tt_entry_time(entry, entry->first_key);
    int has_items = entry->kind == TT_ENTRY_SWITCHES || entry->kind == TT_ENTRY_SAMPLES
                        ? find_start_of_layers(agenda, entry, &start)
                        : entry->item_count && entry->thread->thread;
    if (has_items > 0)
        agenda->starts.items[agenda->starts.count++] = (struct tt_heap_entry){start, .order = place};
    return has_items < 0 ? has_items : 0;
}

static int compare_starts(const void *left, const void *right) {
    return tt_heap_is_before(left, right) ? -1 : tt_heap_is_before(right, left);
}

int tt_agenda_update(struct tt_agenda *agenda) {
    const struct tt_index *index = agenda->maker->index;
    size_t forgotten = index->entries_forgotten, count = forgotten + index->entries_ready;
    TT_ASSERT(!tt_agenda_next(agenda));
    agenda->starts.count = agenda->taken = agenda->offered = 0;
    if ((!agenda->loads && make_loads(agenda)) ||
        !tt_array_reserve(&agenda->starts, count - agenda->entries_seen + 1))
        return -ENOMEM;
    int status = 0;
    while (!status && agenda->entries_seen < count)
        status = add_entry(agenda, agenda->entries_seen++ - forgotten);
    qsort(agenda->starts.items, agenda->starts.count, sizeof *agenda->starts.items, compare_starts);
    return status;
}

static int offer_load(struct tt_agenda *agenda) {
    const struct tt_entry *entries = agenda->maker->index->entries.items;
    struct tt_load *load = load_of(agenda, agenda->offered);
    load->task.run = load_runs;
    load->maker = agenda->maker;
    load->count = load->loaded = 0;
    while (load->count < agenda->runs_a_load && agenda->offered < agenda->starts.count) {
        const struct tt_entry *entry = &entries[agenda->starts.items[agenda->offered].order];
        if (!(load->runs[load->count] = tt_run_create(&agenda->spares, entry)))
            return -ENOMEM;
        load->count++;
        agenda->offered++;
    }
    load->is_offered = true;
    tt_task_offer(trace_of(agenda)->crew, &load->task);
    return 0;
}

static void finish_load(const struct tt_agenda *agenda, struct tt_load *load) {
    if (load->is_offered)
        tt_task_finish(trace_of(agenda)->crew, &load->task);
    load->is_offered = false;
}

int tt_agenda_take(struct tt_agenda *agenda, struct tt_run **run) {
    struct tt_load *load = load_of(agenda, agenda->taken);
    size_t place = agenda->taken % agenda->runs_a_load;
    size_t reach = agenda->taken - place + agenda->load_count * agenda->runs_a_load;
    while (agenda->offered < reach && agenda->offered < agenda->starts.count)
        if (offer_load(agenda))
            return -ENOMEM;
    finish_load(agenda, load);
    /* One that failed is tried again here, so that this thread has the message. */
    int status = place < load->loaded ? 0 : tt_run_load(load->runs[place], agenda->maker, load->scratch);
    if (status)
        return status;
    *run = load->runs[place];
    agenda->taken++;
    return 0;
}

void tt_agenda_free(struct tt_agenda *agenda) {
    for (size_t start = agenda->taken; start < agenda->offered; start++) {
        struct tt_load *load = load_of(agenda, start);
        finish_load(agenda, load);
        free(load->runs[start % agenda->runs_a_load]);
    }
    tt_runs_free(agenda->spares);
    free(agenda->loads);
    free(agenda->starts.items);
}
