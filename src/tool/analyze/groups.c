#include "analyze/groups.h"

#include <stdlib.h>

#include "base/error.h"
#include "read/source.h"

int tt_slow_groups_make(struct tt_slow_groups *groups, struct tt_cursor *cursor, struct tt_latencies *found,
                        const struct tt_slow_options *options) {
    groups->count = 0;
    if (!found->groups.count)
        return tt_slow_make(&groups->items[groups->count++], cursor, found, TT_ALL_GROUPS, options);
    size_t names = found->names.texts.keys.count, left = 0, *sizes = calloc(names, sizeof *sizes);
    if (!sizes)
        return tt_error_no_memory();
    for (size_t i = 0; i < found->groups.count; i++)
        if ((found->hindsight.marks.items[i] & (TT_MARK_FINISHED | TT_MARK_INNER)) == TT_MARK_FINISHED)
            left += !sizes[found->groups.items[i]]++;
    int status = 0;
    for (; !status && left && groups->count < TT_MOST_GROUPS; left--) {
        size_t largest = 0;
        for (size_t i = 1; i < names; i++)
            largest = sizes[i] > sizes[largest] ? i : largest;
        sizes[largest] = 0;
        status = tt_slow_make(&groups->items[groups->count++], cursor, found, (int)largest, options);
    }
    free(sizes);
    if (status || !left)
        return status;
    return tt_trace_note(cursor->trace, TT_NOTE_INFO,
                         "--group-by: only the %d largest groups are shown, and %zu more left out",
                         TT_MOST_GROUPS, left);
}

void tt_slow_groups_free(struct tt_slow_groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        tt_slow_free(&groups->items[i]);
    groups->count = 0;
}
