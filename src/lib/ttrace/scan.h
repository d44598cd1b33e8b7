/* Goes through a saved file once, and gives its blocks in order, each checked and abridged. That work needs
 * nothing but the block, so a crew may do it ahead. */
#ifndef TT_TTRACE_SCAN_H
#define TT_TTRACE_SCAN_H

#include "base/task.h"
#include "ttrace/abridge.h"

struct tt_scanned_block {
    const struct tt_block *block;
    uint64_t offset;
    uint32_t size;      /* less than a block's only at the end of the file */
    bool has_all_words; /* that it says are in use */
    bool is_sound;      /* it has them, and its checksum is right */
    bool is_abridged;
    struct tt_abridgement abridgement;
};

struct tt_scan;

/* `crew` may be NULL. Returns NULL when memory runs out. `name` is for messages. */
struct tt_scan *tt_scan_open(int fd, const char *name, uint64_t file_size, struct tt_crew *crew);
void tt_scan_close(struct tt_scan *scan);

/* Gives the next few blocks, which last until the next call. Returns how many, 0 at the end, or -errno. */
int tt_scan_next(struct tt_scan *scan, const struct tt_scanned_block **blocks);

#endif
