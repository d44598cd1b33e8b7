"""timetrace diff."""
import random

import made_up
from tests.tool.analyze.known import Case, Thread


class Diff(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(3)

    def run_of(self, name, count=200, noise=0.05, **medians):
        return self.write([(0, "go")] + [(round(median * self.random.gauss(1, noise), 1), step)
                                         for _ in range(count) for step, median in medians.items()], name)

    def runs_of(self, folder, medians):
        for number, median in enumerate(medians):
            self.run_of(f"{folder}/{number}.txt", count=30, noise=0.001, work=median)
        return folder

    def test_every_file_of_a_run_counts_and_a_reminder_is_no_run(self):
        for side, median in ("a", 100), ("b", 500):
            self.run_of(f"{side}/1/client.txt", send=100)
            log = self.folder / self.run_of(f"{side}/1/server.log", serve=median)
            log.write_text("starting up\n" * 200 + log.read_text())
            (self.folder / side / "1.4242.unsaved.txt").write_text("CYCLES_PER_SECOND 1000000000.0\nSTART_CYCLES 0\n")
        result = self.timetrace("diff", "--fail-above=5", "a", "b", status=1)
        self.assertIn("from 1 run before and 1 after", result.stdout)
        self.assertIn("unsaved.txt is no run", result.stderr)

    def test_requests_that_never_end_are_counted_in_a_note(self):
        process = made_up.Process()
        for id in range(100):
            process.add(1000 * id, "begin", "get", id)
            process.add(1000 * id + 500, *(["end"] if id % 25 else ["leave"]), id=id)
        process.save(self.folder / "t.ttrace")
        self.assertIn("left out: 4 requests", self.timetrace("diff", "t.ttrace", "t.ttrace").stderr)

    def test_each_verdict(self):
        rows = self.rows("diff", self.run_of("a", steady=500, worse=1000, better=1000, gone=70),
                         self.run_of("b", steady=500, worse=1500, better=500, new=90))
        self.assertEqual([(name, row["verdict"]) for name, row in rows.items()],
                         [("worse", "slower"), ("better", "faster"), ("new", "added"), ("gone", "removed"),
                          ("steady", "same")])
        self.assertEqual(list(rows["new"])[:6],
                         ["kind", "name", "before_median_ns", "after_median_ns", "change_percent", "verdict"])
        self.check(rows["new"], before_median_ns="", change_percent="", before_count=0, after_count=200)
        low, high = (float(rows["worse"][end]) for end in ("low_percent", "high_percent"))
        self.assertTrue(44 < low < 50 < high < 56, (low, high))
        self.assertTrue(self.timetrace("diff", "a", "b").stdout.startswith(
            "1 slower, 1 faster, 1 added, 1 removed, 1 same"))

    def test_spans_and_tails(self):
        for name, usual, rare in ("a.ttrace", 100, 1000), ("b.ttrace", 125, 3000):
            thread = Thread()
            for number in range(100):
                thread.begin(5, "job %u").end(rare if number == 50 else usual)
            self.play(thread, name=name)
        lines = self.timetrace("diff", "--format=csv", "a.ttrace", "b.ttrace").stdout.splitlines()
        self.assertEqual(lines[1],
                         "span,job %u,100.0,125.0,25.00,slower,25.00,25.00,1000.0,3000.0,200.00,100,100,"
                         "99.0000,1000.0,3000.0,200.00,,,")

    def test_the_gate(self):
        before, after = self.run_of("a", work=1000, gone=5), self.run_of("b", work=1200, new=5)
        failed = self.timetrace("diff", "--fail-above=10", before, after, status=1)
        self.assertIn('"work" is slower', failed.stderr)
        self.timetrace("diff", "--fail-above=25%", before, after)
        self.timetrace("diff", "--fail-above=0", after, before)
        self.timetrace("diff", "--fail-above=0", before, before)
        self.timetrace("diff", before, after)

    def test_folders_take_the_noise_from_the_spread_between_runs(self):
        before = self.runs_of("a", [1000, 1200, 900, 1100, 950])
        after = self.runs_of("b", [1150, 980, 1250, 1080, 1100])
        self.check(self.rows("diff", "a/0.txt", "b/0.txt")["work"], verdict="slower")
        self.assertIn("give two folders", self.notes)
        row = self.rows("diff", "--fail-above=1", before, after)["work"]
        self.check(row, verdict="same", before_count=150)
        self.assertAlmostEqual(float(row["change_percent"]), 10, delta=0.2)
        self.check(self.rows("diff", "--fail-above=1", before, "b/2.txt")["work"], verdict="same")

    def test_one_disturbed_run_neither_trips_the_gate_nor_hides_a_change(self):
        before = self.runs_of("a", [1000, 1010, 990, 1005, 995])
        self.timetrace("diff", "--fail-above=0", before, self.runs_of("b", [1000, 9000, 992, 1004, 998]))
        slower = self.runs_of("c", [1200, 9000, 1210, 1190, 1205])
        self.timetrace("diff", "--fail-above=10", before, slower, status=1)

    def test_a_run_may_be_a_folder_and_hidden_files_are_passed_over(self):
        for name in "a/one/client.txt", "a/one/server.txt", "a/two/both.txt", "b/only.txt":
            self.run_of(name, count=10, work=100)
        (self.folder / "a/.gitkeep").touch()
        self.assertIn("from 2 runs before and 1 after", self.timetrace("diff", "a", "b/").stdout)

    def test_one_tick_of_a_coarse_clock_is_no_change(self):
        before = self.write([(0, "go")] + [(time, "work") for time in [20, 20, 20, 30, 30] * 100], "a")
        after = self.write([(0, "go")] + [(time, "work") for time in [20, 20, 30, 30, 30] * 100], "b")
        self.check(self.rows("diff", "--fail-above=5", before, after)["work"],
                   change_percent=50, verdict="same")

    def test_single_times_and_zeros(self):
        before = self.write([(0, "go"), (10, "once"), (0, "free"), (0, "free")], "a")
        after = self.write([(0, "go"), (90, "once"), (80, "free"), (80, "free")], "b")
        rows = self.rows("diff", "--fail-above=5", before, after, status=1)
        self.assertIn("too few to call a change", self.notes)
        self.check(rows["free"], change_percent="", verdict="slower")
        self.check(rows["once"], change_percent=800, verdict="", low_percent="")
        self.assertIn("1 slower, 0 faster, 1 too few to tell,", self.timetrace("diff", before, after).stdout)
        self.check(self.rows("diff", before, before)["once"], verdict="same")

    def test_a_gate_that_compares_nothing_does_not_pass(self):
        trace = self.run_of("a", work=5)
        for words in [trace, self.run_of("b", other=5)], ["--grep=wrok", trace, trace]:
            failed = self.timetrace("diff", "--fail-above=5", *words, status=2)
            self.assertIn("nothing to check", failed.stderr)

    def tail_runs(self, folder, slow_share, runs=5, count=1000):
        for run in range(runs):
            times = [self.random.lognormvariate(7, 0.1) * (10 if self.random.random() < slow_share else 1)
                     for _ in range(count)]
            self.write([(0, "go")] + [(round(time, 1), "work") for time in times], f"{folder}/{run}")
        return folder

    def test_the_gate_on_the_tail(self):
        before, after, again = self.tail_runs("a", 0), self.tail_runs("b", 0.04), self.tail_runs("c", 0)
        gate = "diff", "--percentile=99", "--fail-above=5"
        failed = self.timetrace(*gate, before, after, status=1)
        self.assertIn('"work" is slower at p99', failed.stderr)
        self.assertTrue(failed.stdout.startswith("1 slower, 0 faster, at p99,"))
        self.timetrace(*gate, "a/0", "b/0", status=1)
        self.timetrace(*gate, before, again)
        self.timetrace("diff", "--percentile=90", "--fail-above=5", before, after)
        row = self.rows(*gate, after, before)["work"]
        self.check(row, verdict="faster", tail_verdict="faster", change_percent=row["p99_change_percent"],
                   before_tail_ns=row["before_p99_ns"])

    def test_a_tail_that_moved_is_mentioned_without_a_percentile(self):
        before, after = self.tail_runs("a", 0), self.tail_runs("b", 0.04)
        self.assertIn('the p99 of step "work" is slower',
                      self.timetrace("diff", "--fail-above=5", before, after).stdout)
        self.check(self.rows("diff", after, before)["work"], tail_verdict="faster", tail_percentile=99)
        self.assertIn('the p99 of step "work" is faster', self.notes)
        self.assertNotIn("tail", self.timetrace("diff", before, self.tail_runs("c", 0)).stdout)

    def test_a_percentile_of_too_few_times_is_not_judged_and_does_not_pass(self):
        before, after = self.tail_runs("a", 0, count=90), self.tail_runs("b", 0.5, count=90)
        self.check(self.rows("diff", "--percentile=99", "--fail-above=5", before, after, status=2)["work"], verdict="")
        self.assertIn("takes 500 times on each side", self.notes)
        self.refused("between 0 and 100", "diff", "--percentile=100", before, after)

    def test_requests_as_slow_finds_them(self):
        for name, rare in ("a", 1000), ("b", 9000):
            client, worker = Thread("client"), Thread("worker")
            for id in range(1000):
                latency = rare if id % 25 == 0 else 1000
                client.at(id * 20000, "sent %u", id).begin(5, "wait %u", id % 2).end(latency)
                worker.at(id * 20000 + latency, "answered %u", id)
            self.play(client.record(5, "sent %u", 1000), worker, name=name)
        gate = "diff", "--percentile=99", "--fail-above=5"
        for name, words in [("wait %u", ["--span=wait"]),
                            ("sent to answered", ["--from=sent", "--to=answered", "--by-id"])]:
            rows = self.rows(*gate, *words, "a", "b", status=1)
            self.assertEqual(list(rows), [name])
            self.check(rows[name], kind="request", verdict="slower", before_tail_ns=1000, after_tail_ns=9000,
                       after_median_ns=1000, after_count=1000)
            self.timetrace("diff", "--fail-above=5", *words, "a", "b")
        self.assertIn("left out: 1 request", self.notes)
        rows = self.rows("diff", "--span=wait", "--group-by=arg1", "a", "b")
        self.assertEqual({name: row["after_count"] for name, row in rows.items()},
                         {"wait %u [arg1=0]": "500", "wait %u [arg1=1]": "500"})
        self.refused("timetrace: a: ", *gate, "--span=nothing", "a", "b")
        self.refused("say what a request is", "diff", "--from=sent", "a", "b")

    def test_refusals_and_warnings(self):
        trace = self.run_of("a", work=5)
        (self.folder / "empty").mkdir()
        self.refused("give two traces", "diff", trace)
        self.refused("stdin", "diff", "-", "-")
        self.refused("holds no traces", "diff", trace, "empty")
        self.refused("missing", "diff", trace, "missing")
        for limit in "-1", "five", "5%%":
            self.refused("takes a percentage", "diff", "--fail-above", limit, trace, trace)
        self.assertIn("nothing was compared", self.timetrace("diff", trace, self.run_of("b", other=5)).stderr)
