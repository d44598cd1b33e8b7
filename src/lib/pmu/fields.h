/* Splits the text of a counter list into lines of fields, leaving out comments, quotes and empty fields. */
#ifndef TT_PMU_FIELDS_H
#define TT_PMU_FIELDS_H

#include "base/array.h"

/* A zeroed one is empty. */
struct tt_pmu_fields {
    TT_ARRAY(char *) texts;
    int line; /* from 1 */
};

struct tt_pmu_scanner {
    const char *at;
    int lines_passed;
    bool splits_at_spaces;
};

/* Reads the next line that has fields. Returns how many, 0 at the end, or -errno with the message set. */
int tt_pmu_fields_scan(struct tt_pmu_scanner *scanner, struct tt_pmu_fields *fields);
void tt_pmu_fields_free(struct tt_pmu_fields *fields);

/* A file's bytes as terminated UTF-8 with \n line ends, no byte order mark, and plain spaces and quotes.
 * Returns NULL, with the message set, if they are not text. Release with free(). */
char *tt_pmu_fields_decode(const char *bytes, size_t size);

#endif
