#include "ttrace/saved.h"

#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"
#include "ttrace/scan.h"

bool tt_ttrace_is_one(const void *start, size_t size) {
    const uint64_t magic = TT_MAGIC;
    return size >= sizeof magic && memcmp(start, &magic, sizeof magic) == 0;
}

struct saved {
    struct tt_store store;
    int fd;
};

static bool is_unchanged(const struct tt_block_place *place, const struct tt_block *block) {
    return block->checksum == place->checksum && block->used == place->used;
}

static int fetch(const struct tt_store *store, const struct tt_block_place *place, struct tt_block *block) {
    size_t size = tt_block_size(place->used);
    ssize_t got = pread(((const struct saved *)store)->fd, block, size, (off_t)place->offset);
    if (got < 0)
        return tt_error(errno, "%s: cannot read at offset %llu: %s", store->name,
                        (unsigned long long)place->offset, tt_error_text(errno));
    if ((size_t)got != size || !is_unchanged(place, block))
        return tt_error(EIO, "%s: the file changed at offset %llu while it was being read", store->name,
                        (unsigned long long)place->offset);
    return 0;
}

static bool fetch_row(const struct tt_store *store, const struct tt_block_fetch *fetches, size_t count) {
    struct iovec parts[TT_LONGEST_ROW];
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct iovec){fetches[i].block, TT_BLOCK_SIZE};
    ssize_t got = preadv(((const struct saved *)store)->fd, parts, (int)count, (off_t)fetches->place->offset);
    bool is_whole = got == (ssize_t)count * TT_BLOCK_SIZE;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = is_unchanged(fetches[i].place, fetches[i].block);
    return is_whole;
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

static int check_block(struct tt_index *index, struct check *check, const struct tt_scanned_block *scanned) {
    const struct tt_block *block = scanned->block;
    size_t size = scanned->size;
    check->offset = scanned->offset;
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
    bool is_cut_short = size < TT_BLOCK_SIZE && !scanned->has_all_words && !check->has_ended;
    if (is_cut_short)
        return 0;
    if (!scanned->is_sound) {
        check->first_damaged = check->damaged++ ? check->first_damaged : check->offset;
        return 0;
    }
    check->has_ended = block->kind == TT_BLOCK_END && block->used;
    if (check->has_ended && block->words[0] != (uint32_t)((check->offset - check->start) / TT_BLOCK_SIZE))
        check->is_incomplete = true;
    check->is_incomplete |= size < TT_BLOCK_SIZE;
    return tt_index_add_block(index, block, check->offset,
                              scanned->is_abridged ? &scanned->abridgement : NULL);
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
    *saved = (struct saved){{.fetch = fetch, .fetch_row = fetch_row, .close = close_saved}, fd};
    struct tt_scan *scan = tt_index_add_store(index, &saved->store, name)
                               ? NULL
                               : tt_scan_open(fd, name, file_size, trace->crew);
    if (!scan)
        return -ENOMEM;
    struct check check = {0};
    int status = 0, count;
    for (const struct tt_scanned_block *blocks; !status && (count = tt_scan_next(scan, &blocks));) {
        status = count < 0 ? count : 0;
        for (int i = 0; i < count && !status; i++)
            status = check_block(index, &check, &blocks[i]);
        if (trace->progress)
            trace->progress(trace->progress_context, "checking", check.offset + TT_BLOCK_SIZE, file_size);
    }
    tt_scan_close(scan);
    end_bounded(&check, file_size);
    return status ? status : note_damage(trace, &saved->store, &check, file_size);
}
