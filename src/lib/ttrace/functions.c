#include "ttrace/functions.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

static int read_module(struct tt_function_tables *tables, struct tt_trace *trace,
                       const struct tt_record *record) {
    struct tt_listed_module module;
    const char *path = tt_module_record_decode(&module.record, record);
    if (!path || tt_map_get(&tables->module_places, module.record.number))
        return 1;
    if (!(module.path = tt_trace_string(trace, path, strlen(path))) || !tt_array_push(&tables->modules))
        return -ENOMEM;
    tables->modules.items[tables->modules.count - 1] = module;
    return tt_map_set(&tables->module_places, module.record.number, tables->modules.count) ? -ENOMEM : 1;
}

static int read_name(struct tt_function_tables *tables, struct tt_trace *trace,
                     const struct tt_record *record) {
    struct tt_function_name name;
    if (!tt_function_name_decode(&name, record) || tt_map_get(&tables->name_places, name.location))
        return 1;
    struct tt_named_frame frame = {.name = tt_trace_string(trace, name.name, strlen(name.name)),
                                   .file = tt_trace_string(trace, name.file, strlen(name.file)),
                                   .line = name.line};
    if (!frame.name || !frame.file || !tt_array_push(&tables->names))
        return -ENOMEM;
    tables->names.items[tables->names.count - 1] = frame;
    return tt_map_set(&tables->name_places, name.location, tables->names.count) ? -ENOMEM : 1;
}

int tt_function_tables_read(struct tt_function_tables *tables, struct tt_trace *trace,
                            const struct tt_record *record) {
    struct tt_function_site_record site;
    if (tt_function_site_decode(&site, record)) {
        if (!tt_array_push(&tables->waiting))
            return -ENOMEM;
        tables->waiting.items[tables->waiting.count - 1] = site;
        return 1;
    }
    if (tt_record_is(record, TT_RECORD_MUTED, sizeof(struct tt_muted_record) / sizeof *record->words)) {
        struct tt_muted_record *muted = tt_array_push(&tables->waiting_muted);
        if (muted)
            memcpy(muted, record->words, sizeof *muted);
        return muted ? 1 : -ENOMEM;
    }
    if (tt_record_is(record, TT_RECORD_MODULE, 0))
        return read_module(tables, trace, record);
    return tt_record_is(record, TT_RECORD_FUNCTION_NAME, 0) ? read_name(tables, trace, record) : 0;
}

struct tt_message *tt_function_message(const char *name, size_t length) {
    char *format = malloc(2 * length + 1), *end = format;
    if (!format)
        return NULL;
    for (size_t i = 0; i < length; i++)
        if ((*end++ = name[i]) == '%')
            *end++ = '%';
    struct tt_message *message = tt_message_compile(format, end - format, 0);
    free(format);
    return message;
}

static const struct tt_listed_module *module_at(const struct tt_function_tables *tables, uint64_t location) {
    size_t place = tt_map_get(&tables->module_places, tt_location_module(location));
    return place ? &tables->modules.items[place - 1] : NULL;
}

void tt_function_tables_spell(const struct tt_function_tables *tables, uint64_t location, char *text,
                              size_t size) {
    const struct tt_listed_module *module = module_at(tables, location);
    const char *path = module ? module->path : "?", *slash = strrchr(path, '/');
    snprintf(text, size, "%.200s+0x%llx", slash ? slash + 1 : path,
             (unsigned long long)tt_location_address(location));
}

/* The frame's texts may point into `spare`. Returns 0 or -ENOMEM. */
static int find_name(const struct tt_function_tables *tables, struct tt_trace *trace, uint64_t location,
                     struct tt_named_frame *frame, char *spare, size_t spare_size) {
    size_t place = tt_map_get(&tables->name_places, location);
    if (place) {
        *frame = tables->names.items[place - 1];
        return 0;
    }
    const struct tt_listed_module *module = module_at(tables, location);
    uint64_t address = tt_location_address(location);
    int found = module && trace->name_code
                    ? trace->name_code(trace, &module->record, module->path, address, frame)
                    : 0;
    if (found)
        return found < 0 ? found : 0;
    tt_function_tables_spell(tables, location, spare, spare_size);
    *frame = (struct tt_named_frame){.name = spare, .file = ""};
    if (trace->name_code)
        return 0;
    return tt_trace_note(trace, TT_NOTE_INFO,
                         "functions are shown as addresses; for names, save the trace as a .ttrace file and "
                         "read it with `timetrace print`");
}

/* Returns NULL when memory runs out. */
static struct tt_site *site_at(struct tt_function_tables *tables, struct tt_trace *trace, uint64_t location) {
    size_t place = tt_map_get(&tables->sites, location);
    if (place)
        return trace->sites.items[place - 1];
    char spare[256];
    struct tt_named_frame frame;
    if (find_name(tables, trace, location, &frame, spare, sizeof spare))
        return NULL;
    size_t length = strnlen(frame.name, TT_MAX_FORMAT);
    const char *file = tt_trace_string(trace, frame.file, strlen(frame.file));
    struct tt_site *site = file ? tt_trace_add_site(trace, TT_EVENT_BEGIN, frame.name, length,
                                                    tt_function_message(frame.name, length))
                                : NULL;
    if (!site || tt_map_set(&tables->sites, location, site->index + 1))
        return NULL;
    struct tt_site *end = trace->sites.items[site->end->index];
    site->file = end->file = file;
    site->line = end->line = frame.line;
    site->is_scope = site->is_function = true;
    site->hook = TT_HOOK_OF_CALL;
    end->hook = TT_HOOK_OF_RETURN;
    return site;
}

int tt_function_tables_take(struct tt_function_tables *tables, struct tt_trace *trace, uint32_t *number,
                            const struct tt_site **site) {
    if (!tables->waiting.count)
        return 0;
    struct tt_function_site_record record = tables->waiting.items[--tables->waiting.count];
    const struct tt_site *begin = site_at(tables, trace, record.location);
    if (!begin)
        return -ENOMEM;
    if (record.kind == TT_SITE_STRAY_RETURN)
        trace->sites.items[begin->end->index]->hook = TT_HOOK_OF_STRAY_RETURN;
    *number = record.number;
    *site = record.kind == TT_SITE_CALL ? begin : begin->end;
    return 1;
}

int tt_function_tables_settle_muted(struct tt_function_tables *tables, struct tt_trace *trace,
                                    const struct tt_process *process) {
    for (size_t i = 0; i < tables->waiting_muted.count; i++) {
        struct tt_muted_record record = tables->waiting_muted.items[i];
        struct tt_site *site = site_at(tables, trace, record.location);
        if (!site || !tt_array_reserve(&trace->muted, trace->muted.count + 1))
            return -ENOMEM;
        if (site->is_muted)
            continue;
        trace->muted.items[trace->muted.count++] = (struct tt_muted){site, process, record.ticks};
        site->is_muted = true;
        site->muted_ticks = record.ticks;
    }
    tables->waiting_muted.count = 0;
    return 0;
}

void tt_function_tables_free(struct tt_function_tables *tables) {
    free(tables->waiting.items);
    free(tables->waiting_muted.items);
    free(tables->modules.items);
    free(tables->names.items);
    tt_map_free(&tables->module_places);
    tt_map_free(&tables->name_places);
    tt_map_free(&tables->sites);
}
