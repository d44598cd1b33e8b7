/* Copying blocks that may be changing, and putting them in a saved file. Safe in a signal handler. */
#ifndef TT_FORMAT_BLOCK_H
#define TT_FORMAT_BLOCK_H

#include "format/layout.h"
#include "format/loss.h"

/* Copies the header and the finished records of a block that its writer may be filling or reusing, without
 * writing or waiting. Returns false if the block holds nothing. */
bool tt_block_copy(struct tt_block *copy, const struct tt_block *shared);

/* The writer's side. Between these two a reader takes nothing from the block; change its header with relaxed
 * atomic stores. */
static inline void tt_block_withdraw(struct tt_block *block) {
    __atomic_store_n(&block->version, block->version | 1, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

static inline void tt_block_publish(struct tt_block *block) {
    __atomic_store_n(&block->version, block->version + 1, __ATOMIC_RELEASE);
}

/* Starts a block in private memory. */
void tt_block_start(struct tt_block *block, enum tt_block_kind kind, uint64_t process);

/* Appends a record to a private block and returns its zeroed `words` after the tag, or NULL if it is full. */
uint32_t *tt_block_add_record(struct tt_block *block, enum tt_record_kind kind, uint32_t words);

/* The same for a note. Returns whether it fitted. */
bool tt_block_add_note(struct tt_block *block, enum tt_note_kind kind, const char *text);

/* Covers the header and the words in use. */
uint32_t tt_block_checksum(const struct tt_block *block);

/* Makes a private block ready for a file: zeroes its unused words, and sets its checksum. */
void tt_block_finish(struct tt_block *block);

/* Where blocks go. `put` may change the block, and returns 0 or -errno. */
struct tt_block_sink {
    int (*put)(struct tt_block_sink *sink, struct tt_block *block);
};

/* A sink that makes a saved file. Set `write`, call tt_saver_start(), put blocks, and call tt_saver_end(). */
struct tt_saver {
    struct tt_block_sink sink;
    int (*write)(struct tt_saver *saver, const struct tt_block *block);
    uint32_t count;
};

/* Both build their block in `scratch`, since a signal handler's stack may be small. */
int tt_saver_start(struct tt_saver *saver, struct tt_block *scratch);
int tt_saver_end(struct tt_saver *saver, struct tt_block *scratch);

#endif
