#include "write/ttrace.h"

#include <stdlib.h>

#include "base/error.h"
#include "write/encoder.h"
#include "write/wait_records.h"

/* The most that can go before an event: a gap, overhead, counts and a base. */
enum {
    PREFIX_WORDS = 2 + 3 + 4 + 2 * TT_EVENT_MAX_COUNTERS + 2,
    MOST_ARGUMENT_WORDS = (TT_TTRACE_MAX_LINE + 8) / 4
};

enum { CURSOR_OPTIONS = TT_CURSOR_LAYERS | TT_CURSOR_BARE_TURNS };

struct encoded_thread {
    struct tt_block *block;
    uint32_t open_spans; /* that a reader of the new file will have */
};

static int write_block(struct tt_saver *saver, const struct tt_block *block) {
    tt_output_bytes(((struct tt_encoder *)saver)->output, block, sizeof *block);
    return 0;
}

static void flush_events(struct tt_encoder *encoder, const struct tt_thread *thread, struct tt_block *block) {
    block->stamp_high = 0;
    tt_encoder_flush_sites(encoder, thread->process);
    tt_encoder_put(encoder, block);
}

static void open_block(struct tt_block *block, const struct tt_thread *thread, uint64_t sequence,
                       uint64_t ticks, uint32_t flags) {
    tt_block_start(block, TT_BLOCK_EVENTS, thread->process->index + 1);
    block->sequence = sequence;
    block->flags = flags | TT_BLOCK_SEALED | (sequence == 1 ? TT_BLOCK_FIRST : 0);
    block->opened = ticks;
    block->stamp_high = (uint32_t)(ticks >> 32);
    block->thread = thread->index + 1;
    block->tid = thread->tid;
    size_t length = strnlen(thread->name, TT_MAX_THREAD_NAME);
    if (length && sequence == 1)
        memcpy(tt_block_add_record(block, TT_RECORD_NAME, tt_words_for(length + 1)), thread->name, length);
}

static struct tt_block *make_room(struct tt_encoder *encoder, struct encoded_thread *encoded,
                                  const struct tt_event *event, uint64_t ticks, uint32_t words) {
    struct tt_block *block = encoded->block;
    uint32_t kept = event->flags & TT_EVENT_KEPT ? TT_BLOCK_KEPT : 0;
    if (!block) {
        if ((block = encoded->block = malloc(sizeof *block)))
            open_block(block, event->thread, 1, ticks, kept);
        return block;
    }
    if (tt_event_is_layer(event) || event->site->is_turn)
        kept = block->flags & TT_BLOCK_KEPT;
    if (block->used + words > TT_BLOCK_WORDS || (block->flags & TT_BLOCK_KEPT) != kept) {
        flush_events(encoder, event->thread, block);
        open_block(block, event->thread, block->sequence + 1, ticks, kept);
    }
    return block;
}

static bool lacks_plain_end(const struct tt_event *event) {
    for (const struct tt_span *span = event->flags & TT_EVENT_HAS_CUT ? event->cut : NULL; span;
         span = span->next_cut)
        if (span->end_is_hidden && !span->site->is_scope)
            return true;
    return false;
}

static bool is_end_of_scope(const struct tt_event *end) {
    return end->site->begin ? end->site->begin->is_scope : end->flags & TT_EVENT_HAS_KEY;
}

/* A filter may keep one end of a span and not the other. A scope's end names its begin; for other spans, a
 * gap stops the ends from being mispaired. */
static enum tt_gap choose_gap(struct encoded_thread *encoded, const struct tt_event *event) {
    bool is_plain_end = event->kind == TT_EVENT_END && !is_end_of_scope(event);
    bool is_orphan = is_plain_end && event->flags & TT_EVENT_ORPHAN && event->depth < TT_EVENT_MAX_DEPTH;
    bool would_mispair = lacks_plain_end(event) || (is_orphan && encoded->open_spans);
    enum tt_gap gap = event->gap ? event->gap : would_mispair ? TT_GAP_DROPPED : TT_GAP_NONE;
    if (gap)
        encoded->open_spans = 0;
    encoded->open_spans -= tt_event_closes_span(event) && encoded->open_spans;
    encoded->open_spans += tt_event_opens_span(event);
    return gap;
}

