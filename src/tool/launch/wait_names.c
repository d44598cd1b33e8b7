#include "launch/wait_names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/binary.h"

static int put_catalog(struct tt_block_sink *sink, struct tt_block *block) {
    tt_result_put(((struct tt_wait_names *)sink)->result, block);
    return 0;
}

/* That there is no libdw was said at the start. */
static void complain(void *result, const char *cause) {
    if (!tt_binary_unsupported())
        tt_result_note(result, TT_NOTE_INFO, "some callers of waits have no names: %s", cause);
}

void tt_wait_names_start(struct tt_wait_names *names, struct tt_result *result, uint64_t process) {
    *names = (struct tt_wait_names){.sink = {put_catalog},
                                    .result = result,
                                    .locations = {complain, .context = result},
                                    .writer = {&names->sink, .process = process}};
}

/* Returns 1 if the key is new, 0 if not, or -ENOMEM. */
static int is_new(struct tt_wait_names *names, uint64_t key) {
    return tt_map_get(&names->seen, key) ? 0 : tt_map_set(&names->seen, key, 1) ? -ENOMEM : 1;
}

static int see_site(struct tt_wait_names *names, const struct tt_record *record) {
    const uint32_t fixed = TT_WORDS_OF(struct tt_wait_site_record), count = (record->count - fixed) / 2;
    int status = is_new(names, record->words[0]);
    if (status <= 0)
        return status;
    struct tt_unnamed_site *site = tt_array_push(&names->sites);
    if (!site)
        return -ENOMEM;
    site->number = record->words[0];
    site->count = count < TT_WAIT_MOST_FRAMES ? count : TT_WAIT_MOST_FRAMES;
    memcpy(site->locations, record->words + fixed, site->count * sizeof *site->locations);
    return 0;
}

static int see_wait(struct tt_wait_names *names, const struct tt_record *record) {
    struct tt_wait_record wait;
    memcpy(&wait, record->words, sizeof wait);
    int status = wait.object & TT_WAIT_LOCATED ? is_new(names, wait.object) : 0;
    if (status <= 0)
        return status;
    uint64_t *object = tt_array_push(&names->objects);
    if (object)
        *object = wait.object;
    return object ? 0 : -ENOMEM;
}

void tt_wait_names_see(struct tt_wait_names *names, const struct tt_block *block) {
    if (block->kind != TT_BLOCK_EVENTS && block->kind != TT_BLOCK_CATALOG)
        return;
    for (struct tt_record record = {0}; !names->status && tt_block_next_record(block, &record);) {
        if (tt_record_is(&record, TT_RECORD_WAIT, TT_WORDS_OF(struct tt_wait_record)))
            names->status = see_wait(names, &record);
        else if (tt_record_is(&record, TT_RECORD_WAIT_SITE, TT_WORDS_OF(struct tt_wait_site_record)))
            names->status = see_site(names, &record);
        else if (block->kind == TT_BLOCK_CATALOG)
            names->status = tt_locations_read(&names->locations, &record);
    }
}

static bool knows_modules(const struct tt_wait_names *names, const struct tt_unnamed_site *site) {
    for (uint32_t i = 0; i < site->count; i++)
        if (!tt_locations_know(&names->locations, site->locations[i]))
            return false;
    return true;
}

static int name_site(struct tt_wait_names *names, const struct tt_unnamed_site *site) {
    int stack = 0;
    for (uint32_t left = site->count; left-- && stack >= 0;) {
        const struct tt_named_frame *frames;
        int count = tt_locations_name_code(&names->locations, site->locations[left], &frames);
        for (int i = 0; i < count && stack >= 0; i++)
            stack = tt_stack_writer_frame(&names->writer, stack, &frames[i]);
    }
    struct tt_wait_stack_record record = {site->number, stack};
    uint32_t *words =
        stack < 0 ? NULL : tt_stack_writer_record(&names->writer, TT_RECORD_WAIT_STACK, TT_WORDS_OF(record));
    if (words)
        memcpy(words, &record, sizeof record);
    return words ? 0 : -ENOMEM;
}

static int name_object(struct tt_wait_names *names, uint64_t object) {
    const char *name = tt_locations_name_data(&names->locations, object & ~TT_WAIT_LOCATED);
    size_t length = strnlen(name, TT_WAIT_MOST_TEXT);
    uint32_t *words = tt_stack_writer_record(&names->writer, TT_RECORD_WAIT_OBJECT,
                                             tt_words_for(sizeof object + length + 1));
    if (words)
        memcpy(tt_put_wide(words, object), name, length);
    return words ? 0 : -ENOMEM;
}

int tt_wait_names_write(struct tt_wait_names *names) {
    size_t sites_left = 0, objects_left = 0;
    for (size_t i = 0; i < names->sites.count && !names->status; i++) {
        if (knows_modules(names, &names->sites.items[i]))
            names->status = name_site(names, &names->sites.items[i]);
        else
            names->sites.items[sites_left++] = names->sites.items[i];
    }
    for (size_t i = 0; i < names->objects.count && !names->status; i++) {
        if (tt_locations_know(&names->locations, names->objects.items[i] & ~TT_WAIT_LOCATED))
            names->status = name_object(names, names->objects.items[i]);
        else
            names->objects.items[objects_left++] = names->objects.items[i];
    }
    names->sites.count = sites_left;
    names->objects.count = objects_left;
    tt_stack_writer_flush(&names->writer);
    return names->status;
}

void tt_wait_names_free(struct tt_wait_names *names) {
    tt_locations_free(&names->locations);
    tt_stack_writer_free(&names->writer);
    tt_map_free(&names->seen);
    free(names->sites.items);
    free(names->objects.items);
}
