/* A canvas that writes Chrome's trace event JSON. The format has only threads, so a lane poses as one. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/number.h"
#include "export/export.h"
#include "export/pieces.h"
#include "export/timeline.h"

/* Many readers hold every number in a double. Larger integers are written as strings. */
#define LARGEST_EXACT_INTEGER (INT64_C(1) << 53)

struct json {
    struct tt_canvas canvas;
    struct tt_output store;
    /* The members that every event of a track, a name or a site has. */
    TT_ARRAY(struct tt_piece) tracks, names, sites;
    bool has_events;
};

/* For our own few words, whose length the compiler usually knows. */
static inline void put_short(struct tt_output *output, const char *text) {
    size_t length = strlen(text);
    output->next = mempcpy(tt_output_reserve(output, length), text, length);
}

static void put_string(struct tt_output *output, const char *text) {
    tt_escape_json(output, text, strlen(text));
}

static inline void put_integer(struct tt_output *output, const char *before, int64_t value) {
    put_short(output, before);
    output->next = tt_put_i64(tt_output_reserve(output, TT_NUMBER_ROOM), value);
}

static inline void put_time(struct tt_output *output, int64_t nanoseconds) {
    put_integer(output, ",\"ts\":", nanoseconds / 1000);
    char *point = tt_output_reserve(output, TT_NUMBER_ROOM);
    output->next = tt_put_u64(point, 1000 + nanoseconds % 1000);
    *point = '.';
}

