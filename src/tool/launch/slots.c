#include "launch/slots.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "format/block.h"

static int write_at(const struct tt_slots *slots, uint32_t slot, const void *block) {
    for (size_t done = 0; done < TT_BLOCK_SIZE;) {
        ssize_t written = pwrite(slots->fd, (const char *)block + done, TT_BLOCK_SIZE - done,
                                 (off_t)slot * TT_BLOCK_SIZE + (off_t)done);
        if (written < 0 && errno != EINTR)
            return -errno;
        done += written > 0 ? written : 0;
    }
    return 0;
}

static int write_header(const struct tt_slots *slots, uint32_t final_count) {
    _Alignas(TT_BLOCK_SIZE) char block[TT_BLOCK_SIZE] = {0};
    struct tt_file_header header = {TT_MAGIC, TT_FORMAT_VERSION, TT_FILE_BOUNDED,
                                    .blocks_in_use = final_count};
    return write_at(slots, 0, memcpy(block, &header, sizeof header));
}

int tt_slots_open(struct tt_slots *slots, int fd, uint64_t most_bytes) {
    uint32_t limit = (uint32_t)(most_bytes / TT_BLOCK_SIZE);
    *slots = (struct tt_slots){.fd = fd, .limit = limit, .room = limit};
    /* SIGXFSZ is not yet held, and the first two blocks are written before it is. */
    struct rlimit size;
    if (getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur < 2 * TT_BLOCK_SIZE)
        return -EFBIG;
    flock(fd, LOCK_EX | LOCK_NB);
    return tt_array_push(&slots->all) ? write_header(slots, 0) : -ENOMEM;
}

void tt_slots_write(struct tt_slots *slots, uint32_t slot, struct tt_block *block) {
    tt_block_finish(block);
    if (!slots->status)
        slots->status = write_at(slots, slot, block);
}

bool tt_slots_read(struct tt_slots *slots, uint32_t slot, struct tt_block *block) {
    ssize_t got = pread(slots->fd, block, sizeof *block, (off_t)slot * TT_BLOCK_SIZE);
    bool is_whole = got == sizeof *block && block->used <= TT_BLOCK_WORDS;
    if (!is_whole && !slots->status)
        slots->status = got < 0 ? -errno : -EIO;
    return is_whole;
}

/* A file that cannot grow goes on at the size that it has. */
static uint32_t append(struct tt_slots *slots, struct tt_block *block) {
    uint32_t slot = (uint32_t)slots->all.count;
    tt_block_finish(block);
    int status = tt_array_reserve(&slots->all, slots->all.count + 1) ? write_at(slots, slot, block) : -ENOMEM;
    if (!status)
        return slots->all.count++;
    slots->shortage = -status;
    slots->room = slot;
    if (ftruncate(slots->fd, (off_t)slot * TT_BLOCK_SIZE))
        slots->status = -errno;
    return 0;
}

uint32_t tt_slots_add(struct tt_slots *slots, struct tt_block *block) {
    uint32_t slot = slots->all.count < slots->room && !slots->status ? append(slots, block) : 0;
    if (!slot && (slot = slots->first_free)) {
        slots->first_free = slots->all.items[slot].next;
        tt_slots_write(slots, slot, block);
    }
    return slot;
}

void tt_slots_give_back(struct tt_slots *slots, uint32_t slot) {
    slots->all.items[slot].next = 0;
    *(slots->first_free ? &slots->all.items[slots->last_free].next : &slots->first_free) = slot;
    slots->last_free = slot;
}

/* Descriptions stay, since those of a process that stored no event tell why. */
int tt_slots_finish(struct tt_slots *slots) {
    struct tt_block nothing = {0};
    for (uint32_t slot = slots->first_free; slot; slot = slots->all.items[slot].next)
        if (slots->all.items[slot].use != TT_SLOT_DESCRIPTION)
            tt_slots_write(slots, slot, &nothing);
    if (!slots->status)
        slots->status = write_header(slots, (uint32_t)slots->all.count);
    return slots->status;
}

void tt_slots_free(struct tt_slots *slots) {
    free(slots->all.items);
}
