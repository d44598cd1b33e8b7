/* The entry points of events and spans: see calls.h. Each handles the usual case with no call and no stack
 * frame: a literal format, no strings, no counters, and room in the block. Every instruction here shows in
 * the cost of an event, and tests count them.
 *
 * None may be inlined into its caller, whose fiber may move to another thread between two events. */
#include <string.h>

#include "record/sites.h"
#include "runtime/counted_entries.h"
#include "runtime/unshown.h"

#define ENTRY __attribute__((noinline, aligned(64)))

typedef struct TimeTraceDetail_typedSite typed_site;

TT_QUICK uint32_t number_of(const typed_site *site) {
    return __atomic_load_n(&site->site.literal.number, __ATOMIC_ACQUIRE);
}

TT_QUICK void put_words(struct tt_passage *passage, uint32_t count, uint32_t a, uint32_t b, uint32_t c,
                        uint32_t d) {
    if (count > 0)
        tt_passage_put(passage, 0, a);
    if (count > 1)
        tt_passage_put(passage, 1, b);
    if (count > 2)
        tt_passage_put(passage, 2, c);
    if (count > 3)
        tt_passage_put(passage, 3, d);
}

ENTRY uint64_t TimeTraceDetail_recordWords_v2(typed_site *site, const char *format, const uint32_t *words) {
    if (tt_unshown_is_silent(number_of(site)))
        return 0;
    struct tt_written written = tt_quick_record(site, format, words);
    return written.stamp << 32 | written.tag;
}

/* Takes its arguments in the registers where the entry points have them. */
__attribute__((noinline)) static uint64_t record_unusual(typed_site *site, const char *format, uint32_t a,
                                                         uint32_t b, uint32_t c, uint32_t d) {
    const uint32_t words[] = {a, b, c, d};
    struct tt_written written = tt_quick_record(site, format, words);
    return written.stamp << 32 | written.tag;
}

/* For an event whose block is full, which no quick way would take. */
__attribute__((noinline)) static uint64_t
record_in_next_block(typed_site *site, const char *format, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const uint32_t words[] = {a, b, c, d};
    struct tt_written written = tt_record_anything(&site->site, format, tt_site_types(site), words, 0);
    return written.stamp << 32 | written.tag;
}

/* A lone string is so common that it has a path of its own. It is measured before the gate, so a bad pointer
 * faults with the ring free. */
__attribute__((noinline)) static uint64_t record_string(typed_site *site, const char *text) {
    struct tt_passage passage;
    size_t length = strnlen(text, TT_WHOLE_STRING);
    uint32_t words = 2 + (uint32_t)tt_string_size(length) / 4;
    uint64_t control = TimeTraceDetail_control(), high, low;
    tt_signal_fence();
    uint32_t number = number_of(site) & TT_MAX_SITE;
    intptr_t place = tt_gate_likely_place();
    if (TIMETRACE_LIKELY_(number && length <= TT_MAX_STRING) &&
        TIMETRACE_LIKELY_(tt_gate_equals(place, control)) &&
        tt_passage_enter(&passage, place, control, words)) {
        tt_store_string(tt_passage_arguments(&passage), text, length);
        if (TIMETRACE_LIKELY_(tt_passage_stamp(&passage, &high, &low))) {
            uint64_t head = tt_passage_commit(&passage, tt_event_tag(number, words), words, low);
            tt_passage_leave(&passage);
            return head;
        }
        tt_passage_leave(&passage);
    }
    uint64_t address = (uintptr_t)text;
    return record_unusual(site, tt_site_literal(&site->site), (uint32_t)address, (uint32_t)(address >> 32), 0,
                          0);
}

__attribute__((noinline)) static uint64_t record_off(typed_site *site, const char *format, uint32_t a,
                                                     uint32_t b, uint32_t c, uint32_t d) {
    if (TIMETRACE_LIKELY_(tt_unshown_is_silent(number_of(site))) || tt_unshown_skips_span(&site->site))
        return 0;
    return record_unusual(site, format, a, b, c, d);
}

