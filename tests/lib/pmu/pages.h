/* A known number of page faults. */
#ifndef TESTS_PMU_PAGES_H
#define TESTS_PMU_PAGES_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED 0
#endif

/* Why faults cannot be counted exactly here, or NULL. */
static inline const char *why_faults_are_inexact(void) {
    const char *emulator = getenv("EMULATOR");
    if (emulator && *emulator)
        return "an emulator takes page faults of its own";
    return IS_SANITIZED ? "a sanitizer takes page faults of its own" : NULL;
}

/* Call it once beforehand, with 1, for the faults of its own code. */
static __attribute__((noinline, unused)) void fault_pages(size_t count) {
    size_t page = (size_t)getpagesize();
    char *memory =
        (char *)mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i * page] = 1;
    munmap(memory, count * page);
}

#endif
