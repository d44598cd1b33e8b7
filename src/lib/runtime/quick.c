#include "runtime/quick.h"

#include <string.h>

#include "record/strings.h"
#include "runtime/counted.h"

/* Records nothing if the event needs the general path. */
TT_QUICK struct tt_written try_tagged(intptr_t place, uint64_t control, uint32_t tag,
                                      const uint32_t *packed) {
    struct tt_passage passage;
    uint32_t words = tt_tag_words(tag);
    if (!tt_gate_equals(place, control)) {
        uint64_t gate = tt_gate_counting(control);
        return tt_gate_equals(place, gate) ? tt_counted_record(place, gate, tag, packed)
                                           : (struct tt_written){0};
    }
    if (!tt_passage_enter(&passage, place, control, words))
        return (struct tt_written){0};
    tt_store_words(tt_passage_arguments(&passage), packed, words - 2);
    return tt_passage_finish(&passage, tag, words);
}

/* Apart, so that other events do not need its stack. */
__attribute__((noinline)) static struct tt_written
try_strings(intptr_t place, uint64_t control, uint32_t number, uint32_t types, const uint32_t *packed) {
    uint32_t words[TT_MAX_ARGUMENT_WORDS];
    uint32_t count = tt_strings_pack(words, tt_site_strings(number), types, packed);
    return try_tagged(place, control, tt_event_tag(number, 2 + count), words);
}

/* The usual event with a string has only one, which goes straight into the block. It is measured before the
 * gate, so a bad pointer faults with the ring free. */
TT_QUICK struct tt_written try_one_string(intptr_t place, uint64_t control, uint32_t number,
                                          const struct tt_string_plan *plan, const uint32_t *packed) {
    struct tt_passage passage;
    uint32_t before = plan->words_before, after = plan->words_after;
    const char *text = (const char *)(uintptr_t)tt_get_wide(packed + before);
    if (!text)
        return (struct tt_written){0};
    size_t length = strnlen(text, plan->sole_limit);
    uint32_t words = 2 + before + (uint32_t)tt_string_size(length) / 4 + after;
    if (length > TT_MAX_STRING || !tt_gate_equals(place, control) ||
        !tt_passage_enter(&passage, place, control, words))
        return (struct tt_written){0};
    uint32_t *to = tt_store_words(tt_passage_arguments(&passage), packed, before);
    tt_store_words(tt_store_string(to, text, length), packed + before + 2, after);
    return tt_passage_finish(&passage, tt_event_tag(number, words), words);
}

struct tt_written tt_quick_record(struct TimeTraceDetail_typedSite *typed, const char *format,
                                  const uint32_t *packed) {
    struct TimeTraceDetail_site *site = &typed->site;
    struct tt_written written = {0};
    intptr_t place = tt_gate_place();
    uint64_t control = TimeTraceDetail_control();
    tt_signal_fence();
    struct tt_site_key key = tt_site_find(site, format);
    if (key.tag) {
        written = try_tagged(place, control, key.tag, packed);
    } else if (key.number) {
        const struct tt_string_plan *plan = tt_site_strings(key.number);
        if (plan->sole_limit)
            written = try_one_string(place, control, key.number, plan, packed);
        if (!written.tag && plan->are_all_characters)
            written = try_strings(place, control, key.number, tt_site_types(typed), packed);
    }
    return TIMETRACE_LIKELY_(written.tag) ? written
                                          : tt_record_anything(site, format, tt_site_types(typed), packed, 0);
}

void tt_quick_end(const uint32_t *key) {
    if (!try_tagged(tt_gate_place(), TimeTraceDetail_control(), tt_end_tag(key), key).tag)
        tt_record_anything(NULL, NULL, 0, key, 0);
}

/* The inline path comes here when it cannot store an event, which for a thread with counters is always. */
void TimeTraceDetail_record_v1(struct TimeTraceDetail_site *site, const char *format, uint32_t types,
                               const uint32_t *packed, uint64_t stamp) {
    intptr_t place = tt_gate_place();
    uint64_t gate = tt_gate_counting(TimeTraceDetail_control());
    if (tt_gate_equals(place, gate)) {
        uint32_t tag = site ? TimeTraceDetail_tag(site, site->isLiteral, format) : TIMETRACE_END_TAG_;
        if (tag && !(tag & TT_TAG_STAMPED) && tt_counted_record(place, gate, tag, packed).tag)
            return;
    }
    tt_record_anything(site, format, types, packed, stamp);
}

__attribute__((noinline)) void TimeTraceDetail_recordAt_v2(struct TimeTraceDetail_typedSite *site,
                                                           const char *format, const uint32_t *words,
                                                           uint64_t ticks) {
    struct tt_passage passage;
    intptr_t place = tt_gate_place();
    uint64_t control = TimeTraceDetail_control();
    tt_signal_fence();
    uint32_t tag = TimeTraceDetail_tag(&site->site, site->site.isLiteral, format);
    if (tag && tt_gate_equals(place, control) &&
        tt_passage_enter(&passage, place, control, tt_tag_words(tag))) {
        bool has_same_base = ticks >> 32 == passage.block->stamp_high;
        if (has_same_base) {
            uint32_t *to = tt_store_wide(passage.block->words + passage.used, ticks << 32 | tag);
            tt_store_commit(passage.block, tt_store_words(to, words, tt_tag_words(tag) - 2));
        }
        tt_passage_leave(&passage);
        if (has_same_base)
            return;
    }
    tt_record_anything(&site->site, format, tt_site_types(site), words, ticks);
}
