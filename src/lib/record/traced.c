#include "record/traced.h"

#include "base/pages.h"
#include "record/arena.h"
#include "record/catalog.h"
#include "record/heritage.h"
#include "record/sites.h"

enum { NUMBERS_PER_PAGE = 512 };

struct page {
    struct tt_traced_function *functions[NUMBERS_PER_PAGE];
};

static struct page *pages[(TT_MAX_SITE + 1) / NUMBERS_PER_PAGE];
static struct tt_traced_function *newest_muted;

/* A power of two at least as large as the code, so that masking an address gives each hook its own slot. */
bool tt_traced_add_table(struct tt_loaded_module *module) {
    size_t size = TT_BLOCK_SIZE;
    while (size <= module->code_end - module->code_start)
        size *= 2;
    if (!module->slots)
        module->slots = tt_map_pages(size);
    module->slot_mask = size - sizeof *module->slots;
    return module->slots;
}

struct tt_traced_function *tt_traced_find(uint32_t number) {
    const struct page *page = __atomic_load_n(&pages[number / NUMBERS_PER_PAGE], __ATOMIC_ACQUIRE);
    return page ? __atomic_load_n(&page->functions[number % NUMBERS_PER_PAGE], __ATOMIC_ACQUIRE) : NULL;
}

static bool list(struct tt_traced_function *function, uint32_t number) {
    struct page *page = tt_arena_need((void **)&pages[number / NUMBERS_PER_PAGE], sizeof *page);
    if (page)
        __atomic_store_n(&page->functions[number % NUMBERS_PER_PAGE], function, __ATOMIC_RELEASE);
    return page;
}

static bool describe(struct tt_pool *pool, uint32_t number, enum tt_site_kind kind, uint64_t location) {
    const struct tt_function_site_record record = {.number = number, .kind = kind, .location = location};
    uint32_t words[sizeof record / sizeof(uint32_t)];
    __builtin_memcpy(words, &record, sizeof record);
    return tt_heritage_keep(number, words, sizeof words / sizeof *words) &&
           tt_catalog_add(pool, TT_RECORD_SITE, words, sizeof words);
}

static uint64_t location_of(const struct tt_loaded_module *module, uintptr_t address) {
    return tt_location(module->record.number, address - module->record.bias);
}

static uint32_t tag_of(uint32_t number) {
    return tt_event_tag(number, TT_FUNCTION_EVENT_WORDS);
}

/* Of threads that race at a first hit, one wins, so that muting a function finds all its hooks. Pairs with
 * the hooks' loads: a reader that sees an event sees its site. */
static void fill_slot(const struct tt_loaded_module *module, uintptr_t hook, uint32_t number) {
    uint32_t empty = 0;
    __atomic_compare_exchange_n(tt_traced_slot(module, hook), &empty, tag_of(number), false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
}

void tt_traced_add_call(struct tt_pool *pool, struct tt_loaded_module *module, uintptr_t hook,
                        uintptr_t start, uintptr_t identity) {
    uint32_t number = tt_loaded_describe(pool, module) ? tt_site_take_numbers(2) : 0;
    struct tt_traced_function *function = number ? tt_arena_take(sizeof *function) : NULL;
    if (function)
        *function = (struct tt_traced_function){
            module, location_of(module, start), identity, hook, hook, .number = number};
    if (function && describe(pool, number, TT_SITE_CALL, function->location) &&
        describe(pool, number + 1, TT_SITE_RETURN, function->location) && list(function, number) &&
        list(function, number + 1))
        fill_slot(module, hook, number);
    else
        tt_pool_flag(pool, TT_PROCESS_SITES_FULL);
}

/* Sequentially consistent with tt_traced_mute(): either it finds this slot, or this finds it muted. */
void tt_traced_add_return(struct tt_traced_function *function, uintptr_t hook) {
    uintptr_t last = __atomic_load_n(&function->last_hook, __ATOMIC_SEQ_CST);
    while (last < hook && !__atomic_compare_exchange_n(&function->last_hook, &last, hook, true,
                                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    fill_slot(function->module, hook, function->number + 1);
    if (__atomic_load_n(&function->muted_at, __ATOMIC_SEQ_CST))
        __atomic_fetch_or(tt_traced_slot(function->module, hook), TT_SLOT_MUTED, __ATOMIC_RELAXED);
}

void tt_traced_add_stray_return(struct tt_pool *pool, struct tt_loaded_module *module, uintptr_t hook,
                                uintptr_t start) {
    uint32_t number = tt_loaded_describe(pool, module) ? tt_site_take_numbers(1) : 0;
    if (number && describe(pool, number, TT_SITE_STRAY_RETURN, location_of(module, start)))
        fill_slot(module, hook, number);
    else
        tt_pool_flag(pool, TT_PROCESS_SITES_FULL);
}

static bool describe_muting(struct tt_pool *pool, const struct tt_traced_function *function, uint64_t ticks) {
    const struct tt_muted_record record = {function->location, ticks};
    return tt_catalog_add(pool, TT_RECORD_MUTED, &record, sizeof record);
}

void tt_traced_mute(struct tt_pool *pool, struct tt_traced_function *function, uint64_t now) {
    if (!describe_muting(pool, function, now))
        return;
    __atomic_store_n(&function->muted_at, now, __ATOMIC_SEQ_CST);
    function->older_muted = newest_muted;
    __atomic_store_n(&newest_muted, function, __ATOMIC_RELEASE);
    uintptr_t last = __atomic_load_n(&function->last_hook, __ATOMIC_SEQ_CST);
    for (uintptr_t hook = function->first_hook; hook < last + sizeof(uint32_t); hook += sizeof(uint32_t)) {
        uint32_t *slot = tt_traced_slot(function->module, hook);
        if (tt_tag_number(__atomic_load_n(slot, __ATOMIC_SEQ_CST)) - function->number < 2)
            __atomic_fetch_or(slot, TT_SLOT_MUTED, __ATOMIC_RELAXED);
    }
}

bool tt_traced_has_muted(void) {
    return __atomic_load_n(&newest_muted, __ATOMIC_RELAXED);
}

void tt_traced_inherit(struct tt_pool *pool) {
    for (const struct tt_traced_function *function = __atomic_load_n(&newest_muted, __ATOMIC_ACQUIRE);
         function; function = function->older_muted)
        describe_muting(pool, function, function->muted_at);
}
