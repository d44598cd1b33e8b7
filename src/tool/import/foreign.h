/* What a file that is no trace seems to be, and what to do about it, as the end of a sentence. */
#ifndef TT_IMPORT_FOREIGN_H
#define TT_IMPORT_FOREIGN_H

#include <stddef.h>

/* How much of the file's start these want. */
enum { TT_FOREIGN_HEAD = 4096 };

/* By its magic number, which is sure enough to refuse it unread. Returns NULL if it has none that we know. */
const char *tt_foreign_identify(const char *head, size_t size);

/* For a file in which no event was found. Returns NULL for ordinary text. */
const char *tt_foreign_guess(const char *head, size_t size);

#endif
