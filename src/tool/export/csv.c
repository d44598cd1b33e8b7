/* One row for each event. The cells that depend only on the thread or the site are escaped once. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/table.h"
#include "export/canvas.h"
#include "export/export.h"
#include "export/paths.h"
#include "export/pieces.h"
#include "export/turn.h"
#include "read/layer.h"

static const char *const kind_names[] = {[TT_EVENT_POINT] = "point",
                                         [TT_EVENT_BEGIN] = "begin",
                                         [TT_EVENT_END] = "end",
                                         [TT_EVENT_VALUE] = "value",
                                         [TT_EVENT_OFF_CPU] = "off_cpu",
                                         [TT_EVENT_SAMPLE] = "sample",
                                         [TT_EVENT_WAIT] = "wait",
                                         [TT_EVENT_REQUEST_BEGIN] = "begin_request",
                                         [TT_EVENT_REQUEST_END] = "end_request",
                                         [TT_EVENT_REQUEST_ENTER] = "enter_request",
                                         [TT_EVENT_REQUEST_LEAVE] = "leave_request"};

static const char *const wait_names[] = {[TT_WAIT_LOCK] = "lock", [TT_WAIT_CONDITION] = "condition",
                                         [TT_WAIT_JOIN] = "join", [TT_WAIT_SLEEP] = "sleep",
                                         [TT_WAIT_IO] = "io",     [TT_WAIT_POLL] = "poll"};

struct site_pieces {
    struct tt_piece before_message, after_message;
};

struct csv {
    struct tt_output *output;
    size_t counter_count;
    struct tt_output pieces, message;
    TT_ARRAY(struct tt_piece) threads;
    TT_ARRAY(struct site_pieces) sites;
    TT_ARRAY(struct tt_turn) turns; /* by thread */
};

static void put_text_cell(struct tt_output *output, const char *text) {
    tt_output_char(output, ',');
    tt_escape_csv(output, text, strlen(text));
}

/* The counters' columns come between these, and after the arguments'. */
static const char *const first_columns[] = {"time_ns", "host",   "pid",     "tid",  "thread",
                                            "kind",    "format", "message", "file", "line"};
static const char *const later_columns[] = {"step_ns", "recorder_ns", "off_cpu_ns", "duration_ns",
                                            "depth",   "kept",        "gap"};
/* Release 1.0.0 lacks these, so a counter that has one of their names keeps it. */
static const char *const last_columns[] = {"request",   "function",     "stack",      "wait",      "object",
                                           "other_tid", "other_thread", "has_others", "unfinished"};

static void write_header(const struct tt_trace *trace, struct tt_output *output) {
    struct tt_intern taken = {0};
    for (size_t i = 0; i < TT_COUNT(later_columns); i++)
        tt_table_claim(&taken, later_columns[i], output);
    for (size_t i = 0; i < TT_COUNT(first_columns); i++)
        tt_output_printf(output, "%s%s", i ? "," : "", tt_table_claim(&taken, first_columns[i], output));
    for (int i = 0; i < TT_MAX_ARGUMENTS; i++)
        put_text_cell(output, tt_table_claim(&taken, tt_argument_names[i], output));
    for (size_t i = 0; i < trace->counters.keys.count; i++)
        put_text_cell(output, tt_table_claim(&taken, trace->counters.keys.items[i].bytes, output));
    for (size_t i = 0; i < TT_COUNT(later_columns); i++)
        put_text_cell(output, later_columns[i]);
    for (size_t i = 0; i < TT_COUNT(last_columns); i++)
        put_text_cell(output, tt_table_claim(&taken, last_columns[i], output));
    tt_output_char(output, '\n');
    tt_intern_free(&taken);
}

static void put_known_number(struct tt_output *output, uint32_t number) {
    tt_output_char(output, ',');
    if (number)
        output->next = tt_put_u64(tt_output_reserve(output, TT_NUMBER_ROOM), number);
}

static struct tt_piece make_thread_piece(struct csv *csv, const struct tt_thread *thread) {
    size_t start = tt_output_size(&csv->pieces);
    put_text_cell(&csv->pieces, thread->process->host);
    put_known_number(&csv->pieces, thread->process->pid);
    put_known_number(&csv->pieces, thread->tid);
    put_text_cell(&csv->pieces, thread->name);
    return tt_piece_end(&csv->pieces, start);
}

