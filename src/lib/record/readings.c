#include "record/readings.h"

#include <stdlib.h>

#include "base/shield.h"
#include "clock/clock.h"
#include "record/catalog.h"

enum { DRIFT_NS = 100000, MOST_JUMPS = 1000 };

/* Anchors on both sides of a suspend let a reader work out what the counter did. Every thread finds the jump,
 * and the first adds them. */
static void anchor_jump(struct tt_pool *pool, const struct tt_readings *readings) {
    int64_t offset = tt_anchor_offset(readings->latest);
    int64_t known = __atomic_exchange_n(&pool->offset_after_jump, offset, __ATOMIC_RELAXED);
    if (llabs(offset - known) <= TT_LEAST_STEP_NS ||
        __atomic_load_n(&pool->jumps, __ATOMIC_RELAXED) >= MOST_JUMPS)
        return;
    __atomic_fetch_add(&pool->jumps, 1, __ATOMIC_RELAXED);
    tt_catalog_add(pool, TT_RECORD_ANCHOR, &readings->before_jump, sizeof readings->before_jump);
    tt_catalog_add(pool, TT_RECORD_ANCHOR, &readings->latest, sizeof readings->latest);
}

bool tt_readings_take(struct tt_readings *readings, struct tt_pool *pool) {
    TT_SHIELD_FLOATS();
    struct tt_anchor previous = readings->latest, now = tt_clock_glance();
    readings->latest = now;
    if (!previous.raw_ns) {
        tt_pool_flag(pool, TT_PROCESS_HAS_CLOCKS);
        return true;
    }
    double drift_ns = (double)(tt_anchor_offset(now) - tt_anchor_offset(previous));
    if (tt_is_step(drift_ns, (double)(now.raw_ns - previous.raw_ns)) ||
        (int64_t)(now.ticks - previous.ticks) < 0) {
        readings->before_jump = previous;
        readings->has_jumped = true;
        anchor_jump(pool, readings);
    }
    return readings->has_jumped || llabs(tt_anchor_offset(now) - readings->written_offset) > DRIFT_NS;
}
