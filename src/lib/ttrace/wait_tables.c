#include "ttrace/wait_tables.h"

#include <stdlib.h>

#include "base/error.h"

static struct tt_wait_site *find_or_add_site(struct tt_wait_tables *tables, uint32_t number) {
    size_t known = tt_map_get(&tables->site_places, number);
    if (known)
        return &tables->sites.items[known - 1];
    struct tt_wait_site *site = tt_array_push(&tables->sites);
    return site && !tt_map_set(&tables->site_places, number, tables->sites.count) ? site : NULL;
}

/* All the waits in one call share a site, whatever their stacks. */
static const struct tt_site *site_of_call(struct tt_wait_tables *tables, struct tt_trace *trace,
                                          const char *call, size_t length) {
    int name = tt_intern_add(&trace->names, call, length);
    if (name < 0)
        return NULL;
    const struct tt_site *site = (const struct tt_site *)(uintptr_t)tt_map_get(&tables->calls, name);
    if (site)
        return site;
    site = tt_trace_add_site(trace, TT_EVENT_WAIT, call, length, tt_message_compile(call, length, 0));
    return site && !tt_map_set(&tables->calls, name, (uintptr_t)site) ? site : NULL;
}

static int read_site(struct tt_wait_tables *tables, struct tt_trace *trace, const uint32_t *words) {
    struct tt_wait_site_record record;
    memcpy(&record, words, sizeof record);
    if (record.kind > TT_WAIT_POLL)
        return 0;
    struct tt_wait_site *site = find_or_add_site(tables, record.number);
    if (!site)
        return -ENOMEM;
    site->kind = record.kind;
    site->site = site_of_call(tables, trace, record.call, strnlen(record.call, sizeof record.call - 1));
    return site->site ? 0 : -ENOMEM;
}

static int read_stack(struct tt_wait_tables *tables, const uint32_t *words) {
    struct tt_wait_stack_record record;
    memcpy(&record, words, sizeof record);
    struct tt_wait_site *site = find_or_add_site(tables, record.site);
    if (site)
        site->stack = record.stack;
    return site ? 0 : -ENOMEM;
}

static const char *text_after(struct tt_trace *trace, const struct tt_record *record, uint32_t words) {
    const char *text = (const char *)(record->words + words);
    return tt_trace_string(trace, text, strnlen(text, (record->count - words) * sizeof *record->words));
}

static int read_object(struct tt_wait_tables *tables, struct tt_trace *trace,
                       const struct tt_record *record) {
    const char *name = text_after(trace, record, TT_WORDS_OF(uint64_t));
    return name ? tt_map_set(&tables->objects, tt_get_wide(record->words), (uintptr_t)name) : -ENOMEM;
}

static int read_thread(struct tt_wait_tables *tables, struct tt_trace *trace,
                       const struct tt_record *record) {
    struct tt_wait_thread_record fixed;
    memcpy(&fixed, record->words, sizeof fixed);
    const char *name = text_after(trace, record, TT_WORDS_OF(fixed));
    struct tt_wait_thread *thread = name ? tt_array_push(&tables->threads) : NULL;
    if (thread)
        *thread = (struct tt_wait_thread){fixed.tid, name};
    return thread ? 0 : -ENOMEM;
}

int tt_wait_tables_read(struct tt_wait_tables *tables, struct tt_trace *trace,
                        const struct tt_record *record) {
    if (tt_record_is(record, TT_RECORD_WAIT_SITE, TT_WORDS_OF(struct tt_wait_site_record)))
        return read_site(tables, trace, record->words);
    if (tt_record_is(record, TT_RECORD_WAIT_STACK, TT_WORDS_OF(struct tt_wait_stack_record)))
        return read_stack(tables, record->words);
    if (tt_record_is(record, TT_RECORD_WAIT_OBJECT, TT_WORDS_OF(uint64_t)))
        return read_object(tables, trace, record);
    if (tt_record_is(record, TT_RECORD_WAIT_THREAD, TT_WORDS_OF(struct tt_wait_thread_record)))
        return read_thread(tables, trace, record);
    return 0;
}

const struct tt_wait_site *tt_wait_tables_site(const struct tt_wait_tables *tables, uint32_t number) {
    size_t known = tt_map_get(&tables->site_places, number);
    return known && tables->sites.items[known - 1].site ? &tables->sites.items[known - 1] : NULL;
}

void tt_wait_tables_free(struct tt_wait_tables *tables) {
    free(tables->sites.items);
    free(tables->threads.items);
    tt_map_free(&tables->site_places);
    tt_map_free(&tables->calls);
    tt_map_free(&tables->objects);
}
