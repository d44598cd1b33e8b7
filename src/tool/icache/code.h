/* A loop of straight-line machine code whose length can be changed. Its pages are writable or executable,
 * never both. Calls return 0, or -errno with the message set. */
#ifndef TT_ICACHE_CODE_H
#define TT_ICACHE_CODE_H

#include <stddef.h>
#include <stdint.h>

/* An aarch64 branch reaches no further. */
enum { TT_ICACHE_BLOCK = 64, TT_ICACHE_MOST_BYTES = 128 << 20 };

struct tt_icache_code {
    unsigned char *bytes;
    size_t room, size;
};

/* Sizes are whole blocks. Close the code whether or not it opened. */
int tt_icache_code_open(struct tt_icache_code *code, size_t room);
int tt_icache_code_resize(struct tt_icache_code *code, size_t size);
void tt_icache_code_close(struct tt_icache_code *code);

/* Goes round at least once. */
void tt_icache_code_run(const struct tt_icache_code *code, uint64_t laps);

#endif
