#include "import/blocks.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "format/copier.h"
#include "import/changing.h"
#include "live/mapping.h"
#include "ttrace/saved.h"
#include "ttrace/source.h"

static int copy_live(void *context, struct tt_block_sink *sink) {
    struct tt_mapping *mapping = context;
    struct tt_block scratch;
    tt_mapping_guard(mapping);
    const struct tt_file_header *header = (const struct tt_file_header *)mapping->pool;
    if (__atomic_load_n(&header->magic, __ATOMIC_ACQUIRE) != TT_MAGIC)
        return 0;
    return tt_snapshot(mapping->pool, mapping->capacity, sink, &scratch);
}

static int add_live(struct tt_index *index, int fd, const char *name, uint64_t file_size, uint32_t in_use) {
    /* Room for what the process may add meanwhile, without mapping all that it ever could. */
    uint64_t whole = file_size / TT_BLOCK_SIZE, likely = 2 * (uint64_t)in_use + 16384;
    struct tt_mapping mapping;
    int status = tt_mapping_open(&mapping, fd, whole < likely ? whole : likely);
    close(fd);
    if (status)
        return tt_error(-status, "%s: cannot map the live file: %s", name, tt_error_text(-status));
    status = tt_ttrace_copy_to_index(index, copy_live, &mapping, name);
    tt_mapping_close(&mapping);
    if (!status && (mapping.is_cut || in_use > whole))
        return tt_trace_note(index->descriptions.trace, TT_NOTE_DAMAGE,
                             "%s: the live file is cut short; whatever came after the cut is missing", name);
    return status;
}

int tt_import_add_to_index(struct tt_index *index, int fd, const char *name) {
    struct tt_trace *trace = index->descriptions.trace;
    struct tt_file_header header = {0};
    struct stat file;
    int status = 0;
    if (fstat(fd, &file) || pread(fd, &header, sizeof header, 0) < 0)
        status = tt_error(errno, "%s: cannot read: %s", name, tt_error_text(errno));
    else if (header.magic != TT_MAGIC)
        status = tt_error(EINVAL, "%s: not a .ttrace file", name);
    else if (header.version > TT_FORMAT_VERSION)
        status = tt_error(
            ENOTSUP,
            "%s: written in format version %u, which is newer than this timetrace's %d; upgrade timetrace",
            name, header.version, TT_FORMAT_VERSION);
    else if (file.st_size < TT_BLOCK_SIZE)
        status = tt_error(EINVAL,
                          "%s: the file is cut short at offset %lld, inside its header, and holds no events",
                          name, (long long)file.st_size);
    if (status) {
        close(fd);
        return status;
    }
    if (header.state == TT_FILE_LIVE)
        return add_live(index, fd, name, file.st_size, header.blocks_in_use);
    if (header.state == TT_FILE_BOUNDED && !header.blocks_in_use && tt_changing_is_so(fd)) {
        int copy = tt_changing_copy(trace, fd, name, &file.st_size);
        close(fd);
        return copy < 0 ? copy : tt_saved_add_to_index(index, copy, name, file.st_size);
    }
    if (header.state != TT_FILE_SAVED && header.state != TT_FILE_BOUNDED &&
        (status = tt_trace_note(trace, TT_NOTE_DAMAGE, "%s: the header is damaged at offset 12", name))) {
        close(fd);
        return status;
    }
    return tt_saved_add_to_index(index, fd, name, file.st_size);
}

int tt_import_add_blocks(struct tt_trace *trace, int fd, const char *name) {
    struct tt_index *index = tt_ttrace_add_index(trace);
    if (!index) {
        close(fd);
        return -ENOMEM;
    }
    int status = tt_import_add_to_index(index, fd, name);
    return status ? status : tt_index_update(index);
}

/* A live file is one process's, and may be sparse and vast, so the search stops at its first process block.
 */
int tt_import_list_processes(int fd, tt_process_ids *ids) {
    struct tt_file_header header;
    struct tt_block block;
    if (pread(fd, &header, sizeof header, 0) != sizeof header)
        return 0;
    bool is_live = header.state == TT_FILE_LIVE;
    for (uint64_t i = 1; !is_live || (i < header.blocks_in_use && !ids->count); i++) {
        if (pread(fd, &block, TT_BLOCK_HEADER_SIZE, (off_t)(i * TT_BLOCK_SIZE)) != TT_BLOCK_HEADER_SIZE)
            break;
        if (block.kind != TT_BLOCK_PROCESS)
            continue;
        if (!tt_array_push(ids))
            return -ENOMEM;
        ids->items[ids->count - 1] = block.process;
    }
    return 0;
}
