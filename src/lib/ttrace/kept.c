#include "ttrace/kept.h"

#include <errno.h>
#include <stdlib.h>

enum { FROM = 0, TO = 2, LIMIT = 4, LEAST_KEEP_WORDS, WINDOW = LEAST_KEEP_WORDS };

/* The recorder's choice, replayed: see record/keep.h. */
struct list {
    TT_ARRAY(struct tt_interval) intervals; /* longest first; the earlier of two equal ones first */
    uint32_t window;
};

struct choice {
    struct list ever, windows[2];
};

static uint64_t length_of(struct tt_interval interval) {
    return interval.to - interval.from;
}

static bool is_among(const struct tt_interval *intervals, size_t count, struct tt_interval interval) {
    for (size_t i = 0; i < count; i++)
        if (intervals[i].from == interval.from && intervals[i].to == interval.to)
            return true;
    return false;
}

static int add_to_list(struct list *list, struct tt_interval interval, size_t limit) {
    if (is_among(list->intervals.items, list->intervals.count, interval))
        return 0;
    if (!tt_array_push(&list->intervals))
        return -ENOMEM;
    struct tt_interval *kept = list->intervals.items;
    size_t place = list->intervals.count - 1;
    for (; place && length_of(kept[place - 1]) < length_of(interval); place--)
        kept[place] = kept[place - 1];
    kept[place] = interval;
    list->intervals.count = list->intervals.count < limit ? list->intervals.count : limit;
    return 0;
}

static int replay(struct choice *choice, const struct tt_record *record) {
    const uint32_t *words = record->words, window = record->count > WINDOW ? words[WINDOW] : 0;
    struct tt_interval interval = {tt_get_wide(words + FROM), tt_get_wide(words + TO)};
    size_t limit = words[LIMIT] < TT_MAX_KEEP ? words[LIMIT] : TT_MAX_KEEP;
    struct list *list = &choice->windows[window % 2];
    if (window > list->window) {
        list->window = window;
        list->intervals.count = 0;
    }
    int status = window == list->window ? add_to_list(list, interval, limit) : 0;
    return status ? status : add_to_list(&choice->ever, interval, limit);
}

static int take_list(struct tt_indexed_thread *thread, const struct list *list) {
    for (size_t i = 0; i < list->intervals.count; i++) {
        if (is_among(thread->kept.items, thread->kept.count, list->intervals.items[i]))
            continue;
        if (!tt_array_push(&thread->kept))
            return -ENOMEM;
        thread->kept.items[thread->kept.count - 1] = list->intervals.items[i];
    }
    return 0;
}

int tt_kept_find(struct tt_indexed_thread *thread, const struct tt_entry *first, const struct tt_entry *end,
                 struct tt_block *scratch) {
    struct choice choice = {0};
    bool has_kept = false;
    int status = 0;
    for (const struct tt_entry *entry = first; entry < end; entry++)
        has_kept |= entry->flags & TT_BLOCK_KEPT;
    for (const struct tt_entry *entry = first; has_kept && entry < end && !status; entry++) {
        status = tt_entry_fetch_raised(entry, thread, scratch);
        for (struct tt_record record = {0}; !status && tt_block_next_record(scratch, &record);)
            if (tt_record_is(&record, TT_RECORD_KEEP, LEAST_KEEP_WORDS))
                status = replay(&choice, &record);
    }
    struct list *lists[] = {&choice.ever, &choice.windows[0], &choice.windows[1]};
    for (size_t i = 0; i < TT_COUNT(lists); i++) {
        status = status ? status : take_list(thread, lists[i]);
        free(lists[i]->intervals.items);
    }
    return status;
}

bool tt_kept_covers(const struct tt_indexed_thread *thread, uint64_t ticks) {
    for (size_t i = 0; i < thread->kept.count; i++)
        if (ticks - thread->kept.items[i].from <= length_of(thread->kept.items[i]))
            return true;
    return !thread->kept.count;
}
