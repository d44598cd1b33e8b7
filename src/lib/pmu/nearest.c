#include "pmu/nearest.h"

#include <string.h>

#include "base/error.h"

/* A fuzzer would spend nearly all its time tracing these loops, and learn nothing. */
#if defined(__has_feature)
#if __has_feature(coverage_sanitizer)
#define UNTRACED __attribute__((no_sanitize("coverage")))
#endif
#endif
#ifndef UNTRACED
#define UNTRACED
#endif

/* Neither case nor the choice of punctuation counts as a difference. */
UNTRACED static char fold(char character) {
    if (character == '-' || character == '.' || character == ':')
        return '_';
    return character >= 'A' && character <= 'Z' ? character + 'a' - 'A' : character;
}

UNTRACED static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's distance, or `enough` once it cannot be less. `known` is shorter than a label. */
UNTRACED static size_t distance_between(const char *wanted, const char *known, size_t enough) {
    size_t length = strlen(known), wanted_length = strlen(wanted), row[TT_PMU_LABEL_SIZE];
    char folded[TT_PMU_LABEL_SIZE];
    for (size_t k = 0; k <= length; k++) {
        row[k] = k;
        folded[k] = fold(known[k]);
    }
    for (size_t w = 0; w < wanted_length; w++) {
        /* Distances never shrink along the diagonal that leads to the result. */
        if (length + w >= wanted_length && row[length + w - wanted_length] >= enough)
            return enough;
        size_t diagonal = row[0]++;
        char character = fold(wanted[w]);
        for (size_t k = 1; k <= length; k++) {
            size_t changed = diagonal + (character != folded[k - 1]);
            diagonal = row[k];
            row[k] = least(changed, least(row[k], row[k - 1]) + 1);
        }
    }
    return row[length];
}

UNTRACED size_t tt_pmu_nearest_distance(const char *wanted, const char *known, size_t enough) {
    return strlen(known) < TT_PMU_LABEL_SIZE ? least(distance_between(wanted, known, enough), enough)
                                             : enough;
}

UNTRACED void tt_pmu_nearest_offer(void *context, const char *name) {
    struct tt_pmu_nearest *nearest = context;
    size_t best = nearest->name[0] ? nearest->distance : SIZE_MAX;
    size_t distance = tt_pmu_nearest_distance(nearest->wanted, name, best);
    if (distance >= best)
        return;
    nearest->distance = distance;
    memcpy(nearest->name, name, strlen(name) + 1);
}

int tt_pmu_nearest_fail(const struct tt_pmu_nearest *nearest, const char *kind) {
    if (!nearest->name[0])
        return tt_error(EINVAL, "unknown %s \"%s\"", kind, nearest->wanted);
    bool is_close = nearest->distance * 2 <= strlen(nearest->wanted);
    return tt_error(EINVAL, "unknown %s \"%s\" (%s %s%s)", kind, nearest->wanted,
                    is_close ? "did you mean" : "the nearest known name is", nearest->name,
                    is_close ? "?" : "");
}
