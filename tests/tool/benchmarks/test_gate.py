"""`diff` and `report` on the JSON of benchmark programs."""
import json
import re
import unittest

import harness

MACHINE = {"host_name": "a", "num_cpus": 8, "mhz_per_cpu": 3000, "caches": [{"size": 32768}]}
STEADY = [99, 101] * 10


def scaled(factor, times=STEADY):
    return [factor * time for time in times]


class Gate(harness.Case):
    def save(self, name, benchmarks, machine=MACHINE, **keys):
        entries = [{"name": benchmark, "run_type": "iteration", "real_time": time, "time_unit": "ns", **keys}
                   for benchmark, times in benchmarks.items() for time in times]
        entries.append({"name": "x_mean", "run_type": "aggregate", "real_time": 1})
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(json.dumps({"context": machine, "benchmarks": entries}, indent=1))
        return name

    def rows(self, *words, **options):
        result = self.timetrace("diff", "--format=csv", *words, **options)
        return {row["name"]: row for row in harness.csv_rows(result.stdout)}, result.stderr

    def test_each_benchmark_gets_a_verdict_on_its_mean(self):
        self.save("a.json", dict.fromkeys(["same", "slow", "fast", "bursty", "noisy", "gone"], STEADY))
        self.save("b.json", {"same": STEADY, "slow": scaled(1.2), "fast": scaled(0.5), "new": STEADY,
                             "bursty": [50, 50, 50, 450] * 10, "noisy": [50] * 10 + [170] * 10})
        rows, errors = self.rows("a.json", "b.json")
        self.assertEqual({name: (row["verdict"], row["change_percent"]) for name, row in rows.items()}, {
            "same": ("same", "0.00"), "slow": ("slower", "20.00"), "fast": ("faster", "-50.00"), "new": ("added", ""),
            "bursty": ("slower", "50.00"), "noisy": ("unclear", "10.00"), "gone": ("removed", "")})
        self.assertEqual((rows["bursty"]["after_median_ns"], rows["bursty"]["after_mean_ns"]), ("50.000", "150.000"))
        self.assertIn("1 benchmark ran before and not after", errors)
        self.assertNotIn("machines differ", errors)
        errors = self.timetrace("diff", "--fail-above=5", "a.json", "b.json", status=1).stderr
        self.assertIn('"slow" is slower than the limit of 5% allows: +20.0%', errors)
        self.assertIn('cannot tell whether benchmark "noisy" is past', errors)
        self.timetrace("diff", "--fail-above=51", "a.json", "b.json")

    def test_it_reads_what_a_program_saves(self):
        program = harness.built("tests/lib/harness/programs/scenarios")
        self.execute(program + ["known_times", "--filter=base|half", "--output=a.json"])
        text = (self.folder / "a.json").read_text()
        (self.folder / "b").write_text(text.replace("one/half", "@").replace("one/base", "one/half"))
        self.timetrace("diff", "--fail-above=0", "a.json", "-", input=text)
        rows, _ = self.rows("--fail-above=90", "a.json", "b", status=1)
        self.assertAlmostEqual(float(rows["one/half/size:10"]["change_percent"]), 100, places=1)

    def test_a_wrong_answer_fails_the_gate_however_fast(self):
        self.save("a.json", {"x": STEADY})
        self.save("b.json", {"x": scaled(0.1)}, error_occurred=True)
        self.assertEqual(self.rows("--fail-above=5", "a.json", "b.json", status=1)[0]["x"]["verdict"], "wrong")
        self.assertIn("failed before", self.timetrace("diff", "--fail-above=5", "b.json", "a.json", status=2).stderr)

    def test_a_gate_that_can_judge_nothing_is_an_error(self):
        self.save("a.json", {"x": [100]})
        for name, benchmarks in ("one.json", {"x": [900]}), ("other.json", {"y": STEADY}):
            result = self.timetrace("diff", "--fail-above=5", "a.json", self.save(name, benchmarks), status=2)
            self.assertIn("nothing to check", result.stderr)

    def test_folders_allow_for_the_spread_between_runs(self):
        for run, mood in enumerate([0.9, 1.0, 1.1, 0.95, 1.05]):
            for side, factor in ("a", 1), ("b", 1.08), ("c", 1.5):
                self.save(f"{side}/{run}.json", {"x": scaled(mood * factor)})
        for before, after, verdict in [("a/0.json", "b/0.json", "slower"), ("a", "b", "unclear"),
                                       ("a", "b/2.json", "unclear"), ("a", "c", "slower")]:
            self.assertEqual(self.rows(before, after)[0]["x"]["verdict"], verdict, (before, after))

    def test_units_own_times_and_blur_are_heeded(self):
        self.save("a.json", {"x": STEADY})
        self.save("us.json", {"x": scaled(0.001)}, time_unit="us")
        self.save("own.json", {"x": [100, 100, 100, 900] * 5}, own_time=100)
        self.save("blur.json", {"x": STEADY}, blur=20)
        self.save("zero.json", {"x": scaled(0)}, blur=1)
        self.assertEqual([self.rows(name, "a.json")[0]["x"]["verdict"]
                          for name in ("us.json", "own.json", "blur.json", "zero.json")],
                         ["same", "same", "unclear", "slower"])

    def test_a_verdict_that_rests_on_leaving_out_one_sides_time_is_withheld(self):
        self.save("waiting.json", {"x": scaled(2)})
        self.save("excused.json", {"x": scaled(2.5)}, own_time=125)
        rows, errors = self.rows("waiting.json", "excused.json")
        self.assertEqual(rows["x"]["verdict"], "unclear")
        self.assertIn("other processes took more from one side", errors)
        self.timetrace("diff", "--fail-above=5", "excused.json", "waiting.json", status=2)

    def test_a_benchmark_with_only_aggregates_is_named_and_stops_the_gate(self):
        results = json.loads((self.folder / self.save("a.json", {"x": STEADY})).read_text())
        results["benchmarks"] += [{"name": f"{name}_mean", "run_name": name, "run_type": "aggregate",
                                   "aggregate_name": "mean", "real_time": 1} for name in ("x", "hot")]
        (self.folder / "b.json").write_text(json.dumps(results))
        errors = self.timetrace("diff", "--fail-above=5", "a.json", "b.json", status=2).stderr
        self.assertEqual(re.findall(r'benchmark "(\w+)" is left out', errors), ["hot"])

    def test_a_limit_under_one_percent_holds(self):
        self.timetrace("diff", "--fail-above=0.5", self.save("a.json", {"x": [100] * 20}),
                       self.save("b.json", {"x": [100.9] * 20}), status=1)

    def test_folders_of_several_programs_still_have_one_run_of_each(self):
        for side in "ab":
            for name in "xy":
                self.save(f"{side}/{name}.json", {name: STEADY})
        self.assertIn("one run a side", self.rows("a", "b")[1])

    def test_machines_that_differ_are_named(self):
        self.save("a.json", {"x": STEADY})
        for change, words in [({"num_cpus": 4}, "number of CPUs: 8 against 4"),
                              ({"host_name": "b"}, "host: a against b"),
                              ({"caches": [{"size": 49152}]}, "32 KiB against 48 KiB"), ({"mhz_per_cpu": 2000}, "MHz")]:
            self.save("b.json", {"x": STEADY}, {**MACHINE, **change})
            self.assertIn(words, self.timetrace("diff", "a.json", "b.json").stderr)
            self.assertIn(words, self.timetrace("report", "-o", "-", "a.json", "b.json").stdout)
        self.save("b.json", {"x": STEADY}, {**MACHINE, "mhz_per_cpu": 2990})
        self.assertNotIn("machines differ", self.timetrace("diff", "a.json", "b.json").stderr)

    def test_names_stay_text(self):
        name = '=<b>"é😀\n\033'
        self.save("a.json", {name: STEADY})
        row, = json.loads(self.timetrace("diff", "--format=json", "a.json", "a.json").stdout)
        self.assertEqual(row["name"], name)
        self.assertIn('=<b>"é😀\\n\\x1b', self.timetrace("diff", "a.json", "a.json").stdout)
        page = self.timetrace("report", "-o", "-", "a.json").stdout
        self.assertIn("<code>=&#60;b&#62;&#34;é😀\\n\\x1b</code><td data-value=100.000>100 ns", page)

    def test_bad_json_is_explained(self):
        good = (self.folder / self.save("a.json", {"x": STEADY})).read_text()
        for text, message in [
            (good[:-9], "cut short"), ("", "bad.json:1: not a benchmark's JSON: the JSON is cut short"),
            (good + good, "more after the JSON"), (good.replace('"a",', '"a"'), "bad.json:4: "),
            (good.replace("99", '"99"'), "expected a number"), (good.replace("99", "-1"), "negative"),
            (good.replace("99", "1e999"), "past 1e18"), (good.replace('"ns"', '"h"'), "not ns, us, ms or s"),
            (good.replace('"x"', r'"\ud83d"'), "bad escape"), (good.replace('"name"', '"title"'), 'no "name"'),
            ('{"traceEvents": []}', 'no "benchmarks"'), ('{"benchmarks": []}', "no trials"),
            ('{"a": ' + "[" * 100000, "more than 64 deep"), (good.encode("utf-16"), "not UTF-8"),
        ]:
            with self.subTest(message):
                (self.folder / "bad.json").write_bytes(text if isinstance(text, bytes) else text.encode())
                self.assertIn(message, self.timetrace("diff", "a.json", "bad.json", status=2).stderr)
        for depth, status in (64, 0), (65, 2):
            (self.folder / "deep.json").write_text('{"a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "," + good[1:])
            self.timetrace("diff", "a.json", "deep.json", status=status)
        with open(self.folder / "bad.json", "wb") as huge:
            huge.truncate(2 ** 30 + 1)
        self.assertIn("over 1 GiB", self.timetrace("diff", "a.json", "bad.json", status=2).stderr)
        self.assertIn("is for traces", self.timetrace("diff", "--grep=x", "a.json", "a.json", status=2).stderr)

    @unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "a gigabyte takes them too long")
    def test_a_file_of_exactly_1_gib_is_read_and_judged_by_its_contents(self):
        with open(self.folder / "huge.json", "wb") as huge:
            huge.truncate(2 ** 30)
        self.assertIn("not UTF-8", self.timetrace("diff", "huge.json", "huge.json", status=2).stderr)
