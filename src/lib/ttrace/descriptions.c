#include "ttrace/descriptions.h"

#include <stdlib.h>

#include "base/error.h"
#include "format/site.h"
#include "read/wall.h"
#include "ttrace/kinds.h"
#include "ttrace/selections.h"

enum role { RECORDER, OBSERVER, OBSERVED };

static int find(struct tt_descriptions *descriptions, enum role role, uint64_t id) {
    const uint64_t key[] = {role, id};
    size_t count = descriptions->processes.count;
    if (!tt_array_reserve(&descriptions->processes, count + 1))
        return -ENOMEM;
    int place = tt_intern_add(&descriptions->ids, key, sizeof key);
    if (place < 0 || (size_t)place < count)
        return place;
    struct tt_described_process *described = calloc(1, sizeof *described);
    if (!described)
        return tt_error_no_memory();
    descriptions->processes.items[descriptions->processes.count++] = described;
    described->is_observer = role == OBSERVER;
    descriptions->has_samples |= described->is_observer;
    described->process = described->is_observer ? calloc(1, sizeof *described->process)
                                                : tt_trace_add_process(descriptions->trace);
    return described->process ? place : tt_error_no_memory();
}

int tt_descriptions_find(struct tt_descriptions *descriptions, uint64_t id) {
    return find(descriptions, RECORDER, id);
}

int tt_descriptions_find_owner(struct tt_descriptions *descriptions, const struct tt_block *block) {
    bool is_observer = block->flags & TT_BLOCK_OBSERVER || block->kind == TT_BLOCK_SAMPLES;
    return find(descriptions, is_observer ? OBSERVER : RECORDER, block->process);
}

int tt_descriptions_find_observed(struct tt_descriptions *descriptions, uint32_t observer_place,
                                  uint32_t pid) {
    return find(descriptions, OBSERVED, (uint64_t)observer_place << 32 | pid);
}

void tt_descriptions_free(struct tt_descriptions *descriptions) {
    for (size_t i = 0; i < descriptions->processes.count; i++) {
        struct tt_described_process *described = descriptions->processes.items[i];
        if (described->is_observer)
            free(described->process);
        free(described->sites.items);
        free(described->anchors.items);
        free(described->epochs.items);
        tt_frames_free(&described->frames);
        tt_function_tables_free(&described->functions);
        tt_lapses_free(&described->lapses);
        tt_map_free(&described->task_names);
        tt_wait_tables_free(&described->waits);
        free(described);
    }
    tt_lapses_free(&descriptions->lapses);
    free(descriptions->processes.items);
    tt_intern_free(&descriptions->ids);
    tt_map_free(&descriptions->threads_by_tid);
}

static uint32_t least_words_for(const struct tt_site *site, uint32_t types) {
    uint32_t words = tt_kind_has_id(site->kind) ? 4 : 2;
    for (; types & 15; types >>= 4) {
        if ((types & 15) == TT_TYPE_STRING)
            return TT_CHECK_IN_FULL;
        words += (types & 15) <= TT_TYPE_UINT32 ? 1 : 2;
    }
    return words;
}

static struct tt_site *add_site(struct tt_trace *trace, const struct tt_site_record *record) {
    const char *format = record->format;
    size_t length = record->format_length;
    const struct tt_site_meaning *meaning = tt_site_meaning(record->kind);
    struct tt_message *message = record->kind == TT_SITE_TEXT_LINE ? tt_message_verbatim()
                                 : meaning->is_function            ? tt_function_message(format, length)
                                 : record->kind == TT_SITE_VALUE
                                     ? tt_message_value(format, length, record->types)
                                     : tt_message_compile(format, length, record->types);
    struct tt_site *site =
        meaning->name ? tt_trace_add_site(trace, meaning->kind, meaning->name, strlen(meaning->name), message)
                      : tt_trace_add_site(trace, meaning->kind, format, length, message);
    if (!site)
        return NULL;
    site->is_scope = meaning->is_scope;
    site->is_function = meaning->is_function;
    site->is_unshown = tt_site_kind_is_unshown(record->kind);
    if (site->end)
        trace->sites.items[site->end->index]->is_unshown = site->is_unshown;
    return site;
}

static int read_site(struct tt_trace *trace, struct tt_described_process *described,
                     const struct tt_record *contents) {
    struct tt_site_record record;
    if (!tt_site_record_decode(&record, contents->words, contents->count))
        return 0;
    struct tt_site *site = add_site(trace, &record);
    const char *file = site ? tt_trace_string(trace, record.file, record.file_length) : NULL;
    struct tt_numbered_site *numbered = file ? tt_array_push(&described->sites) : NULL;
    if (!numbered)
        return -ENOMEM;
    site->file = file;
    site->line = record.line;
    described->process->has_sites |= tt_site_is_in_program(site);
    uint32_t least_words =
        record.kind == TT_SITE_TEXT_LINE ? TT_CHECK_IN_FULL : least_words_for(site, record.types);
    *numbered = (struct tt_numbered_site){record.number, least_words, site};
    return 0;
}

