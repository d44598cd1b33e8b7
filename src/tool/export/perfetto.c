/* A canvas that writes Perfetto's TrackEvent packets, all on one sequence. */
#include <stdlib.h>

#include "base/error.h"
#include "export/callstacks.h"
#include "export/export.h"
#include "export/packets.h"
#include "export/timeline.h"

/* Field numbers and constants of Perfetto's protos, by message. */
enum { PACKET_EVENT = 11, PACKET_TRACK = 60 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5 };
enum { TRACK_COUNTER = 8, TASK_PID = 1, TASK_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum { EVENT_CATEGORY = 3, EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_NAME_ID = 10, EVENT_TRACK = 11 };
enum { EVENT_NAME = 23, EVENT_COUNT = 30, EVENT_SOURCE = 34, EVENT_DOUBLE = 44 };
enum { EVENT_FLOW = 47, EVENT_LAST_FLOW = 48 };
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };
enum {
    ANNOTATION_NAME_ID = 1,
    ANNOTATION_UNSIGNED = 3,
    ANNOTATION_SIGNED,
    ANNOTATION_DOUBLE,
    ANNOTATION_STRING,
    ANNOTATION_POINTER
};
enum { ANNOTATION_NAME = 10 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME, INTERNED_ANNOTATION_NAME, INTERNED_SOURCE };
enum { ENTRY_LINE = 4 };

enum { MESSAGE_ANNOTATION_ID = TT_MAX_ARGUMENTS + 1 };

struct site_state {
    bool is_known, has_source, is_verbatim, has_arguments;
};

struct perfetto {
    struct tt_canvas canvas;
    /* A step's end, its event and the next step's start share a time, which is encoded once. */
    int64_t time;
    size_t time_size;
    char time_bytes[16];
    TT_ARRAY(bool) known_names;
    TT_ARRAY(struct site_state) sites;
    struct tt_callstacks callstacks;
};

static void start_sequence(struct tt_output *output) {
    struct tt_packet packet;
    packet.message = tt_proto_open(tt_packet_open(output, &packet, TT_STATE_CLEARED), TT_PACKET_INTERNED);
    tt_packet_close(output, &packet, packet.message);
    for (uint32_t i = 0; i < TT_CATEGORY_COUNT; i++)
        tt_intern_text(output, INTERNED_CATEGORY, i + 1, tt_category_names[i]);
    for (uint32_t i = 0; i < TT_MAX_ARGUMENTS; i++)
        tt_intern_text(output, INTERNED_ANNOTATION_NAME, i + 1, tt_argument_names[i]);
    tt_intern_text(output, INTERNED_ANNOTATION_NAME, MESSAGE_ANNOTATION_ID, "message");
}

static void intern_source(struct tt_output *output, const struct tt_site *site) {
    struct tt_interning interning;
    char *to = tt_interning_open(output, &interning, INTERNED_SOURCE, site->index + 1);
    to = tt_packet_string(to, TT_ENTRY_TEXT, site->file);
    tt_interning_close(output, &interning, tt_proto_number(to, ENTRY_LINE, site->line));
}

static void write_track(struct tt_canvas *canvas, const struct tt_track *track) {
    struct tt_packet packet;
    packet.message = tt_proto_open(tt_packet_open(canvas->output, &packet, TT_NEEDS_STATE), PACKET_TRACK);
    char *to = tt_proto_number(packet.message, TRACK_UUID, track->id);
    bool is_thread = track->kind == TT_TRACK_THREAD;
    if (is_thread || track->kind == TT_TRACK_PROCESS) {
        char *task = tt_proto_open(to, is_thread ? TRACK_THREAD : TRACK_PROCESS);
        to = tt_proto_number(task, TASK_PID, track->pid);
        if (is_thread)
            to = tt_proto_number(to, TASK_TID, track->tid);
        to = tt_proto_close(task, tt_packet_string(to, is_thread ? THREAD_NAME : PROCESS_NAME, track->name));
    } else {
        to = tt_packet_string(to, TRACK_NAME, track->name);
    }
    if (track->parent)
        to = tt_proto_number(to, TRACK_PARENT, track->parent);
    if (track->kind == TT_TRACK_COUNTER) {
        to = tt_proto_open(to, TRACK_COUNTER);
        to = tt_proto_close(to, to);
    }
    tt_packet_close(canvas->output, &packet, to);
}

