/* One process's live file, seen from outside. */
#ifndef TT_LAUNCH_LIVE_H
#define TT_LAUNCH_LIVE_H

#include "launch/function_names.h"
#include "launch/result.h"
#include "launch/sifter.h"
#include "launch/wait_names.h"
#include "live/drain.h"
#include "live/mapping.h"

struct tt_live {
    struct tt_block_sink sink;
    struct tt_result *result;
    struct tt_mapping mapping;
    struct tt_drain drain;
    struct tt_sifter sifter; /* used if the result is bounded */
    struct tt_function_names function_names;
    uint64_t id;
    uint32_t pid;
    bool has_fallback_clock, has_events;
    bool is_companion; /* it holds the process's waits */
    struct tt_wait_names wait_names;
    /* Of each thread's main ring: how many blocks it has finished, and how many of them all were copied. */
    TT_ARRAY(uint64_t) finished;
    uint64_t finished_blocks, copied_blocks;
    char name[];
};

/* Returns 0; -EAGAIN if the file is not ready, or is no live file; or another -errno. Sets no message. */
int tt_live_open(struct tt_live **live, int folder, const char *name, struct tt_result *result);

enum tt_live_state { TT_LIVE_IN_USE, TT_LIVE_ENDED, TT_LIVE_UNKNOWN };
enum tt_live_state tt_live_check(struct tt_live *live, int folder);

/* Copies finished blocks. Returns 1 if more are waiting, else 0 or -ENOMEM. */
int tt_live_stream(struct tt_live *live, uint64_t now_ns);

/* Copies all that has not been copied. */
void tt_live_finish(struct tt_live *live);

/* After that: how many blocks were overwritten first. */
uint64_t tt_live_missed_blocks(const struct tt_live *live);

void tt_live_close(struct tt_live *live);

#endif
