/* Memory without malloc. Safe in a signal handler. */
#ifndef TT_BASE_PAGES_H
#define TT_BASE_PAGES_H

#include <stddef.h>
#include <sys/mman.h>

/* Zeroed pages that cost nothing until touched, or NULL. Release with munmap(). */
static inline void *tt_map_pages(size_t size) {
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

#endif