__attribute__((noinline)) static void learn_name(struct perfetto *perfetto, const struct tt_mark *mark) {
    bool *is_known = tt_array_at(&perfetto->known_names, mark->name_id);
    if (!is_known) {
        perfetto->canvas.output->status = -ENOMEM;
        return;
    }
    *is_known = true;
    if (mark->name_id)
        tt_intern_text(perfetto->canvas.output, INTERNED_NAME, mark->name_id, mark->name);
}

__attribute__((noinline)) static struct site_state learn_site(struct perfetto *perfetto,
                                                              const struct tt_site *site) {
    struct site_state *state = tt_array_at(&perfetto->sites, site->index);
    if (!state) {
        perfetto->canvas.output->status = -ENOMEM;
        return (struct site_state){0};
    }
    bool is_verbatim = tt_message_is_verbatim(site->message);
    *state =
        (struct site_state){true, *site->file, is_verbatim, is_verbatim || tt_message_types(site->message)};
    if (state->has_source)
        intern_source(perfetto->canvas.output, site);
    return *state;
}

/* A forged file may hold longer strings than the recorder makes, and eight of those would overrun a packet.
 */
static char *put_string_argument(char *to, const struct tt_argument *argument) {
    bool is_too_long = argument->length > TT_MAX_STRING;
    return tt_packet_text(to, ANNOTATION_STRING, argument->text,
                          is_too_long ? TT_MAX_STRING : argument->length, argument->is_cut || is_too_long);
}

static char *put_arguments(char *to, const struct tt_event *event, bool is_verbatim) {
    static const uint8_t fields[] = {[TT_ARGUMENT_SIGNED] = ANNOTATION_SIGNED,
                                     [TT_ARGUMENT_UNSIGNED] = ANNOTATION_UNSIGNED,
                                     [TT_ARGUMENT_POINTER] = ANNOTATION_POINTER};
    struct tt_argument arguments[TT_MAX_ARGUMENTS];
    int count = tt_event_arguments(event, arguments);
    for (int i = 0; i < count; i++) {
        const struct tt_argument *argument = &arguments[i];
        char *annotation = tt_proto_open(to, EVENT_ANNOTATION);
        to = tt_proto_number(annotation, ANNOTATION_NAME_ID, i + 1);
        if (argument->kind == TT_ARGUMENT_STRING)
            to = put_string_argument(to, argument);
        else if (argument->kind == TT_ARGUMENT_DOUBLE)
            to = tt_proto_fixed(to, ANNOTATION_DOUBLE, &argument->as_double);
        else
            to = tt_proto_number(to, fields[argument->kind], argument->as_unsigned);
        to = tt_proto_close(annotation, to);
    }
    /* A line of text may hold more than its name and its first numbers tell. */
    if (is_verbatim && count) {
        char *annotation = tt_proto_open(to, EVENT_ANNOTATION);
        to = tt_proto_number(annotation, ANNOTATION_NAME_ID, MESSAGE_ANNOTATION_ID);
        to = tt_packet_text(to, ANNOTATION_STRING, (const char *)event->arguments, event->arguments_size,
                            false);
        to = tt_proto_close(annotation, to);
    }
    return to;
}

static char *put_details(char *to, const struct tt_details *details) {
    for (const struct tt_detail *detail = details->items; detail < details->items + details->count;
         detail++) {
        char *annotation = tt_proto_open(to, EVENT_ANNOTATION);
        to = tt_packet_string(annotation, ANNOTATION_NAME, detail->name);
        if (detail->kind == TT_DETAIL_TEXT)
            to = tt_packet_string(to, ANNOTATION_STRING, detail->text);
        else if (detail->kind == TT_DETAIL_NUMBER)
            to = tt_proto_fixed(to, ANNOTATION_DOUBLE, &detail->number);
        else
            to = tt_proto_number(to, ANNOTATION_UNSIGNED, detail->id);
        to = tt_proto_close(annotation, to);
    }
    return to;
}

