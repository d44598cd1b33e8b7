#include "runtime/counted_entries.h"

#include "record/sites.h"
#include "runtime/counted.h"

/* Apart, so that the quick case needs no stack. */
__attribute__((noinline)) static uint64_t record_otherwise(struct TimeTraceDetail_typedSite *site, uint32_t a,
                                                           uint32_t b, uint32_t c, uint32_t d) {
    const uint32_t words[] = {a, b, c, d};
    struct tt_written written = tt_quick_record(site, tt_site_literal(&site->site), words);
    return written.tag ? written.stamp << 32 | written.tag : 0;
}

/* For counters of any kind. Apart, so that its arrays burden only the stacks of those who have counters. */
__attribute__((noinline)) static uint64_t record_any_counts(struct TimeTraceDetail_typedSite *site,
                                                            uint32_t tag, uint32_t a, uint32_t b, uint32_t c,
                                                            uint32_t d) {
    const uint32_t words[] = {a, b, c, d};
    uint64_t gate = tt_gate_counting(TimeTraceDetail_control());
    intptr_t place = tt_gate_likely_place();
    struct tt_written written =
        tt_gate_equals(place, gate) ? tt_counted_write(place, gate, tag, words) : (struct tt_written){0};
    return written.tag ? written.stamp << 32 | written.tag : record_otherwise(site, a, b, c, d);
}

uint64_t tt_counted_record_words(struct TimeTraceDetail_typedSite *site, uint32_t tag, uint32_t a, uint32_t b,
                                 uint32_t c, uint32_t d) {
    uint64_t control = TimeTraceDetail_control(), head;
    intptr_t place = tt_gate_likely_place();
    if (!tt_gate_equals(place, tt_gate_counting(control)))
        return record_otherwise(site, a, b, c, d);
    if (!TT_HAS_SPARE_REGISTERS && tt_counted_try(place, control, tag, 4, a, b, c, d, &head))
        return head;
    return record_any_counts(site, tag, a, b, c, d);
}

__attribute__((noinline)) static void end_otherwise(uint32_t key) {
    tt_quick_end(&key);
}

void tt_counted_end_scope(uint32_t key) {
    uint64_t control = TimeTraceDetail_control(), head;
    if (!tt_counted_try(tt_gate_likely_place(), control, tt_end_tag(&key), 1, key, 0, 0, 0, &head))
        end_otherwise(key);
}
