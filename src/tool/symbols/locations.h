/* Names the locations (format/code.h) of one process, from the modules in its catalog. */
#ifndef TT_SYMBOLS_LOCATIONS_H
#define TT_SYMBOLS_LOCATIONS_H

#include "base/array.h"
#include "base/map.h"
#include "format/code.h"
#include "read/cause.h"

struct tt_located_module {
    struct tt_module_record record;
    char *path;
    bool has_failed; /* to be opened */
};

/* Set the first two if you like, and zero the rest. */
struct tt_locations {
    /* Is told why a module's locations get no names, once for each. */
    void (*complain)(void *context, const char *cause);
    void *context;

    TT_ARRAY(struct tt_located_module) modules;
    struct tt_map places; /* a module's number -> its place + 1 */
    struct tt_named_frame bare_frame;
    char bare_name[320];
};

/* Passes over any record but a MODULE. Returns 0 or -ENOMEM. */
int tt_locations_read(struct tt_locations *locations, const struct tt_record *record);

/* Whether the location's module has been read. */
bool tt_locations_know(const struct tt_locations *locations, uint64_t location);

/* As in binary.h, but where there is no binary or no symbol, these give "module+0xADDRESS". What they give is
 * valid until the next call of either, for any process. */
int tt_locations_name_code(struct tt_locations *locations, uint64_t location,
                           const struct tt_named_frame **frames);
const char *tt_locations_name_data(struct tt_locations *locations, uint64_t location);

void tt_locations_free(struct tt_locations *locations);

#endif
