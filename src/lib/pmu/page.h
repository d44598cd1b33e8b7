/* Reads a counter from user space, through the page that the kernel maps for it. */
#ifndef TT_PMU_PAGE_H
#define TT_PMU_PAGE_H

#include "pmu/arch.h"
#include "pmu/state.h"

#define TT_PMU_INLINE static inline __attribute__((always_inline))

/* The kernel writes a page only from the CPU that its thread is on, between our instructions, so it is enough
 * that the compiler keeps other reads between these two. */
TT_PMU_INLINE uint32_t tt_pmu_page_begin(tt_pmu_page *page) {
    uint32_t lock = tt_pmu_page_lock(page);
    __asm__ __volatile__("" ::: "memory");
    return lock;
}

TT_PMU_INLINE bool tt_pmu_page_has_changed(tt_pmu_page *page, uint32_t lock) {
    __asm__ __volatile__("" ::: "memory");
    return page->lock != lock;
}

/* It is 0 while the event is off the PMU, and the page is then stale. */
TT_PMU_INLINE uint32_t tt_pmu_page_index(tt_pmu_page *page) {
    return TT_PMU_INDEX_PROVES_ACCESS || page->cap_user_rdpmc ? *(const volatile uint32_t *)&page->index : 0;
}

TT_PMU_INLINE uint64_t tt_pmu_page_count(tt_pmu_page *page, uint32_t index) {
    uint64_t raw = tt_pmu_read_register(index);
    unsigned unused_bits = -page->pmc_width;
    int64_t at_top = (int64_t)(raw << (unused_bits & 63));
#ifdef __aarch64__
    __asm__("" : "+r"(unused_bits)); /* a mask that only one shift uses costs no instruction */
#endif
    return page->offset + (at_top >> (unused_bits & 63));
}

/* Returns false if the counter is off the PMU, or is a leader that has ever waited for it; a group's members
 * wait together. A page that changes meanwhile gives false too, which is so rare that it need not be quick.
 */
TT_PMU_INLINE bool tt_pmu_page_read(tt_pmu_page *page, bool is_leader, uint64_t *count) {
    uint32_t lock = tt_pmu_page_begin(page), index = tt_pmu_page_index(page);
    if (__builtin_expect(!index || (is_leader && page->time_enabled != page->time_running), 0))
        return false;
    *count = tt_pmu_page_count(page, index);
    return __builtin_expect(!tt_pmu_page_has_changed(page, lock), 1);
}

#endif
