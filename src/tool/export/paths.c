#include "export/paths.h"

#include <errno.h>
#include <stdlib.h>

#include "base/escape.h"

int tt_paths_open(struct tt_paths *paths) {
    *paths = (struct tt_paths){0};
    return tt_array_push(&paths->all) ? tt_output_open_memory(&paths->scratch) : -ENOMEM;
}

void tt_paths_close(struct tt_paths *paths) {
    if (paths->scratch.start)
        tt_output_close(&paths->scratch);
    tt_intern_free(&paths->names);
    tt_map_free(&paths->children);
    free(paths->all.items);
    free(paths->reversed.items);
}

/* The format has no quoting. A semicolon would start a frame, a number after a last space would be read as a
 * second count, and a first # as a comment. */
void tt_folded_escape(struct tt_output *output, const char *text) {
    const char *space = strrchr(text, ' '), *from = text;
    bool ends_in_number = space && !space[1 + strspn(space + 1, "0123456789.")];
    for (const char *at = text; *at; at++) {
        if (*at == ';' || (at == space && ends_in_number) || (at == text && *at == '#')) {
            tt_escape_line(output, from, at - from);
            tt_output_printf(output, "\\x%02x", *at);
            from = at + 1;
        }
    }
    tt_escape_line(output, from, strlen(from));
    tt_output_string(output, *text ? "" : "(no name)");
}

static uint32_t run_out_of_memory(struct tt_paths *paths) {
    paths->status = -ENOMEM;
    return 0;
}

uint32_t tt_paths_name(struct tt_paths *paths, const char *text) {
    tt_output_clear(&paths->scratch);
    tt_folded_escape(&paths->scratch, text);
    int place = tt_intern_add(&paths->names, paths->scratch.start, tt_output_size(&paths->scratch));
    return place < 0 || paths->scratch.status ? run_out_of_memory(paths) : (uint32_t)place + 1;
}

uint32_t tt_paths_extend(struct tt_paths *paths, uint32_t path, uint32_t name, bool is_span) {
    uint64_t key = (uint64_t)path << 32 | name << 1 | is_span;
    size_t child = tt_map_get(&paths->children, key);
    if (child || !name)
        return (uint32_t)child;
    child = paths->all.count;
    if (child == UINT32_MAX || !tt_array_push(&paths->all) || tt_map_set(&paths->children, key, child))
        return run_out_of_memory(paths);
    paths->all.items[child] = (struct tt_path){path, name, paths->all.items[path].spans + is_span};
    return (uint32_t)child;
}

void tt_paths_write(struct tt_paths *paths, uint32_t path, struct tt_output *output) {
    paths->reversed.count = 0;
    for (; path; path = paths->all.items[path].parent) {
        uint32_t *name = tt_array_push(&paths->reversed);
        if (!name) {
            run_out_of_memory(paths);
            return;
        }
        *name = paths->all.items[path].name;
    }
    for (size_t i = paths->reversed.count; i--;) {
        tt_output_char(output, ';');
        tt_output_string(output, paths->names.keys.items[paths->reversed.items[i] - 1].bytes);
    }
}
