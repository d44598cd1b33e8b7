#include "ttrace/saved.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "format/block.h"

enum { BATCH_BLOCKS = 32 };

bool tt_ttrace_is_one(const void *start, size_t size) {
    const uint64_t magic = TT_MAGIC;
    return size >= sizeof magic && memcmp(start, &magic, sizeof magic) == 0;
}

struct saved {
    struct tt_store store;
    int fd;
};

static int fetch(const struct tt_store *store, const struct tt_block_place *place, struct tt_block *block) {
    size_t size = tt_block_size(place->used);
    ssize_t got = pread(((const struct saved *)store)->fd, block, size, (off_t)place->offset);
    if (got < 0)
        return tt_error(errno, "%s: cannot read at offset %llu: %s", store->name,
                        (unsigned long long)place->offset, tt_error_text(errno));
    if ((size_t)got != size || block->checksum != place->checksum || block->used != place->used)
        return tt_error(EIO, "%s: the file changed at offset %llu while it was being read", store->name,
                        (unsigned long long)place->offset);
    return 0;
}

static void close_saved(struct tt_store *store) {
    close(((struct saved *)store)->fd);
    free(store);
}

struct check {
    uint64_t offset, start; /* of this block, and of the header before it */
    uint64_t damaged, first_damaged;
    bool has_ended, is_incomplete;
    /* A bounded file has no end block. Its header has its length instead, once it is finished. */
    bool is_bounded, is_unfinished;
    uint32_t bounded_blocks;
};

static void end_bounded(struct check *check, uint64_t end) {
    if (!check->is_bounded)
        return;
    uint64_t size = end - check->start, whole = (uint64_t)check->bounded_blocks * TT_BLOCK_SIZE;
    check->has_ended = size >= whole;
    check->is_incomplete |= whole && size > whole;
    check->is_unfinished |= !whole;
}

static int check_block(struct tt_index *index, struct check *check, const struct tt_block *block,
                       size_t size) {
    /* Saved files can be joined with cat. */
    const struct tt_file_header *header = (const struct tt_file_header *)block;
    if (tt_ttrace_is_one(block, size) && header->version <= TT_FORMAT_VERSION) {
        end_bounded(check, check->offset);
        if (check->is_bounded)
            tt_snapshots_start_next(&index->snapshots);
        check->is_bounded = header->state == TT_FILE_BOUNDED;
        check->bounded_blocks = header->blocks_in_use;
        check->is_incomplete |= check->offset && !check->has_ended;
        check->start = check->offset;
        check->has_ended = false;
        return 0;
    }
    bool has_all_words =
        size >= TT_BLOCK_HEADER_SIZE && block->used <= TT_BLOCK_WORDS && tt_block_size(block->used) <= size;
    bool is_cut_short = size < TT_BLOCK_SIZE && !has_all_words && !check->has_ended;
    if (is_cut_short)
        return 0;
    if (!has_all_words || block->checksum != tt_block_checksum(block)) {
        check->first_damaged = check->damaged++ ? check->first_damaged : check->offset;
        return 0;
    }
    check->has_ended = block->kind == TT_BLOCK_END && block->used;
    if (check->has_ended && block->words[0] != (uint32_t)((check->offset - check->start) / TT_BLOCK_SIZE))
        check->is_incomplete = true;
    check->is_incomplete |= size < TT_BLOCK_SIZE;
    return tt_index_add_block(index, block, check->offset);
}

static int note_damage(struct tt_trace *trace, struct tt_store *store, const struct check *check,
                       uint64_t size) {
    int status = 0;
    store->is_damaged = check->damaged || !check->has_ended || check->is_incomplete;
    if (check->damaged)
        status = tt_trace_note(
            trace, TT_NOTE_DAMAGE, "%s: %llu damaged block%s of 4 KiB left out, the first at offset %llu",
            store->name, (unsigned long long)check->damaged, check->damaged == 1 ? " is" : "s are",
            (unsigned long long)check->first_damaged);
    if (!status && check->is_unfinished)
        status = tt_trace_note(
            trace, TT_NOTE_LOSS,
            "%s: `timetrace run` had not finished it, so the last moment's events may be missing",
            store->name);
    if (!status && !check->has_ended)
        return tt_trace_note(trace, TT_NOTE_DAMAGE,
                             "%s: the file is cut short at offset %llu; whatever came after that is missing",
                             store->name, (unsigned long long)size);
    if (!status && check->is_incomplete)
        return tt_trace_note(
            trace, TT_NOTE_DAMAGE,
            "%s: the file is not as long as when it was saved; part of it is missing or was added",
            store->name);
    return status;
}

int tt_saved_add_to_index(struct tt_index *index, int fd, const char *name, uint64_t file_size) {
    struct tt_trace *trace = index->descriptions.trace;
    struct saved *saved = malloc(sizeof *saved);
    if (!saved) {
        close(fd);
        return tt_error_no_memory();
    }
    *saved = (struct saved){{.fetch = fetch, .close = close_saved}, fd};
    struct tt_block *batch =
        tt_index_add_store(index, &saved->store, name) ? NULL : malloc(BATCH_BLOCKS * sizeof *batch);
    if (!batch)
        return tt_error_no_memory();
    struct check check = {0};
    int status = 0;
    while (!status && check.offset < file_size) {
        ssize_t got = pread(fd, batch, BATCH_BLOCKS * sizeof *batch, (off_t)check.offset);
        if (got < 0)
            status = tt_error(errno, "%s: cannot read at offset %llu: %s", name,
                              (unsigned long long)check.offset, tt_error_text(errno));
        if (got <= 0)
            break;
        for (const struct tt_block *block = batch; got > 0 && !status;
             block++, got -= TT_BLOCK_SIZE, check.offset += TT_BLOCK_SIZE)
            status = check_block(index, &check, block, got < TT_BLOCK_SIZE ? (size_t)got : TT_BLOCK_SIZE);
        if (trace->progress)
            trace->progress(trace->progress_context, "checking", check.offset, file_size);
    }
    free(batch);
    end_bounded(&check, file_size);
    return status ? status : note_damage(trace, &saved->store, &check, file_size);
}