static void add_prefixes(const struct tt_encoder *encoder, struct tt_block *block,
                         const struct tt_event *event, enum tt_gap gap, uint64_t ticks) {
    const struct tt_counts *counts = event->counts;
    if (gap)
        *tt_block_add_record(block, TT_RECORD_GAP, 1) = gap;
    if (event->overhead)
        tt_put_wide(tt_block_add_record(block, TT_RECORD_OVERHEAD, 2),
                    ticks - tt_encoder_ticks(encoder, event->thread->process, event->time - event->overhead));
    if (counts) {
        size_t count = encoder->trace->counters.keys.count;
        uint32_t *words = tt_block_add_record(block, TT_RECORD_STEP_COUNTS, 3 + 2 * count);
        words[0] = counts->counted;
        words[1] = counts->scaled;
        words[2] = counts->missed;
        for (size_t i = 0; i < count; i++)
            tt_put_wide(words + 3 + 2 * i, counts->counted >> i & 1 ? counts->values[i] : 0);
    }
    if (ticks >> 32 != block->stamp_high)
        *tt_block_add_record(block, TT_RECORD_BASE, 1) = block->stamp_high = (uint32_t)(ticks >> 32);
}

/* Returns the words, or -errno. */
static int pack_arguments(struct tt_trace *trace, const struct tt_event *event,
                          uint32_t to[MOST_ARGUMENT_WORDS]) {
    if (event->kind == TT_EVENT_END) {
        /* A span's mark is its key in the new file. */
        *to = tt_event_closes_span(event) ? (uint32_t)event->span->mark : 0;
        return is_end_of_scope(event);
    }
    size_t size =
        tt_event_marks_request(event) && event->kind != TT_EVENT_REQUEST_BEGIN ? 0 : event->arguments_size;
    if (!tt_message_is_verbatim(event->site->message)) {
        int id_words = tt_kind_has_id(event->kind) ? 2 : 0;
        if (size > (MOST_ARGUMENT_WORDS - id_words) * sizeof *to)
            return tt_error(E2BIG, "an event has %zu bytes of arguments, more than any recorder writes",
                            size);
        memcpy(id_words ? tt_put_wide(to, event->key) : to, event->arguments, size);
        return id_words + (int)(size / sizeof *to);
    }
    uint16_t length = size < TT_TTRACE_MAX_LINE ? size : TT_TTRACE_MAX_LINE;
    to[tt_string_size(length) / 4 - 1] = 0;
    char *end = mempcpy(mempcpy(to, &length, sizeof length), event->arguments, length);
    if (size > length) {
        memset(end - 3, '.', 3);
        if (tt_trace_note(trace, TT_NOTE_LOSS, "messages longer than %d bytes were cut to fit a .ttrace file",
                          TT_TTRACE_MAX_LINE))
            return -ENOMEM;
    }
    return (int)(tt_string_size(length) / 4);
}

static int add_layer(struct tt_encoder *encoder, struct tt_block *block, const struct tt_event *layer,
                     uint64_t ticks) {
    const struct tt_process *process = layer->thread->process;
    if (layer->kind == TT_EVENT_OFF_CPU) {
        uint32_t *record = tt_put_wide(tt_block_add_record(block, TT_RECORD_OFF_CPU, 5), ticks);
        *tt_put_wide(record, tt_encoder_ticks(encoder, process, layer->time + layer->duration)) =
            !!(layer->flags & TT_EVENT_PREEMPTED);
        return 0;
    }
    int stack = tt_encoder_stack(encoder, process, layer->stack);
    if (stack < 0)
        return stack;
    uint32_t *record = tt_put_wide(tt_block_add_record(block, TT_RECORD_SAMPLE, 5), ticks);
    record[0] = (uint32_t)(layer->duration / TT_TIME_PER_NS);
    record[1] = stack;
    record[2] = !!(layer->flags & TT_EVENT_KEPT);
    return 0;
}

static int add_wait_or_turn(struct tt_encoder *encoder, struct encoded_thread *encoded,
                            const struct tt_event *event, uint64_t ticks) {
    struct tt_block *block = make_room(encoder, encoded, event, ticks, 1 + TT_WAIT_MOST_WORDS);
    if (!block)
        return tt_error_no_memory();
    if (event->kind == TT_EVENT_WAIT)
        return tt_encoder_add_wait(encoder, block, event);
    tt_encoder_add_turn(encoder, block, event);
    return 0;
}

