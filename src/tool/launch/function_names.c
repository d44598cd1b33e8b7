#include "launch/function_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/warn.h"
#include "symbols/binaries.h"

static struct tt_seen_module *module_at(const struct tt_function_names *names, uint64_t location) {
    size_t place = tt_map_get(&names->module_places, tt_location_module(location));
    return place ? &names->modules.items[place - 1] : NULL;
}

static void see_module(struct tt_function_names *names, const struct tt_module_record *record,
                       const char *path) {
    size_t count = names->modules.count;
    if (tt_map_get(&names->module_places, record->number) || !tt_array_reserve(&names->modules, count + 1))
        return;
    struct tt_seen_module module = {*record, strdup(path), false};
    if (module.path && !tt_map_set(&names->module_places, record->number, count + 1))
        names->modules.items[names->modules.count++] = module;
    else
        free(module.path);
}

static void see_function(struct tt_function_names *names, uint64_t location) {
    const struct tt_seen_module *module = module_at(names, location);
    struct tt_binary *binary;
    if (tt_map_get(&names->seen, location) || tt_map_set(&names->seen, location, 1) ||
        !tt_array_push(&names->locations))
        return;
    names->locations.items[names->locations.count - 1] = location;
    if (module)
        (void)tt_binaries_open(&binary, &module->record, module->path);
}

void tt_function_names_see(struct tt_function_names *names, const struct tt_block *catalog) {
    for (struct tt_record record = {0}; tt_block_next_record(catalog, &record);) {
        struct tt_module_record module;
        struct tt_function_site_record site;
        const char *path = tt_module_record_decode(&module, &record);
        if (path)
            see_module(names, &module, path);
        else if (tt_function_site_decode(&site, &record))
            see_function(names, site.location);
    }
}

static bool find_name(struct tt_function_names *names, uint64_t location, struct tt_function_name *name) {
    struct tt_seen_module *module = module_at(names, location);
    struct tt_named_frame frame;
    if (!module || module->has_failed)
        return false;
    if (tt_binaries_name_function(&module->record, module->path, tt_location_address(location), &frame)) {
        module->has_failed = true;
        tt_warn("the trace lacks the names of some functions: %s", TimeTrace_errorMessage());
        return false;
    }
    *name = (struct tt_function_name){location, frame.line, frame.name, frame.file};
    return true;
}

void tt_function_names_write(struct tt_function_names *names, struct tt_result *result, uint64_t process) {
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_CATALOG, process);
    for (size_t i = 0; i < names->locations.count; i++) {
        struct tt_function_name name;
        uint32_t *words;
        if (!find_name(names, names->locations.items[i], &name))
            continue;
        while (
            !(words = tt_block_add_record(&block, TT_RECORD_FUNCTION_NAME, tt_function_name_words(&name)))) {
            tt_result_put(result, &block);
            tt_block_start(&block, TT_BLOCK_CATALOG, process);
        }
        tt_function_name_encode(&name, words);
    }
    if (block.used)
        tt_result_put(result, &block);
    names->locations.count = 0;
}

void tt_function_names_free(struct tt_function_names *names) {
    for (size_t i = 0; i < names->modules.count; i++)
        free(names->modules.items[i].path);
    free(names->modules.items);
    free(names->locations.items);
    tt_map_free(&names->module_places);
    tt_map_free(&names->seen);
}
