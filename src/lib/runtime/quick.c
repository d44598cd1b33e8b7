#include "runtime/quick.h"

#include <string.h>

#include "record/strings.h"
#include "runtime/counted.h"
#include "runtime/unshown.h"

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

__attribute__((noinline)) static struct tt_written record_off(struct TimeTraceDetail_site *site,
                                                              const char *format, uint32_t types,
                                                              const uint32_t *packed, uint64_t stamp,
                                                              uint32_t number) {
    struct tt_written written = {0};
    if (tt_unshown_takes_at_once(site, packed))
        return written;
    /* A watched site, for a request that is on. */
    intptr_t place = tt_gate_place();
    if (site->file == tt_selection_watched_file && !tt_selection_is_ringing() &&
        !tt_unshown_needs_markers(tt_unshown_thread(place), site->kind))
        written = try_tagged(place, TimeTraceDetail_control(), tt_parked_tag(number), packed);
    return written.tag ? written : tt_record_anything(site, format, types, packed, stamp);
}

/* For a hit that no quick way has taken. If it is off, it seldom needs the general path. */
__attribute__((noinline)) static struct tt_written record_slowly(struct TimeTraceDetail_site *site,
                                                                 const char *format, uint32_t types,
                                                                 const uint32_t *packed, uint64_t stamp) {
    uint32_t number = tt_site_find_off(site, format);
    if (tt_unshown_is_silent(number))
        return (struct tt_written){0};
    return number ? record_off(site, format, types, packed, stamp, number)
                  : tt_record_anything(site, format, types, packed, stamp);
}

__attribute__((noinline)) static struct tt_written record_tagged(struct TimeTraceDetail_typedSite *typed,
                                                                 const char *format, const uint32_t *packed,
                                                                 const struct TimeTraceDetail_entry *known) {
    intptr_t place = tt_gate_place();
    uint64_t control = TimeTraceDetail_control();
    tt_signal_fence();
    uint32_t tag = __atomic_load_n(&known->tag, __ATOMIC_ACQUIRE);
    struct tt_written written = tag ? try_tagged(place, control, tag, packed) : (struct tt_written){0};
    return TIMETRACE_LIKELY_(written.tag)
               ? written
               : tt_record_anything(&typed->site, format, tt_site_types(typed), packed, 0);
}

__attribute__((noinline)) static struct tt_written record_strings(struct TimeTraceDetail_typedSite *typed,
                                                                  const char *format, const uint32_t *packed,
                                                                  const struct TimeTraceDetail_entry *known) {
    struct tt_written written = {0};
    intptr_t place = tt_gate_place();
    uint64_t control = TimeTraceDetail_control();
    tt_signal_fence();
    uint32_t number = __atomic_load_n(&known->number, __ATOMIC_ACQUIRE);
    if (number & TT_SITE_HAS_STRINGS) {
        const struct tt_string_plan *plan = tt_site_strings(number &= TT_MAX_SITE);
        if (plan->sole_limit)
            written = try_one_string(place, control, number, plan, packed);
        if (!written.tag && plan->are_all_characters)
            written = try_strings(place, control, number, tt_site_types(typed), packed);
    }
    return TIMETRACE_LIKELY_(written.tag)
               ? written
               : tt_record_anything(&typed->site, format, tt_site_types(typed), packed, 0);
}

/* It only chooses the way, so that none saves registers for another. Each reads the entry again, after the
 * control word. */
struct tt_written tt_quick_record(struct TimeTraceDetail_typedSite *typed, const char *format,
                                  const uint32_t *packed) {
    const struct TimeTraceDetail_entry *known = tt_site_find_entry(&typed->site, format);
    uint32_t number = known ? __atomic_load_n(&known->number, __ATOMIC_RELAXED) : TT_SITE_IS_PARKED;
    if (number & TT_SITE_HAS_STRINGS)
        return record_strings(typed, format, packed, known);
    if (!(number & TT_SITE_IS_PARKED))
        return record_tagged(typed, format, packed, known);
    return tt_unshown_is_silent(number)
               ? (struct tt_written){0}
               : record_slowly(&typed->site, format, tt_site_types(typed), packed, 0);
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
    if (site)
        record_slowly(site, format, types, packed, stamp);
    else
        tt_record_anything(NULL, format, types, packed, stamp);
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
    record_slowly(&site->site, format, tt_site_types(site), words, ticks);
}
