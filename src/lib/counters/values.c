/* Totals as values in the trace. */
#include <pthread.h>
#include <string.h>

#include "base/intern.h"
#include "base/peer.h"
#include "counters/result.h"
#include "timetrace.h"

/* The recorder knows a name by its address, so the text must outlive the set. */
static const char *lasting_name(TimeTraceCounters *counters, int index, bool is_scaled) {
    static struct tt_intern labels;
    const char *copy = __atomic_load_n(&counters->lasting_names[index][is_scaled], __ATOMIC_ACQUIRE);
    if (copy)
        return copy;
    char label[TT_PMU_LABEL_SIZE + 16];
    snprintf(label, sizeof label, "%s%s", counters->plan->counters[index].label,
             is_scaled ? " (scaled)" : "");
    tt_peer_lock_unseen(&tt_tally_lock);
    int number = tt_intern_add(&labels, label, strlen(label));
    copy = number < 0 ? NULL : labels.keys.items[number].bytes;
    pthread_mutex_unlock(&tt_tally_lock);
    /* Pairs with the load above: whoever sees the address sees the text. */
    __atomic_store_n(&counters->lasting_names[index][is_scaled], copy, __ATOMIC_RELEASE);
    return copy;
}

/* An estimate must not pass for a count, so it goes under a name of its own. */
void TimeTraceCounters_trace(TimeTraceCounters *counters, void *context) {
    struct tt_result result;
    (void)context;
    if (tt_result_begin(&result, counters, 0) != 0)
        return;
    for (int i = 0; i < counters->plan->count; i++) {
        const struct tt_result_line *line = &result.lines[i];
        const char *name = line->quality == TT_PMU_NOT_COUNTED
                               ? NULL
                               : lasting_name(counters, i, line->quality == TT_PMU_SCALED);
        if (name)
            TimeTrace_value(name, line->count);
    }
    tt_result_end(&result);
}
