#include "analyze/diff_requests.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Returns NULL when memory runs out. */
static char *name_of_all(const struct tt_latencies *found) {
    const struct tt_request_words *words = &found->rule.words;
    char *name;
    if (found->rule.is_turns)
        return strdup("turn");
    if (words->span) {
        /* A bare "%s" says nothing: the requests were chosen by their messages. */
        const char *only = found->hindsight.names.count == 1 ? found->hindsight.names.items[0] : "%s";
        return strdup(strcmp(only, "%s") == 0 ? words->span : only);
    }
    return asprintf(&name, "%s to %s", words->from, words->to) < 0 ? NULL : name;
}

static int note_left_out(struct tt_trace *trace, const struct tt_latencies *found) {
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        uint8_t mark = found->hindsight.marks.items[i];
        count += !tt_mark_counts(mark) && !(mark & (TT_MARK_KEPT | TT_MARK_INNER));
    }
    return tt_diff_note_left_out(trace, count);
}

static int add_rows(struct tt_diff *diff, enum tt_side side, const struct tt_latencies *found) {
    bool is_grouped = found->groups.count;
    size_t count = is_grouped ? found->names.texts.keys.count : 1;
    struct tt_samples *times = calloc(count, sizeof *times);
    char *name = name_of_all(found);
    int status = times && name ? 0 : tt_error_no_memory();
    for (size_t i = 0; !status && i < found->count; i++) {
        struct tt_samples *group = &times[is_grouped ? found->groups.items[i] : 0];
        group->keeps_order = true;
        if (tt_mark_counts(found->hindsight.marks.items[i]))
            status = tt_samples_add(group, tt_packed_at(&found->latencies, i));
    }
    for (size_t i = 0; times && i < count; i++) {
        if (!status && times[i].in_order.count)
            status =
                tt_diff_add_times(diff, side, is_grouped ? tt_names_text(&found->names, i) : name, &times[i]);
        tt_samples_free(&times[i]);
    }
    free(times);
    free(name);
    return status;
}

int tt_diff_add_requests(struct tt_diff *diff, enum tt_side side, struct tt_cursor *cursor,
                         const struct tt_request_words *words) {
    struct tt_latencies found;
    int status = tt_latencies_find(&found, cursor, words, &diff->grouping);
    status = status ? status : note_left_out(cursor->trace, &found);
    status = status ? status : add_rows(diff, side, &found);
    tt_latencies_free(&found);
    diff->runs[side]++;
    return status;
}
