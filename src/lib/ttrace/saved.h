/* A saved .ttrace file as a store. It is checked block by block once, and read again as blocks are needed.
 * What is damaged or missing becomes a note. */
#ifndef TT_TTRACE_SAVED_H
#define TT_TTRACE_SAVED_H

#include "ttrace/index.h"

bool tt_ttrace_is_one(const void *start, size_t size);

/* Adds the file, and all its blocks, to the index. Takes the descriptor, even on failure. */
int tt_saved_add_to_index(struct tt_index *index, int fd, const char *name, uint64_t file_size);

#endif