/* A format that is no literal, such as __func__, is common too. There is one of these for each count of
 * words. */
#define DEFINE_RECORD_BY_POINTER(count)                                                         \
    __attribute__((noinline)) static uint64_t record_by_pointer##count(                         \
        typed_site *site, const char *format, uint32_t a, uint32_t b, uint32_t c, uint32_t d) { \
        return record_by_pointer(site, format, count, a, b, c, d);                              \
    }

TT_QUICK uint64_t record_by_pointer(typed_site *site, const char *format, uint32_t count, uint32_t a,
                                    uint32_t b, uint32_t c, uint32_t d) {
    struct tt_passage passage;
    uint64_t control = TimeTraceDetail_control(), high, low;
    tt_signal_fence();
    uint32_t tag = TimeTraceDetail_tag(&site->site, false, format);
    intptr_t place = tt_gate_likely_place();
    if (TIMETRACE_LIKELY_(tag) && TIMETRACE_LIKELY_(tt_gate_equals(place, control)) &&
        tt_passage_enter(&passage, place, control, 2 + count)) {
        put_words(&passage, count, a, b, c, d);
        if (TIMETRACE_LIKELY_(tt_passage_stamp(&passage, &high, &low))) {
            uint64_t head = tt_passage_commit(&passage, tag, 2 + count, low);
            tt_passage_leave(&passage);
            return head;
        }
        tt_passage_leave(&passage);
    }
    return record_unusual(site, format, a, b, c, d);
}

DEFINE_RECORD_BY_POINTER(0)
DEFINE_RECORD_BY_POINTER(1)
DEFINE_RECORD_BY_POINTER(2)
DEFINE_RECORD_BY_POINTER(3)
DEFINE_RECORD_BY_POINTER(4)

/* With four words there is no register to spare, and the entry point would save one for every event. */
TT_QUICK uint64_t record_untagged(typed_site *site, const char *format, uint32_t count, uint32_t a,
                                  uint32_t b, uint32_t c, uint32_t d) {
    const char *text = (const char *)(uintptr_t)((uint64_t)b << 32 | a);
    uint32_t number = number_of(site);
    if (count == 2 && number & TT_SITE_STARTS_WITH_STRING && text)
        return record_string(site, text);
    if (!TIMETRACE_LIKELY_(number & TT_SITE_IS_OFF))
        return (count == 0   ? record_by_pointer0
                : count == 1 ? record_by_pointer1
                : count == 2 ? record_by_pointer2
                : count == 3 ? record_by_pointer3
                             : record_by_pointer4)(site, format, a, b, c, d);
    return count < 4 && TIMETRACE_LIKELY_(tt_unshown_is_silent(number))
               ? 0
               : record_off(site, format, a, b, c, d);
}

/* For an event whose arguments are already in the block. Reading them back leaves their registers free for
 * the clock read. */
__attribute__((noinline, cold)) static uint64_t record_again(typed_site *site, const struct tt_block *block,
                                                             uint64_t gate) {
    uint32_t words[4], used = block->used;
    for (uint32_t i = 0; i < 4 && used + 2 + i < TT_BLOCK_WORDS; i++)
        words[i] = __atomic_load_n(&block->words[used + 2 + i], __ATOMIC_RELAXED);
    tt_signal_fence();
    /* A forked child has zeros where the block was. If the control word has changed too, then a signal
     * handler forked during this event, which is the parent's, and some of its words are gone. */
    bool is_intact = __atomic_load_n(&block->sequence, __ATOMIC_RELAXED) || TimeTraceDetail_control() == gate;
    tt_gate_set(tt_gate_passed_place(), gate);
    return is_intact ? TimeTraceDetail_recordWords_v2(site, tt_site_literal(&site->site), words) : 0;
}

