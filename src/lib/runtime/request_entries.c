/* The entry points of requests. Their events are ordinary ones whose words start with the request's id. The
 * stamps of its begin and its end also give a request's length, so keeping it needs no further clock read. */
#include "record/open_requests.h"
#include "record/sites.h"
#include "runtime/keeping.h"
#include "runtime/quick.h"
#include "runtime/unshown.h"

#define ENTRY __attribute__((noinline, aligned(64)))

typedef struct TimeTraceDetail_typedSite typed_site;

/* A scope that is switched off has no end to leave out, so this site is never watched: see unshown.h. */
static typed_site scope_end_site = TT_OWN_SITE(TT_SITE_REQUEST_END, 0);

/* Returns the event's stamp, or 0 if it recorded none. */
__attribute__((noinline)) static uint64_t record_unusual(typed_site *site, const char *format,
                                                         const uint32_t *words, uint64_t id) {
    uint32_t packed[TT_ID_WORDS + 2 * TT_MAX_ARGUMENTS];
    tt_store_words(tt_put_wide(packed, id), words, words ? tt_site_packed_words(tt_site_types(site)) : 0);
    return tt_quick_record(site, format, packed).stamp;
}

__attribute__((noinline)) static uint64_t record_off(typed_site *site, const char *format,
                                                     const uint32_t *words, uint64_t id) {
    uint32_t packed[TT_ID_WORDS];
    tt_put_wide(packed, id);
    return tt_unshown_takes_at_once(&site->site, packed) ? 0 : record_unusual(site, format, words, id);
}

__attribute__((noinline)) static uint64_t record_otherwise(typed_site *site, const char *format,
                                                           const uint32_t *words, uint64_t id) {
    uint32_t number = __atomic_load_n(&site->site.literal.number, __ATOMIC_RELAXED);
    if (!TIMETRACE_LIKELY_(number & TT_SITE_IS_OFF))
        return record_unusual(site, format, words, id);
    return tt_unshown_is_silent(number) ? 0 : record_off(site, format, words, id);
}

/* The usual case, as in entries.c. Returns false if it leaves the event to record_unusual(). */
TT_QUICK bool try_record(intptr_t place, typed_site *site, const uint32_t *words, uint64_t id,
                         uint64_t *stamp) {
    struct tt_passage passage;
    uint64_t control = TimeTraceDetail_control(), high, low;
    tt_signal_fence();
    uint32_t tag = __atomic_load_n(&site->site.literal.tag, __ATOMIC_ACQUIRE);
    uint32_t all = words ? tt_tag_words(tag) : 2 + TT_ID_WORDS;
    if (!TIMETRACE_LIKELY_(tag) || !TIMETRACE_LIKELY_(tt_gate_equals(place, control)) ||
        !tt_passage_enter(&passage, place, control, all))
        return false;
    tt_passage_put(&passage, 0, id);
    tt_store_words(tt_passage_arguments(&passage) + TT_ID_WORDS, words, all - 2 - TT_ID_WORDS);
    if (!TIMETRACE_LIKELY_(tt_passage_stamp(&passage, &high, &low))) {
        tt_passage_leave(&passage);
        return false;
    }
    *stamp = high << 32 | low;
    tt_passage_commit(&passage, tag, all, low);
    tt_passage_leave(&passage);
    return true;
}

TT_QUICK uint64_t record(typed_site *site, const char *format, const uint32_t *words, uint64_t id) {
    uint64_t stamp;
    return try_record(tt_gate_likely_place(), site, words, id, &stamp)
               ? stamp
               : record_otherwise(site, format, words, id);
}

__attribute__((noinline)) static uint64_t begin_with_arguments(typed_site *site, const char *format,
                                                               const uint32_t *words, uint64_t id) {
    return record(site, format, words, id);
}

TT_QUICK uint64_t begin(typed_site *site, const char *format, const uint32_t *words, uint64_t id) {
    return __builtin_expect(!!words, 0) ? begin_with_arguments(site, format, words, id)
                                        : record(site, format, NULL, id);
}

ENTRY uint64_t TimeTraceDetail_beginRequestScope_v2(typed_site *site, const char *format,
                                                    const uint32_t *words, uint64_t id) {
    return begin(site, format, words, id);
}

TT_QUICK void keep_if_slow(intptr_t place, uint64_t start, uint64_t end) {
    if (!TIMETRACE_LIKELY_(end - start <= tt_gate_load(place, keepRequestsAbove)))
        tt_keeping_offer_request(start, end);
}

__attribute__((noinline)) static void end_unusual(uint64_t start, uint64_t id) {
    uint64_t end = record_unusual(&scope_end_site, "", NULL, id);
    if (end)
        keep_if_slow(tt_gate_place(), start, end);
}

ENTRY void TimeTraceDetail_endRequestScope_v2(uint64_t start, uint64_t id) {
    intptr_t place = tt_gate_likely_place();
    uint64_t end;
    if (try_record(place, &scope_end_site, NULL, id, &end))
        keep_if_slow(place, start, end);
    else
        end_unusual(start, id);
}

ENTRY void TimeTraceDetail_beginRequest_v2(typed_site *site, const char *format, const uint32_t *words,
                                           uint64_t id) {
    if (!TIMETRACE_LIKELY_(tt_open_requests_exist()))
        tt_keeping_prepare_open_requests();
    uint64_t start = begin(site, format, words, id);
    if (start)
        tt_open_requests_add(id, start);
}

ENTRY void TimeTracePlain_endRequest(uint64_t id) {
    uint64_t end = record(&tt_request_end_site, "", NULL, id);
    uint64_t start = tt_open_requests_take(id, end);
    if (TIMETRACE_LIKELY_(start && end))
        keep_if_slow(tt_gate_place(), start, end);
    else if (end && tt_open_requests_have_overflowed())
        tt_keeping_note_forgotten_request();
}

ENTRY void TimeTracePlain_enterRequest(uint64_t id) {
    record(&tt_request_enter_site, "", NULL, id);
}

ENTRY void TimeTracePlain_leaveRequest(void) {
    TimeTraceDetail_record0_v2(&tt_request_leave_site, "");
}