static struct site_pieces make_site_pieces(struct csv *csv, const struct tt_site *site) {
    struct site_pieces pieces;
    size_t start = tt_output_size(&csv->pieces);
    put_text_cell(&csv->pieces, !site->is_turn ? kind_names[site->kind]
                                : site->begin  ? "end_turn"
                                               : "begin_turn");
    put_text_cell(&csv->pieces, site->begin ? site->begin->format : site->format);
    tt_output_char(&csv->pieces, ',');
    pieces.before_message = tt_piece_end(&csv->pieces, start);
    start = tt_output_size(&csv->pieces);
    put_text_cell(&csv->pieces, site->file);
    put_known_number(&csv->pieces, site->line);
    pieces.after_message = tt_piece_end(&csv->pieces, start);
    return pieces;
}

/* Always in quotes: a SQL engine that meets none in its sample of the first rows fails at a later one. */
static void put_message(struct csv *csv, const struct tt_event *event) {
    tt_output_clear(&csv->message);
    tt_event_message(event, &csv->message);
    tt_escape_csv_quoted(csv->output, csv->message.start, tt_output_size(&csv->message));
}

static void put_string_argument(struct csv *csv, const struct tt_argument *argument) {
    tt_output_clear(&csv->message);
    tt_output_bytes(&csv->message, argument->text, argument->length);
    if (argument->is_cut)
        tt_output_string(&csv->message, "...");
    tt_escape_csv(csv->output, csv->message.start, tt_output_size(&csv->message));
}

static char *put_number_argument(char *to, const struct tt_argument *argument) {
    if (argument->kind == TT_ARGUMENT_SIGNED)
        return tt_put_i64(to, argument->as_signed);
    if (argument->kind != TT_ARGUMENT_DOUBLE)
        return tt_put_u64(to, argument->as_unsigned);
    /* A spreadsheet takes "-inf" and "-nan" for formulas. The message still shows them. */
    return isfinite(argument->as_double) ? tt_put_double(to, argument->as_double) : to;
}

static void put_arguments(struct csv *csv, const struct tt_event *event) {
    struct tt_output *output = csv->output;
    struct tt_argument arguments[TT_MAX_ARGUMENTS];
    int count = tt_event_arguments(event, arguments);
    for (int i = 0; i < count; i++) {
        char *to = tt_output_reserve(output, 1 + TT_NUMBER_ROOM);
        *to++ = ',';
        output->next = to;
        if (arguments[i].kind == TT_ARGUMENT_STRING)
            put_string_argument(csv, &arguments[i]);
        else
            output->next = put_number_argument(to, &arguments[i]);
    }
    memset(tt_output_reserve(output, TT_MAX_ARGUMENTS), ',', TT_MAX_ARGUMENTS);
    output->next += TT_MAX_ARGUMENTS - count;
}

static inline char *put_time_cell(char *to, bool is_known, tt_time time) {
    *to++ = ',';
    if (is_known && !time)
        return mempcpy(to, "0.0", 3);
    return is_known ? tt_put_tenths(to, time) : to;
}

static void put_measurements(struct csv *csv, const struct tt_event *event) {
    bool has_step = event->flags & TT_EVENT_HAS_STEP;
    bool has_duration =
        tt_event_is_layer(event) || tt_event_closes_span(event) || tt_event_closes_request(event);
    char *to = tt_output_reserve(csv->output, (TT_EVENT_MAX_COUNTERS + 8) * TT_NUMBER_ROOM);
    uint32_t counted = has_step && event->counts ? event->counts->counted : 0;
    for (size_t i = 0; i < csv->counter_count; i++) {
        *to++ = ',';
        if (counted >> i & 1)
            to = tt_put_u64(to, event->counts->values[i]);
    }
    to = put_time_cell(to, has_step, event->step);
    to = put_time_cell(to, has_step, event->overhead);
    bool knows_off_cpu =
        has_step && event->thread->process->has_switches &&
        !tt_process_lacks(event->thread->process, TT_LAYER_SWITCHES, event->time - event->step, event->time);
    to = put_time_cell(to, knows_off_cpu, event->off_cpu);
    to = put_time_cell(to, has_duration, event->duration);
    *to++ = ',';
    *to = (char)('0' + event->depth);
    to = event->depth < 10 ? to + 1 : tt_put_u64(to, event->depth);
    csv->output->next = mempcpy(to, event->flags & TT_EVENT_KEPT ? ",1," : ",0,", 3);
    if (event->gap)
        tt_output_string(csv->output, tt_gap_text(event->gap));
    to = tt_output_reserve(csv->output, 2 + TT_NUMBER_ROOM);
    *to++ = ',';
    if (event->request || (tt_kind_has_id(event->kind) && !event->site->is_turn))
        to = tt_put_u64(to, event->request ? event->request->id : event->key);
    csv->output->next = to;
}

