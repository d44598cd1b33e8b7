/* What a quick event needs in order to store its thread's counts, worked out once. A zeroed one allows none.
 */
#ifndef TT_RUNTIME_QUICK_COUNTS_H
#define TT_RUNTIME_QUICK_COUNTS_H

#include "format/layout.h"
#include "pmu/state.h"

enum { TT_QUICK_COUNTS_HEADER = 3, TT_QUICK_MOST_WORDS = 2 + 4 };

struct tt_quick_counts {
    const struct tt_pmu_direct *direct;
    uint64_t valid_and_count; /* the record's second and third words */
    uint32_t tag, words;
    uint32_t used_below; /* a block has room for the record and an event if its length is below this */
};

static inline struct tt_quick_counts tt_quick_counts_of(const struct tt_pmu_reader *reader) {
    uint32_t count = reader ? reader->direct_count : 0, words = TT_QUICK_COUNTS_HEADER + 2 * count;
    if (!count)
        return (struct tt_quick_counts){0};
    return (struct tt_quick_counts){reader->direct, (uint64_t)count << 32 | reader->valid,
                                    tt_record_tag(TT_RECORD_COUNTS, words), words,
                                    TT_BLOCK_WORDS - words - TT_QUICK_MOST_WORDS + 1};
}

#endif
