/* What the crossings between two clocks say of them.
 *
 * A link is seen from its second clock: x is a time on that clock, since its first event, and y is what must
 * be added to it to give the first clock's time. A request that arrives there sets a floor, and one that
 * leaves a ceiling. */
#ifndef TT_ALIGN_LINKS_H
#define TT_ALIGN_LINKS_H

#include "align/crossings.h"
#include "align/hull.h"
#include "base/map.h"

struct tt_link {
    uint32_t clocks[2];
    /* Hulls. The second has the certain crossings too, and only those if the likely ones proved wrong. */
    struct tt_corridor certain, likely;
    struct tt_corridor guesses[TT_MOST_GUESSES]; /* while they are gathered; the best becomes `likely` */
    size_t crossings;                            /* the certain ones */
    size_t outliers;                             /* of those: left out, so that the rest agree */
    bool contradicts;                            /* they do not agree even so, and the hulls are empty */
};

struct tt_links {
    struct tt_crossing_sink sink;
    const struct tt_marks *marks;
    TT_ARRAY(struct tt_link) all;
    struct tt_map places; /* two clocks -> place + 1 */
};

/* Returns 0 or -ENOMEM. Free it either way. */
int tt_links_find(struct tt_links *links, const struct tt_marks *marks);
void tt_links_free(struct tt_links *links);

#endif
