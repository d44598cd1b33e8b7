#include "symbols/locations.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "symbols/binaries.h"
#include "symbols/spelling.h"

int tt_locations_read(struct tt_locations *locations, const struct tt_record *record) {
    struct tt_module_record fixed;
    const char *path = tt_module_record_decode(&fixed, record);
    if (!path || tt_map_get(&locations->places, fixed.number))
        return 0;
    struct tt_located_module *module = tt_array_push(&locations->modules);
    if (!module)
        return -ENOMEM;
    *module = (struct tt_located_module){fixed, .path = strdup(path)};
    return module->path ? tt_map_set(&locations->places, fixed.number, locations->modules.count)
                        : tt_error_no_memory();
}

static struct tt_located_module *module_of(const struct tt_locations *locations, uint64_t location) {
    size_t place = tt_map_get(&locations->places, tt_location_module(location));
    return place ? &locations->modules.items[place - 1] : NULL;
}

bool tt_locations_know(const struct tt_locations *locations, uint64_t location) {
    return module_of(locations, location);
}

/* NULL if there is none. */
static struct tt_binary *binary_of(const struct tt_locations *locations, uint64_t location) {
    struct tt_located_module *module = module_of(locations, location);
    struct tt_binary *binary;
    if (!module || module->has_failed)
        return NULL;
    module->has_failed = tt_binaries_open(&binary, &module->record, module->path) != 0;
    if (module->has_failed && locations->complain)
        locations->complain(locations->context, TimeTrace_errorMessage());
    return module->has_failed ? NULL : binary;
}

static const struct tt_named_frame *bare_frame(struct tt_locations *locations, uint64_t location) {
    const struct tt_located_module *module = module_of(locations, location);
    const char *name = module ? basename(module->path) : "";
    snprintf(locations->bare_name, sizeof locations->bare_name, "%.255s+0x%" PRIx64, name,
             tt_location_address(location));
    locations->bare_frame =
        (struct tt_named_frame){locations->bare_name, name, "", 0, tt_spelling_is_system_module(name)};
    return &locations->bare_frame;
}

int tt_locations_name_code(struct tt_locations *locations, uint64_t location,
                           const struct tt_named_frame **frames) {
    struct tt_binary *binary = binary_of(locations, location);
    if (binary)
        return tt_binary_name_code(binary, tt_location_address(location), frames);
    *frames = bare_frame(locations, location);
    return 1;
}

const char *tt_locations_name_data(struct tt_locations *locations, uint64_t location) {
    struct tt_binary *binary = binary_of(locations, location);
    const char *name = binary ? tt_binary_name_data(binary, tt_location_address(location)) : NULL;
    return name ? name : bare_frame(locations, location)->name;
}

void tt_locations_free(struct tt_locations *locations) {
    for (size_t i = 0; i < locations->modules.count; i++)
        free(locations->modules.items[i].path);
    free(locations->modules.items);
    tt_map_free(&locations->places);
}
