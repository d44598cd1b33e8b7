#include "symbols/binaries.h"

#include <stdlib.h>

#include "base/error.h"
#include "read/source.h"

enum { MOST_OPEN = 64 };

static struct opened {
    struct tt_binary *binary;
    struct tt_module_record module;
    char *path;
} opened[MOST_OPEN];
static size_t next_place;

static void release(struct opened *place) {
    if (place->binary)
        tt_binary_close(place->binary);
    free(place->path);
    *place = (struct opened){0};
}

static bool holds(const struct opened *place, const struct tt_module_record *module, const char *path) {
    return place->binary && place->module.build_id_size == module->build_id_size &&
           memcmp(place->module.build_id, module->build_id, module->build_id_size) == 0 &&
           strcmp(place->path, path) == 0;
}

int tt_binaries_open(struct tt_binary **binary, const struct tt_module_record *module, const char *path) {
    struct opened *place = opened;
    while (place < opened + MOST_OPEN && !holds(place, module, path))
        place++;
    if (place < opened + MOST_OPEN && !tt_binary_has_changed(place->binary)) {
        *binary = place->binary;
        return 0;
    }
    int status = tt_binary_open(binary, path, module->build_id, module->build_id_size);
    if (status)
        return status;
    place = place < opened + MOST_OPEN ? place : &opened[next_place++ % MOST_OPEN];
    release(place);
    *place = (struct opened){*binary, *module, strdup(path)};
    if (place->path)
        return 0;
    release(place);
    return tt_error_no_memory();
}

int tt_binaries_name_function(const struct tt_module_record *module, const char *path, uint64_t address,
                              struct tt_named_frame *frame) {
    struct tt_binary *binary;
    const struct tt_named_frame *frames;
    if (!module->build_id_size)
        return tt_error(ESTALE,
                        "%s has no build id to show that it is unchanged; link it with -Wl,--build-id", path);
    int status = tt_binaries_open(&binary, module, path);
    if (status)
        return status;
    int count = tt_binary_name_code(binary, address, &frames);
    if (count < 0)
        return count;
    *frame = frames[0];
    return 0;
}

int tt_binaries_name_for_trace(struct tt_trace *trace, const struct tt_module_record *module,
                               const char *path, uint64_t address, struct tt_named_frame *frame) {
    int status = tt_binaries_name_function(module, path, address, frame);
    if (!status || status == -ENOMEM)
        return status ? status : 1;
    return tt_trace_note(trace, TT_NOTE_INFO, "some functions are shown as addresses: %s",
                         TimeTrace_errorMessage());
}
