// The C++ classes. It prints a line for each thing that test_objects.py checks.
#include <cmath>
#include <cstring>
#include <dirent.h>
#include <sched.h>
#include <timetrace/counters.h>

#include "../../pmu/pages.h"

static int open_descriptors() {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    return folder && closedir(folder) == 0 ? count : -1;
}

static void use_scopes(TimeTraceCounterSet &counters) {
    std::string calls;
    counters.reset();
    {
        TimeTraceCounterScope scope(counters,
                                    [&] { calls += counters.get("Regions") == 1 ? "early " : "late "; });
        fault_pages(300);
        scope.stop();
        fault_pages(3000);
        scope.stop();
    }
    printf("stopped %.0f\n", counters.get("page-faults"));
    {
        TimeTraceCounterScope outer(counters, [&] { calls += "outer "; });
        TimeTraceCounterScope inner(counters, [&] { calls += "inner "; });
        outer.stop();
        TimeTraceCounterScope third(counters);
        TimeTraceCounterScope fourth(counters, [&] { calls += "fourth"; });
        inner.stop();
        calls += "then ";
        fault_pages(500);
    }
    printf("later %.0f\ncalls %s\n", counters.get("page-faults", TIMETRACE_COUNTERS_LAST), calls.c_str());
}

static int allowed_cpus() {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) ? -1 : CPU_COUNT(&cpus);
}

static int cpus_lost_to_scopes_out_of_order() {
    int before = allowed_cpus();
    {
        TimeTraceCounterSet faults("page-faults"), time("task-clock");
        TimeTraceCounterScope first(faults), second(time);
        first.stop();
    }
    return before - allowed_cpus();
}

int main() {
    printf("pinned %d\n", cpus_lost_to_scopes_out_of_order());
    int descriptors = open_descriptors();
    {
        TimeTraceCounterSet first(std::string("page-faults"));
        TimeTraceCounterSet counters(std::move(first));
        counters.start();
        fault_pages(200);
        counters.stop();
        printf("region %.0f\n", counters.get(std::string("page-faults")));
        printf("unknown %d\n",
               std::isnan(counters.get("page-fault")) && strstr(TimeTrace_errorMessage(), "did you mean"));
        counters.report();
        use_scopes(counters);
    }
    TimeTraceCounterSet bad("cyles");
    printf("bad %d\nleaked %d\n", !bad && bad.start() < 0, open_descriptors() - descriptors);
}
