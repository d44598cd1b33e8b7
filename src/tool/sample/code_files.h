/* The files that sampled processes have mapped as code. One is opened when a sample first falls in it, and
 * only if it is still the file that was mapped. */
#ifndef TT_SAMPLE_CODE_FILES_H
#define TT_SAMPLE_CODE_FILES_H

#include "base/intern.h"
#include "base/map.h"
#include "sample/records.h"

struct tt_code_file {
    const char *path; /* NULL for code that was made at run time */
    struct tt_file_identity identity;
    int64_t mapped_wall_ns;
    struct tt_binary *binary; /* NULL unless it is open */
    bool is_unreadable;
    uint64_t last_use;
    struct tt_map named; /* its user's, by address; freed with the file */
};

/* A zeroed one is empty. */
struct tt_code_files {
    TT_ARRAY(struct tt_code_file *) all;
    struct tt_intern keys;
    TT_ARRAY(struct tt_code_file *) by_key; /* the latest with each path and identity */
    size_t open_count, unreadable_count;
    uint64_t uses;
    char first_problem[400];
};

/* `path` is as the kernel gives it. Gives NULL when memory runs out. */
struct tt_code_file *tt_code_file_find(struct tt_code_files *files, const char *path,
                                       const struct tt_file_identity *identity, int64_t mapped_wall_ns);

/* Valid until the next call; NULL if it cannot be read. `tid` is of a thread that had it mapped. */
struct tt_binary *tt_code_file_open(struct tt_code_files *files, struct tt_code_file *file, uint32_t tid);

/* The same for one that is open, if it may have been written to or touched since. It takes a system call. */
struct tt_binary *tt_code_file_check(struct tt_code_files *files, struct tt_code_file *file, uint32_t tid);

void tt_code_files_free(struct tt_code_files *files);

#endif
