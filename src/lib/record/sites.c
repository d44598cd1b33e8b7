#include "record/sites.h"

#include <string.h>

#include "format/conversion.h"
#include "format/site.h"
#include "record/arena.h"
#include "record/catalog.h"
#include "record/heritage.h"
#include "record/roster.h"
#include "record/selection.h"

_Static_assert((int)TIMETRACE_INT32_ == TT_TYPE_INT32 && (int)TIMETRACE_POINTER_ == TT_TYPE_POINTER &&
                   (int)TIMETRACE_BEGIN_ == TT_SITE_BEGIN && (int)TIMETRACE_VALUE_ == TT_SITE_VALUE &&
                   (int)TIMETRACE_REQUEST_ == TT_SITE_REQUEST_BEGIN &&
                   (int)TIMETRACE_SCOPE_KIND_ == TT_SITE_SCOPE &&
                   (int)TIMETRACE_REQUEST_SCOPE_KIND_ == TT_SITE_REQUEST_SCOPE,
               "the inline path numbers types and kinds as files do");

typedef struct TimeTraceDetail_entry entry;
typedef struct TimeTraceDetail_formats table;

enum {
    /* A table is at most an eighth full, so that nearly every look-up hits at once. */
    SLOTS_PER_FORMAT = 8,
    FEWEST_SLOTS = 16,
    MOST_SLOTS = 1 << 20,
};

/* Formats that came to an address which was forgotten, by a hash of site and text in place of the address.
 * Without it, each reset would use up a number for every format that stays. */
static struct TimeTraceDetail_site by_text;

static uint32_t next_number = TT_FIRST_SITE;
struct tt_string_plan *tt_site_plans[(TT_MAX_SITE + 1) / TT_PLANS_PER_PAGE];
static uint32_t begin_bits[(TT_MAX_SITE + 1) / 32];

uint32_t tt_site_limit(void) {
    return __atomic_load_n(&next_number, __ATOMIC_RELAXED);
}

uint32_t tt_site_take_numbers(uint32_t count) {
    uint32_t first = tt_site_limit();
    if (first <= TT_MAX_SITE)
        first = __atomic_fetch_add(&next_number, count, __ATOMIC_RELAXED);
    return first + count - 1 <= TT_MAX_SITE ? first : 0;
}

bool tt_site_begins_span(uint32_t number) {
    return __atomic_load_n(&begin_bits[number / 32], __ATOMIC_RELAXED) >> number % 32 & 1;
}

static bool store_plan(uint32_t number, const struct tt_string_plan *plan) {
    struct tt_string_plan *page =
        tt_arena_need((void **)&tt_site_plans[number / TT_PLANS_PER_PAGE], TT_PLANS_PER_PAGE * sizeof *page);
    if (page)
        page[number % TT_PLANS_PER_PAGE] = *plan;
    return page;
}

static uint32_t type_at(uint32_t types, int index) {
    return index >= 0 && index < TT_MAX_ARGUMENTS ? types >> 4 * index & 15 : 0;
}

/* Returns whether any argument is a string: a pointer under %s. */
static bool plan_strings(const struct tt_site_record *site, struct tt_string_plan *plan) {
    bool any = false;
    const char *text = site->format,
               *end = text + (site->format_length < TT_MAX_FORMAT ? site->format_length : TT_MAX_FORMAT);
    for (int count = 0; count < TT_MAX_ARGUMENTS && (text = memchr(text, '%', end - text));) {
        struct tt_conversion conversion;
        text = tt_conversion_parse(text, end, &conversion);
        count += tt_conversion_arguments(&conversion);
        if (conversion.letter != 's' || type_at(site->types, count - 1) < TIMETRACE_POINTER_)
            continue;
        int precision = conversion.precision;
        plan->limits[count - 1] = precision == TT_FROM_ARGUMENT                         ? TT_PRECISION_BEFORE
                                  : precision == TT_ABSENT || precision > TT_MAX_STRING ? TT_WHOLE_STRING
                                                                                        : precision;
        any = true;
    }
    return any;
}

/* Finds out whether the site's strings can be copied by one of the quick ways. */
static void plan_quick_copy(uint32_t types, struct tt_string_plan *plan) {
    int strings = 0, limit = 0;
    plan->are_all_characters = true;
    plan->words_before = plan->id_words;
    for (int i = 0; type_at(types, i); i++) {
        if (plan->limits[i] == TT_NOT_A_STRING) {
            *(strings ? &plan->words_after : &plan->words_before) += TimeTraceDetail_words(types, i);
        } else {
            strings++;
            limit = plan->limits[i];
            plan->are_all_characters &= type_at(types, i) == TIMETRACE_CHARS_;
        }
    }
    plan->sole_limit = strings == 1 && limit > 0 && plan->are_all_characters ? limit : 0;
}

