#include "launch/size.h"

#include <stdio.h>

struct tt_size_text tt_size_text(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    struct tt_size_text size;
    double value = (double)bytes / 1024;
    int unit = 0;
    for (; value >= 1024 && unit < 3; unit++)
        value /= 1024;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit && value < 10, value, units[unit]);
    return size;
}
