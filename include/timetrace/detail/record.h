/* The inline record path, which -DTIMETRACE_INLINE, the PerfUtils headers and programs built with
 * release 1.0.0 use. It shares each thread's gate and block with the entry points of calls.h. Not API, but
 * compiled into users' programs: a change to any layout or constant here needs new versions of the _v1
 * symbols, beside the old ones. */
#ifndef TIMETRACE_DETAIL_RECORD_H
#define TIMETRACE_DETAIL_RECORD_H

#include "../clock.h"

enum { TIMETRACE_POINT_, TIMETRACE_BEGIN_, TIMETRACE_VALUE_, TIMETRACE_STAMPED_ };

/* Four bits for each argument, the first lowest. */
enum {
    TIMETRACE_INT32_ = 1,
    TIMETRACE_UINT32_,
    TIMETRACE_INT64_,
    TIMETRACE_UINT64_,
    TIMETRACE_DOUBLE_,
    TIMETRACE_POINTER_,
    TIMETRACE_CHARS_
};

enum {
    TIMETRACE_ON_ = 1,   /* the lowest bit of the control word */
    TIMETRACE_BUSY_ = 2, /* even, so that it equals no control word while recording is on */
    TIMETRACE_BLOCK_WORDS_ = 1008,
    TIMETRACE_END_TAG_ = 2 << 20 | 1
};

struct TimeTraceDetail_block {
    uint64_t sequence;
    uint32_t used; /* words */
    uint32_t stampHigh;
    uint32_t rest[12];
    uint32_t words[TIMETRACE_BLOCK_WORDS_];
};

struct TimeTraceDetail_thread {
    /* The control word as of the thread's last event, if the inline path may be used; else even. */
    uint64_t gate;
    struct TimeTraceDetail_block *block;
    uint64_t keepAbove;         /* ticks that an interval must exceed to be kept */
    uint64_t keepRequestsAbove; /* the same for a request; only the library uses it */
    const void *counts;         /* how the library stores counts, while the gate is a counting one */
    uint32_t unshownSpans,
        unshownRequest; /* whose begins were switched off; only the library uses these three */
    uint64_t unshownId;
};

struct TimeTraceDetail_entry {
    const char *format;
    uint32_t tag;    /* the first word of its events; 0 until known, and always if it has strings */
    uint32_t number; /* 0 until known */
};

/* The formats that one call site has been given. Open addressing, with a free entry always at the end.
 * A site starts with none, or with a table that is never written: a mask of 0 and one free entry. */
struct TimeTraceDetail_formats {
    uint64_t mask; /* of an entry's offset in bytes */
    uint64_t count;
    /* The entries follow. */
};

struct TimeTraceDetail_site {
    struct TimeTraceDetail_entry literal;
    struct TimeTraceDetail_formats *formats;
    const char *file;
    uint32_t line;
    uint16_t kind;
    uint8_t isLiteral;
    uint8_t readyBlocks; /* to fault in before a thread's first event, if that comes from here */
};

#define TIMETRACE_SITE_(kind, isLiteral) \
    { {TIMETRACE_NULL_, 0, 0}, TIMETRACE_NULL_, __FILE__, __LINE__, kind, isLiteral, 0 }

#ifdef __cplusplus
#define TIMETRACE_NULL_ nullptr
#define TIMETRACE_REINTERPRET_(type, value) reinterpret_cast<type>(value)
#else
#define TIMETRACE_NULL_ NULL
#define TIMETRACE_REINTERPRET_(type, value) ((type)(value))
#endif

/* Changes at every freeze, resume, reset and fork, which sends each thread out of line once. */
TIMETRACE_API uint64_t TimeTraceDetail_control_v1;
#ifdef TIMETRACE_BUILDING_LIBRARY_ /* whose build chooses the model: see the Makefile */
TIMETRACE_API __thread struct TimeTraceDetail_thread TimeTraceDetail_thread_v1;
#else
TIMETRACE_API __thread struct TimeTraceDetail_thread TimeTraceDetail_thread_v1
    __attribute__((tls_model("initial-exec")));
#endif

/* A fiber may move to another thread between two events, so the thread pointer must be read for each. On
 * x86-64 every access does that, through a segment register. */
#if defined(__aarch64__) && defined(__LP64__)
TIMETRACE_INLINE_ struct TimeTraceDetail_thread *TimeTraceDetail_self(void) {
    struct TimeTraceDetail_thread *self;
    uint64_t offset;
    __asm__ __volatile__("adrp %1, :gottprel:TimeTraceDetail_thread_v1\n\t"
                         "ldr %1, [%1, #:gottprel_lo12:TimeTraceDetail_thread_v1]\n\t"
                         "mrs %0, tpidr_el0\n\t"
                         "add %0, %0, %1"
                         : "=r"(self), "=r"(offset));
    return self;
}
#define TIMETRACE_FIND_SELF_ struct TimeTraceDetail_thread *self = TimeTraceDetail_self();
#define TIMETRACE_SELF_ (*self)
#else
#define TIMETRACE_FIND_SELF_
#define TIMETRACE_SELF_ TimeTraceDetail_thread_v1
#endif

/* Everything that the inline path does not do. A NULL site is the end of a span. */
TIMETRACE_API void TimeTraceDetail_record_v1(struct TimeTraceDetail_site *site, const char *format,
                                             uint32_t types, const uint32_t *packed, uint64_t stamp);
