/* Writes records into a block that readers may be copying. Each call returns where the next word goes. */
#ifndef TT_RECORD_STORE_H
#define TT_RECORD_STORE_H

#include "base/assert.h"
#include "format/layout.h"
#include "pmu/reader.h"

static inline uint32_t *tt_store_words(uint32_t *to, const uint32_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        __atomic_store_n(&to[i], words[i], __ATOMIC_RELAXED);
    return to + count;
}

static inline uint32_t *tt_store_word(uint32_t *to, uint32_t word) {
    return tt_store_words(to, &word, 1);
}

static inline uint32_t *tt_store_wide(uint32_t *to, uint64_t value) {
    return tt_store_word(tt_store_word(to, (uint32_t)value), (uint32_t)(value >> 32));
}

static inline uint32_t *tt_store_record(uint32_t *to, enum tt_record_kind kind, const uint32_t *words,
                                        uint32_t count) {
    return tt_store_words(tt_store_word(to, tt_record_tag(kind, 1 + count)), words, count);
}

static inline void tt_store_commit(struct tt_block *block, const uint32_t *end) {
    TT_ASSERT(end >= block->words && end <= block->words + TT_BLOCK_WORDS);
    /* Pairs with the acquire in tt_block_copy(): a reader that sees this length sees the records. */
    __atomic_store_n(&block->used, (uint32_t)(end - block->words), __ATOMIC_RELEASE);
}

static inline uint32_t tt_most_count_words(uint32_t counters) {
    return 3 + 6 * counters;
}

/* Reads the counters into a record. */
__attribute__((always_inline)) static inline uint32_t *
tt_store_counts(uint32_t *to, struct tt_pmu_reader *reader, uint32_t count) {
    uint64_t counts[TT_PMU_MAX_COUNTERS];
    struct tt_pmu_times times[TT_PMU_MAX_COUNTERS];
    struct tt_pmu_reading reading = tt_pmu_read(reader, counts, times);
    to = tt_store_word(to, tt_record_tag(TT_RECORD_COUNTS, 3 + count * (reading.has_times ? 6 : 2)));
    to = tt_store_word(tt_store_word(to, reading.valid), count);
    for (uint32_t i = 0, valid = reading.valid; i < count; i++, valid >>= 1)
        to = tt_store_wide(to, valid & 1 ? counts[i] : 0);
    for (uint32_t i = 0; reading.has_times && i < count; i++) {
        struct tt_pmu_times time = reading.valid >> i & 1 ? times[i] : (struct tt_pmu_times){0};
        to = tt_store_wide(tt_store_wide(to, time.enabled), time.running);
    }
    return to;
}

#endif
