/* timetrace icache: the cost of fetching code, as its footprint grows. */
#include <inttypes.h>

#include "base/parse.h"
#include "cli/command.h"
#include "icache/code.h"
#include "icache/probe.h"
#include "timetrace/cpu.h"

enum { KIB = 1024 };
#define MOST_BLOCKS (UINT64_C(1) << 40)

static struct { const char *affinity, *from, *to, *step, *blocks; } given;

static const struct tt_option options[] = {
    {"affinity", 'a', "N", "run on this CPU", &given.affinity, 0},
    {"from", 0, "SIZE", "the first footprint (1K)", &given.from, 0},
    {"to", 0, "SIZE", "the last footprint (128K; at most 128M)", &given.to, 0},
    {"step", 0, "SIZE", "between footprints (1K up to 128K, then 8 steps to a doubling)", &given.step, 0},
    {"blocks", 0, "N", "how many blocks to run for each footprint (8388608)", &given.blocks, 0},
    {0},
};

static int read_size(const char *option, const char *text, uint64_t *size) {
    uint64_t bare;
    if (text && (tt_parse_u64(text, &bare) || !tt_parse_size(text, size) || !*size || *size % KIB ||
                 *size > TT_ICACHE_MOST_BYTES))
        return tt_command_misused("bad --%s \"%s\": give whole KiB from 1K to 128M, with the unit", option,
                                  text);
    return TT_EXIT_OK;
}

static int read_options(struct tt_icache_range *range) {
    uint64_t cpu;
    if (read_size("from", given.from, &range->from) || read_size("to", given.to, &range->to) ||
        read_size("step", given.step, &range->step))
        return TT_EXIT_ERROR;
    if (range->from > range->to)
        return tt_command_misused("--from is past --to, which is %" PRIu64 "K", range->to / KIB);
    if (given.blocks &&
        (!tt_parse_u64(given.blocks, &range->blocks) || !range->blocks || range->blocks > MOST_BLOCKS))
        return tt_command_misused("bad --blocks \"%s\": give a number from 1 to 2^40", given.blocks);
    if (given.affinity && (!tt_parse_u64(given.affinity, &cpu) || cpu > INT32_MAX))
        return tt_command_misused("bad --affinity \"%s\": give the number of a CPU", given.affinity);
    return given.affinity && TimeTraceCpu_pin((int)cpu) ? tt_command_fail() : TT_EXIT_OK;
}

static int run(int count, char **operands) {
    struct tt_icache_range range = {.from = KIB, .to = 128 * KIB, .blocks = 1 << 23};
    if (count)
        return tt_command_misused("unexpected \"%s\"", operands[0]);
    if (read_options(&range))
        return TT_EXIT_ERROR;
    return tt_icache_probe(&range) ? tt_command_fail() : TT_EXIT_OK;
}

const struct tt_command tt_icache_command = {
    .name = "icache",
    .summary = "Measure the cost of fetching code as its footprint grows",
    .usage = "[-a N] [--from SIZE] [--to SIZE] [--step SIZE] [--blocks N]",
    .details =
        "Loops over straight-line code in blocks of 64 bytes. For each footprint it gives the cycles,\n"
        "L1i references and nanoseconds of a block, and L1i misses per thousand instructions.",
    .example = "timetrace icache -a 0 --to 4M",
    .options = options,
    .run = run,
};
