/* The C++ classes of timetrace/counters.h. Include that header, not this. */
#ifndef TIMETRACE_DETAIL_COUNTERS_CXX_H
#define TIMETRACE_DETAIL_COUNTERS_CXX_H

extern "C++" {
#include <functional>
#include <string>
#include <utility>

/** Owns a set of counters, and converts to one for the C calls. Its methods return what those do. */
class TimeTraceCounterSet {
  public:
    /** For a list that cannot be understood, it says why on stderr, and converts to NULL. */
    explicit TimeTraceCounterSet(const char *list = nullptr) : set_(nullptr) {
        if (TimeTraceCounters_open(&set_, list) != 0)
            fprintf(stderr, "timetrace: %s\n", TimeTrace_errorMessage());
    }
    explicit TimeTraceCounterSet(const std::string &list) : TimeTraceCounterSet(list.c_str()) {}
    TimeTraceCounterSet(TimeTraceCounterSet &&other) noexcept : set_(other.set_) {
        other.set_ = nullptr;
    }
    TimeTraceCounterSet &operator=(TimeTraceCounterSet &&other) noexcept {
        std::swap(set_, other.set_);
        return *this;
    }
    ~TimeTraceCounterSet() {
        TimeTraceCounters_close(set_);
    }

    operator TimeTraceCounters *() const {
        return set_;
    }

    int countAllThreads() {
        return TimeTraceCounters_countAllThreads(set_);
    }
    /* Inline even without optimisation, or a call of ours would be in every count. */
    __attribute__((always_inline)) int start() {
        return TimeTraceCounters_start(set_);
    }
    __attribute__((always_inline)) int stop() {
        return TimeTraceCounters_stop(set_);
    }
    int reset() {
        return TimeTraceCounters_reset(set_);
    }
    int addOperations(uint64_t operations) {
        return TimeTraceCounters_addOperations(set_, operations);
    }
    int report(FILE *stream = stdout, int options = 0) const {
        return TimeTraceCounters_report(set_, stream, options);
    }

    /** Any line of the report; or NaN, with the cause in TimeTrace_errorMessage(). */
    double get(const char *label, int options = 0) const {
        double value = __builtin_nan("");
        TimeTraceCounters_figure(set_, label, options, &value);
        return value;
    }
    double get(const std::string &label, int options = 0) const {
        return get(label.c_str(), options);
    }

  private:
    TimeTraceCounters *set_;
};

/** TimeTraceCounters_scope() with a callback that may capture, and must not throw. End it on its own thread.
 */
class TimeTraceCounterScope {
  public:
    explicit TimeTraceCounterScope(TimeTraceCounters *counters, std::function<void()> callback = nullptr)
        : callback_(std::move(callback)),
          scope_(TimeTraceDetail_beginCounterScope_v1(counters, callback_ ? call : nullptr, this)) {}
    TimeTraceCounterScope(const TimeTraceCounterScope &) = delete;
    TimeTraceCounterScope &operator=(const TimeTraceCounterScope &) = delete;
    ~TimeTraceCounterScope() {
        stop();
    }

    /** Ends it now, with any scopes and regions inside it. Stopping again does nothing. */
    void stop() {
        TimeTraceDetailCounterScope ending = scope_;
        scope_.tally = nullptr;
        TimeTraceDetail_endCounterScope_v1(&ending);
    }

  private:
    static void call(TimeTraceCounters *, void *self) {
        static_cast<TimeTraceCounterScope *>(self)->callback_();
    }

    std::function<void()> callback_;
    TimeTraceDetailCounterScope scope_;
};
}

#endif
