#include "align/marks.h"

#include <stdlib.h>

#include "analyze/match.h"
#include "base/error.h"
#include "read/source.h"

struct whereabouts {
    bool is_in_request;
    uint64_t id;
};

struct job {
    struct tt_marks *marks;
    struct whereabouts *threads;
    bool follows_arguments;
    struct tt_match from, to;
};

/* Text traces name no boot, and like rates do not show that two are of one host, so each is a clock. */
static int number_clock(struct tt_intern *keys, const struct tt_process *process) {
    struct {
        uint32_t file, is_fallback;
        char boot_id[sizeof process->clock.boot_id];
    } key = {.is_fallback = process->clock.is_fallback};
    memcpy(key.boot_id, process->clock.boot_id, strnlen(process->clock.boot_id, sizeof key.boot_id));
    if (!key.boot_id[0])
        key.file = (process->first_in_text ? process->first_in_text : process)->index;
    return tt_intern_add(keys, &key, sizeof key);
}

static int find_clocks(struct tt_marks *marks, const struct tt_trace *trace) {
    struct tt_intern keys = {0};
    int status = 0;
    for (size_t i = 0; i < trace->threads.count && !status; i++) {
        const struct tt_thread *thread = trace->threads.items[i];
        const struct tt_process *process = thread->process;
        int number = number_clock(&keys, process);
        struct tt_host_clock *clock = number < 0 ? NULL : tt_array_at(&marks->clocks, number);
        if (!clock) {
            status = -ENOMEM;
            break;
        }
        tt_time first = tt_process_time(process, process->first_ticks);
        if (!clock->name)
            *clock = (struct tt_host_clock){*process->host ? process->host : thread->label, first, first};
        clock->first = first < clock->first ? first : clock->first;
        marks->clock_of_process[process->index] = number;
    }
    tt_intern_free(&keys);
    return status;
}

static int add_mark(struct tt_marks *marks, struct tt_id_mark mark) {
    struct tt_id_mark *added = tt_array_push(&marks->all);
    if (!added)
        return -ENOMEM;
    *added = mark;
    return 0;
}

static int add_call(struct job *job, const struct tt_event *event, struct tt_id_mark mark) {
    struct whereabouts *thread = &job->threads[event->thread->index];
    if (event->kind == TT_EVENT_REQUEST_LEAVE && !thread->is_in_request)
        return 0;
    mark.id = tt_kind_has_id(event->kind) ? event->key : thread->id;
    mark.role = event->kind == TT_EVENT_REQUEST_BEGIN   ? TT_ID_BEGIN
                : event->kind == TT_EVENT_REQUEST_END   ? TT_ID_END
                : event->kind == TT_EVENT_REQUEST_ENTER ? TT_ID_ENTER
                                                        : TT_ID_LEAVE;
    if (mark.role == TT_ID_BEGIN || mark.role == TT_ID_ENTER)
        *thread = (struct whereabouts){true, mark.id};
    else if (mark.id == thread->id)
        thread->is_in_request = false;
    return add_mark(job->marks, mark);
}

static int add_argument(struct job *job, const struct tt_event *event, struct tt_id_mark mark) {
    if (!tt_request_id_of(event, &mark.id))
        return 0;
    int starts = job->marks->has_ends ? tt_match_test(&job->from, event) : 0;
    int ends = job->marks->has_ends ? tt_match_test(&job->to, event) : 0;
    if (starts < 0 || ends < 0)
        return -ENOMEM;
    mark.role = starts ? TT_ID_BEGIN : ends ? TT_ID_END : TT_ID_ANY;
    mark.is_argument = true;
    return add_mark(job->marks, mark);
}

static int read_marks(struct job *job, struct tt_cursor *cursor) {
    struct tt_marks *marks = job->marks;
    int status = tt_cursor_start(cursor, 0);
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));) {
        struct tt_id_mark mark = {.time = event->time,
                                  .clock = marks->clock_of_process[event->thread->process->index]};
        struct tt_host_clock *clock = &marks->clocks.items[mark.clock];
        clock->last = event->time > clock->last ? event->time : clock->last;
        if (event->gap)
            job->threads[event->thread->index].is_in_request = false;
        if (tt_event_marks_request(event))
            status = add_call(job, event, mark);
        else if (job->follows_arguments)
            status = add_argument(job, event, mark);
    }
    return status ? status : tt_cursor_status(cursor);
}

static int compare_marks(const void *left, const void *right) {
    const struct tt_id_mark *a = left, *b = right;
    if (a->is_argument != b->is_argument)
        return a->is_argument - b->is_argument;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    if (a->clock != b->clock)
        return a->clock < b->clock ? -1 : 1;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->role - b->role;
}

int tt_marks_gather(struct tt_marks *marks, struct tt_cursor *cursor,
                    const struct tt_align_options *options) {
    const struct tt_trace *trace = cursor->trace;
    *marks = (struct tt_marks){.clock_of_process =
                                   calloc(trace->processes.count + 1, sizeof *marks->clock_of_process),
                               .has_ends = options->by_id && options->from && options->to,
                               .is_guess = !options->by_id && !tt_trace_has_requests(trace)};
    struct job job = {.marks = marks,
                      .threads = calloc(trace->threads.count + 1, sizeof *job.threads),
                      .follows_arguments = options->by_id || marks->is_guess};
    int status = job.threads && marks->clock_of_process ? find_clocks(marks, trace) : tt_error_no_memory();
    if (!status && marks->has_ends && !(status = tt_match_open(&job.from, options->from)))
        status = tt_match_open(&job.to, options->to);
    if (!status && marks->clocks.count > 1)
        status = read_marks(&job, cursor);
    if (!status && marks->all.count)
        qsort(marks->all.items, marks->all.count, sizeof *marks->all.items, compare_marks);
    tt_match_close(&job.from);
    tt_match_close(&job.to);
    free(job.threads);
    return status;
}

void tt_marks_free(struct tt_marks *marks) {
    free(marks->clocks.items);
    free(marks->clock_of_process);
    free(marks->all.items);
}
