#include "analyze/filter.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/parse.h"
#include "read/layer.h"
#include "read/source.h"

static int compile(struct tt_filter *filter, const char *pattern) {
    /* strstr() is many times faster than regexec(). */
    if (strpbrk(pattern, "\\^$.[]|()*+?{}")) {
        int code = regcomp(&filter->regex, pattern, REG_EXTENDED | REG_NOSUB);
        if (code) {
            char problem[200];
            regerror(code, &filter->regex, problem, sizeof problem);
            return tt_error(EINVAL, "--grep: \"%s\" is not an extended regular expression: %s", pattern,
                            problem);
        }
        filter->has_regex = true;
    }
    return tt_output_open_memory(&filter->message);
}

int tt_filter_open(struct tt_filter *filter, const struct tt_filter_options *options) {
    *filter = (struct tt_filter){.options = options};
    int status = tt_when_parse(&filter->when, options->since, options->until, options->last);
    if (status)
        return status;
    if (options->request && !tt_parse_u64(options->request, &filter->request))
        return tt_error(EINVAL,
                        "--request: \"%.100s\" is not an id; give a number from 0 up, or hex after 0x",
                        options->request);
    return options->grep ? compile(filter, options->grep) : 0;
}

static bool matches(struct tt_filter *filter, const struct tt_event *event) {
    tt_output_clear(&filter->message);
    filter->message.next =
        tt_put_event_prefix(tt_output_reserve(&filter->message, TT_EVENT_PREFIX_ROOM), event);
    tt_message_render_line(event->site->message, event->arguments, event->arguments_size, &filter->message);
    if (event->kind == TT_EVENT_OFF_CPU)
        tt_output_string(&filter->message, " off the CPU");
    else if (tt_event_is_layer(event))
        tt_layer_describe(event, &filter->message);
    const char *message = tt_output_text(&filter->message);
    return filter->has_regex ? regexec(&filter->regex, message, 0, NULL, 0) == 0
                             : strstr(message, filter->options->grep) != NULL;
}

/* A span that began in the request may end after its thread has left. */
static bool is_in_request(const struct tt_event *event, uint64_t id) {
    if (event->kind == TT_EVENT_END && event->site->begin)
        return tt_event_closes_span(event);
    return tt_kind_has_id(event->kind) ? event->key == id : event->request && event->request->id == id;
}

static bool keep(void *context, const struct tt_event *event) {
    struct tt_filter *filter = context;
    bool is_kept = tt_when_holds(&filter->when, event) &&
                   (!filter->wanted_threads || filter->wanted_threads[event->thread->index]) &&
                   (!filter->options->request || is_in_request(event, filter->request)) &&
                   (!filter->options->grep || matches(filter, event));
    *(is_kept ? &filter->has_kept : &filter->has_refused) = true;
    return is_kept;
}

static bool is_called(const struct tt_thread *thread, const char *name) {
    uint64_t tid;
    size_t length = strlen(thread->label);
    bool is_label_in_brackets = name[0] == '[' && strncmp(name + 1, thread->label, length) == 0 &&
                                strcmp(name + 1 + length, "]") == 0;
    return is_label_in_brackets || strcmp(name, thread->label) == 0 ||
           (*name && strcmp(name, thread->name) == 0) ||
           (thread->tid && tt_parse_u64(name, &tid) && tid == thread->tid);
}

static int refuse_thread(const struct tt_trace *trace, const char *name) {
    char list[400] = "";
    size_t listed = 0, used = 0;
    for (; listed < trace->threads.count; listed++) {
        const char *label = trace->threads.items[listed]->label;
        if (used + strlen(label) + sizeof " []" > sizeof list)
            break;
        used += snprintf(list + used, sizeof list - used, " [%s]", label);
    }
    if (listed < trace->threads.count)
        return tt_error(EINVAL, "--thread: no thread is called \"%.100s\"; the trace has%s and %zu more",
                        name, list, trace->threads.count - listed);
    return tt_error(EINVAL, "--thread: no thread is called \"%.100s\"; the trace has%s", name,
                    listed ? list : " none");
}

static int choose_threads(struct tt_filter *filter, const struct tt_trace *trace) {
    filter->wanted_threads = calloc(trace->threads.count + 1, sizeof *filter->wanted_threads);
    if (!filter->wanted_threads)
        return tt_error_no_memory();
    const char *const *names = filter->options->threads;
    for (size_t n = 0; n < TT_FILTER_MOST_THREADS && names[n]; n++) {
        bool is_known = false;
        for (size_t i = 0; i < trace->threads.count; i++)
            if (is_called(trace->threads.items[i], names[n]))
                is_known = filter->wanted_threads[i] = true;
        if (!is_known)
            return refuse_thread(trace, names[n]);
    }
    return 0;
}

int tt_filter_apply(struct tt_filter *filter, struct tt_cursor *cursor) {
    if (filter->options->request && !tt_trace_has_requests(cursor->trace))
        return tt_error(ENOENT,
                        "--request: the trace has no TimeTrace_request() or beginRequest(); to find an "
                        "id in messages, use --grep");
    int status = filter->options->threads[0] ? choose_threads(filter, cursor->trace) : 0;
    status = status ? status : tt_when_resolve(&filter->when, cursor);
    cursor->keep = keep;
    cursor->keep_context = filter;
    return status;
}

void tt_filter_close(struct tt_filter *filter) {
    if (filter->has_regex)
        regfree(&filter->regex);
    free(filter->wanted_threads);
    if (filter->message.start)
        tt_output_close(&filter->message);
}