/* Changes the caller's types to those that events are stored with, and returns the site's tag. */
static uint32_t settle_types(struct tt_site_record *site, struct tt_string_plan *plan) {
    bool has_id = site->kind == TT_SITE_REQUEST_BEGIN || site->kind == TT_SITE_REQUEST_SCOPE ||
                  site->kind == TT_SITE_REQUEST_END || site->kind == TT_SITE_REQUEST_ENTER ||
                  site->kind == TT_SITE_UNSHOWN_ENTER || site->kind == TT_SITE_UNSHOWN_END;
    uint32_t id_words = has_id ? TT_ID_WORDS : 0, stored = 0;
    uint32_t tag = tt_event_tag(site->number, 2 + id_words + tt_site_packed_words(site->types));
    /* The two pointer types alone have both these bits. */
    bool has_pointers = site->types >> 1 & site->types >> 2 & 0x11111111;
    if (!has_pointers)
        return tag;
    *plan = (struct tt_string_plan){.id_words = id_words};
    for (int i = 0; i < TT_MAX_ARGUMENTS; i++)
        plan->limits[i] = TT_NOT_A_STRING;
    bool has_strings = site->kind != TT_SITE_VALUE && plan_strings(site, plan);
    plan_quick_copy(site->types, plan);
    for (int i = 0; type_at(site->types, i); i++) {
        uint32_t type = type_at(site->types, i);
        if (type >= TIMETRACE_POINTER_)
            type = plan->limits[i] == TT_NOT_A_STRING ? TT_TYPE_POINTER : TT_TYPE_STRING;
        stored |= type << 4 * i;
    }
    site->types = stored;
    return has_strings ? 0 : tag;
}

static size_t slots_of(const table *formats) {
    return formats->mask / sizeof(entry) + 1;
}

static bool is_writable(const table *formats) {
    return formats && formats->mask;
}

static entry *last_entry(table *formats) {
    return (entry *)(formats + 1) + slots_of(formats) + TT_OVERFLOW_SLOTS;
}

/* The releases pair with the acquires in TimeTraceDetail_tag() and tt_site_read_entry(). Threads that race
 * here each bring a good number, so any mixture works. */
static void write_entry(entry *known, struct tt_site_key key) {
    bool has_strings = !key.tag && !(key.number & TT_SITE_IS_PARKED);
    __atomic_store_n(&known->tag, key.tag, __ATOMIC_RELEASE);
    __atomic_store_n(&known->number, key.number | (has_strings ? TT_SITE_HAS_STRINGS : 0), __ATOMIC_RELEASE);
}

