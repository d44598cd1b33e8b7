/* A site is a place in the program with one format. Its first hit copies it into the catalog and gives it a
 * number, with atomics alone; later hits find the number in the site itself, or by the format's address in
 * the site's table. A site is in the catalog before any thread can see its number. Threads that race at a
 * first hit may each give it a number, and all are valid. Numbers last for the process and its children. */
#ifndef TT_RECORD_SITES_H
#define TT_RECORD_SITES_H

#include "format/message.h"
#include "record/pool.h"
#include "timetrace/detail/record.h"

/* Probes of a table of formats do not wrap round; they run on into these, and one more that stays free. */
enum { TT_OVERFLOW_SLOTS = 16 };

/* What is known of a site with one format. */
struct tt_site_key {
    uint32_t tag;    /* 0 if the site has strings */
    uint32_t number; /* 0 if it is not registered */
};

/* Each argument's part in a site with strings: not a string, or the most bytes to read of it. */
enum { TT_NOT_A_STRING = -1, TT_PRECISION_BEFORE = -2, TT_WHOLE_STRING = TT_MAX_STRING + 1 };

struct tt_string_plan {
    int16_t limits[TT_MAX_ARGUMENTS];
};

struct tt_site_key tt_site_find(struct TimeTraceDetail_site *site, const char *format);

/* Copies the site into the pool and remembers its number. The number is 0 if there is no room. */
struct tt_site_key tt_site_register(struct tt_pool *pool, struct TimeTraceDetail_site *site,
                                    const char *format, uint32_t types);

/* Takes the page faults that the first site with a string would otherwise take between two events. */
void tt_sites_warm_up(void);

/* Makes the next hit register again. */
void tt_site_forget(struct TimeTraceDetail_site *site, const char *format);

const struct tt_string_plan *tt_site_strings(uint32_t number);

/* Every number so far is below this. */
uint32_t tt_site_limit(void);

#endif
