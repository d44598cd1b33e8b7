#include "write/stack_writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

void tt_stack_writer_flush(struct tt_stack_writer *writer) {
    if (writer->block)
        writer->sink->put(writer->sink, writer->block);
    free(writer->block);
    writer->block = NULL;
}

uint32_t *tt_stack_writer_record(struct tt_stack_writer *writer, enum tt_record_kind kind, uint32_t words) {
    uint32_t *record = writer->block ? tt_block_add_record(writer->block, kind, words) : NULL;
    if (record)
        return record;
    tt_stack_writer_flush(writer);
    if (!(writer->block = malloc(sizeof *writer->block))) {
        (void)tt_error_no_memory();
        return NULL;
    }
    tt_block_start(writer->block, TT_BLOCK_CATALOG, writer->process);
    writer->block->flags = writer->block_flags;
    return tt_block_add_record(writer->block, kind, words);
}

/* Returns the key's number, or -ENOMEM. */
static int number_key(struct tt_intern *table, uint32_t forgotten, const void *key, size_t size,
                      bool *is_new) {
    size_t known = table->keys.count;
    int index = forgotten + known < INT32_MAX ? tt_intern_add(table, key, size) : tt_error_no_memory();
    *is_new = table->keys.count > known;
    return index < 0 ? index : (int)forgotten + index + 1;
}

int tt_stack_writer_text(struct tt_stack_writer *writer, const char *text) {
    size_t length = strnlen(text, TT_MAX_FORMAT);
    bool is_new = false;
    int number = length ? number_key(&writer->texts, writer->texts_forgotten, text, length, &is_new) : 0;
    if (!is_new)
        return number;
    uint32_t *words = tt_stack_writer_record(writer, TT_RECORD_TEXT, 1 + tt_words_for(length + 1));
    if (!words)
        return -ENOMEM;
    words[0] = number;
    char *end = mempcpy(words + 1, text, length);
    if (text[length])
        memset(end - 3, '.', 3);
    return number;
}

int tt_stack_writer_number_texts(struct tt_stack_writer *writer, const struct tt_named_frame *frame,
                                 struct tt_frame_record *record) {
    int name = tt_stack_writer_text(writer, frame->name),
        module = tt_stack_writer_text(writer, frame->module),
        file = tt_stack_writer_text(writer, frame->file);
    *record = (struct tt_frame_record){
        0, 0, name, module, file, frame->line, frame->is_system ? TT_FRAME_SYSTEM : 0};
    return name < 0 || module < 0 || file < 0 ? -ENOMEM : 0;
}

int tt_stack_writer_add(struct tt_stack_writer *writer, uint32_t caller, struct tt_frame_record record) {
    bool is_new;
    record.caller = caller;
    int number = number_key(&writer->frames, writer->frames_forgotten, &record, sizeof record, &is_new);
    if (!is_new)
        return number;
    uint32_t *words = tt_stack_writer_record(writer, TT_RECORD_FRAME, tt_words_for(sizeof record));
    if (!words)
        return -ENOMEM;
    record.number = number;
    memcpy(words, &record, sizeof record);
    return number;
}

int tt_stack_writer_frame(struct tt_stack_writer *writer, uint32_t caller,
                          const struct tt_named_frame *frame) {
    struct tt_frame_record record;
    int status = tt_stack_writer_number_texts(writer, frame, &record);
    return status ? status : tt_stack_writer_add(writer, caller, record);
}

void tt_stack_writer_forget(struct tt_stack_writer *writer) {
    writer->texts_forgotten += writer->texts.keys.count;
    writer->frames_forgotten += writer->frames.keys.count;
    tt_intern_free(&writer->texts);
    tt_intern_free(&writer->frames);
    writer->texts = writer->frames = (struct tt_intern){0};
}

void tt_stack_writer_free(struct tt_stack_writer *writer) {
    tt_intern_free(&writer->texts);
    tt_intern_free(&writer->frames);
    free(writer->block);
}
