// Benchmarks that could mislead, written with lambdas: `misleading NAME [OPTION]...`.
#include <cstdio>
#include <memory>
#include <string>
#include <sys/mman.h>
#include <timetrace/bench.h>
#include <unistd.h>

namespace {

int answer;

// "idle" never writes the answer, and is added between two that do.
void add_three(TimeTraceBench *bench) {
    TimeTraceBench_onVerify(
        bench, [] { return answer - 42; }, 0);
    TimeTraceBench_add(bench, "good", [] { answer = 42; });
    TimeTraceBench_add(bench, "idle", [] {});
    TimeTraceBench_add(bench, "also good", [] { answer = 42; });
}

double error_of_answer(void *) {
    return answer - 42;
}

void add_in_two_runs(TimeTraceBench *bench) {
    TimeTraceBench_onVerify(bench, error_of_answer, 0);
    TimeTraceBench_add(bench, "good", [] { answer = 42; });
    TimeTraceBench_run(bench, "first");
    TimeTraceBench_onVerify(bench, error_of_answer, 0);
    TimeTraceBench_add(bench, "idle", [] {});
}

// It reports a different time at each call, so that no number of trials is precise.
void add_erratic(TimeTraceBench *bench) {
    uint64_t seed = 1;
    TimeTraceBench_addSelfTimed(bench, "erratic", [seed]() mutable {
        seed = seed * 6364136223846793005u + 1;
        return seed >> 58 ? 1000 : 1000000;
    });
}

void add_bursts(TimeTraceBench *bench) {
    int calls = 0;
    TimeTraceBench_addSelfTimed(bench, "even", [] { return TimeTraceClock_fromNanoseconds(2000000); });
    TimeTraceBench_addSelfTimed(bench, "bursty", [calls]() mutable {
        return TimeTraceClock_fromNanoseconds(++calls % 5 ? 1000000 : 11000000);
    });
}

void add_bursts_of_faults(TimeTraceBench *bench) {
    int calls = 0;
    TimeTraceBench_add(bench, "faults", [calls]() mutable {
        size_t page = static_cast<size_t>(getpagesize());
        for (int i = ++calls % 5 ? 0 : 1000; i > 0; i--) {
            void *fresh = mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            *static_cast<volatile char *>(fresh) = 1;
            munmap(fresh, page);
        }
    });
}

struct Logged {
    std::shared_ptr<std::string> log;
    const char *word;
    void operator()() const {
        *log += word;
    }
};

// Every step in order, each with captures of its own, and the copies destroyed at the end.
int run_every_step(TimeTraceBench *bench) {
    auto log = std::make_shared<std::string>();
    TimeTraceBench_onSetup(bench, Logged{log, "setup "}, Logged{log, "teardown "});
    TimeTraceBench_onAnalysis(bench, Logged{log, "analysis "});
    TimeTraceBench_onClear(bench, Logged{log, "clear "});
    TimeTraceBench_onPrepare(bench, Logged{log, "prepare "});
    TimeTraceBench_onVerify(
        bench, [log] { return log->substr(log->size() - 5) != "body "; }, 0);
    TimeTraceBench_add(bench, "call", [log] { return *log += "body "; });
    TimeTraceBench_onAnalysis(bench, nullptr);
    TimeTraceBench_addLoop(bench, "loop", [log](uint64_t count) { *log += count == 1 ? "body " : "batch "; });
    int status = TimeTraceBench_finish(bench);
    fprintf(stderr, "%s%ld\n", log->c_str(), log.use_count());
    return status;
}

} // namespace

int main(int argc, char **argv) {
    TimeTraceBench *bench;
    TimeTraceBench_create(&bench, argc - 1, argv + 1);
    std::string name = argc > 1 ? argv[1] : "";
    if (name == "steps")
        return run_every_step(bench);
    if (name == "cleared")
        TimeTraceBench_onClear(bench, [] { answer = 0; });
    if (name == "not cleared")
        TimeTraceBench_onClear(bench, [] {});
    if (name == "prepared")
        TimeTraceBench_onPrepare(bench, [] {});
    if (name == "bursts")
        add_bursts(bench);
    else if (name == "faults")
        add_bursts_of_faults(bench);
    else if (name == "two runs")
        add_in_two_runs(bench);
    else if (name == "erratic")
        add_erratic(bench);
    else if (name == "sleep")
        TimeTraceBench_add(bench, "sleep", [] { usleep(2000); });
    else
        add_three(bench);
    return TimeTraceBench_finish(bench);
}
