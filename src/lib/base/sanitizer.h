/* A program under ThreadSanitizer may link the ordinary library. The sanitizer then sees what our calls of
 * the C library read and write, but not the atomics that order them, and would report races that are none. So
 * it is told to look away. That adds no ordering, and so hides none of the program's own races. */
#ifndef TT_BASE_SANITIZER_H
#define TT_BASE_SANITIZER_H

/* Defined if the library itself is built with the sanitizer, which then sees everything. */
#if defined(__SANITIZE_THREAD__)
#define TT_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TT_THREAD_SANITIZER
#endif
#endif

/* They cover reads too. */
void AnnotateIgnoreWritesBegin(const char *file, int line) __attribute__((weak));
void AnnotateIgnoreWritesEnd(const char *file, int line) __attribute__((weak));

static inline void tt_sanitizer_look_away(void) {
#ifndef TT_THREAD_SANITIZER
    if (__builtin_expect(!!AnnotateIgnoreWritesBegin, 0))
        AnnotateIgnoreWritesBegin("", 0);
#endif
}

static inline void tt_sanitizer_look_back(void) {
#ifndef TT_THREAD_SANITIZER
    if (__builtin_expect(!!AnnotateIgnoreWritesEnd, 0))
        AnnotateIgnoreWritesEnd("", 0);
#endif
}

#endif
