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

int tt_stack_writer_text(struct tt_stack_writer *writer, const char *text) {
    size_t length = strnlen(text, TT_MAX_FORMAT), known = writer->texts.keys.count;
    if (!length)
        return 0;
    int index = tt_intern_add(&writer->texts, text, length);
    if (index < 0 || (size_t)index < known)
        return index < 0 ? index : index + 1;
    uint32_t *words = tt_stack_writer_record(writer, TT_RECORD_TEXT, 1 + tt_words_for(length + 1));
    if (!words)
        return -ENOMEM;
    words[0] = index + 1;
    char *end = mempcpy(words + 1, text, length);
    if (text[length])
        memset(end - 3, '.', 3);
    return index + 1;
}

int tt_stack_writer_frame(struct tt_stack_writer *writer, uint32_t caller,
                          const struct tt_named_frame *frame) {
    int name = tt_stack_writer_text(writer, frame->name),
        module = tt_stack_writer_text(writer, frame->module),
        file = tt_stack_writer_text(writer, frame->file);
    if (name < 0 || module < 0 || file < 0)
        return -ENOMEM;
    struct tt_frame_record record = {
        0, caller, name, module, file, frame->line, frame->is_system ? TT_FRAME_SYSTEM : 0};
    size_t known = writer->frames.keys.count;
    int index = tt_intern_add(&writer->frames, &record, sizeof record);
    if (index < 0 || (size_t)index < known)
        return index < 0 ? index : index + 1;
    uint32_t *words = tt_stack_writer_record(writer, TT_RECORD_FRAME, tt_words_for(sizeof record));
    if (!words)
        return -ENOMEM;
    record.number = index + 1;
    memcpy(words, &record, sizeof record);
    return index + 1;
}

void tt_stack_writer_free(struct tt_stack_writer *writer) {
    tt_intern_free(&writer->texts);
    tt_intern_free(&writer->frames);
    free(writer->block);
}