TT_QUICK uint64_t record(typed_site *site, const char *format, uint32_t count, uint32_t a, uint32_t b,
                         uint32_t c, uint32_t d) {
    uint64_t control = TimeTraceDetail_control(), high, low;
    tt_signal_fence();
    /* Pairs with the release in tt_site_register(): a reader that sees the event sees its site. */
    uint32_t tag = __atomic_load_n(&site->site.literal.tag, __ATOMIC_ACQUIRE);
    if (count == 0)
        TT_STAY_SECOND_ARGUMENT(format);
    if (!TIMETRACE_LIKELY_(tag))
        return record_untagged(site, format, count, a, b, c, d);
    /* From here on the site has the format, which frees its register. */
    intptr_t place = tt_gate_likely_place();
    if (!TIMETRACE_LIKELY_(tt_gate_equals(place, control)))
        return tt_counted_enter(site, tag, count, a, b, c, d, place, control);
    if (count == 4)
        TT_PARK_UNTIL_CLOCK_READ(b);
    struct tt_passage passage = tt_passage_start(place, control);
    if (!TIMETRACE_LIKELY_(tt_passage_has_room(&passage, 2 + count))) {
        tt_gate_set(tt_gate_passed_place(), control);
        return record_in_next_block(site, tt_site_literal(&site->site), a, b, c, d);
    }
    put_words(&passage, count, a, b, c, d);
    /* Loading the place again is cheaper than saving a register for it. On Intel, a load after the clock read
     * would delay the next event's look at the gate by a seventh of an event. */
    place = count < 3 ? place : tt_gate_passed_place();
    if (!TIMETRACE_LIKELY_(tt_passage_stamp(&passage, &high, &low)))
        return record_again(site, passage.block, control);
    uint64_t head = tt_passage_commit(&passage, tag, 2 + count, low);
    tt_gate_set(place, control);
    return head;
}

ENTRY uint64_t TimeTraceDetail_record0_v2(typed_site *site, const char *format) {
    return record(site, format, 0, 0, 0, 0, 0);
}

ENTRY uint64_t TimeTraceDetail_record1_v2(typed_site *site, const char *format, uint32_t a) {
    return record(site, format, 1, a, 0, 0, 0);
}

ENTRY uint64_t TimeTraceDetail_record2_v2(typed_site *site, const char *format, uint32_t a, uint32_t b) {
    return record(site, format, 2, a, b, 0, 0);
}

ENTRY uint64_t TimeTraceDetail_record3_v2(typed_site *site, const char *format, uint32_t a, uint32_t b,
                                          uint32_t c) {
    return record(site, format, 3, a, b, c, 0);
}

ENTRY uint64_t TimeTraceDetail_record4_v2(typed_site *site, const char *format, uint32_t a, uint32_t b,
                                          uint32_t c, uint32_t d) {
    return record(site, format, 4, a, b, c, d);
}

TT_QUICK bool try_end(const uint32_t *key) {
    struct tt_passage passage;
    uint64_t control = TimeTraceDetail_control();
    intptr_t place = tt_gate_likely_place();
    uint32_t tag = tt_end_tag(key);
    if (!TIMETRACE_LIKELY_(tt_gate_equals(place, control)) ||
        !tt_passage_enter(&passage, place, control, tt_tag_words(tag)))
        return false;
    if (key)
        tt_passage_put(&passage, 0, *key);
    return TIMETRACE_LIKELY_(tt_passage_finish(&passage, tag, tt_tag_words(tag)).tag);
}

__attribute__((noinline)) static void end_unusual(void) {
    intptr_t place = tt_gate_likely_place();
    if (!place || !tt_unshown_end_span(tt_unshown_thread(place)))
        tt_quick_end(NULL);
}

ENTRY void TimeTracePlain_end(void) {
    if (!try_end(NULL))
        end_unusual();
}

ENTRY void TimeTraceDetail_endScope_v2(uint64_t head) {
    const uint32_t key = tt_span_key((uint32_t)head, head >> 32);
    if (!try_end(&key))
        tt_counted_end_scope(key);
}
