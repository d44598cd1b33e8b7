/* Prints whether this process may open perf events. */
#include <stdio.h>

#include "support/perf_probe.h"

int main(void) {
    puts(is_perf_allowed() ? "allowed" : "refused");
    return 0;
}
