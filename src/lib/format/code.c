#include "format/code.h"

#include <string.h>

enum { NAME_FIXED_WORDS = 3 };

static const char *end_of_file_name(const char *file) {
    size_t length = strlen(file);
    return length > TT_MAX_FILE_NAME ? file + length - TT_MAX_FILE_NAME : file;
}

uint32_t tt_function_name_words(const struct tt_function_name *name) {
    return NAME_FIXED_WORDS +
           tt_words_for(strnlen(name->name, TT_MAX_FORMAT) + 1 + strlen(end_of_file_name(name->file)) + 1);
}

void tt_function_name_encode(const struct tt_function_name *name, uint32_t *words) {
    *tt_put_wide(words, name->location) = name->line;
    char *end = mempcpy(words + NAME_FIXED_WORDS, name->name, strnlen(name->name, TT_MAX_FORMAT));
    stpcpy(end + 1, end_of_file_name(name->file));
}

bool tt_function_name_decode(struct tt_function_name *name, const struct tt_record *record) {
    if (!tt_record_is(record, TT_RECORD_FUNCTION_NAME, NAME_FIXED_WORDS + 1))
        return false;
    const char *text = (const char *)(record->words + NAME_FIXED_WORDS),
               *last = (const char *)(record->words + record->count) - 1;
    const char *between = memchr(text, '\0', last - text);
    if (*last || !between || between == text)
        return false;
    *name = (struct tt_function_name){tt_get_wide(record->words), record->words[2], text, between + 1};
    return true;
}
