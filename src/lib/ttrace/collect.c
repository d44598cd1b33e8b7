/* Takes in each block of a source: descriptions are read, and blocks of events are listed for later. */
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "format/site.h"
#include "ttrace/blocks.h"
#include "ttrace/ttrace.h"

static void close_blocks(struct tt_source *source) {
    struct tt_blocks *blocks = (struct tt_blocks *)source;
    tt_blocks_stop(blocks);
    for (size_t i = 0; i < blocks->owners.count; i++) {
        free(blocks->owners.items[i]->sites.items);
        free(blocks->owners.items[i]->anchors.items);
        free(blocks->owners.items[i]);
    }
    for (size_t i = 0; i < blocks->lanes.count; i++) {
        free(blocks->lanes.items[i]->kept.items);
        free(blocks->lanes.items[i]);
    }
    if (blocks->fd >= 0)
        close(blocks->fd);
    tt_intern_free(&blocks->owner_ids);
    free(blocks->memory.items);
    free(blocks->owners.items);
    free(blocks->lanes.items);
    free(blocks->entries.items);
    free(blocks->schedule.items);
    free(blocks);
}

struct tt_blocks *tt_blocks_create(struct tt_trace *trace, int fd, const char *name) {
    struct tt_blocks *blocks = calloc(1, sizeof *blocks);
    if (!blocks) {
        if (fd >= 0)
            close(fd);
        (void)tt_error_no_memory();
        return NULL;
    }
    blocks->source = (struct tt_source){tt_blocks_start, tt_blocks_next, close_blocks};
    blocks->trace = trace;
    blocks->fd = fd;
    if (tt_trace_add_source(trace, &blocks->source))
        return NULL;
    blocks->name = tt_trace_string(trace, name, strlen(name));
    return blocks->name ? blocks : NULL;
}

static int find_owner(struct tt_blocks *blocks, uint64_t id) {
    if (!tt_array_reserve(&blocks->owners, blocks->owners.count + 1))
        return -ENOMEM;
    int index = tt_intern_add(&blocks->owner_ids, &id, sizeof id);
    if (index < 0 || (size_t)index < blocks->owners.count)
        return index;
    struct tt_owner *owner = calloc(1, sizeof *owner);
    if (!owner)
        return tt_error_no_memory();
    blocks->owners.items[blocks->owners.count++] = owner;
    return (owner->process = tt_trace_add_process(blocks->trace)) ? index : -ENOMEM;
}

static uint32_t least_words_for(uint32_t types) {
    uint32_t words = 2;
    for (; types & 15; types >>= 4) {
        if ((types & 15) == TT_TYPE_STRING)
            return UINT32_MAX;
        words += (types & 15) <= TT_TYPE_UINT32 ? 1 : 2;
    }
    return words;
}

static int read_site(struct tt_blocks *blocks, struct tt_owner *owner, const uint32_t *words,
                     uint32_t count) {
    struct tt_site_record record;
    if (!tt_site_record_decode(&record, words, count))
        return 0;
    bool is_line = record.kind == TT_SITE_TEXT_LINE, is_value = record.kind == TT_SITE_VALUE;
    struct tt_message *message = is_line ? tt_message_verbatim()
                                         : (is_value ? tt_message_value : tt_message_compile)(
                                               record.format, record.format_length, record.types);
    enum tt_event_kind kind = is_value                       ? TT_EVENT_VALUE
                              : record.kind == TT_SITE_BEGIN ? TT_EVENT_BEGIN
                                                             : TT_EVENT_POINT;
    struct tt_site *site =
        tt_trace_add_site(blocks->trace, kind, record.format, record.format_length, message);
    const char *file = site ? tt_trace_string(blocks->trace, record.file, record.file_length) : NULL;
    struct tt_numbered_site *numbered = file ? tt_array_push(&owner->sites) : NULL;
    if (!numbered)
        return -ENOMEM;
    site->file = file;
    site->line = record.line;
    *numbered =
        (struct tt_numbered_site){record.number, is_line ? UINT32_MAX : least_words_for(record.types), site};
    return 0;
}

