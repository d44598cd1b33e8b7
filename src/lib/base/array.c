#include "base/array.h"

#include <stdlib.h>

#include "base/error.h"

void *tt_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t count = *capacity + *capacity / 2 + 4, size;
    if (count < wanted)
        count = wanted;
    void *bigger = __builtin_mul_overflow(count, item_size, &size) ? NULL : realloc(items, size);
    if (!bigger) {
        (void)tt_error_no_memory();
        return items;
    }
    *capacity = count;
    return bigger;
}
