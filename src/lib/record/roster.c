#include "record/roster.h"

#include "base/module.h"
#include "record/arena.h"

enum { SITES_PER_PAGE = 256, PAGES = (TT_MAX_SITE + 1) / SITES_PER_PAGE };

struct member {
    struct TimeTraceDetail_site *site;
    const char *file;
};

static struct member *pages[PAGES];

bool tt_roster_enrol(struct TimeTraceDetail_site *site, uint32_t number) {
    /* A site with a table of formats is enrolled once, and has a use for nothing else of its own entry. */
    if (!site->isLiteral && __atomic_load_n(&site->literal.number, __ATOMIC_ACQUIRE))
        return true;
    struct member *page =
        tt_arena_need((void **)&pages[number / SITES_PER_PAGE], SITES_PER_PAGE * sizeof *page);
    if (!page)
        return false;
    page[number % SITES_PER_PAGE].file = site->file;
    __atomic_store_n(&page[number % SITES_PER_PAGE].site, site, __ATOMIC_RELEASE);
    if (!site->isLiteral)
        __atomic_store_n(&site->literal.number, number, __ATOMIC_RELEASE);
    return true;
}

void tt_roster_warm_up(void) {
    struct member *page = tt_arena_need((void **)&pages[0], SITES_PER_PAGE * sizeof *page);
    if (page)
        page->file = NULL; /* no site has the number 0 */
}

/* Calls `visit` for each member, until it returns true. */
static bool find_member(bool (*visit)(const struct member *member, uint32_t number, const void *context),
                        const void *context) {
    for (uint32_t first = 0; first < PAGES * SITES_PER_PAGE; first += SITES_PER_PAGE) {
        const struct member *page = __atomic_load_n(&pages[first / SITES_PER_PAGE], __ATOMIC_ACQUIRE);
        for (uint32_t i = 0; page && i < SITES_PER_PAGE; i++) {
            struct TimeTraceDetail_site *site = __atomic_load_n(&page[i].site, __ATOMIC_ACQUIRE);
            if (site && visit(&(struct member){site, page[i].file}, first + i, context))
                return true;
        }
    }
    return false;
}

static bool is_within(const struct member *member, struct tt_module_data data) {
    uintptr_t start = (uintptr_t)member->site;
    return start >= data.start && start + sizeof *member->site <= data.end;
}

/* It reads what may by now be a stranger's variables, which the sanitizers would take for a fault. */
__attribute__((no_sanitize_address, no_sanitize_thread, noinline)) static bool
is_still_there(const struct member *member, uint32_t number) {
    const volatile struct TimeTraceDetail_site *site = member->site;
    return site->file == member->file && (site->literal.number & TT_MAX_SITE) == number;
}

static bool park_if_within(const struct member *member, uint32_t number, const void *data) {
    if (is_within(member, *(const struct tt_module_data *)data) && is_still_there(member, number))
        tt_park_site(member->site);
    return false;
}

static void park_module(struct tt_module_data data) {
    find_member(park_if_within, &data);
}

static bool is_outside(const struct member *member, uint32_t number, const void *context) {
    const struct tt_module_data *lasting = context;
    (void)number;
    return !is_within(member, lasting[0]) && !is_within(member, lasting[1]);
}

enum tt_parking_outcome tt_roster_park_all(void) {
    struct tt_module_data lasting[2];
    tt_module_find_lasting_data(lasting);
    bool has_others = find_member(is_outside, lasting);
    if (has_others && !tt_module_may_be_locked_out())
        return tt_module_visit_data(park_module) ? TT_PARKED_ALL : TT_PARKING_POSTPONED;
    park_module(lasting[0]);
    park_module(lasting[1]);
    return has_others ? TT_PARKED_LASTING : TT_PARKED_ALL;
}
