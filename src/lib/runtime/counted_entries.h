/* Where the entry points go when the gate is not plainly open. For a thread whose counters can all be read
 * from user space, these record the event with no further call. */
#ifndef TT_RUNTIME_COUNTED_ENTRIES_H
#define TT_RUNTIME_COUNTED_ENTRIES_H

#include "pmu/page.h"
#include "runtime/quick.h"
#include "runtime/quick_counts.h"

#ifdef __aarch64__
enum { TT_HAS_SPARE_REGISTERS = 1 };
#else
enum { TT_HAS_SPARE_REGISTERS = 0 };
#endif

/* Writes what tt_store_counts() would. Returns where the event goes, or NULL if a counter needs more care. */
TT_QUICK uint32_t *tt_counted_store(uint32_t *to, const struct tt_quick_counts *counts) {
    const struct tt_pmu_direct *direct = counts->direct;
    uint64_t value;
    TT_STORE_AS(uint32_t, to, counts->tag);
    to = tt_store_wide(to + 1, counts->valid_and_count);
    if (!tt_pmu_page_read(direct->page, true, &value))
        return NULL;
    to = tt_store_wide(to, value);
    for (tt_pmu_page *page; (page = (++direct)->page); to = tt_store_wide(to, value))
        if (!tt_pmu_page_read(page, false, &value))
            return NULL;
    return to;
}

/* Returns false with nothing recorded. `count` may be more words than the tag has: the block's length will
 * not cover the rest. */
TT_QUICK bool tt_counted_try(intptr_t place, uint64_t control, uint32_t tag, uint32_t count, uint32_t a,
                             uint32_t b, uint32_t c, uint32_t d, uint64_t *head) {
    uint64_t gate = tt_gate_counting(control), high, low;
    if (!TIMETRACE_LIKELY_(tt_gate_equals(place, gate)))
        return false;
    struct tt_passage passage = tt_passage_start(place, gate);
    const struct tt_quick_counts *counts = tt_gate_load(place, counts);
    uint32_t *to;
    if (!TIMETRACE_LIKELY_(passage.used < counts->used_below &&
                           (to = tt_counted_store(passage.block->words + passage.used, counts)) &&
                           tt_passage_stamp(&passage, &high, &low))) {
        tt_passage_leave(&passage);
        return false;
    }
    *head = low << 32 | tag;
    tt_store_wide(to, *head);
    if (count > 0)
        TT_STORE_AS(uint32_t, to + 2, a);
    if (count > 1)
        TT_STORE_AS(uint32_t, to + 3, b);
    if (count > 2)
        TT_STORE_AS(uint32_t, to + 4, c);
    if (count > 3)
        TT_STORE_AS(uint32_t, to + 5, d);
    tt_store_length(passage.block, (uint32_t)passage.used + counts->words + tt_tag_words(tag));
    tt_passage_leave(&passage);
    return true;
}

/* For a site with a literal format and this tag. It returns the event's head, as an entry point does. */
uint64_t tt_counted_record_words(struct TimeTraceDetail_typedSite *site, uint32_t tag, uint32_t a, uint32_t b,
                                 uint32_t c, uint32_t d);

/* The same, given the place and the control word that an entry point has seen. aarch64 has the registers to
 * do the work inside the entry point at little cost to other events; x86-64 would have to save some. */
TT_QUICK uint64_t tt_counted_enter(struct TimeTraceDetail_typedSite *site, uint32_t tag, uint32_t count,
                                   uint32_t a, uint32_t b, uint32_t c, uint32_t d, intptr_t place,
                                   uint64_t control) {
    uint64_t head;
    /* Or the compiler moves these out of the way at the top of the entry point, where every event pays. */
    if (TT_HAS_SPARE_REGISTERS && count > 0)
        __asm__ __volatile__("" : "+r"(site), "+r"(a));
    if (TT_HAS_SPARE_REGISTERS && count > 1)
        __asm__ __volatile__("" : "+r"(b));
    if (TT_HAS_SPARE_REGISTERS && count > 2)
        __asm__ __volatile__("" : "+r"(c), "+r"(d));
    if (TT_HAS_SPARE_REGISTERS && tt_counted_try(place, control, tag, count, a, b, c, d, &head))
        return head;
    return tt_counted_record_words(site, tag, a, b, c, d);
}

void tt_counted_end_scope(uint32_t key);

#endif
