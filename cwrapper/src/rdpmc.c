#include "PerfUtils/perfutils_detail.h"
#include "pmu/arch.h"

uint64_t tt_perfutils_read_pmc(int index) {
#ifdef __aarch64__
    /* The read jumps into a table of this many registers. */
    if (index < 0 || index > 32) {
        tt_perfutils_warn("cannot read counter %d: this CPU numbers them from 0 to 32", index);
        return 0;
    }
#endif
    return tt_pmu_read_register((uint32_t)index + 1);
}
