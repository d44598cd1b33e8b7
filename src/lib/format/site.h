/* The contents of a TT_RECORD_SITE. */
#ifndef TT_FORMAT_SITE_H
#define TT_FORMAT_SITE_H

#include "format/layout.h"

struct tt_site_record {
    uint32_t number, kind, types, line;
    const char *format, *file;
    size_t format_length, file_length;
};

/* The words that it needs after its tag. A format past TT_MAX_FORMAT is cut and ends in "...", and a file
 * name past TT_MAX_FILE_NAME loses its start. */
uint32_t tt_site_record_words(const struct tt_site_record *site);

/* Into zeroed words. */
void tt_site_record_encode(const struct tt_site_record *site, uint32_t *words);

/* Returns false if the words are not a site. The texts point into them. */
bool tt_site_record_decode(struct tt_site_record *site, const uint32_t *words, uint32_t count);

#endif
