#include "ttrace/schedule.h"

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

static struct tt_trace *trace_of(const struct tt_schedule *schedule) {
    return schedule->maker->index->descriptions.trace;
}

static struct tt_load *load_of(const struct tt_schedule *schedule, size_t start) {
    return &schedule->loads[start / schedule->runs_a_load % schedule->load_count];
}

static void load_runs(struct tt_task *task) {
    struct tt_load *load = (struct tt_load *)task;
    tt_runs_fetch_rows(load->runs, load->count);
    while (load->loaded < load->count && !tt_run_load(load->runs[load->loaded], load->maker, load->scratch))
        load->loaded++;
}

static int make_loads(struct tt_schedule *schedule) {
    const struct tt_trace *trace = trace_of(schedule);
    size_t share = trace->sources.count < MOST_RUNS_AHEAD ? MOST_RUNS_AHEAD / trace->sources.count : 1;
    schedule->runs_a_load = share < TT_LONGEST_ROW ? share : TT_LONGEST_ROW;
    schedule->load_count = trace->crew ? share / schedule->runs_a_load : 1;
    schedule->loads = calloc(schedule->load_count, sizeof *schedule->loads);
    return schedule->loads ? 0 : tt_error_no_memory();
}

/* When switches and samples start depends on where their threads lie in time, which the index does not know.
 */
static int find_start_of_layers(struct tt_schedule *schedule, const struct tt_entry *entry, tt_time *start) {
    struct tt_run *run = tt_run_create(&schedule->spares, entry);
    if (!run)
        return -ENOMEM;
    int status = tt_run_load(run, schedule->maker, schedule->loads->scratch);
    bool has_items = run->next < run->end;
    *start = has_items ? run->next->time : 0;
    tt_run_retire(&schedule->spares, run);
    return status ? status : has_items;
}

static int add_entry(struct tt_schedule *schedule, size_t place) {
    const struct tt_entry *entry = &schedule->maker->index->entries.items[place];
    tt_time start = tt_entry_time(entry, entry->first_key);
    int has_items = entry->kind == TT_ENTRY_SWITCHES || entry->kind == TT_ENTRY_SAMPLES
                        ? find_start_of_layers(schedule, entry, &start)
                        : entry->item_count && entry->thread->thread;
    if (has_items > 0)
        schedule->starts.items[schedule->starts.count++] = (struct tt_heap_entry){start, .order = place};
    return has_items < 0 ? has_items : 0;
}

static int compare_starts(const void *left, const void *right) {
    return tt_heap_is_before(left, right) ? -1 : tt_heap_is_before(right, left);
}

int tt_schedule_update(struct tt_schedule *schedule) {
    const struct tt_index *index = schedule->maker->index;
    size_t forgotten = index->entries_forgotten, count = forgotten + index->entries_ready;
    TT_ASSERT(!tt_schedule_next(schedule));
    schedule->starts.count = schedule->taken = schedule->offered = 0;
    if ((!schedule->loads && make_loads(schedule)) ||
        !tt_array_reserve(&schedule->starts, count - schedule->entries_seen + 1))
        return -ENOMEM;
    int status = 0;
    while (!status && schedule->entries_seen < count)
        status = add_entry(schedule, schedule->entries_seen++ - forgotten);
    qsort(schedule->starts.items, schedule->starts.count, sizeof *schedule->starts.items, compare_starts);
    return status;
}

static int offer_load(struct tt_schedule *schedule) {
    const struct tt_entry *entries = schedule->maker->index->entries.items;
    struct tt_load *load = load_of(schedule, schedule->offered);
    load->task.run = load_runs;
    load->maker = schedule->maker;
    load->count = load->loaded = 0;
    while (load->count < schedule->runs_a_load && schedule->offered < schedule->starts.count) {
        const struct tt_entry *entry = &entries[schedule->starts.items[schedule->offered].order];
        if (!(load->runs[load->count] = tt_run_create(&schedule->spares, entry)))
            return -ENOMEM;
        load->count++;
        schedule->offered++;
    }
    load->is_offered = true;
    tt_task_offer(trace_of(schedule)->crew, &load->task);
    return 0;
}

static void finish_load(const struct tt_schedule *schedule, struct tt_load *load) {
    if (load->is_offered)
        tt_task_finish(trace_of(schedule)->crew, &load->task);
    load->is_offered = false;
}

int tt_schedule_take(struct tt_schedule *schedule, struct tt_run **run) {
    struct tt_load *load = load_of(schedule, schedule->taken);
    size_t place = schedule->taken % schedule->runs_a_load;
    size_t reach = schedule->taken - place + schedule->load_count * schedule->runs_a_load;
    while (schedule->offered < reach && schedule->offered < schedule->starts.count)
        if (offer_load(schedule))
            return -ENOMEM;
    finish_load(schedule, load);
    /* One that failed is tried again here, so that this thread has the message. */
    int status = place < load->loaded ? 0 : tt_run_load(load->runs[place], schedule->maker, load->scratch);
    if (status)
        return status;
    *run = load->runs[place];
    schedule->taken++;
    return 0;
}

void tt_schedule_free(struct tt_schedule *schedule) {
    for (size_t start = schedule->taken; start < schedule->offered; start++) {
        struct tt_load *load = load_of(schedule, start);
        finish_load(schedule, load);
        free(load->runs[start % schedule->runs_a_load]);
    }
    tt_runs_free(schedule->spares);
    free(schedule->loads);
    free(schedule->starts.items);
}
