/* The .ttrace file that a run writes. The first failure sticks and later blocks are dropped. */
#ifndef TT_LAUNCH_RESULT_H
#define TT_LAUNCH_RESULT_H

#include "base/new_file.h"
#include "format/block.h"
#include "format/loss.h"
#include "launch/bounded.h"
#include "launch/size.h"

enum { TT_RESULT_BATCH = 64 };

struct tt_result {
    struct tt_saver saver;
    struct tt_new_file file;
    struct tt_bounded *bounded; /* or NULL, if the file may grow without end */
    bool is_in_place;           /* a bounded file has its own name while it is written */
    int status;                 /* 0, or the first failure as -errno */
    bool holds_only_copy;       /* of events that no live file has any more */
    uint64_t bytes;
    uint32_t waiting;
    struct tt_block batch[TT_RESULT_BATCH];
};

/* Writes the header at once, so that a bad path or a full disk shows before the run. `most_bytes` is 0 for
 * no limit. Sets the message. */
int tt_result_open(struct tt_result *result, const char *path, uint64_t most_bytes);

/* The command has started, so an older trace at the path may go. */
void tt_result_commit(struct tt_result *result);

/* The command has not, so there is to be no new trace. */
void tt_result_abandon(struct tt_result *result);

/* May change the block. A bounded file takes only process blocks this way, and catalogs whose records are all
 * new. */
void tt_result_put(struct tt_result *result, struct tt_block *block);

/* The same for a block that is neither events nor a description, and tells of this stretch of
 * tt_clock_machine_ns(). A file of bounded size drops it with the events of that time. */
void tt_result_put_timed(struct tt_result *result, struct tt_block *block, uint64_t from_ns, uint64_t to_ns);

/* Whether the process's descriptions have grown large for a bounded file. If so, whoever makes them should go
 * on under a new process id, and end the old one. */
bool tt_result_is_crowded_by(const struct tt_result *result, uint64_t process);

/* No more blocks of the process will come, so a bounded file may drop its descriptions with the last of its
 * other blocks. */
void tt_result_end_process(struct tt_result *result, uint64_t process);

/* Returns the status, and set no message. */
int tt_result_flush(struct tt_result *result);

/* Stores a note about the whole file, and shows it on stderr. */
void tt_result_note(struct tt_result *result, enum tt_note_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts the file in place. On failure it says why on stderr, and keeps what exists nowhere else: beside the
 * path if it can, else in `refuge`, a folder. */
int tt_result_finish(struct tt_result *result, const char *refuge);

void tt_result_free(struct tt_result *result);

#endif