static int read_counter(struct tt_blocks *blocks, struct tt_owner *owner, uint32_t number, const char *label,
                        size_t length) {
    struct tt_trace *trace = blocks->trace;
    uint32_t index = number & 0xffff, role = number >> 16;
    if (index >= TT_MAX_COUNTERS)
        return 0;
    if (trace->counters.keys.count == TT_EVENT_MAX_COUNTERS &&
        tt_intern_find(&trace->counters, label, length) < 0)
        return tt_trace_note(trace, TT_NOTE_LOSS,
                             "the traces have more than %d different counters; the rest are left out",
                             TT_EVENT_MAX_COUNTERS);
    int place = tt_intern_add(&trace->counters, label, length);
    if (place < 0)
        return place;
    owner->counter_places[index] = (uint8_t)(place + 1);
    if (role == TT_ROLE_CYCLES && trace->cycles_counter < 0)
        trace->cycles_counter = place;
    if (role == TT_ROLE_INSTRUCTIONS && trace->instructions_counter < 0)
        trace->instructions_counter = place;
    return 0;
}

/* `owner` is NULL in a catalog about the whole file. */
static int read_record(struct tt_blocks *blocks, struct tt_owner *owner, uint32_t kind, const uint32_t *words,
                       uint32_t count) {
    const char *text = (const char *)(words + 1);
    size_t length = count > 1 ? strnlen(text, (count - 1) * sizeof *words) : 0;
    blocks->has_switches |= kind == TT_RECORD_HAS_SWITCHES;
    if (kind == TT_RECORD_NOTE && length)
        return tt_trace_note(blocks->trace, words[0] <= TT_NOTE_DAMAGE ? words[0] : TT_NOTE_INFO, "%.*s",
                             (int)length, text);
    if (owner && kind == TT_RECORD_SITE)
        return read_site(blocks, owner, words, count);
    if (owner && kind == TT_RECORD_COUNTER && length)
        return read_counter(blocks, owner, words[0], text, length);
    if (owner && kind == TT_RECORD_ANCHOR && count * sizeof *words >= sizeof(struct tt_anchor)) {
        struct tt_anchor *anchor = tt_array_push(&owner->anchors);
        if (!anchor)
            return -ENOMEM;
        memcpy(anchor, words, sizeof *anchor);
    }
    return 0;
}

static int read_catalog(struct tt_blocks *blocks, struct tt_owner *owner, const struct tt_block *block) {
    int status = 0;
    for (uint32_t at = 0, words; at < block->used && !status; at += words) {
        uint32_t tag = block->words[at];
        words = tt_tag_words(tag);
        if (!words || words > block->used - at)
            return tt_trace_note(blocks->trace, TT_NOTE_DAMAGE, "%s: a list of call sites is damaged",
                                 blocks->name);
        status = read_record(blocks, owner, tt_tag_number(tag), block->words + at + 1, words - 1);
    }
    return status;
}

static int list_block(struct tt_blocks *blocks, int owner, const struct tt_block *block, uint64_t offset) {
    if (blocks->entries.count == INT32_MAX)
        return tt_error(EFBIG, "%s: it holds more than 8 TiB of events", blocks->name);
    struct tt_entry *entry = tt_array_push(&blocks->entries);
    if (!entry)
        return -ENOMEM;
    *entry = (struct tt_entry){.offset = offset,
                               .sequence = block->sequence,
                               .owner = owner,
                               .thread = block->thread,
                               .ring = block->ring,
                               .resets = block->resets,
                               .used = block->used,
                               .flags = block->flags,
                               .checksum = block->checksum,
                               .kind = block->kind == TT_BLOCK_EVENTS ? TT_ENTRY_EVENTS : TT_ENTRY_SWITCHES};
    return 0;
}

