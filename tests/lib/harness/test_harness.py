"""Benchmark programs, as their users run them."""
import json
import os
import pathlib
import shutil
import subprocess
import unittest

import harness

ONCE = ["--warmup", "0", "--batch", "1"]
COMPARE = pathlib.Path("/usr/share/benchmark/compare.py")
exact_faults = unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "they fault pages in too")


def strict_json(text):
    def refuse(word):
        raise ValueError(word)
    return json.loads(text, parse_constant=refuse)


class Case(harness.Case):
    def scenario(self, *words, **options):
        return self.execute(harness.built("tests/lib/harness/programs/scenarios") + list(words), **options)

    def rows(self, *words, **options):
        return harness.csv_rows(self.scenario(*words, "--format", "csv", **options).stdout)


class Running(Case):
    def test_the_steps_come_in_order_and_shared_data_is_set_up_once(self):
        log = self.scenario("steps", "--trials=2", "--warmup=1").stderr.replace(":a", "").split()
        self.assertEqual(log, ["setup"] + ["analysis"] * 2 + ["prepare", "body"] * 2
                         + ["prepare", "body", "verify"] * 4 + ["teardown"])

    def test_an_automatic_run_has_at_least_seven_trials(self):
        rows = self.rows("steps", "--time", "0", "--warmup", "0", "--filter", "first")
        self.assertEqual([(row["trial"], row["batch"]) for row in rows], [(str(i), "1") for i in range(7)])
        self.assertTrue(all(row["analysis_ns"] for row in rows))

    def test_a_failed_setup_ends_the_run_and_keeps_earlier_results(self):
        result = self.scenario("failed_setup", "--trials=1", "--format=csv", status=2)
        self.assertEqual(result.stderr, 'setup:good setup:broken teardown:good '
                                        'timetrace: cannot run "bad": its setup returned 7\n')
        self.assertEqual([row["name"] for row in harness.csv_rows(result.stdout)], ["earlier"])

    def test_wrong_answers_are_marked_and_fail_the_run(self):
        result = self.scenario("answers", "--trials=3", *ONCE, status=1)
        marked = {line.split()[0]: "WRONG" in line for line in result.stdout.splitlines()[1:5]}
        self.assertEqual(marked, {"at": False, "past": True, "infinite": True, "once": True})
        self.assertIn('"past" gave a wrong answer: the error is -0.75, and the threshold 0.5', result.stderr)
        rows = self.rows("answers", "--trials=3", *ONCE, status=1)
        self.assertEqual([(row["correct"], row["error"]) for row in rows if row["name"] == "once"],
                         [("1", "0"), ("0", "nan"), ("1", "0")])
        report = strict_json(self.scenario("answers", "--trials=3", "--format=json", *ONCE, status=1).stdout)
        self.assertEqual({entry["run_name"] for entry in report["benchmarks"] if entry.get("error_occurred")},
                         {"past", "infinite", "once"})
        self.scenario("answers", "--trials=3", "--filter=^at$", *ONCE)

    def test_every_thread_is_pinned_and_then_let_go(self):
        cpu = max(os.sched_getaffinity(0))
        lines = self.scenario("masks", "--cpu", cpu, "--trials=1", *ONCE).stderr.splitlines()
        everywhere = lines[0].split()[1]
        self.assertEqual([line.split()[1] for line in lines],
                         [everywhere] * 2 + [str(cpu)] * 2 + [everywhere] * 2)

    def test_openmps_binding_is_kept_and_not_taken_for_taskset(self):
        cpus = sorted(os.sched_getaffinity(0))[:2]
        words = ["masks", "--cpu", ",".join(map(str, cpus)), "--trials=1", *ONCE]
        binding = {"OMP_PROC_BIND": "true", "OMP_PLACES": ",".join(f"{{{cpu}}}" for cpu in cpus)}
        unpinned = self.scenario(*words[:1], *words[3:], env=binding).stderr.splitlines()
        if len(cpus) < 2 or unpinned[0] != f"before {cpus[0]}":
            self.skipTest("needs two CPUs, and an OpenMP that pins the main thread at start-up")
        lines = self.scenario(*words, env=binding).stderr.splitlines()
        self.assertEqual({line.split()[1] for line in unpinned + lines}, {str(cpus[0])})
        result = self.scenario(*words, env={"OMP_PROC_BIND": "true"}, status=2,
                               preexec_fn=lambda: os.sched_setaffinity(0, cpus[:1]))
        self.assertRegex(result.stderr, r"taskset.*call TimeTraceCpu_allowed\(\) before that\n")

    def test_bad_options_are_named_and_nothing_runs(self):
        for words, message in [
            (["--trails=3"], 'unknown option "--trails=3"'), (["stray"], 'unknown option "stray"'),
            (["--trials"], "--trials needs a value"), (["--trials=0"], "from 1 to 1000000,"),
            (["--trials=1000001"], "from 1 to 1000000,"), (["--batch=1000000001"], "from 1 to 1000000000,"),
            (["--time=5"], "with its unit"), (["--flush=maybe"], "on or off"), (["--filter=("], "bad filter"),
            (["--format=xml"], "table, csv or json"), (["--cpu=8000"], "CPU 8000"), (["--cpu=x"], '"x"'),
            (["--counters=no-such-event"], "no-such-event"),
            (["--filter=z", "--trials=1000000", "--batch=1000000000"],
             'matches no benchmark; the first is called "first"'),
        ]:
            with self.subTest(words):
                result = self.scenario("steps", *words, status=2)
                self.assertIn(message, result.stderr)
                self.assertRegex(result.stdout + result.stderr, r"\Atimetrace: .*\n\Z")

    def test_help_runs_nothing(self):
        result = self.scenario("steps", "--help")
        self.assertIn("--counters LIST", result.stdout)
        self.assertEqual(result.stderr, "")

    def test_a_list_runs_nothing(self):
        result = self.scenario("failed_setup", "--list", "--filter=^[elb]", "--output=unused.json")
        self.assertEqual((result.stdout, result.stderr), ("earlier\nbad\nlater\n", ""))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_output_goes_to_a_file_beside_the_table(self):
        self.assertIn("99% interval", self.scenario("known_times", "--output", "r.json").stdout)
        self.assertEqual(len(strict_json((self.folder / "r.json").read_text())["benchmarks"]), 4 * 13)
        self.scenario("known_times", "--output=r.csv")
        self.assertEqual(len(harness.csv_rows((self.folder / "r.csv").read_text())), 4 * 9)
        self.assertIn("context", strict_json(self.scenario("known_times", "--output=-").stdout))

    def test_a_bad_output_is_refused_before_anything_runs(self):
        result = self.scenario("steps", "--output=missing/r.json", status=2)
        self.assertRegex(result.stdout + result.stderr, r"\Atimetrace: .*missing/r.json.*\n\Z")

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run(harness.built("tests/lib/harness/programs/scenarios") + ["known_times"],
                                    stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn("No space left", result.stderr)


class Reports(Case):
    def test_the_table_shows_rates_ratios_and_instability(self):
        lines = [" ".join(line.split()) for line in self.scenario("known_times").stdout.splitlines()]
        self.assertEqual(lines[:4], [
            "one size time spread trials operations bytes flops ratio 99% interval result",
            "base 10 1.00 ms 0.0% 9 1.00 Mop/s 2.00 GB/s 3.00 GFLOP/s",
            "half 10 500 µs 0.0% 9 2.00 Mop/s 4.00 GB/s 6.00 GFLOP/s 0.500 0.500 to 0.500 faster",
            "noisy 10 3.00 ms 33.3% 9 333 kop/s 667 MB/s 1.00 GFLOP/s 3.000 2.031 to 3.969 slower, unstable"])
        self.assertEqual(lines[-2:], ["two shift time spread trials", "base -1.5 1.00 ms 0.0% 9"])

    def test_csv_has_one_header_for_every_group_and_the_command_line_wins(self):
        rows = self.rows("known_times", "--trials", "2", "--batch", "6")
        columns = "group", "name", "trial", "size", "shift"
        self.assertEqual([tuple(map(row.get, columns)) for row in rows[4:]],
                         [("one", "noisy", "0", "10", ""), ("one", "noisy", "1", "10", ""),
                          ("two", "base", "0", "", "-1.5"), ("two", "base", "1", "", "-1.5")])
        for column, expected in ("time_ns", 3e6), ("flops_per_s", 1e9), ("ratio", 3), ("batch", 6):
            self.assertAlmostEqual(float(rows[4][column]) / expected, 1, places=3)

    def test_json_has_repetitions_and_aggregates(self):
        report = strict_json(self.scenario("known_times", "--format=json", "--filter=noisy/size:10").stdout)
        self.assertGreater(report["context"]["num_cpus"], 0)
        entries = report["benchmarks"]
        self.assertEqual([entry.get("repetition_index") for entry in entries], list(range(9)) + [None] * 4)
        aggregates = {"mean": 3e6, "median": 3e6, "stddev": 866025, "cv": 0.288675}
        for entry, (suffix, expected) in zip(entries[9:], aggregates.items()):
            self.assertEqual((entry["name"], entry["time_unit"]), (f"one/noisy/size:10_{suffix}", "ns"))
            self.assertAlmostEqual(entry["real_time"] / expected, 1, places=3)
        self.assertAlmostEqual(entries[10]["items_per_second"] * 3e-6, 1, places=3)

    def test_google_benchmarks_own_tool_reads_the_json(self):
        python = ["/usr/bin/python3"]
        if not COMPARE.exists() or self.execute(python + ["-c", "import scipy"], status=None).returncode:
            self.skipTest("needs libbenchmark-tools and python3-scipy")
        (self.folder / "ours.json").write_text(self.scenario("known_times", "--format=json").stdout)
        self.execute(python + ["-B", COMPARE, "-d", "diff.json", "filters",
                               "ours.json", "one/base", "one/half"])
        rows = json.loads((self.folder / "diff.json").read_text())
        changes = {row["name"].split("]")[-1]: row for row in rows}
        self.assertAlmostEqual(changes["/size:10_median"]["measurements"][0]["time"], -0.5, places=3)
        self.assertLess(changes["/size:10"]["utest"]["time_pvalue"], 0.01)

    def test_names_stay_text(self):
        once = ["odd_names", "--trials=1", *ONCE]
        self.assertIn('a,"b"\\n\\x1b[2J\\xff', self.scenario(*once).stdout)
        row, = self.rows(*once)
        self.assertEqual((row["group"], row["name"], row["time_ns_"]),
                         ("größe", 'a,"b"\\n\\x1b[2J\\xff', "'=1+1"))
        entry, = strict_json(self.scenario(*once, "--format=json").stdout)["benchmarks"]
        self.assertEqual(entry["name"], 'größe/a,"b"\n\033[2J\\xff/time_ns:=1+1')

    def test_gemv_is_right_in_every_trial(self):
        gemv = harness.built("examples/gemv") + ["--trials=2", "--filter=n:250", "--format=csv"]
        rows = harness.csv_rows(self.execute(gemv).stdout)
        self.assertEqual({row["name"] for row in rows} - {"openmp"}, {"naive", "blocked"})
        self.assertEqual({row["correct"] for row in rows}, {"1"})
        self.assertTrue(all(row["flops_per_s"] and row["page-faults"] for row in rows))


class Counters(Case):
    def check_faults(self, rows):
        self.assertEqual([(row["trial"], row["thread"], row["page-faults"]) for row in rows],
                         [(str(trial), str(thread), str(50 * (thread + 1)))
                          for trial in range(3) for thread in range(3)])
        self.assertEqual(len({row["tid"] for row in rows}), 3)

    @exact_faults
    def test_page_faults_are_exact_in_each_openmp_thread(self):
        result = self.scenario("openmp", "--counters=page-faults", "--trials=3", "--batch=2", "--format=csv",
                               status=None, env={"OMP_WAIT_POLICY": "passive", "OMP_DYNAMIC": "false"})
        if result.returncode == 77:
            self.skipTest("the compiler has no OpenMP")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.check_faults(harness.csv_rows(result.stdout))

    @exact_faults
    def test_page_faults_are_exact_in_each_pthread_and_leave_out_prepare_and_flush(self):
        environment = {"TIMETRACE_COUNTERS": "page-faults"}
        self.check_faults(self.rows("pthreads", "--trials=3", "--flush", env=environment))

    @exact_faults
    def test_the_table_and_the_json_add_the_threads_up(self):
        words = ["pthreads", "--trials=3", "--counters=page-faults"]
        self.assertEqual([line.split() for line in self.scenario(*words).stdout.splitlines()[-4:]],
                         [["faults", "all", "300"], ["faults", "0", "50"], ["faults", "1", "100"],
                          ["faults", "2", "150"]])
        report = strict_json(self.scenario(*words, "--format=json").stdout)
        self.assertEqual(report["benchmarks"][0]["page-faults"], 300)

    @exact_faults
    def test_threads_that_start_in_a_trial_are_counted_or_else_reported(self):
        result = self.scenario("short_threads", "--trials=20", "--batch=2", "--warmup=1", "--format=csv",
                               "--counters=page-faults,minor-faults,context-switches")
        rows = harness.csv_rows(result.stdout)
        self.assertEqual(len(rows), 20)
        for counter, least in ("page-faults", 50), ("minor-faults", 50), ("context-switches", 0):
            if f'"{counter}" of "faults" leaves out threads that started' not in result.stderr:
                for row in rows:
                    self.assertTrue(least <= float(row[counter]) < 60, row)
        self.assertEqual('"page-faults"' not in result.stderr, self.is_perf_allowed())

    @exact_faults
    def test_a_read_that_meets_an_exiting_thread_is_tried_again(self):
        self.need_perf()
        strace = ["strace", "-o", "calls", "-P", "anon_inode:[perf_event]", "-e", "trace=read"]
        if not shutil.which("strace") or self.execute(strace + ["true"], status=None).returncode:
            self.skipTest("needs strace, and leave to use it")
        result = self.execute(strace + ["-e", "inject=read:error=ECHILD:when=2+2"]
                              + harness.built("tests/lib/harness/programs/scenarios")
                              + ["short_threads", "--trials=3", "--counters=page-faults", "--format=csv"])
        self.assertIn("ECHILD", (self.folder / "calls").read_text())
        self.assertEqual([float(row["page-faults"]) // 10 for row in harness.csv_rows(result.stdout)], [5] * 3)

    def test_none_turns_off_the_environments_counters(self):
        rows = self.rows("known_times", "--counters=none", env={"TIMETRACE_COUNTERS": "page-faults"})
        self.assertNotIn("page-faults", rows[0])

    def test_a_counter_that_cannot_count_is_empty_and_explained(self):
        result = self.scenario("known_times", "--counters=0x40000021,page-faults", "--format=csv")
        row = harness.csv_rows(result.stdout)[0]
        self.assertEqual(row["0x40000021"], "")
        self.assertNotEqual(row["page-faults"], "")
        self.assertIn('cannot count "0x40000021"', result.stderr)
