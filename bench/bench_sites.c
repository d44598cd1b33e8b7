/* The cost of sites that are switched off, beside a bare clock read. */
#include "PerfUtils/timetrace_wrapper.h"
#include "base/array.h"
#include "support/loops.h"
#include "timetrace.h"

static const char *volatile pointer = "off, by a pointer";

TIMED_LOOP(no_ints, TimeTrace_record("off"))
TIMED_LOOP(four_ints, TimeTrace_record("off %u %u %u %u", i, i + 1, i + 2, i + 3))
TIMED_LOOP(string, TimeTrace_record("off %s", "sixteen letters."))
TIMED_LOOP(scope, TimeTrace_scope("off"))
TIMED_LOOP(request, TimeTrace_request(i, "off"))
TIMED_LOOP(begin_and_end, TimeTrace_begin("off"); TimeTrace_end())
TIMED_LOOP(by_pointer, TimeTrace_record(pointer))
TIMED_LOOP(inlined, TIMETRACE_WRITE_INLINE_("off"))
TIMED_LOOP(perfutils, timetrace_record("off"))
TIMED_LOOP(begin_and_end_request, TimeTrace_beginRequest(i, "off"); TimeTrace_endRequest(i))

int main(void) {
    static const struct {
        const char *name;
        double (*run)(void *context);
        int calls;
    } rows[] = {{"off: event, 0 ints", no_ints, 1},
                {"off: event, 4 ints", four_ints, 1},
                {"off: event, a string", string, 1},
                {"off: scope", scope, 1},
                {"off: request", request, 1},
                {"off: each of begin and end", begin_and_end, 2},
                {"off: TIMETRACE_INLINE", inlined, 1},
                {"off: PerfUtils' call", perfutils, 1},
                {"off: a format that is no literal", by_pointer, 1},
                {"off: each of beginRequest and endRequest", begin_and_end_request, 2}};
    struct contender contenders[1 + TT_COUNT(rows)] = {{.run = bare_clock}};
    for (size_t i = 0; i < TT_COUNT(rows); i++)
        contenders[1 + i].run = rows[i].run;
    if (TimeTrace_set("sites", "-off*"))
        return 1;
    TimeTrace_record("on");
    measure_interleaved(contenders, TT_COUNT(contenders), LOOP_ROUNDS);
    report_heading("Sites that are switched off");
    for (size_t i = 0; i < TT_COUNT(rows); i++)
        report_row(rows[i].name, contenders[1 + i].ratio / rows[i].calls, "x clock read", AT_MOST,
                   measure_clock_target(0.25), "%.2f ns", contenders[1 + i].cost / rows[i].calls);
    return 0;
}
