/* The calls of timetrace/bench.h for lambdas and other callables. Include that header, not this. */
#ifndef TIMETRACE_DETAIL_BENCH_CXX_H
#define TIMETRACE_DETAIL_BENCH_CXX_H

extern "C++" {
#include <new>
#include <type_traits>
#include <utility>

/* The C functions that call a copy of a callable. */
template <class Callable> struct TimeTraceDetailStep {
    static void call(void *self) {
        (void)(*static_cast<Callable *>(self))();
    }
    template <class Result> static Result ask(void *self) {
        return static_cast<Result>((*static_cast<Callable *>(self))());
    }
    static void loop(void *self, uint64_t count) {
        (void)(*static_cast<Callable *>(self))(count);
    }
    static void body(void *self) {
        Callable &callable = *static_cast<Callable *>(self);
        keepResult(callable, std::is_void<decltype(callable())>());
    }
    static int setup(void *self) {
        Callable &callable = *static_cast<Callable *>(self);
        return statusOf(callable, std::is_void<decltype(callable())>());
    }
    static void destroy(void *self) {
        delete static_cast<Callable *>(self);
    }

    /* Gives the step that was set last a copy of the callable, in place of the implementation's data. */
    static int bind(TimeTraceBench *bench, TimeTraceDetailBenchStep step, Callable &callable) {
        return TimeTraceDetail_bindBenchStep_v1(bench, step, new (std::nothrow) Callable(std::move(callable)),
                                                destroy);
    }

  private:
    static void keepResult(Callable &callable, std::true_type) {
        callable();
    }
    static void keepResult(Callable &callable, std::false_type) {
        auto &&result = callable();
        keep(result, std::is_scalar<typename std::remove_reference<decltype(result)>::type>());
    }
    template <class Value> static void keep(Value &value, std::true_type) {
        TIMETRACE_KEEP_VALUE_(value);
    }
    template <class Value> static void keep(Value &value, std::false_type) {
        TIMETRACE_KEEP_VALUE_(__builtin_addressof(value));
    }
    static int statusOf(Callable &callable, std::true_type) {
        callable();
        return 0;
    }
    static int statusOf(Callable &callable, std::false_type) {
        return callable();
    }
};

/* A failure sticks, so the last call returns the first one's. The return types keep a C function or a null
 * pointer from matching. */
template <class Body> int TimeTraceBench_add(TimeTraceBench *bench, const char *name, Body body) {
    TimeTraceBench_add(bench, name, TimeTraceDetailStep<Body>::body, nullptr);
    return TimeTraceDetailStep<Body>::bind(bench, TIMETRACE_STEP_BODY_, body);
}

template <class Body> int TimeTraceBench_addLoop(TimeTraceBench *bench, const char *name, Body body) {
    TimeTraceBench_addLoop(bench, name, TimeTraceDetailStep<Body>::loop, nullptr);
    return TimeTraceDetailStep<Body>::bind(bench, TIMETRACE_STEP_BODY_, body);
}

template <class Body> int TimeTraceBench_addSelfTimed(TimeTraceBench *bench, const char *name, Body body) {
    TimeTraceBench_addSelfTimed(bench, name, TimeTraceDetailStep<Body>::template ask<uint64_t>, nullptr);
    return TimeTraceDetailStep<Body>::bind(bench, TIMETRACE_STEP_BODY_, body);
}

template <class Setup, class Teardown>
auto TimeTraceBench_onSetup(TimeTraceBench *bench, Setup setup, Teardown teardown)
    -> decltype((void)setup(), (void)teardown(), int()) {
    TimeTraceBench_onSetup(bench, TimeTraceDetailStep<Setup>::setup, TimeTraceDetailStep<Teardown>::call);
    TimeTraceDetailStep<Setup>::bind(bench, TIMETRACE_STEP_SETUP_, setup);
    return TimeTraceDetailStep<Teardown>::bind(bench, TIMETRACE_STEP_TEARDOWN_, teardown);
}

template <class Step>
auto TimeTraceBench_onAnalysis(TimeTraceBench *bench, Step step) -> decltype((void)step(), int()) {
    TimeTraceBench_onAnalysis(bench, TimeTraceDetailStep<Step>::call);
    return TimeTraceDetailStep<Step>::bind(bench, TIMETRACE_STEP_ANALYSIS_, step);
}

template <class Step>
auto TimeTraceBench_onPrepare(TimeTraceBench *bench, Step step) -> decltype((void)step(), int()) {
    TimeTraceBench_onPrepare(bench, TimeTraceDetailStep<Step>::call);
    return TimeTraceDetailStep<Step>::bind(bench, TIMETRACE_STEP_PREPARE_, step);
}

template <class Step>
auto TimeTraceBench_onClear(TimeTraceBench *bench, Step step) -> decltype((void)step(), int()) {
    TimeTraceBench_onClear(bench, TimeTraceDetailStep<Step>::call);
    return TimeTraceDetailStep<Step>::bind(bench, TIMETRACE_STEP_CLEAR_, step);
}

template <class Step>
auto TimeTraceBench_onVerify(TimeTraceBench *bench, Step step, double threshold)
    -> decltype((void)step(), int()) {
    TimeTraceBench_onVerify(bench, TimeTraceDetailStep<Step>::template ask<double>, threshold);
    return TimeTraceDetailStep<Step>::bind(bench, TIMETRACE_STEP_VERIFY_, step);
}
}

#endif
