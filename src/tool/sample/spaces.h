/* What code each living process has where, as of the record in hand. It follows the kernel's records, so it
 * is right for a process that has since exited. The kernel tells of no unmapping, but code that takes the
 * place of other code is a new mapping. */
#ifndef TT_SAMPLE_SPACES_H
#define TT_SAMPLE_SPACES_H

#include "sample/code_files.h"

struct tt_code_range {
    uint64_t start, end, offset;
    struct tt_code_file *file;
};

struct tt_space {
    TT_ARRAY(struct tt_code_range) ranges; /* in order, and apart */
    uint32_t pid, threads;                 /* 0 threads if their number is unknown */
};

/* A zeroed one is empty. */
struct tt_spaces {
    struct tt_code_files files;
    TT_ARRAY(struct tt_space) all;
    struct tt_map places; /* pid -> place + 1 */
};

/* Takes any record but a sample. When memory runs out, the process is forgotten. */
void tt_spaces_follow(struct tt_spaces *spaces, const struct perf_event_header *record);

/* One whose records were lost is read from /proc. Valid until the next call; NULL when memory runs out. */
const struct tt_space *tt_space_of(struct tt_spaces *spaces, uint32_t pid, uint32_t tid);

/* Or NULL. */
const struct tt_code_range *tt_space_range_at(const struct tt_space *space, uint64_t address);

void tt_spaces_free(struct tt_spaces *spaces);

#endif
