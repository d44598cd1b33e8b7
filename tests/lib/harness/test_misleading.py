"""Benchmarks that could mislead, and the C++ calls."""
import json
import os
import re
import subprocess
import sys
import unittest

import harness

FEW = ["--trials=3", "--warmup=0", "--batch=1"]

# A call of NAME_may_differ survives only if the compiler cannot reuse work from before the variable was kept.
KEPT = r"""
#include <stdbool.h>
#include <timetrace/bench.h>
struct pair { long a, b; };
enum { CONSTANT = 3 };
#define TWICE(name, type, work) void name(type input); void name##_may_differ(void); void name(type input) { \
    type kept = input; \
    long first = (long)(work); \
    TimeTraceBench_keep(kept); \
    if ((long)(work) != first) name##_may_differ(); }
TWICE(of_integer, unsigned long, 1234567 / kept)
TWICE(of_real, double, 1234567 / kept)
TWICE(of_pointer, char *, 1234567 / (unsigned long)kept)
TWICE(of_structure, struct pair, kept.a / kept.b)

struct flags { unsigned low : 3; };
int anything(const int fixed, volatile int shared, struct flags flags, long double wide, int (*call)(void));
int anything(const int fixed, volatile int shared, struct flags flags, long double wide, int (*call)(void)) {
    char array[2] = "";
    int evaluated = 0;
    bool flag = fixed > 1;
    float single = 2;
    TimeTraceBench_keep(flag); TimeTraceBench_keep(single);
    TimeTraceBench_keep(fixed); TimeTraceBench_keep(shared); TimeTraceBench_keep(flags.low + 0);
    TimeTraceBench_keep(wide);
    TimeTraceBench_keep(call); TimeTraceBench_keep(call()); TimeTraceBench_keep(&array[0]);
    TimeTraceBench_keep(CONSTANT);
    TimeTraceBench_keep(7); TimeTraceBench_keep(1.5); TimeTraceBench_keep('c'); TimeTraceBench_keep(sizeof fixed);
    if (fixed) TimeTraceBench_keep(evaluated++); else TimeTraceBench_keep(-evaluated);
    return evaluated;
}
"""


class Misleading(harness.Case):
    def scenario(self, *words, **options):
        return self.execute(harness.built("tests/lib/harness/programs/misleading") + list(words), **options)

    def rows(self, *words, **options):
        result = self.scenario(*words, "--format=csv", **options)
        return {row["name"]: row for row in harness.csv_rows(result.stdout)}, result.stderr

    def test_bursts_count_in_full_in_every_format(self):
        words = ["bursts", "--trials=100", "--warmup=0", "--batch=1"]
        self.assertRegex(self.scenario(*words).stdout, r"bursty +3.00 ms +1.00 ms .* 1.500 .* slower, skewed\n")
        row = self.rows(*words)[0]["bursty"]
        self.assertEqual((row["verdict"], row["skewed"], round(float(row["mean_ns"]), -3)), ("slower", "1", 3e6))
        median = json.loads(self.scenario(*words, "--format=json").stdout)["benchmarks"][-3]
        self.assertEqual((median["verdict"], median["skewed"]), ("slower", True))

    def test_what_cannot_be_told_says_why(self):
        text = self.scenario("bursts", "--trials=10", "--warmup=0", "--batch=1").stdout
        self.assertIn("cannot tell (bursts)", text)
        self.assertIn("\nbursts: too few", text)
        self.assertEqual(self.rows("bursts", "--trials=1", "--batch=1")[0]["bursty"]["doubt"], "few trials")

    def test_bursts_count_in_the_table_of_counters(self):
        text = self.scenario("faults", "--trials=5", "--warmup=0", "--batch=1", "--counters=page-faults").stdout
        self.assertGreaterEqual(float(text.split()[-1]), 200)

    def test_time_asleep_is_the_bodys_own(self):
        row = self.rows("sleep", *FEW)[0]["sleep"]
        self.assertEqual(row["own_ns"], row["time_ns"])

    @unittest.skipIf(harness.EMULATOR or harness.SANITIZED, "their own threads and locks make the body wait")
    def test_time_that_another_process_took_is_not(self):
        def share_a_cpu():
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        with subprocess.Popen([sys.executable, "-c", "while True: pass"], preexec_fn=share_a_cpu) as rival:
            try:
                result = self.scenario("stale", "--filter=idle", "--trials=2", "--warmup=0", "--batch=30000000",
                                       "--format=csv", preexec_fn=share_a_cpu, status=1)
            finally:
                rival.kill()
        self.assertTrue(any(float(row["own_ns"]) < float(row["time_ns"]) for row in harness.csv_rows(result.stdout)))

    def test_an_answer_that_nothing_clears_is_unverified(self):
        rows, errors = self.rows("stale", *FEW)
        self.assertEqual([row["unverified"] for row in rows.values()], ["1"] * 3)
        self.assertIn('cannot tell whether "good" and 2 more passed on another', errors)
        self.assertEqual(self.rows("stale", *FEW, "--filter=^good")[1], "")

    def test_so_is_one_that_an_earlier_run_may_have_left(self):
        self.assertEqual({name: row["unverified"] for name, row in self.rows("two runs", *FEW)[0].items()},
                         {"good": "0", "idle": "1"})

    def test_a_longer_time_allows_more_trials(self):
        text = self.scenario("erratic", "--batch=1", "--time=600ms", "--format=csv").stdout
        self.assertLessEqual(len(harness.csv_rows(text)), 2400)
        text = self.scenario("erratic", "--batch=1", "--time=5s", "--format=csv").stdout
        self.assertGreater(len(harness.csv_rows(text)), 2000)

    def test_the_last_implementation_is_checked_before_the_first_has_answered(self):
        errors = self.scenario("stale", *FEW, "--filter=^good|idle", status=1).stderr
        self.assertIn('"idle" gave a wrong answer', errors)

    def test_a_clear_step_gives_each_its_own_answer(self):
        rows, errors = self.rows("cleared", *FEW, status=1)
        self.assertEqual([(row["correct"], row["unverified"]) for row in rows.values()],
                         [("1", "0"), ("0", "0"), ("1", "0")])
        self.assertNotIn("cannot tell", errors)

    def test_a_step_that_may_not_clear_the_answer_is_not_trusted(self):
        self.assertIn("passes even after the clear step", self.scenario("not cleared", *FEW[:1]).stderr)
        self.assertIn("unless the prepare step clears it", self.scenario("prepared", *FEW[:1]).stdout)

    def test_lambdas_run_in_order_and_are_destroyed(self):
        log = self.scenario("steps", "--trials=1", "--warmup=0").stderr.split()
        self.assertEqual(log, ["setup", "analysis"] + ["clear", "prepare", "body"] * 2 + ["clear", "prepare"] * 2
                         + ["teardown", "1"])

    def test_work_on_a_kept_variable_is_done_again(self):
        for compiler, language in (harness.CC, ["-xc", "-std=c11"]), (harness.CXX, ["-xc++", "-std=c++11"]):
            command = compiler + [f"-I{harness.ROOT}/include", *language, "-Wall", "-Wextra", "-Wshadow", "-pedantic",
                                  "-Wconversion", "-Werror", "-S", "-o-", "-"]
            self.execute(command + ["-O0"], input=KEPT)
            text = self.execute(command + ["-O2"], input=KEPT).stdout
            self.assertEqual(set(re.findall(r"of_([a-z]+)_may_differ", text)),
                             {"integer", "real", "pointer", "structure"})
