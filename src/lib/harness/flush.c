#include "harness/flush.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cpu/topology.h"
#include "timetrace/bench.h"

enum { LINE = 64, LEVELS = 4, GUESSED_CACHES = 64 << 20 };

int tt_bench_flush_open(struct tt_bench_flush *flush) {
    int cpu = TimeTraceCpu_current();
    size_t caches = 0;
    for (int level = 1; level <= LEVELS; level++)
        caches += tt_cpu_cache_size("", cpu < 0 ? 0 : cpu, level, TT_CACHE_DATA);
    /* Twice as much, since no cache replaces strictly its oldest line. */
    size_t size = 2 * (caches ? caches : GUESSED_CACHES);
    flush->bytes = malloc(size);
    if (!flush->bytes)
        return tt_error(ENOMEM, "cannot get %zu MiB to flush the caches with", size >> 20);
    flush->size = size;
    /* Pages that were never written, or that are equal and get merged, would share their cache lines. */
    for (size_t at = 0; at + sizeof at <= size; at += LINE)
        memcpy(flush->bytes + at, &at, sizeof at);
    return 0;
}

/* Reading leaves no dirty line for the body to write back. */
void tt_bench_flush_caches(const struct tt_bench_flush *flush) {
    unsigned sum = 0;
    for (size_t at = 0; at < flush->size; at += LINE)
        sum += flush->bytes[at];
    TimeTraceBench_keep(sum);
}
