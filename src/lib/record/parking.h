/* The states of a site's entry. An entry with a tag is on, and the entry points ask nothing more. To take a
 * site off that path it is *parked*: its tag goes, and its number keeps all that is needed to bring the tag
 * back. A parked entry is either off, or waits for its next hit to be judged by the patterns of selection.h.
 */
#ifndef TT_RECORD_PARKING_H
#define TT_RECORD_PARKING_H

#include "format/layout.h"
#include "timetrace/detail/calls.h"

/* Probes of a table of formats do not wrap round; they run on into these, and one more that stays free. */
enum { TT_OVERFLOW_SLOTS = 16 };

/* Marks above an entry's number. The first two are never set in a parked entry, and the rest only there. */
enum {
    TT_SITE_HAS_STRINGS = 1 << 30,        /* no tag is to be expected */
    TT_SITE_STARTS_WITH_STRING = 1 << 29, /* its first argument is a whole string, and no other is a string */
    TT_SITE_IS_SILENT = 1 << 28,          /* off, and a hit needs nothing done */
    TT_SITE_IS_OFF = 1 << 27,
    TT_SITE_STARTED_WITH_STRING = 1 << 26,
    TT_SITE_WAS_STAMPED = 1 << 25,
    TT_SITE_PARKED_TAG = (1 << 25) - 1, /* an event has at most 20 words; with none, it has strings */
};

#define TT_SITE_IS_PARKED UINT32_C(0x80000000)

/* Returns the tag that a parked number had, or 0 if the site has strings. */
static inline uint32_t tt_parked_tag(uint32_t parked) {
    uint32_t tag = parked & TT_SITE_PARKED_TAG;
    return !tt_tag_words(tag) ? 0 : tag | (parked & TT_SITE_WAS_STAMPED ? TT_TAG_STAMPED : 0);
}

/* What an entry's number becomes when it is parked to be judged. */
static inline uint32_t tt_parked_number(uint32_t tag, uint32_t number) {
    if (number & TT_SITE_IS_PARKED)
        return number & ~(uint32_t)(TT_SITE_IS_OFF | TT_SITE_IS_SILENT);
    if (tag)
        return TT_SITE_IS_PARKED | (tag & TT_SITE_PARKED_TAG) |
               (tag & TT_TAG_STAMPED ? TT_SITE_WAS_STAMPED : 0);
    return TT_SITE_IS_PARKED | (number & TT_MAX_SITE) |
           (number & TT_SITE_STARTS_WITH_STRING ? TT_SITE_STARTED_WITH_STRING : 0);
}

/* Any thread may be writing the entry meanwhile. One that changes the number first has either forgotten the
 * format, or will look at the selection's version afterwards and park the entry itself. */
static inline void tt_park_entry(struct TimeTraceDetail_entry *known) {
    uint32_t number = __atomic_load_n(&known->number, __ATOMIC_ACQUIRE);
    uint32_t tag = __atomic_load_n(&known->tag, __ATOMIC_ACQUIRE);
    bool is_known = tag || number & (TT_SITE_IS_PARKED | TT_SITE_HAS_STRINGS);
    if (is_known && __atomic_compare_exchange_n(&known->number, &number, tt_parked_number(tag, number), false,
                                                __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        __atomic_store_n(&known->tag, 0, __ATOMIC_RELEASE);
}

/* All its formats. */
static inline void tt_park_site(struct TimeTraceDetail_site *site) {
    if (site->isLiteral) {
        tt_park_entry(&site->literal);
        return;
    }
    struct TimeTraceDetail_formats *formats = __atomic_load_n(&site->formats, __ATOMIC_ACQUIRE);
    size_t count =
        formats && formats->mask ? formats->mask / sizeof site->literal + 1 + TT_OVERFLOW_SLOTS : 0;
    for (size_t i = 0; i < count; i++)
        tt_park_entry((struct TimeTraceDetail_entry *)(formats + 1) + i);
}

#endif