static const char *hash_of(const struct TimeTraceDetail_site *site, const char *format) {
    uint64_t hash = (uintptr_t)site;
    for (size_t i = 0; i <= TT_MAX_FORMAT && format[i]; i++)
        hash = ((hash ^ hash >> 32) + (unsigned char)format[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (const char *)(uintptr_t)(hash | 1);
}

static void clear_entry(entry *known) {
    if (known) {
        __atomic_store_n(&known->number, 0, __ATOMIC_RELAXED);
        __atomic_store_n(&known->tag, 0, __ATOMIC_RELEASE);
    }
}

void tt_site_forget(struct TimeTraceDetail_site *site, const char *format) {
    clear_entry(tt_site_find_entry(site, format));
    clear_entry(tt_site_find_entry(&by_text, hash_of(site, format)));
}

static bool insert(table *formats, const char *format, struct tt_site_key key) {
    for (entry *next = TimeTraceDetail_firstEntry(formats, format); next < last_entry(formats); next++) {
        const char *found = NULL;
        if (__atomic_compare_exchange_n(&next->format, &found, format, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            __atomic_fetch_add(&formats->count, 1, __ATOMIC_RELAXED);
        else if (found != format)
            continue;
        write_entry(next, key);
        return true;
    }
    return false;
}

/* The old table stays, since threads may be reading it. An entry added to it meanwhile registers again. */
static bool grow(struct TimeTraceDetail_site *site, table *old) {
    bool has_old = is_writable(old);
    size_t slots = has_old ? 4 * slots_of(old) : FEWEST_SLOTS;
    table *fresh = slots > MOST_SLOTS
                       ? NULL
                       : tt_arena_take(sizeof *fresh + (slots + TT_OVERFLOW_SLOTS + 1) * sizeof(entry));
    if (!fresh)
        return false;
    fresh->mask = (slots - 1) * sizeof(entry);
    for (entry *next = has_old ? (entry *)(old + 1) : NULL; has_old && next < last_entry(old); next++) {
        uint32_t number = __atomic_load_n(&next->number, __ATOMIC_ACQUIRE);
        struct tt_site_key key =
            number & TT_SITE_IS_PARKED ? (struct tt_site_key){0, number} : tt_site_read_entry(next);
        if (key.number)
            insert(fresh, __atomic_load_n(&next->format, __ATOMIC_RELAXED), key);
    }
    __atomic_compare_exchange_n(&site->formats, &old, fresh, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return true;
}

static void remember(struct TimeTraceDetail_site *site, const char *format, struct tt_site_key key) {
    for (bool can_grow = true;;) {
        table *formats = __atomic_load_n(&site->formats, __ATOMIC_ACQUIRE);
        bool has_room = is_writable(formats) &&
                        (!can_grow || __atomic_load_n(&formats->count, __ATOMIC_RELAXED) * SLOTS_PER_FORMAT <
                                          slots_of(formats));
        if ((has_room && insert(formats, format, key)) || !can_grow)
            return;
        can_grow = grow(site, formats);
    }
}

/* Writes the site's entry, on or off as the patterns have it, and returns whether it is off. */
static bool judge(struct TimeTraceDetail_site *site, const char *format, struct tt_site_key key,
                  bool starts_with_string) {
    uint32_t version = tt_selection_version();
    bool is_off = !tt_selection_allows(site, format);
    bool has_end_to_leave_out = site->kind == TT_SITE_BEGIN || tt_site_kind_changes_request(site->kind);
    key.number |= starts_with_string ? TT_SITE_STARTS_WITH_STRING : 0;
    if (is_off)
        key = (struct tt_site_key){0, tt_parked_number(key.tag, key.number) | TT_SITE_IS_OFF |
                                          (has_end_to_leave_out ? 0 : TT_SITE_IS_SILENT)};
    if (site->isLiteral)
        write_entry(&site->literal, key);
    else
        remember(site, format, key);
    if (tt_selection_is_stale(version))
        tt_park_site(site);
    return is_off;
}

/* The number is 0 if there is no room. */
static struct tt_site_key add_site(struct tt_pool *pool, struct TimeTraceDetail_site *site,
                                   const char *format, uint32_t types, bool *starts_with_string) {
    struct tt_site_record record = {.kind = site->kind == TIMETRACE_STAMPED_ ? TT_SITE_POINT : site->kind,
                                    .types = types,
                                    .line = site->line,
                                    .format = format,
                                    .file = site->file,
                                    .format_length = strnlen(format, TT_MAX_FORMAT + 1),
                                    .file_length = strlen(site->file)};
    struct tt_catalog_entry slot;
    uint32_t *words = tt_catalog_reserve(pool, tt_site_record_words(&record), &slot);
    record.number = words ? __atomic_fetch_add(&next_number, 1, __ATOMIC_RELAXED) : 0;
    struct tt_string_plan plan;
    struct tt_site_key key = {settle_types(&record, &plan), record.number};
    if (!words || key.number > TT_MAX_SITE || (!key.tag && !store_plan(key.number, &plan))) {
        tt_pool_flag(pool, TT_PROCESS_SITES_FULL);
        return (struct tt_site_key){0};
    }
    tt_site_record_encode(&record, words);
    if (!tt_heritage_keep(key.number, words, slot.words - 1) || !tt_roster_enrol(site, key.number)) {
        tt_pool_flag(pool, TT_PROCESS_SITES_FULL);
        return (struct tt_site_key){0};
    }
    tt_catalog_commit(slot, TT_RECORD_SITE);
    if (key.tag && site->kind == TIMETRACE_STAMPED_)
        key.tag |= TT_TAG_STAMPED;
    if (site->kind == TT_SITE_BEGIN || site->kind == TT_SITE_SCOPE || site->kind == TT_SITE_UNSHOWN_BEGIN)
        __atomic_fetch_or(&begin_bits[key.number / 32], UINT32_C(1) << key.number % 32, __ATOMIC_RELAXED);
    if (site->isLiteral)
        __atomic_store_n(&site->literal.format, format, __ATOMIC_RELAXED);
    *starts_with_string =
        site->isLiteral && !key.tag && plan.sole_limit == TT_WHOLE_STRING && !plan.words_before;
    return key;
}

struct tt_site_key tt_site_register(struct tt_pool *pool, struct TimeTraceDetail_site *site,
                                    const char *format, uint32_t types, bool *is_off) {
    const entry *known = tt_site_find_entry(site, format);
    uint32_t parked = known ? __atomic_load_n(&known->number, __ATOMIC_ACQUIRE) : 0;
    if (parked & TT_SITE_IS_PARKED) {
        struct tt_site_key key = {tt_parked_tag(parked), parked & TT_MAX_SITE};
        *is_off = parked & TT_SITE_IS_OFF || judge(site, format, key, parked & TT_SITE_STARTED_WITH_STRING);
        return key;
    }
    const char *hash = known && !site->isLiteral ? hash_of(site, format) : NULL;
    struct tt_site_key key = hash ? tt_site_find(&by_text, hash) : (struct tt_site_key){0};
    bool starts_with_string = false;
    if (!key.number && (key = add_site(pool, site, format, types, &starts_with_string)).number && hash)
        remember(&by_text, hash, key);
    *is_off = key.number && judge(site, format, key, starts_with_string);
    return key;
}

void tt_sites_warm_up(void) {
    struct tt_site_record record = {.types = TIMETRACE_CHARS_, .format = "%s", .format_length = 2};
    struct tt_string_plan plan;
    settle_types(&record, &plan);
    store_plan(0, &plan);
    __atomic_fetch_or(&begin_bits[0], 0, __ATOMIC_RELAXED);
    tt_roster_warm_up();
}
