/* The kernel's records of samples and of the code that they fall in, as the intake passes them on: in order
 * of time, back to back, each a multiple of eight bytes. See perf_event_open(2). */
#ifndef TT_SAMPLE_RECORDS_H
#define TT_SAMPLE_RECORDS_H

#include <linux/perf_event.h>

#include "base/array.h"
#include "symbols/unwind.h"

typedef TT_ARRAY(char) tt_perf_records;

enum { TT_STACK_COPY = 16 << 10 };

/* The kernel's numbers of the registers that unwinding needs, and DWARF's for each in turn. */
#if defined(__x86_64__)
#define TT_PERF_REGISTERS UINT64_C(0xff01ff)
static inline int tt_dwarf_register(int place) {
    return (const uint8_t[]){0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15}[place];
}
#else
#define TT_PERF_REGISTERS ((UINT64_C(1) << TT_REGISTERS) - 1)
static inline int tt_dwarf_register(int place) {
    return place;
}
#endif

/* The intake cuts it after the part of the stack that the kernel filled. */
struct tt_perf_sample {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t time_ns, abi;
    uint64_t registers[TT_REGISTERS];
    uint64_t stack_size;
    char stack[];
};

/* Linux 5.12 gives a file's build id where it has one. Older headers lack these. */
enum { TT_PERF_MISC_BUILD_ID = 1 << 14 };

struct tt_file_identity {
    uint8_t build_id_size, unused[3];
    uint8_t build_id[20];
    uint64_t inode; /* if there is no build id */
};

struct tt_perf_mapping {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size, offset;
    uint8_t identity[24]; /* the start of a tt_file_identity; or a device, an inode and its generation */
    uint32_t protection, flags;
    char path[];
};

struct tt_perf_name {
    struct perf_event_header header;
    uint32_t pid, tid;
    char name[];
};

/* Of a fork or an exit. */
struct tt_perf_task {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
};

/* The intake's own, with only a header: records other than samples may be missing before it. */
enum { TT_PERF_RECORD_DOUBT = 1 << 16 };

static inline uint64_t tt_perf_record_time(const struct perf_event_header *header) {
    return ((const uint64_t *)header)[header->size / 8 - 1];
}

#endif
