#include "icache/code.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

/* For each CPU: eight bytes that do nothing, and the 16 that end the loop. Those count the first argument
 * down and go back to the start, `size` bytes before their own end, until it is 0. */
enum { ENDING = 16 };

#if defined(__x86_64__)
static const bool is_supported = true;

/* A long no-op, so that fetching is the limit rather than decoding. */
static const unsigned char filler[8] = {0x0f, 0x1f, 0x84};

static void write_ending(unsigned char *to, size_t size) {
    static const unsigned char ending[ENDING] = {
        0x66, 0x0f, 0x1f, 0x44, 0, 0, /* nop */
        0x48, 0xff, 0xcf,             /* dec %rdi */
        0x0f, 0x85, 0,    0,    0, 0, /* jnz start */
        0xc3,                         /* ret */
    };
    int32_t back = 1 - (int32_t)size;
    memcpy(to, ending, ENDING);
    memcpy(to + ENDING - 1 - sizeof back, &back, sizeof back);
}
#elif defined(__aarch64__)
static const bool is_supported = true;
static const uint32_t filler[2] = {0xd503201f, 0xd503201f};

static void write_ending(unsigned char *to, size_t size) {
    const uint32_t ending[] = {
        0xf1000400,                                           /* subs x0, x0, #1 */
        0x54000040,                                           /* b.eq to the ret */
        0x14000000 | ((2 - (uint32_t)size / 4) & 0x03ffffff), /* b start */
        0xd65f03c0,                                           /* ret */
    };
    memcpy(to, ending, ENDING);
}
#else
static const bool is_supported = false;
static const unsigned char filler[8];

static void write_ending(unsigned char *to, size_t size) {
    (void)to;
    (void)size;
}
#endif

static void write_filler(unsigned char *to, size_t size) {
    for (size_t at = 0; at < size; at += sizeof filler)
        memcpy(to + at, filler, sizeof filler);
}

static int protect(unsigned char *start, size_t size, int access) {
    if (mprotect(start, size, access))
        return tt_error(errno,
                        "cannot make the probe's code %s: %s; a security policy may forbid generated code",
                        access & PROT_EXEC ? "executable" : "writable", tt_error_text(errno));
    return 0;
}

static int make_executable(unsigned char *start, size_t size) {
    __builtin___clear_cache((char *)start, (char *)start + size);
    return protect(start, size, PROT_READ | PROT_EXEC);
}

int tt_icache_code_open(struct tt_icache_code *code, size_t room) {
    *code = (struct tt_icache_code){0};
    if (!is_supported)
        return tt_error(ENOTSUP, "icache can write code only for x86-64 and aarch64");
    void *bytes = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return tt_error(errno, "cannot map %zu KiB for the probe's code: %s", room >> 10,
                        tt_error_text(errno));
    *code = (struct tt_icache_code){.bytes = bytes, .room = room};
    write_filler(code->bytes, room);
    return make_executable(code->bytes, room);
}

static int rewrite_end(const struct tt_icache_code *code, bool as_ending) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE), at = code->size - ENDING;
    unsigned char *page = code->bytes + at - at % page_size;
    int status = protect(page, page_size, PROT_READ | PROT_WRITE);
    if (status)
        return status;
    (as_ending ? write_ending : write_filler)(code->bytes + at, as_ending ? code->size : ENDING);
    return make_executable(page, page_size);
}

int tt_icache_code_resize(struct tt_icache_code *code, size_t size) {
    int status = code->size ? rewrite_end(code, false) : 0;
    code->size = size;
    return status ? status : rewrite_end(code, true);
}

/* That check would look for a signature in the bytes before the code. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void tt_icache_code_run(const struct tt_icache_code *code, uint64_t laps) {
    ((void (*)(uint64_t))code->bytes)(laps ? laps : 1);
}

void tt_icache_code_close(struct tt_icache_code *code) {
    if (code->bytes)
        munmap(code->bytes, code->room);
}
