#include "live/poster.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "format/board.h"

enum { PAUSE_US = 5000, ANSWER_PAUSES = 32, LOCK_PAUSES = 1000 };

/* A pool that is open for writing. It is reached by system calls alone, which fail where a store would fault.
 */
struct target {
    struct tt_foreign_pool *pool;
    int fd;
    uint64_t start; /* the pool's offset in `fd` */
};

static bool is_same(struct tt_pattern a, struct tt_pattern b) {
    return a.end - a.text == b.end - b.text && memcmp(a.text, b.text, a.end - a.text) == 0;
}

static bool put_pattern(char *list, struct tt_pattern pattern) {
    size_t used = strlen(list), room = TT_MAX_PATTERNS + 1 - used;
    return (size_t)snprintf(list + used, room, "%s%c%.*s", used ? "," : "", pattern.is_on ? '+' : '-',
                            (int)(pattern.end - pattern.text), pattern.text) < room;
}

bool tt_patterns_append(char list[TT_MAX_PATTERNS + 1], struct tt_pattern pattern) {
    char longer[TT_MAX_PATTERNS + 1] = "";
    bool covers_all = pattern.end - pattern.text == 1 && *pattern.text == '*', fits = true;
    const char *rest = covers_all ? "" : list;
    for (struct tt_pattern earlier; fits && tt_patterns_next(&rest, &earlier);)
        fits = is_same(earlier, pattern) || put_pattern(longer, earlier);
    fits = fits && put_pattern(longer, pattern);
    if (fits)
        memcpy(list, longer, sizeof longer);
    return fits;
}

static bool read_at(const struct target *target, uint64_t offset, void *bytes, size_t size) {
    return pread(target->fd, bytes, size, (off_t)(target->start + offset)) == (ssize_t)size;
}

static bool write_at(const struct target *target, uint64_t offset, const void *bytes, size_t size) {
    /* A system call is no barrier on aarch64. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return pwrite(target->fd, bytes, size, (off_t)(target->start + offset)) == (ssize_t)size;
}

#define BOARD(field) (TT_BOARD_OFFSET + offsetof(struct tt_board, field))

static int open_for_writing(struct target *target, const struct tt_attachment *attachment) {
    if (target->pool->file < 0) {
        target->start = target->pool->address;
        target->fd = openat(attachment->proc.folder, "mem", O_RDWR | O_CLOEXEC);
        return target->fd < 0 ? tt_proc_explain_refusal(&attachment->proc, errno) : 0;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", target->pool->file);
    target->fd = open(path, O_RDWR | O_CLOEXEC);
    return target->fd < 0 ? tt_error(errno, "%s: cannot write to the live file: %s", attachment->name,
                                     tt_error_text(errno))
                          : 0;
}

/* Two posters would otherwise each add to the list as it was before the other. */
static int take_turn(const struct target *target, const char *name) {
    for (int pauses = 0; flock(target->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; usleep(PAUSE_US))
        if (++pauses == LOCK_PAUSES)
            return tt_error(
                EBUSY, "%s: another `timetrace sites` is switching its sites, and has not finished", name);
    return 0;
}

static int has_gone(const char *name) {
    return tt_error(ESRCH, "%s: its pool is gone; the process has exited or called exec", name);
}

static int post(const struct target *target, const char *patterns, const char *name) {
    struct tt_board board;
    uint64_t id;
    /* The memory was opened anew, and after an exec it would be another program's. */
    if (!read_at(target, TT_POOL_PROCESS_BLOCK * TT_BLOCK_SIZE + offsetof(struct tt_block, process), &id,
                 sizeof id) ||
        id != target->pool->id || !read_at(target, TT_BOARD_OFFSET, &board, sizeof board))
        return has_gone(name);
    if (board.magic != TT_BOARD_MAGIC)
        return tt_error(ENOTSUP, "%s: its library is too old to switch sites; link it with this release",
                        name);
    board.patterns[TT_MAX_PATTERNS] = '\0';
    for (struct tt_pattern pattern; tt_patterns_next(&patterns, &pattern);)
        if (!tt_patterns_append(board.patterns, pattern))
            return tt_error(E2BIG,
                            "%s: its patterns would pass %d bytes; start afresh with --on '*' or --off '*'",
                            name, TT_MAX_PATTERNS);
    board.checksum = tt_board_checksum(board.patterns);
    board.posts++;
    board.bell = 1;
    bool is_posted = write_at(target, BOARD(patterns), board.patterns, strlen(board.patterns) + 1) &&
                     write_at(target, BOARD(checksum), &board.checksum, sizeof board.checksum) &&
                     write_at(target, BOARD(posts), &board.posts, sizeof board.posts) &&
                     write_at(target, BOARD(bell), &board.bell, 1);
    return is_posted ? 0 : tt_error(errno, "%s: cannot write to its pool: %s", name, tt_error_text(errno));
}

/* A quick event compares its stamp's high half with its block's. One that differs takes the general path,
 * which hears the bell and stores the right value again. A single byte cannot be torn, and this one makes the
 * value 2^63 ticks from the truth, whoever has the block by now. */
static void wake_writers(const struct target *target) {
    const struct tt_copier *copier = &target->pool->drain.copier;
    tt_foreign_pool_select(target->pool, NULL);
    for (uint32_t i = 1, count = tt_copier_blocks_in_use(copier); i < count; i++) {
        const struct tt_block *look = tt_copier_look(copier, i);
        uint8_t top = (uint8_t)(__atomic_load_n(&look->opened, __ATOMIC_RELAXED) >> 56 ^ 0x80);
        if (__atomic_load_n(&look->kind, __ATOMIC_RELAXED) == TT_BLOCK_EVENTS &&
            !(__atomic_load_n(&look->flags, __ATOMIC_RELAXED) & TT_BLOCK_SEALED))
            write_at(target, (uint64_t)i * TT_BLOCK_SIZE + offsetof(struct tt_block, stamp_high) + 3, &top,
                     1);
    }
}

static bool has_answered(const struct target *target) {
    struct tt_board board;
    return read_at(target, TT_BOARD_OFFSET, &board, offsetof(struct tt_board, patterns)) &&
           board.answered == board.posts;
}

/* A thread that was already in the general path may undo a wake-up without having heard, so they are
 * repeated. */
static bool await_answers(const struct target *targets, size_t count) {
    for (int pauses = 0; pauses < ANSWER_PAUSES; pauses++) {
        size_t silent = 0;
        for (const struct target *target = targets; target < targets + count; target++) {
            if (has_answered(target))
                continue;
            silent++;
            if (!(pauses & (pauses + 1)))
                wake_writers(target);
        }
        if (!silent)
            return true;
        usleep(PAUSE_US);
    }
    return false;
}

int tt_poster_switch(struct tt_attachment *attachment, const char *patterns) {
    struct target *targets = calloc(attachment->pools.count, sizeof *targets);
    if (!targets)
        return tt_error_no_memory();
    size_t count = 0;
    int status = 0;
    for (size_t i = 0; !status && i < attachment->pools.count; i++) {
        struct target *target = &targets[count];
        target->pool = attachment->pools.items[i];
        if (target->pool->info.flags & TT_PROCESS_WAITS_ONLY)
            continue;
        if ((status = open_for_writing(target, attachment)))
            break;
        count++;
        status = take_turn(target, attachment->name);
        status = status ? status : post(target, patterns, attachment->name);
        flock(target->fd, LOCK_UN);
    }
    status = status ? status : await_answers(targets, count);
    while (count)
        close(targets[--count].fd);
    free(targets);
    return status;
}
