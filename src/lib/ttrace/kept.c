#include "ttrace/kept.h"

#include <errno.h>

enum { FROM = 0, TO = 2, LIMIT = 4, KEEP_WORDS };

static uint64_t length_of(struct tt_interval interval) {
    return interval.to - interval.from;
}

/* Replays the recorder's choice: the longest so far, and the earlier of two equal ones. */
static int add_interval(struct tt_indexed_thread *thread, const uint32_t *words) {
    struct tt_interval interval = {tt_get_wide(words + FROM), tt_get_wide(words + TO)};
    for (size_t i = 0; i < thread->kept.count; i++)
        if (thread->kept.items[i].from == interval.from && thread->kept.items[i].to == interval.to)
            return 0;
    if (!tt_array_push(&thread->kept))
        return -ENOMEM;
    struct tt_interval *kept = thread->kept.items;
    size_t place = thread->kept.count - 1, limit = words[LIMIT] < TT_MAX_KEEP ? words[LIMIT] : TT_MAX_KEEP;
    for (; place && length_of(kept[place - 1]) < length_of(interval); place--)
        kept[place] = kept[place - 1];
    kept[place] = interval;
    thread->kept.count = thread->kept.count < limit ? thread->kept.count : limit;
    return 0;
}

int tt_kept_find(struct tt_indexed_thread *thread, const struct tt_entry *first, const struct tt_entry *end,
                 struct tt_block *scratch) {
    bool has_kept = false;
    int status = 0;
    for (const struct tt_entry *entry = first; entry < end; entry++)
        has_kept |= entry->flags & TT_BLOCK_KEPT;
    for (const struct tt_entry *entry = first; has_kept && entry < end && !status; entry++) {
        status = tt_entry_fetch(entry, scratch);
        for (struct tt_record record = {0}; !status && tt_block_next_record(scratch, &record);)
            if (tt_record_is(&record, TT_RECORD_KEEP, KEEP_WORDS))
                status = add_interval(thread, record.words);
    }
    return status;
}

bool tt_kept_covers(const struct tt_indexed_thread *thread, uint64_t ticks) {
    for (size_t i = 0; i < thread->kept.count; i++)
        if (ticks - thread->kept.items[i].from <= length_of(thread->kept.items[i]))
            return true;
    return !thread->kept.count;
}
