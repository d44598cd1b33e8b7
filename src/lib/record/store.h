/* Writes records into a block that readers may be copying. Each call returns where the next word goes. */
#ifndef TT_RECORD_STORE_H
#define TT_RECORD_STORE_H

#include "base/assert.h"
#include "base/sanitizer.h"
#include "format/layout.h"
#include "format/message.h"
#include "pmu/reader.h"

static inline uint32_t *tt_store_words(uint32_t *to, const uint32_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        __atomic_store_n(&to[i], words[i], __ATOMIC_RELAXED);
    return to + count;
}

static inline uint32_t *tt_store_word(uint32_t *to, uint32_t word) {
    return tt_store_words(to, &word, 1);
}

/* One store of `size` bytes at any address. It may tear, which is harmless: a reader trusts no byte of a
 * block unless the length covers it and the version has stood still. ThreadSanitizer cannot know that. */
#ifdef TT_THREAD_SANITIZER
#define TT_STORE_AS(type, to, value)                               \
    for (uint64_t bits = (value), at = 0; at < sizeof(type); at++) \
    __atomic_store_n((uint8_t *)(to) + at, (uint8_t)(bits >> 8 * at), __ATOMIC_RELAXED)
#else
#define TT_STORE_AS(type, to, value) \
    ((volatile struct __attribute__((packed, may_alias)) { type bits; } *)(to))->bits = (type)(value)
#endif

static inline uint32_t *tt_store_wide(uint32_t *to, uint64_t value) {
    TT_STORE_AS(uint64_t, to, value);
    return to + 2;
}

/* A string of at most TT_MAX_STRING bytes: its length, its bytes, and zeros to the end of a word. */
static inline uint32_t *tt_store_string(uint32_t *to, const char *text, size_t length) {
    uint32_t *end = to + tt_string_size(length) / 4;
    char *bytes = (char *)to + sizeof(uint16_t);
    uint64_t eight;
    tt_store_word(end - 1, 0);
    TT_STORE_AS(uint16_t, to, length);
    if (length < sizeof eight) {
        for (size_t i = 0; i < length; i++)
            __atomic_store_n(&bytes[i], text[i], __ATOMIC_RELAXED);
        return end;
    }
    size_t last = length - sizeof eight;
    for (size_t i = 0; i < last; i += sizeof eight) {
        __builtin_memcpy(&eight, text + i, sizeof eight);
        TT_STORE_AS(uint64_t, bytes + i, eight);
    }
    __builtin_memcpy(&eight, text + last, sizeof eight);
    TT_STORE_AS(uint64_t, bytes + last, eight);
    return end;
}

static inline uint32_t *tt_store_record(uint32_t *to, enum tt_record_kind kind, const uint32_t *words,
                                        uint32_t count) {
    return tt_store_words(tt_store_word(to, tt_record_tag(kind, 1 + count)), words, count);
}

static inline void tt_store_length(struct tt_block *block, uint32_t used) {
    TT_ASSERT(used <= TT_BLOCK_WORDS);
    /* Pairs with the acquire in tt_block_copy(): a reader that sees this length sees the records. */
    __atomic_store_n(&block->used, used, __ATOMIC_RELEASE);
}

static inline void tt_store_commit(struct tt_block *block, const uint32_t *end) {
    tt_store_length(block, (uint32_t)(end - block->words));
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
