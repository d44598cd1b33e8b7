/* The probe's rows, as columns and as a curve. */
#ifndef TT_ICACHE_PRINT_H
#define TT_ICACHE_PRINT_H

#include <stddef.h>

/* All but `mpki` are for one block. What was not counted is NaN. */
struct tt_icache_row {
    size_t size;
    double cycles, references, mpki, ns;
};

/* On a terminal it adds bars, and marks the sizes of the caches of `cpu`. */
void tt_icache_print(const struct tt_icache_row *rows, size_t count, int cpu);

#endif