static int read_counter(struct tt_trace *trace, struct tt_described_process *described, uint32_t number,
                        const char *label, size_t length) {
    uint32_t index = number & 0xffff, role = number >> 16;
    if (index >= TT_MAX_COUNTERS)
        return 0;
    if (trace->counters.keys.count == TT_EVENT_MAX_COUNTERS &&
        tt_intern_find(&trace->counters, label, length) < 0)
        return tt_trace_note(trace, TT_NOTE_LOSS,
                             "the traces have more than %d different counters; the rest are left out",
                             TT_EVENT_MAX_COUNTERS);
    int place = tt_intern_add(&trace->counters, label, length);
    if (place < 0)
        return place;
    described->counter_places[index] = (uint8_t)(place + 1);
    if (role == TT_ROLE_CYCLES && trace->cycles_counter < 0)
        trace->cycles_counter = place;
    if (role == TT_ROLE_INSTRUCTIONS && trace->instructions_counter < 0)
        trace->instructions_counter = place;
    return 0;
}

/* `described` is NULL in a catalog about the whole file. */
static int read_record(struct tt_descriptions *descriptions, struct tt_described_process *described,
                       const struct tt_record *record) {
    struct tt_trace *trace = descriptions->trace;
    const uint32_t kind = tt_tag_number(record->tag), *words = record->words;
    const char *text = (const char *)(words + 1);
    size_t length = record->count > 1 ? strnlen(text, (record->count - 1) * sizeof *words) : 0;
    descriptions->has_switches |= kind == TT_RECORD_HAS_SWITCHES;
    descriptions->has_dropped |= kind == TT_RECORD_HAS_DROPPED;
    if (kind == TT_RECORD_NOTE && length)
        return tt_trace_note(trace, words[0] <= TT_NOTE_DAMAGE ? words[0] : TT_NOTE_INFO, "%.*s", (int)length,
                             text);
    if (kind == TT_RECORD_LAPSE)
        return tt_lapses_read(described ? &described->lapses : &descriptions->lapses, record);
    if (described && (kind == TT_RECORD_TEXT || kind == TT_RECORD_FRAME))
        return tt_frames_read(&described->frames, trace, record);
    if (described && tt_record_is(record, TT_RECORD_TASK, 2) && words[1])
        return tt_map_set(&described->task_names, words[0], words[1]);
    if (described && kind == TT_RECORD_SELECTION)
        return tt_selections_read(trace, described->process, record);
    if (described && !described->is_observer && tt_record_is(record, TT_RECORD_WALL, 4))
        return tt_wall_add(described->process, tt_get_wide(words), (int64_t)tt_get_wide(words + 2));
    int is_of_functions = described ? tt_function_tables_read(&described->functions, trace, record) : 0;
    if (is_of_functions)
        return is_of_functions < 0 ? is_of_functions : 0;
    if (described && kind == TT_RECORD_SITE)
        return read_site(trace, described, record);
    if (described && kind == TT_RECORD_COUNTER && length)
        return read_counter(trace, described, words[0], text, length);
    if (described && kind == TT_RECORD_ANCHOR && record->count * sizeof *words >= sizeof(struct tt_anchor)) {
        struct tt_anchor *anchor = tt_array_push(&described->anchors);
        if (!anchor)
            return -ENOMEM;
        memcpy(anchor, words, sizeof *anchor);
    }
    return described ? tt_wait_tables_read(&described->waits, trace, record) : 0;
}

static int read_catalog(struct tt_descriptions *descriptions, struct tt_described_process *described,
                        const struct tt_block *block) {
    struct tt_record record = {0};
    int status = 0;
    while (!status && tt_block_next_record(block, &record))
        status = read_record(descriptions, described, &record);
    if (!status && tt_block_is_damaged_after(block, &record))
        return tt_trace_note(descriptions->trace, TT_NOTE_DAMAGE, "%s: a list of call sites is damaged",
                             descriptions->name);
    return status;
}

int tt_descriptions_read(struct tt_descriptions *descriptions, const struct tt_block *block) {
    if (block->kind == TT_BLOCK_CATALOG && !block->process)
        return read_catalog(descriptions, NULL, block);
    int place = tt_descriptions_find_owner(descriptions, block);
    if (place < 0)
        return place;
    struct tt_described_process *described = descriptions->processes.items[place];
    if (block->kind == TT_BLOCK_CATALOG)
        return read_catalog(descriptions, described, block);
    size_t size = block->used * sizeof *block->words;
    memcpy(&described->info, block->words, size < sizeof described->info ? size : sizeof described->info);
    return 0;
}