static void fold_stack(struct tt_output *output, const struct tt_stack *stack) {
    const char *names[TT_STACK_MAX_DEPTH];
    size_t count = 0;
    for (; stack && count < TT_STACK_MAX_DEPTH; stack = stack->caller)
        names[count++] = stack->function->name;
    while (count--) {
        tt_folded_escape(output, names[count]);
        tt_output_string(output, count ? ";" : "");
    }
}

__attribute__((noinline)) static void put_cause(struct csv *csv, const struct tt_event *layer) {
    struct tt_output *output = csv->output;
    put_text_cell(output, layer->stack ? layer->stack->function->name : "");
    tt_output_clear(&csv->message);
    fold_stack(&csv->message, layer->stack);
    put_text_cell(output, tt_output_text(&csv->message));
    if (layer->kind == TT_EVENT_SAMPLE) {
        tt_output_string(output, ",,,,,,\n");
        return;
    }
    const struct tt_wait *wait = layer->wait;
    put_text_cell(output, wait->is_idle ? "idle" : wait_names[wait->kind]);
    put_text_cell(output, wait->object);
    put_known_number(output, wait->other ? wait->other->tid : 0);
    put_text_cell(output, wait->other ? wait->other->name : "");
    tt_output_printf(output, ",%d,%d\n", wait->has_others, wait->is_unfinished);
}

static int write_row(struct csv *csv, const struct tt_event *event) {
    struct tt_piece *thread = tt_array_at(&csv->threads, event->thread->index);
    struct site_pieces *site = tt_array_at(&csv->sites, event->site->index);
    if (!thread || !site)
        return -ENOMEM;
    if (!thread->size)
        *thread = make_thread_piece(csv, event->thread);
    if (!site->before_message.size)
        *site = make_site_pieces(csv, event->site);
    csv->output->next = tt_put_tenths(tt_output_reserve(csv->output, TT_NUMBER_ROOM), event->time);
    tt_piece_write(csv->output, &csv->pieces, *thread);
    tt_piece_write(csv->output, &csv->pieces, site->before_message);
    put_message(csv, event);
    tt_piece_write(csv->output, &csv->pieces, site->after_message);
    put_arguments(csv, event);
    put_measurements(csv, event);
    if (event->kind == TT_EVENT_SAMPLE || event->kind == TT_EVENT_WAIT)
        put_cause(csv, event);
    else
        csv->output->next = stpcpy(tt_output_reserve(csv->output, TT_NUMBER_ROOM), ",,,,,,,,\n");
    return csv->pieces.status | csv->message.status;
}

static int write_turn(struct csv *csv, const struct tt_event *bare) {
    struct tt_turn *turn = tt_array_at(&csv->turns, bare->thread->index);
    if (!turn)
        return -ENOMEM;
    struct tt_event event = *bare;
    event.flags |= tt_turn_follow(turn, bare) ? 0 : TT_EVENT_ORPHAN;
    event.duration = tt_time_subtract(bare->time, turn->begin);
    return write_row(csv, &event);
}

static int write_rows(struct csv *csv, struct tt_cursor *cursor) {
    write_header(cursor->trace, csv->output);
    for (const struct tt_event *event; !csv->output->status && (event = tt_cursor_next(cursor));)
        if (event->site->is_turn ? write_turn(csv, event) : write_row(csv, event))
            return tt_error_no_memory();
    return tt_cursor_status(cursor);
}

int tt_export_csv(struct tt_cursor *cursor, struct tt_output *output) {
    struct csv csv = {.output = output, .counter_count = cursor->trace->counters.keys.count};
    int status = tt_output_open_memory(&csv.pieces) | tt_output_open_memory(&csv.message);
    status = status ? status : tt_cursor_start(cursor, TT_CURSOR_LAYERS | TT_CURSOR_BARE_TURNS);
    status = status ? status : write_rows(&csv, cursor);
    tt_output_close(&csv.pieces);
    tt_output_close(&csv.message);
    free(csv.threads.items);
    free(csv.sites.items);
    free(csv.turns.items);
    return status;
}