static void put_double(struct tt_output *output, double value) {
    if (isfinite(value))
        output->next = tt_put_double(tt_output_reserve(output, TT_NUMBER_ROOM), value);
    else
        put_string(output, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
}

static void put_argument(struct tt_output *output, const struct tt_argument *argument) {
    if (argument->kind == TT_ARGUMENT_STRING) {
        tt_escape_json(output, argument->text, argument->length);
        if (argument->is_cut) {
            output->next--; /* back inside the quotes */
            put_short(output, "...\"");
        }
    } else if (argument->kind == TT_ARGUMENT_DOUBLE) {
        put_double(output, argument->as_double);
    } else if (argument->kind == TT_ARGUMENT_POINTER) {
        tt_output_printf(output, "\"0x%llx\"", (unsigned long long)argument->as_unsigned);
    } else if (argument->kind == TT_ARGUMENT_UNSIGNED && argument->as_unsigned > LARGEST_EXACT_INTEGER) {
        tt_output_printf(output, "\"%llu\"", (unsigned long long)argument->as_unsigned);
    } else if (argument->as_signed > LARGEST_EXACT_INTEGER || argument->as_signed < -LARGEST_EXACT_INTEGER) {
        tt_output_printf(output, "\"%lld\"", (long long)argument->as_signed);
    } else {
        put_integer(output, "", argument->as_signed);
    }
}

/* Starts a member of "args", and the object itself before the first. */
static inline void put_key(struct tt_output *output, bool *has_keys, const char *key) {
    if (*has_keys)
        put_short(output, ",\"");
    else
        put_short(output, ",\"args\":{\"");
    put_short(output, key);
    put_short(output, "\":");
    *has_keys = true;
}

static void put_source(struct json *json, const struct tt_site *site) {
    struct tt_piece *piece = tt_array_at(&json->sites, site->index);
    if (!piece) {
        json->store.status = -ENOMEM;
        return;
    }
    if (!piece->size) {
        size_t start = tt_output_size(&json->store);
        put_string(&json->store, site->file);
        put_integer(&json->store, ",\"line\":", site->line);
        *piece = tt_piece_end(&json->store, start);
    }
    tt_piece_write(json->canvas.output, &json->store, *piece);
}

static void put_event_arguments(struct json *json, bool *has_keys, const struct tt_event *event) {
    struct tt_output *output = json->canvas.output;
    struct tt_argument arguments[TT_MAX_ARGUMENTS];
    int count = tt_event_arguments(event, arguments);
    for (int i = 0; i < count; i++) {
        put_key(output, has_keys, tt_argument_names[i]);
        put_argument(output, &arguments[i]);
    }
    if (count && tt_message_is_verbatim(event->site->message)) {
        put_key(output, has_keys, "message");
        tt_escape_json(output, (const char *)event->arguments, event->arguments_size);
    }
    if (*event->site->file) {
        put_key(output, has_keys, "file");
        put_source(json, event->site);
    }
}

static void close_event(struct tt_canvas *canvas, const struct tt_event *event,
                        const struct tt_details *details) {
    struct tt_output *output = canvas->output;
    bool has_keys = false;
    if (event)
        put_event_arguments((struct json *)canvas, &has_keys, event);
    for (int i = 0; details && i < details->count; i++) {
        const struct tt_detail *detail = &details->items[i];
        put_key(output, &has_keys, detail->name);
        if (detail->kind == TT_DETAIL_TEXT)
            put_string(output, detail->text);
        else if (detail->kind == TT_DETAIL_NUMBER)
            put_double(output, detail->number);
        else
            put_argument(output,
                         &(struct tt_argument){.kind = TT_ARGUMENT_UNSIGNED, .as_unsigned = detail->id});
    }
    if (has_keys)
        tt_output_char(output, '}');
    tt_output_char(output, '}');
}

static void open_event(struct tt_canvas *canvas, char phase, uint32_t track) {
    struct json *json = (struct json *)canvas;
    if (json->has_events)
        tt_output_char(canvas->output, ',');
    json->has_events = true;
    put_short(canvas->output, "\n{\"ph\":\"");
    tt_output_char(canvas->output, phase);
    if (track < json->tracks.count)
        tt_piece_write(canvas->output, &json->store, json->tracks.items[track]);
}

static void write_name(struct tt_canvas *canvas, const struct tt_track *track, const char *what) {
    open_event(canvas, 'M', track->id);
    tt_output_printf(canvas->output, ",\"name\":\"%s\",\"args\":{\"name\":", what);
    put_string(canvas->output, track->name);
    put_short(canvas->output, "}}");
}

static void write_track(struct tt_canvas *canvas, const struct tt_track *track) {
    struct json *json = (struct json *)canvas;
    struct tt_piece *piece = tt_array_at(&json->tracks, track->id);
    if (!piece) {
        json->store.status = -ENOMEM;
        return;
    }
    size_t start = tt_output_size(&json->store);
    put_integer(&json->store, "\",\"pid\":", track->pid);
    if (track->kind == TT_TRACK_COUNTER) {
        put_short(&json->store, ",\"name\":");
        put_string(&json->store, track->name);
    } else {
        put_integer(&json->store, ",\"tid\":", track->tid ? track->tid : track->pid);
    }
    *piece = tt_piece_end(&json->store, start);
    if (track->kind == TT_TRACK_PROCESS || track->kind == TT_TRACK_NOTES)
        write_name(canvas, track, "process_name");
    if (track->kind != TT_TRACK_PROCESS && track->kind != TT_TRACK_COUNTER)
        write_name(canvas, track, "thread_name");
}

static void put_name(struct json *json, const struct tt_mark *mark) {
    struct tt_piece *piece = mark->name_id ? tt_array_at(&json->names, mark->name_id) : NULL;
    if (!piece) {
        put_string(json->canvas.output, mark->name);
        return;
    }
    if (!piece->size) {
        size_t start = tt_output_size(&json->store);
        put_string(&json->store, mark->name);
        *piece = tt_piece_end(&json->store, start);
    }
    tt_piece_write(json->canvas.output, &json->store, *piece);
}

static void open_mark(struct tt_canvas *canvas, char phase, const struct tt_mark *mark) {
    static const char *const directions[] = {[TT_FLOW_START] = "\",\"flow_out\":true",
                                             [TT_FLOW_STEP] = "\",\"flow_in\":true,\"flow_out\":true",
                                             [TT_FLOW_END] = "\",\"flow_in\":true"};
    struct tt_output *output = canvas->output;
    open_event(canvas, phase, mark->track);
    put_time(output, mark->time);
    put_short(output, ",\"cat\":\"");
    put_short(output, tt_category_names[mark->category]);
    put_short(output, "\",\"name\":");
    put_name((struct json *)canvas, mark);
    if (mark->flow.role) {
        put_integer(output, ",\"bind_id\":\"0x", (int64_t)mark->flow.id);
        put_short(output, directions[mark->flow.role]);
    }
}

static void write_instant(struct tt_canvas *canvas, const struct tt_mark *mark) {
    /* Arrows bind only to slices, so an instant that has one is a slice of no length. */
    open_mark(canvas, mark->flow.role ? 'X' : 'i', mark);
    put_short(canvas->output, mark->flow.role ? ",\"dur\":0" : ",\"s\":\"t\"");
    close_event(canvas, mark->event, mark->details);
}

static void write_begin(struct tt_canvas *canvas, const struct tt_mark *mark) {
    open_mark(canvas, 'B', mark);
    close_event(canvas, mark->event, mark->details);
}

static void write_end(struct tt_canvas *canvas, uint32_t track, int64_t time,
                      const struct tt_details *details) {
    open_event(canvas, 'E', track);
    put_time(canvas->output, time);
    close_event(canvas, NULL, details);
}

/* Not one event with a "dur": Perfetto reads that through a double and rounds down, losing a nanosecond. */
static void write_slice(struct tt_canvas *canvas, const struct tt_mark *mark, int64_t end) {
    write_begin(canvas, mark);
    write_end(canvas, mark->track, end, NULL);
}

static void write_sample(struct tt_canvas *canvas, uint32_t track, int64_t time,
                         const struct tt_argument *value) {
    struct tt_output *output = canvas->output;
    open_event(canvas, 'C', track);
    put_time(output, time);
    put_short(output, ",\"args\":{\"value\":");
    if (value->kind == TT_ARGUMENT_DOUBLE)
        put_double(output, value->as_double);
    else
        put_integer(output, "", value->as_signed);
    put_short(output, "}}");
}

int tt_export_json(struct tt_cursor *cursor, struct tt_output *output, struct tt_flows *flows) {
    struct json json = {.canvas = {output, write_track, write_instant, write_slice, write_begin, write_end,
                                   write_sample, NULL}};
    if (tt_output_open_memory(&json.store))
        return -ENOMEM;
    put_short(output, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    int status = tt_timeline_draw(cursor, &json.canvas, flows);
    put_short(output, "\n]}\n");
    free(json.tracks.items);
    free(json.names.items);
    free(json.sites.items);
    return tt_output_close(&json.store) ? tt_error_no_memory() : status;
}
