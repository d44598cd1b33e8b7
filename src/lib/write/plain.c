#include "write/plain.h"

#include "base/error.h"
#include "base/shield.h"
#include "read/source.h"
#include "write/text.h"

static int write_trace(struct tt_cursor *cursor, FILE *stream, unsigned options) {
    TT_SHIELD_WRITES();
    struct tt_output output;
    int status = tt_cursor_start(cursor, 0);
    if (status || !tt_cursor_next(cursor))
        return tt_cursor_status(cursor) ? tt_cursor_status(cursor) : TT_PLAIN_EMPTY;
    if ((status = tt_output_open_stream(&output, stream)))
        return status;
    flockfile(stream);
    status = tt_text_write(cursor, &output, options);
    tt_output_close(&output);
    funlockfile(stream);
    return status || !output.status ? status : tt_error(-output.status, "%s", tt_error_text(-output.status));
}

int tt_plain_write(struct tt_trace *trace, FILE *stream, double ticks_per_second, int keeps_old) {
    if (!trace)
        return -ENOMEM;
    for (size_t i = 0; i < trace->processes.count; i++)
        trace->processes.items[i]->clock.ticks_per_second = ticks_per_second;
    struct tt_cursor *cursor = tt_cursor_create(trace);
    unsigned options = TT_TEXT_NO_LABELS | TT_TEXT_BARE | (keeps_old ? 0 : TT_TEXT_COMMON_HISTORY);
    int status = cursor ? write_trace(cursor, stream, options) : -ENOMEM;
    tt_cursor_close(cursor);
    tt_trace_close(trace);
    return status;
}

struct array_source {
    struct tt_feed feed;
    struct tt_source source;
    struct tt_trace *trace;
    struct tt_thread *thread;
    const struct tt_plain_event *events;
    size_t count, next;
};

static int open_array(struct tt_source *source, struct tt_feed **feed) {
    struct array_source *array =
        (struct array_source *)((char *)source - offsetof(struct array_source, source));
    array->next = 0;
    *feed = &array->feed;
    return 0;
}

/* Each site has a name of its own here, so the two are numbered alike. */
static const struct tt_site *site_of(struct tt_trace *trace, const char *format) {
    size_t length = strlen(format);
    int known = tt_intern_find(&trace->names, format, length);
    return known >= 0 ? trace->sites.items[known]
                      : tt_trace_add_site(trace, TT_EVENT_POINT, format, length,
                                          tt_message_compile(format, length, TT_TYPE_UINT32 * 0x1111));
}

static int next_in_array(struct tt_feed *feed, struct tt_event *event) {
    struct array_source *array = (struct array_source *)feed;
    if (array->next == array->count)
        return 0;
    const struct tt_plain_event *plain = &array->events[array->next++];
    *event = (struct tt_event){.time = tt_process_time(array->thread->process, plain->ticks),
                               .site = site_of(array->trace, plain->format ? plain->format : "(null)"),
                               .thread = array->thread,
                               .arguments = (const uint8_t *)plain->arguments,
                               .arguments_size = sizeof plain->arguments};
    return event->site ? 1 : -ENOMEM;
}

int TimeTraceDetail_printEvents_v1(FILE *stream, double ticks_per_second, const struct tt_plain_event *events,
                                   size_t count) {
    if (!count)
        return TT_PLAIN_EMPTY;
    struct tt_trace *trace = tt_trace_create();
    struct tt_process *process = trace ? tt_trace_add_process(trace) : NULL;
    struct array_source array = {.feed.next = next_in_array,
                                 .source.open_feed = open_array,
                                 .trace = trace,
                                 .thread = process ? tt_trace_add_thread(trace, process) : NULL,
                                 .events = events,
                                 .count = count};
    if (!array.thread || tt_trace_add_source(trace, &array.source)) {
        tt_trace_close(trace);
        return -ENOMEM;
    }
    process->has_events = true;
    process->first_ticks = events[0].ticks;
    return tt_plain_write(trace, stream, ticks_per_second, true);
}
