/* A site is a place in the program with one format. Its first hit copies it into the catalog and gives it a
 * number, with atomics alone; later hits find the number in the site itself, or by the format's address in
 * the site's table. A site is in the catalog before any thread can see its number. Threads that race at a
 * first hit may each give it a number, and all are valid. Numbers last for the process and its children. */
#ifndef TT_RECORD_SITES_H
#define TT_RECORD_SITES_H

#include "format/message.h"
#include "record/parking.h"
#include "record/pool.h"

/* A site of the library's own, which has no file or line. */
#define TT_OWN_SITE(site_kind, site_types) \
    { .site = {.file = "", .kind = (site_kind), .isLiteral = 1}, .types = (site_types) }

/* What is known of a site with one format. */
struct tt_site_key {
    uint32_t tag;    /* 0 if the site has strings */
    uint32_t number; /* 0 if it is not registered */
};

/* Each argument's part in a site with strings: not a string, or the most bytes to read of it. */
enum { TT_NOT_A_STRING = -1, TT_PRECISION_BEFORE = -2, TT_WHOLE_STRING = TT_MAX_STRING + 1 };

/* The words of a request's id. */
enum { TT_ID_WORDS = 2 };

struct tt_string_plan {
    int16_t limits[TT_MAX_ARGUMENTS];
    uint8_t id_words;        /* that come before the arguments */
    bool are_all_characters; /* no string is a pointer to something else */
    /* If so and there is just one, with a constant limit: that limit, and the words on each side of it. */
    uint16_t sole_limit;
    uint8_t words_before, words_after;
};

/* An entry that is parked, or whose tag has been cleared, is unknown, whatever other threads are doing to it.
 */
static inline struct tt_site_key tt_site_read_entry(const struct TimeTraceDetail_entry *known) {
    uint32_t number = __atomic_load_n(&known->number, __ATOMIC_ACQUIRE);
    uint32_t tag = __atomic_load_n(&known->tag, __ATOMIC_ACQUIRE);
    if (tag)
        return (struct tt_site_key){tag, number & TT_MAX_SITE};
    return (struct tt_site_key){0, number & TT_SITE_HAS_STRINGS ? number & TT_MAX_SITE : 0};
}

/* NULL if the site has not met that format. */
static inline struct TimeTraceDetail_entry *tt_site_find_entry(struct TimeTraceDetail_site *site,
                                                               const char *format) {
    if (site->isLiteral)
        return &site->literal;
    struct TimeTraceDetail_formats *formats = __atomic_load_n(&site->formats, __ATOMIC_ACQUIRE);
    if (!formats)
        return NULL;
    for (struct TimeTraceDetail_entry *next = TimeTraceDetail_firstEntry(formats, format);; next++) {
        const char *found = __atomic_load_n(&next->format, __ATOMIC_RELAXED);
        if (found == format || !found)
            return found ? next : NULL;
    }
}

static inline struct tt_site_key tt_site_find(struct TimeTraceDetail_site *site, const char *format) {
    const struct TimeTraceDetail_entry *known = tt_site_find_entry(site, format);
    return known ? tt_site_read_entry(known) : (struct tt_site_key){0};
}

/* The entry's number if the site is switched off with that format, and else 0. */
static inline uint32_t tt_site_find_off(struct TimeTraceDetail_site *site, const char *format) {
    const struct TimeTraceDetail_entry *known = tt_site_find_entry(site, format);
    uint32_t number = known ? __atomic_load_n(&known->number, __ATOMIC_ACQUIRE) : 0;
    return number & TT_SITE_IS_OFF ? number : 0;
}

/* The format of a literal site whose tag has been seen. */
static inline const char *tt_site_literal(const struct TimeTraceDetail_site *site) {
    return __atomic_load_n(&site->literal.format, __ATOMIC_RELAXED);
}

/* Atomic, since a site in C++11 is given its types at run time. */
static inline uint32_t tt_site_types(const struct TimeTraceDetail_typedSite *site) {
    return __atomic_load_n(&site->types, __ATOMIC_RELAXED);
}

/* The words that a site lays out for arguments of these types. */
static inline uint32_t tt_site_packed_words(uint32_t types) {
    uint32_t words = 0;
    for (; types; types >>= 4)
        words += TimeTraceDetail_words(types, 0);
    return words;
}

/* For a site that tt_site_find() does not know. Copies it into the pool unless it is only parked, and
 * remembers its number and whether it is switched off. The number is 0 if there is no room. */
struct tt_site_key tt_site_register(struct tt_pool *pool, struct TimeTraceDetail_site *site,
                                    const char *format, uint32_t types, bool *is_off);

/* Takes the page faults that the first site with a string would otherwise take between two events. */
void tt_sites_warm_up(void);

/* Makes the next hit register again. */
void tt_site_forget(struct TimeTraceDetail_site *site, const char *format);

enum { TT_PLANS_PER_PAGE = 128 };
extern struct tt_string_plan *tt_site_plans[] __attribute__((visibility("hidden")));

static inline const struct tt_string_plan *tt_site_strings(uint32_t number) {
    return __atomic_load_n(&tt_site_plans[number / TT_PLANS_PER_PAGE], __ATOMIC_ACQUIRE) +
           number % TT_PLANS_PER_PAGE;
}

/* Whether events of that number begin a span, which an end of TT_END_SITE closes. */
bool tt_site_begins_span(uint32_t number);

/* For sites that the caller describes itself: returns the first of so many numbers, or 0 if none are left. */
uint32_t tt_site_take_numbers(uint32_t count);

/* Every number so far is below this. */
uint32_t tt_site_limit(void);

#endif