__attribute__((always_inline)) static inline char *
open_event(struct tt_canvas *canvas, struct tt_packet *packet, unsigned type, uint32_t track, int64_t time) {
    struct perfetto *perfetto = (struct perfetto *)canvas;
    char *to =
        tt_proto_tag(tt_packet_open(canvas->output, packet, TT_NEEDS_STATE), TT_PACKET_TIME, TT_WIRE_VARINT);
    if (time != perfetto->time) {
        perfetto->time = time;
        perfetto->time_size =
            tt_proto_long_varint(perfetto->time_bytes, (uint64_t)time) - perfetto->time_bytes;
    }
    size_t size = perfetto->time_size;
    memcpy(to, perfetto->time_bytes, 8);
    to[8] = perfetto->time_bytes[8];
    packet->message = tt_proto_open(to + size, PACKET_EVENT);
    return tt_proto_number(tt_proto_number(packet->message, EVENT_TYPE, type), EVENT_TRACK, track);
}

__attribute__((always_inline)) static inline void write_mark(struct tt_canvas *canvas,
                                                             const struct tt_mark *mark, unsigned type) {
    struct perfetto *perfetto = (struct perfetto *)canvas;
    if (mark->name_id >= perfetto->known_names.count || !perfetto->known_names.items[mark->name_id])
        learn_name(perfetto, mark);
    struct site_state site = {0};
    if (mark->event) {
        uint32_t index = mark->event->site->index;
        site = index < perfetto->sites.count && perfetto->sites.items[index].is_known
                   ? perfetto->sites.items[index]
                   : learn_site(perfetto, mark->event->site);
    }
    struct tt_packet packet;
    char *to = open_event(canvas, &packet, type, mark->track, mark->time);
    to = tt_proto_number(to, EVENT_CATEGORY, mark->category + 1);
    to = mark->name_id ? tt_proto_number(to, EVENT_NAME_ID, mark->name_id)
                       : tt_packet_string(to, EVENT_NAME, mark->name);
    if (site.has_source)
        to = tt_proto_number(to, EVENT_SOURCE, mark->event->site->index + 1);
    if (site.has_arguments)
        to = put_arguments(to, mark->event, site.is_verbatim);
    if (mark->details)
        to = put_details(to, mark->details);
    if (mark->flow.role)
        to =
            tt_proto_fixed(to, mark->flow.role == TT_FLOW_END ? EVENT_LAST_FLOW : EVENT_FLOW, &mark->flow.id);
    tt_packet_close(canvas->output, &packet, to);
}

static void write_instant(struct tt_canvas *canvas, const struct tt_mark *mark) {
    write_mark(canvas, mark, TYPE_INSTANT);
}

static void write_begin(struct tt_canvas *canvas, const struct tt_mark *mark) {
    write_mark(canvas, mark, TYPE_BEGIN);
}

static inline void write_end(struct tt_canvas *canvas, uint32_t track, int64_t time,
                             const struct tt_details *details) {
    struct tt_packet packet;
    char *to = open_event(canvas, &packet, TYPE_END, track, time);
    tt_packet_close(canvas->output, &packet, details ? put_details(to, details) : to);
}

static void write_slice(struct tt_canvas *canvas, const struct tt_mark *mark, int64_t end) {
    write_mark(canvas, mark, TYPE_BEGIN);
    write_end(canvas, mark->track, end, NULL);
}

static void write_sample(struct tt_canvas *canvas, uint32_t track, int64_t time,
                         const struct tt_argument *value) {
    struct tt_packet packet;
    char *to = open_event(canvas, &packet, TYPE_COUNTER, track, time);
    to = value->kind == TT_ARGUMENT_DOUBLE ? tt_proto_fixed(to, EVENT_DOUBLE, &value->as_double)
                                           : tt_proto_number(to, EVENT_COUNT, value->as_unsigned);
    tt_packet_close(canvas->output, &packet, to);
}

static void write_stack(struct tt_canvas *canvas, uint32_t pid, uint32_t tid, int64_t time,
                        const struct tt_event *sample) {
    tt_callstacks_write(&((struct perfetto *)canvas)->callstacks, canvas->output, pid, tid, time, sample);
}

int tt_export_perfetto(struct tt_cursor *cursor, struct tt_output *output, struct tt_flows *flows) {
    struct perfetto perfetto = {.canvas = {output, write_track, write_instant, write_slice, write_begin,
                                           write_end, write_sample, write_stack},
                                .time = -1};
    start_sequence(output);
    int status = tt_timeline_draw(cursor, &perfetto.canvas, flows);
    free(perfetto.known_names.items);
    free(perfetto.sites.items);
    tt_callstacks_free(&perfetto.callstacks);
    return status;
}
