/* A program that records in its own malloc, with the allocator's lock held. The recorder must never call it
 * from there, and must put up with being called back while it prints. */
#include "lib/runtime/audit.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZER_HAS_MALLOC
#endif
#endif

static unsigned calls;

#if !defined(SANITIZER_HAS_MALLOC) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread bool is_inside;
static _Alignas(16) char heap[256 << 20];
static size_t heap_used;

/* Never frees, so memory is always zero. The size is kept in front. */
static void *allocate(size_t size) {
    EXPECT(!is_inside);
    is_inside = true;
    pthread_mutex_lock(&lock);
    ITEM(0, calls);
    calls++;
    char *memory = heap + heap_used + 16;
    heap_used += 16 + (size + 15) / 16 * 16;
    EXPECT(heap_used < sizeof heap);
    memcpy(memory - sizeof size, &size, sizeof size);
    pthread_mutex_unlock(&lock);
    is_inside = false;
    return memory;
}

void *malloc(size_t size) {
    return allocate(size);
}

void *calloc(size_t count, size_t size) {
    return allocate(count * size);
}

void *realloc(void *old, size_t size) {
    size_t old_size = 0;
    if (old)
        memcpy(&old_size, (char *)old - sizeof size, sizeof size);
    return memcpy(allocate(size), old ? old : heap, old_size < size ? old_size : size);
}

/* The C library calls this for an exiting thread even after its destructors. */
void free(void *memory) {
    /* Old glibc's snprintf ends with free(NULL), which takes no allocator's lock. */
    if (memory || !is_inside)
        allocate(0);
}
#endif

static void *volatile sink;

static void *allocate_some(void *count) {
    for (uintptr_t i = 0; i < (uintptr_t)count; i++)
        sink = malloc(8);
    return NULL;
}

static void allocating(unsigned threads) {
    for (unsigned i = 0; i < threads; i++)
        run_thread(allocate_some, i % 2 ? 100 : 0);
    EXPECT_EQUAL(TimeTrace_print(), 0);
    pid_t child = fork();
    if (!child)
        _exit(!(sink = malloc(1)));
    EXPECT_EQUAL(wait_for(child), 0);
    TimeTrace_freeze();
    unsigned total = calls;
    struct audit audit = audit_self();
    EXPECT(total >= threads / 2 * 100);
    EXPECT_WHOLE(audit, 0, total);
    EXPECT_EQUAL(audit.losses, 0);
}

SCENARIOS(SCENARIO(allocating))
