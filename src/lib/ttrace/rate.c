#include "ttrace/rate.h"

#include <stdlib.h>

enum { MOST_STRETCHES = 256, SHORTEST_NS = 500000 };

struct stretch {
    double ticks, ns;
};

static int compare_anchors(const void *left, const void *right) {
    uint64_t a = ((const struct tt_anchor *)left)->raw_ns, b = ((const struct tt_anchor *)right)->raw_ns;
    return (a > b) - (a < b);
}

/* Allows each anchor a few microseconds of error, which an emulator or a preemption can give it. */
static bool agree(struct stretch a, struct stretch b) {
    double tolerance = 1e-4 + 8000 / a.ns + 8000 / b.ns;
    return a.ticks > 0 && __builtin_fabs(b.ticks / b.ns / (a.ticks / a.ns) - 1) <= tolerance;
}

static size_t divide(const struct tt_anchor *anchors, size_t count,
                     struct stretch stretches[MOST_STRETCHES]) {
    size_t used = 0;
    for (size_t from = 0, to = 1; to < count; to++) {
        struct stretch next = {(double)(int64_t)(anchors[to].ticks - anchors[from].ticks),
                               (double)(anchors[to].raw_ns - anchors[from].raw_ns)};
        if (next.ns < SHORTEST_NS && to + 1 < count)
            continue;
        from = to;
        if (used && (next.ns < SHORTEST_NS || used == MOST_STRETCHES))
            stretches[used - 1] =
                (struct stretch){stretches[used - 1].ticks + next.ticks, stretches[used - 1].ns + next.ns};
        else if (next.ns > 0)
            stretches[used++] = next;
    }
    return used;
}

/* The kernel's raw clock is the counter scaled, so one rate holds throughout. The stretches that most others
 * agree with give it. */
struct tt_rate tt_rate_from_anchors(struct tt_anchor *anchors, size_t count) {
    struct tt_rate rate = {0};
    struct stretch stretches[MOST_STRETCHES], total = {0};
    if (count < 2)
        return rate;
    qsort(anchors, count, sizeof *anchors, compare_anchors);
    size_t used = divide(anchors, count, stretches), best = 0, most_votes = 0;
    for (size_t i = 0; i < used; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < used; j++)
            votes += agree(stretches[i], stretches[j]);
        if (votes > most_votes) {
            most_votes = votes;
            best = i;
        }
    }
    for (size_t i = 0; i < used; i++) {
        if (agree(stretches[best], stretches[i]))
            total = (struct stretch){total.ticks + stretches[i].ticks, total.ns + stretches[i].ns};
        else
            rate.has_jumped = true;
    }
    if (total.ns > 0 && total.ns < 0x1p63) {
        rate.ticks_per_second = total.ticks / total.ns * 1e9;
        rate.measured_ns = (uint64_t)total.ns;
    }
    return rate;
}