int tt_blocks_collect(struct tt_blocks *blocks, const struct tt_block *block, uint64_t offset) {
    if (block->kind == TT_BLOCK_SWITCHES)
        return list_block(blocks, 0, block, offset);
    if (block->kind == TT_BLOCK_CATALOG && !block->process)
        return read_catalog(blocks, NULL, block);
    if (block->kind != TT_BLOCK_EVENTS && block->kind != TT_BLOCK_CATALOG && block->kind != TT_BLOCK_PROCESS)
        return 0;
    int index = find_owner(blocks, block->process);
    if (index < 0)
        return index;
    struct tt_owner *owner = blocks->owners.items[index];
    if (block->kind == TT_BLOCK_EVENTS && (int32_t)(block->resets - owner->resets) > 0)
        owner->resets = block->resets;
    if (block->kind != TT_BLOCK_PROCESS)
        return block->kind == TT_BLOCK_EVENTS ? list_block(blocks, index, block, offset)
                                              : read_catalog(blocks, owner, block);
    size_t size = block->used * sizeof *block->words;
    memcpy(&owner->info, block->words, size < sizeof owner->info ? size : sizeof owner->info);
    if ((int32_t)(owner->info.resets - owner->resets) > 0)
        owner->resets = owner->info.resets;
    return 0;
}

int tt_blocks_fetch(const struct tt_blocks *blocks, const struct tt_entry *entry, struct tt_block *block) {
    size_t size = TT_BLOCK_HEADER_SIZE + entry->used * sizeof *block->words;
    if (blocks->fd < 0) {
        memcpy(block, blocks->memory.items + entry->offset, size);
        return 0;
    }
    ssize_t got = pread(blocks->fd, block, size, (off_t)entry->offset);
    if (got < 0)
        return tt_error(errno, "%s: cannot read at offset %llu: %s", blocks->name,
                        (unsigned long long)entry->offset, tt_error_text(errno));
    if ((size_t)got != size || block->checksum != entry->checksum || block->used != entry->used)
        return tt_error(EIO, "%s: the file changed at offset %llu while it was being read", blocks->name,
                        (unsigned long long)entry->offset);
    return 0;
}

struct keeper {
    struct tt_block_sink sink;
    struct tt_blocks *blocks;
};

/* Only copies, since the writers may be about to reuse the next block. */
static int keep_block(struct tt_block_sink *sink, struct tt_block *block) {
    struct tt_blocks *blocks = ((struct keeper *)sink)->blocks;
    size_t size = TT_BLOCK_HEADER_SIZE + block->used * sizeof *block->words;
    if (!tt_array_reserve(&blocks->memory, blocks->memory.count + size))
        return -ENOMEM;
    memcpy(blocks->memory.items + blocks->memory.count, block, size);
    blocks->memory.count += size;
    return 0;
}

int tt_ttrace_add_blocks(struct tt_trace *trace, int (*produce)(void *context, struct tt_block_sink *sink),
                         void *context, const char *name) {
    struct keeper keeper = {{keep_block}, tt_blocks_create(trace, -1, name)};
    struct tt_blocks *blocks = keeper.blocks;
    int status = blocks ? produce(context, &keeper.sink) : -ENOMEM;
    struct tt_block block;
    for (size_t at = 0; !status && at < blocks->memory.count;
         at += TT_BLOCK_HEADER_SIZE + block.used * sizeof *block.words) {
        memcpy(&block, blocks->memory.items + at, TT_BLOCK_HEADER_SIZE);
        if (block.kind != TT_BLOCK_EVENTS)
            memcpy(block.words, blocks->memory.items + at + TT_BLOCK_HEADER_SIZE,
                   block.used * sizeof *block.words);
        status = tt_blocks_collect(blocks, &block, at);
    }
    return status ? status : tt_blocks_index(blocks);
}
