// Scopes in C++, one of them left by an exception, whose totals go into the trace.
#include <initializer_list>
#include <timetrace.h>
#include <timetrace/counters.h>

#include "../../pmu/pages.h"

static void fault_and_throw(TimeTraceCounters *counters) {
    TimeTraceCounters_scope(counters, TimeTraceCounters_trace, nullptr);
    fault_pages(30);
    throw 0;
}

int main() {
    TimeTrace_printAtExit();
    fault_pages(1);
    // The second set's label is likely to lie where the first's did.
    for (const char *list : {"100% first,S:2;PAPI_BTAC_M", "100% other,S:2;PAPI_BTAC_M"}) {
        TimeTraceCounters *counters;
        if (TimeTraceCounters_open(&counters, list) != 0)
            return 1;
        try {
            fault_and_throw(counters);
        } catch (int) {
            TimeTraceCounters_reset(counters);
        }
        for (int i = 0; i < 2; i++) {
            TimeTraceCounters_scope(
                counters, [](TimeTraceCounters *set, void *) { TimeTraceCounters_trace(set, nullptr); },
                nullptr);
            fault_pages(20);
        }
        TimeTraceCounters_close(counters);
    }
}
