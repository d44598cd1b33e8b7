#include "runtime/counted.h"

struct tt_written tt_counted_record(intptr_t place, uint64_t gate, uint32_t tag, const uint32_t *packed) {
    return tt_counted_write(place, gate, tag, packed);
}
