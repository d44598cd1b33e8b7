#include "ttrace/lapses.h"

#include <errno.h>
#include <stdlib.h>

enum { SOURCE, FROM, TO = FROM + 2, LAPSE_WORDS = TO + 2 };

static int add_lapse(struct tt_lapse_lists *lists, int source, struct tt_lapse lapse) {
    struct tt_lapse *added = tt_array_push(&lists->by_source[source]);
    if (added)
        *added = lapse;
    return added ? 0 : -ENOMEM;
}

int tt_lapses_read(struct tt_lapse_lists *lists, const struct tt_record *record) {
    const uint32_t *words = record->words;
    if (!tt_record_is(record, TT_RECORD_LAPSE, LAPSE_WORDS))
        return 0;
    struct tt_lapse lapse = {(int64_t)tt_get_wide(words + FROM), (int64_t)tt_get_wide(words + TO)};
    for (uint32_t source = 0; source < TT_LAYER_SOURCES; source++)
        if ((words[SOURCE] == source || words[SOURCE] == TT_EVERY_LAYER_SOURCE) &&
            add_lapse(lists, (int)source, lapse))
            return -ENOMEM;
    return 0;
}

static int compare_lapses(const void *left, const void *right) {
    const struct tt_lapse *a = left, *b = right;
    return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

size_t tt_lapses_join(struct tt_lapse *lapses, size_t count) {
    if (count < 2)
        return count;
    qsort(lapses, count, sizeof *lapses, compare_lapses);
    struct tt_lapse *last = lapses;
    for (const struct tt_lapse *next = lapses + 1; next < lapses + count; next++) {
        if (next->from_ns > last->to_ns)
            *++last = *next;
        else if (next->to_ns > last->to_ns)
            last->to_ns = next->to_ns;
    }
    return last + 1 - lapses;
}

void tt_lapses_settle(struct tt_lapse_lists *lists) {
    for (int source = 0; source < TT_LAYER_SOURCES; source++)
        lists->by_source[source].count =
            tt_lapses_join(lists->by_source[source].items, lists->by_source[source].count);
}

int tt_lapses_give(struct tt_process *process, struct tt_lapse_lists *own,
                   const struct tt_lapse_lists *shared) {
    for (int source = 0; source < TT_LAYER_SOURCES; source++)
        for (size_t i = 0; own->by_source[source].count && i < shared->by_source[source].count; i++)
            if (add_lapse(own, source, shared->by_source[source].items[i]))
                return -ENOMEM;
    tt_lapses_settle(own);
    for (int source = 0; source < TT_LAYER_SOURCES; source++) {
        const struct tt_lapse_lists *lists = own->by_source[source].count ? own : shared;
        process->lapses[source] =
            (struct tt_lapses){lists->by_source[source].items, lists->by_source[source].count};
    }
    return 0;
}

void tt_lapses_free(struct tt_lapse_lists *lists) {
    for (int source = 0; source < TT_LAYER_SOURCES; source++)
        free(lists->by_source[source].items);
}
