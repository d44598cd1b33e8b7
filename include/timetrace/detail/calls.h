/* The entry points that a site calls. Not API, but compiled into users' programs: a change to any of this
 * needs new versions of the _v2 symbols, beside the old ones.
 *
 * A site tests the control word, lays its arguments out as the 32-bit words that the trace will hold, and
 * calls the entry point for that many words. A %s argument is its pointer. The site touches no thread-local
 * storage, and knows nothing of blocks or of why the library may leave its event out. */
#ifndef TIMETRACE_DETAIL_CALLS_H
#define TIMETRACE_DETAIL_CALLS_H

#include "../plain.h"
#include "record.h"

/* More kinds of site than record.h has. A request's words start with its id, which is not in `types`. */
enum { TIMETRACE_REQUEST_ = 4, TIMETRACE_SCOPE_KIND_ = 8, TIMETRACE_REQUEST_SCOPE_KIND_ = 9 };

struct TimeTraceDetail_typedSite {
    struct TimeTraceDetail_site site;
    uint32_t types;
};

/* Each returns the event's head, or 0 if it recorded none: the tag, and above it the low half of the stamp.
 */
#define TIMETRACE_AT_SITE_ struct TimeTraceDetail_typedSite *site, const char *format
TIMETRACE_ENTRY_ uint64_t TimeTraceDetail_record0_v2(TIMETRACE_AT_SITE_);
TIMETRACE_ENTRY_ uint64_t TimeTraceDetail_record1_v2(TIMETRACE_AT_SITE_, uint32_t a);
TIMETRACE_ENTRY_ uint64_t TimeTraceDetail_record2_v2(TIMETRACE_AT_SITE_, uint32_t a, uint32_t b);
TIMETRACE_ENTRY_ uint64_t TimeTraceDetail_record3_v2(TIMETRACE_AT_SITE_, uint32_t a, uint32_t b, uint32_t c);
TIMETRACE_ENTRY_ uint64_t TimeTraceDetail_record4_v2(TIMETRACE_AT_SITE_, uint32_t a, uint32_t b, uint32_t c,
                                                     uint32_t d);
TIMETRACE_ENTRY_ uint64_t TimeTraceDetail_recordWords_v2(TIMETRACE_AT_SITE_, const uint32_t *words);

TIMETRACE_ENTRY_ void TimeTraceDetail_recordAt_v2(TIMETRACE_AT_SITE_, const uint32_t *words, uint64_t ticks);

/* Ends the span whose begin had this head. */
TIMETRACE_ENTRY_ void TimeTraceDetail_endScope_v2(uint64_t head);

/* For a request that TimeTracePlain_endRequest() will end. */
TIMETRACE_ENTRY_ void TimeTraceDetail_beginRequest_v2(TIMETRACE_AT_SITE_, const uint32_t *words, uint64_t id);

/* For one that is a scope. `words` are those after the id, here and above. */
struct TimeTraceDetail_request {
    uint64_t start; /* ticks, or 0 if its begin was not recorded */
    uint64_t id;
};
TIMETRACE_ENTRY_ uint64_t TimeTraceDetail_beginRequestScope_v2(TIMETRACE_AT_SITE_, const uint32_t *words,
                                                               uint64_t id);
TIMETRACE_ENTRY_ void TimeTraceDetail_endRequestScope_v2(uint64_t start, uint64_t id);

/* A function, since OpenMP's default(none) refuses a global variable that the site itself names. */
TIMETRACE_SMALL_ uint64_t TimeTraceDetail_isOn(void) {
    return __atomic_load_n(&TimeTraceDetail_control_v1, __ATOMIC_RELAXED) & TIMETRACE_ON_;
}

#define TIMETRACE_IS_ON_() TIMETRACE_LIKELY_(TimeTraceDetail_isOn())

/* `count` is a constant, so one call is left even at -O0. `words` has at least four elements. */
#define TIMETRACE_CALL_(site, format, words, count)                                                 \
    ((count) == 0   ? TimeTraceDetail_record0_v2(site, format)                                      \
     : (count) == 1 ? TimeTraceDetail_record1_v2(site, format, (words)[0])                          \
     : (count) == 2 ? TimeTraceDetail_record2_v2(site, format, (words)[0], (words)[1])              \
     : (count) == 3 ? TimeTraceDetail_record3_v2(site, format, (words)[0], (words)[1], (words)[2])  \
     : (count) == 4                                                                                 \
         ? TimeTraceDetail_record4_v2(site, format, (words)[0], (words)[1], (words)[2], (words)[3]) \
         : TimeTraceDetail_recordWords_v2(site, format, words))

#define TIMETRACE_WORD_(i) , count > (i) ? words[i] : 0

/* TimeTrace_record under -DTIMETRACE_INLINE. The inline path takes each word as an argument of its own. */
TIMETRACE_INLINE_ void TimeTraceDetail_recordInline(uint64_t control, TIMETRACE_AT_SITE_, int isLiteral,
                                                    const uint32_t *words, uint32_t count) {
    uint32_t types = count ? 0x11111111u * TIMETRACE_UINT32_ >> (32 - 4 * count) % 32 : 0;
    if (count > 8 || !TIMETRACE_LIKELY_(
                         TimeTraceDetail_append(control, TimeTraceDetail_tag(&site->site, isLiteral, format),
                                                0, 0, types TIMETRACE_EIGHT_(TIMETRACE_WORD_))))
        (void)TIMETRACE_CALL_(site, format, words, count);
}

#endif
