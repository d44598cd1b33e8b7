/* What the oldest headers that we build with lack: those of glibc 2.17 and of Enterprise Linux 7's kernel.
 * Whether the running kernel has a feature is found by trying it. */
#ifndef TT_BASE_COMPAT_H
#define TT_BASE_COMPAT_H

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18 /* Linux 4.14 */
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14 */
#endif

/* As explicit_bzero() of glibc 2.25: the compiler cannot drop it or turn it into calloc(). */
static inline void tt_write_zeros(void *bytes, size_t size) {
    __asm__ __volatile__("" : "+r"(bytes) : : "memory");
    memset(bytes, 0, size);
    __asm__ __volatile__("" : : "r"(bytes) : "memory");
}

/* The start of struct perf_event_mmap_page, for the fields of Linux 5.9. Older kernels leave them zero. */
struct __attribute__((may_alias)) tt_perf_page_5_9 {
    uint64_t before_capabilities[5];
    uint64_t older_capabilities : 5, cap_user_time_short : 1;
    uint64_t before_cycles[4];
    uint64_t time_cycles, time_mask;
};

#endif
