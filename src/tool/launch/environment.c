#include "launch/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/warn.h"
#include "launch/result.h"
#include "runtime/settings.h"

#define MIB (UINT64_C(1) << 20)
#define DEFAULT_RING (MIB / 4)
#define DEFAULT_MEMORY (256 * MIB)
#define MOST_MEMORY (65536 * MIB)
/* A quarter of a second of five million events a second, with four integers each. */
#define STREAM_RING (32 * MIB)

/* How many full rings the cap on memory should allow. Only the pages that are written cost anything. */
enum { RINGS_WANTED = 64 };

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static int set_text(enum tt_setting setting, const char *text) {
    return setenv(tt_setting_variable(setting), text, 1) ? tt_error_no_memory() : 0;
}

static int set_size(enum tt_setting setting, uint64_t bytes) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64 "K", (bytes + 1023) / 1024);
    return set_text(setting, text);
}

/* Gives 0 for a bad value, which each process will name. */
static uint64_t inherited_size(enum tt_setting setting) {
    const char *text = getenv(tt_setting_variable(setting));
    union tt_setting_value value;
    return text && !tt_setting_parse(setting, text, &value) ? value.number : 0;
}

static int set_live(const char *folder) {
    char pattern[2 * PATH_MAX + 2], *to = pattern;
    for (; *folder; *to++ = *folder++)
        if (*folder == '%')
            *to++ = '%';
    memcpy(to, "/", 2);
    return set_text(TT_SETTING_LIVE, pattern);
}

/* The command may change its folder before it reads a file of counters. */
static int set_counters(const char *list) {
    char path[PATH_MAX + 1] = "@";
    bool is_file = *list == '@' && realpath(list + 1, path + 1);
    return set_text(TT_SETTING_COUNTERS, is_file ? path : list);
}

/* A variable would override the program's own TimeTrace_set(), so none is set without need. */
static int set_sizes(const struct tt_launch_options *options, uint64_t free_bytes, uint64_t *ring_bytes) {
    uint64_t ring = options->ring_bytes ? options->ring_bytes : inherited_size(TT_SETTING_RING);
    uint64_t memory = inherited_size(TT_SETTING_MEMORY);
    if (!ring && options->streams) {
        ring = smaller(STREAM_RING, smaller(free_bytes / 8, memory ? memory / 4 : UINT64_MAX));
        ring = ring < 2 * TT_BLOCK_SIZE ? 2 * TT_BLOCK_SIZE : ring;
    }
    *ring_bytes = ring ? ring : DEFAULT_RING;
    if (!ring)
        return 0;
    if (ring > free_bytes)
        tt_warn("a ring of %s will not fit: the live files have room for %s; name a larger tmpfs in "
                "TIMETRACE_LIVE",
                tt_size_text(ring).text, tt_size_text(free_bytes).text);
    /* The pool holds back a sixteenth for threads that start later. */
    uint64_t least = smaller(ring + ring / 8, MOST_MEMORY);
    uint64_t wanted = smaller(smaller(RINGS_WANTED * ring, free_bytes / 2), MOST_MEMORY);
    wanted = wanted < least ? least : wanted;
    int status = set_size(TT_SETTING_RING, ring);
    if (!status && memory && memory < least) {
        tt_warn("raising TIMETRACE_MEMORY to %s, to allow a ring of %s", tt_size_text(least).text,
                tt_size_text(ring).text);
        return set_size(TT_SETTING_MEMORY, least);
    }
    return !status && !memory && wanted > DEFAULT_MEMORY ? set_size(TT_SETTING_MEMORY, wanted) : status;
}

int tt_environment_set(const struct tt_launch_options *options, const struct tt_folder *folder,
                       uint64_t *ring_bytes) {
    int status = set_live(folder->path);
    if (!status && options->counters)
        status = set_counters(options->counters);
    return status ? status : set_sizes(options, folder->free_bytes, ring_bytes);
}