TIMETRACE_API void TimeTraceDetail_keep_v1(uint64_t from, uint64_t to);

TIMETRACE_INLINE_ uint64_t TimeTraceDetail_control(void) {
    return __atomic_load_n(&TimeTraceDetail_control_v1, __ATOMIC_RELAXED);
}

TIMETRACE_INLINE_ struct TimeTraceDetail_entry *
TimeTraceDetail_firstEntry(struct TimeTraceDetail_formats *formats, const char *format) {
    uint32_t hash = TIMETRACE_CAST_(uint32_t, TIMETRACE_REINTERPRET_(uintptr_t, format)) * 0x9e3779b1u;
    void *entry = TIMETRACE_REINTERPRET_(char *, formats + 1) + (hash >> 8 & formats->mask);
    return TIMETRACE_CAST_(struct TimeTraceDetail_entry *, entry);
}

/* The acquires pair with the releases in tt_site_register(): a reader that sees an event sees its site. */
TIMETRACE_INLINE_ uint32_t TimeTraceDetail_tagIn(struct TimeTraceDetail_formats *formats,
                                                 const char *format) {
    struct TimeTraceDetail_entry *entry = TimeTraceDetail_firstEntry(formats, format);
    const char *found;
    while (!TIMETRACE_LIKELY_((found = __atomic_load_n(&entry->format, __ATOMIC_RELAXED)) == format)) {
        if (!found)
            return 0;
        entry++;
    }
    return __atomic_load_n(&entry->tag, __ATOMIC_ACQUIRE);
}

TIMETRACE_INLINE_ uint32_t TimeTraceDetail_tag(struct TimeTraceDetail_site *site, int isLiteral,
                                               const char *format) {
    struct TimeTraceDetail_formats *formats;
    if (isLiteral)
        return __atomic_load_n(&site->literal.tag, __ATOMIC_ACQUIRE);
    formats = __atomic_load_n(&site->formats, __ATOMIC_ACQUIRE);
    return TIMETRACE_LIKELY_(formats) ? TimeTraceDetail_tagIn(formats, format) : 0;
}

TIMETRACE_INLINE_ uint32_t TimeTraceDetail_words(uint32_t types, int index) {
    uint32_t type = types >> 4 * index & 15;
    return type > TIMETRACE_UINT32_ ? 2u : type ? 1u : 0u;
}

TIMETRACE_INLINE_ uint32_t *TimeTraceDetail_store(uint32_t *to, uint32_t words, uint64_t value) {
    if (words > 0)
        __atomic_store_n(to, TIMETRACE_CAST_(uint32_t, value), __ATOMIC_RELAXED);
    if (words > 1)
        __atomic_store_n(to + 1, TIMETRACE_CAST_(uint32_t, value >> 32), __ATOMIC_RELAXED);
    return to + words;
}

/* The eight arguments are spelled out, not looped over, so that they stay in registers at any -O level. */
#define TIMETRACE_EIGHT_(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7)
#define TIMETRACE_PARAMETER_(i) , uint64_t argument##i
#define TIMETRACE_ADD_WORDS_(i) words += TimeTraceDetail_words(types, i);
#define TIMETRACE_STORE_(i) to = TimeTraceDetail_store(to, TimeTraceDetail_words(types, i), argument##i);

/* Returns whether it stored the event. */
TIMETRACE_INLINE_ int TimeTraceDetail_append(uint64_t control, uint32_t tag, int isStamped, uint64_t stamp,
                                             uint32_t types TIMETRACE_EIGHT_(TIMETRACE_PARAMETER_)) {
    struct TimeTraceDetail_block *block;
    uint32_t *to, after, words = 2, low = TIMETRACE_CAST_(uint32_t, stamp);
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it loses the type of a constant */
    uint32_t high = TIMETRACE_CAST_(uint32_t, stamp >> 32);
    int fits;
    TIMETRACE_FIND_SELF_
    TIMETRACE_EIGHT_(TIMETRACE_ADD_WORDS_)
    if (!TIMETRACE_LIKELY_(tag) || !TIMETRACE_LIKELY_(TIMETRACE_SELF_.gate == control))
        return 0;
    /* Until the gate is shut a signal handler may change blocks; after that it uses another ring. */
    TIMETRACE_SELF_.gate = TIMETRACE_BUSY_;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    block = TIMETRACE_SELF_.block;
    to = block->words + block->used;
    after = block->used + words;
    fits = TIMETRACE_LIKELY_(after <= TIMETRACE_BLOCK_WORDS_);
    if (fits && !isStamped)
        low = TimeTraceDetail_readCounterHalves(&high);
    fits = fits && TIMETRACE_LIKELY_(high == block->stampHigh);
    if (fits) {
        to = TimeTraceDetail_store(to, 1, tag);
        to = TimeTraceDetail_store(to, 1, low);
        TIMETRACE_EIGHT_(TIMETRACE_STORE_)
        (void)to;
        /* Pairs with the acquire in tt_block_copy(): a reader that sees this length sees the event. */
        __atomic_store_n(&block->used, after, __ATOMIC_RELEASE);
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    TIMETRACE_SELF_.gate = control;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return fits;
}

TIMETRACE_INLINE_ uint64_t TimeTraceDetail_doubleBits(double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