static int add_event(struct tt_encoder *encoder, struct encoded_thread *encoded,
                     const struct tt_event *event) {
    const struct tt_process *process = event->thread->process;
    uint64_t ticks = tt_encoder_ticks(encoder, process, event->time);
    if (event->kind == TT_EVENT_WAIT || event->site->is_turn)
        return add_wait_or_turn(encoder, encoded, event, ticks);
    uint32_t arguments[MOST_ARGUMENT_WORDS];
    int words = tt_event_is_layer(event) ? 0 : pack_arguments(encoder->trace, event, arguments);
    if (words < 0)
        return words;
    struct tt_block *block = make_room(encoder, encoded, event, ticks, PREFIX_WORDS + 2 + words);
    if (!block)
        return tt_error_no_memory();
    if (tt_event_is_layer(event))
        return add_layer(encoder, block, event, ticks);
    int number = event->kind == TT_EVENT_END ? TT_END_SITE : tt_encoder_site(encoder, process, event->site);
    if (number < 0)
        return number;
    add_prefixes(encoder, block, event, choose_gap(encoded, event), ticks);
    uint32_t tag = tt_event_tag(number, 2 + words);
    if (tt_event_opens_span(event))
        event->span->mark = tt_span_key(tag, ticks);
    block->words[block->used++] = tag;
    block->words[block->used++] = (uint32_t)ticks;
    memcpy(block->words + block->used, arguments, words * sizeof *arguments);
    block->used += words;
    return 0;
}

/* Text traces keep their own ticks, and so still merge with others of their machine, if that loses nothing.
 */
static int choose_ticks(struct tt_encoder *encoder, struct tt_cursor *cursor) {
    struct tt_trace *trace = encoder->trace;
    bool has_text = false, is_exact = true;
    for (size_t i = 0; i < trace->processes.count; i++)
        has_text |= !trace->processes.items[i]->clock.boot_id[0];
    if (!has_text)
        return 0;
    for (const struct tt_event *event; is_exact && (event = tt_cursor_next(cursor));) {
        const struct tt_process *process = event->thread->process;
        is_exact = process->clock.boot_id[0] ||
                   (process->clock.ticks_per_second > 0 &&
                    tt_process_time(process, tt_encoder_ticks(encoder, process, event->time)) == event->time);
    }
    for (size_t i = 0; i < trace->processes.count; i++)
        encoder->processes[i].counts_tenths = !is_exact && !trace->processes.items[i]->clock.boot_id[0];
    return tt_cursor_status(cursor) ? tt_cursor_status(cursor) : tt_cursor_start(cursor, CURSOR_OPTIONS);
}

static int write_all(struct tt_encoder *encoder, struct tt_cursor *cursor, struct encoded_thread *threads) {
    struct tt_trace *trace = encoder->trace;
    int status = choose_ticks(encoder, cursor);
    if (status)
        return status;
    tt_saver_start(&encoder->saver, &encoder->scratch);
    tt_encoder_write_notes(encoder);
    for (size_t i = 0; !status && i < trace->processes.count; i++) {
        if (!trace->processes.items[i]->has_events)
            continue;
        tt_encoder_describe_process(encoder, trace->processes.items[i]);
        status = tt_encoder_describe_switched_sites(encoder, trace->processes.items[i]);
    }
    for (const struct tt_event *event;
         !status && !encoder->output->status && (event = tt_cursor_next(cursor));)
        status = add_event(encoder, &threads[event->thread->index], event);
    for (size_t i = 0; i < trace->threads.count; i++)
        if (threads[i].block)
            flush_events(encoder, trace->threads.items[i], threads[i].block);
    tt_encoder_write_notes(encoder);
    tt_saver_end(&encoder->saver, &encoder->scratch);
    return status ? status : tt_cursor_status(cursor);
}

int tt_ttrace_write(struct tt_cursor *cursor, struct tt_output *output) {
    struct tt_trace *trace = cursor->trace;
    int status = tt_cursor_start(cursor, CURSOR_OPTIONS);
    if (status)
        return status;
    struct tt_encoder encoder = {.saver.write = write_block,
                                 .trace = trace,
                                 .output = output,
                                 .processes = calloc(trace->processes.count + 1, sizeof *encoder.processes)};
    struct encoded_thread *threads = calloc(trace->threads.count + 1, sizeof *threads);
    status = threads && encoder.processes ? write_all(&encoder, cursor, threads) : tt_error_no_memory();
    for (size_t i = 0; threads && i < trace->threads.count; i++)
        free(threads[i].block);
    for (size_t i = 0; encoder.processes && i < trace->processes.count; i++) {
        free(encoder.processes[i].catalog);
        tt_stack_writer_free(&encoder.processes[i].stacks);
        tt_map_free(&encoder.processes[i].stack_numbers);
    }
    free(threads);
    free(encoder.processes);
    free(encoder.site_numbers.items);
    tt_intern_free(&encoder.site_keys);
    tt_intern_free(&encoder.wait_sites);
    tt_intern_free(&encoder.wait_threads);
    return status;
}
