"""timetrace summary."""
import json
import random

from tests.tool.analyze.known import Case, Thread, text_trace

COLUMNS = "kind,name,count,min_ns,median_ns,mean_ns,p90_ns,p99_ns,p999_ns,max_ns,total_ns"
TWO_REQUESTS = [(0, "accept 1"), (200, "read 64 bytes"), (90000, "reply"),
                (40, "accept 2"), (300, "read 512 bytes"), (1000, "reply")]


class Steps(Case):
    def test_every_figure_is_exact(self):
        generator, thread = random.Random(1), Thread().record(0, "go")
        times = {"short %u": [generator.randrange(20, 60) for _ in range(6000)],
                 "wide %u": [int(10 ** generator.uniform(0, 10)) for _ in range(2500)]}
        for name, values in times.items():
            for number, value in enumerate(values):
                thread.record(value, name, number)
        rows = self.rows("summary", self.play(thread))
        self.assertEqual(list(rows), ["wide %u", "short %u"])
        for name, values in times.items():
            values, n = sorted(values), len(values)
            self.check(rows[name], kind="step", count=n, min_ns=values[0], median_ns=values[n // 2],
                       p90_ns=values[n * 9 // 10], p99_ns=values[n * 99 // 100], max_ns=values[-1],
                       p999_ns=values[n * 999 // 1000], total_ns=sum(values))
            self.assertAlmostEqual(float(rows[name]["mean_ns"]), sum(values) / n, delta=0.051)

    def test_columns_and_json(self):
        trace = self.write(TWO_REQUESTS)
        self.assertTrue(self.timetrace("summary", "--format=csv", trace).stdout.startswith(COLUMNS + ","))
        piped = self.timetrace("summary", "--format=json", "-", input=text_trace(TWO_REQUESTS))
        rows = json.loads(piped.stdout)
        self.assertEqual([(row["name"], row["count"], row["median_ns"], row["self_ns"]) for row in rows],
                         [("reply", 2, 90000, None), ("read ? bytes", 2, 300, None),
                          ("accept ?", 1, 40, None)])

    def test_steps_are_per_thread_unless_merged(self):
        trace = self.play(Thread("a").at(0, "a").at(100, "a").at(200, "a"),
                          Thread("b").at(30, "b").at(130, "b"))
        rows = self.rows("summary", trace)
        self.check(rows["a"], count=2, min_ns=100, max_ns=100)
        self.check(rows["b"], count=1, max_ns=100)
        rows = self.rows("summary", "--merged", trace)
        self.check(rows["a"], count=2, min_ns=70, max_ns=70)
        self.check(rows["b"], count=2, min_ns=30, max_ns=30)

    def test_no_step_crosses_a_gap(self):
        frozen = self.play(Thread().record(0, "a").record(10, "a").freeze().record(9999, "a").record(10, "a"))
        appended = self.folder / "twice.txt"
        appended.write_text(text_trace([(0, "a"), (10, "a")]) * 2)
        for arguments in [frozen], [frozen, "--merged"], [appended], [appended, "--merged"]:
            self.check(self.rows("summary", *arguments)["a"], count=2, min_ns=10, max_ns=10)

    def test_no_merged_step_crosses_a_gap_that_another_thread_reports(self):
        a = Thread("a").at(0, "a").freeze().at(100, "a").at(110, "a")
        b = Thread("b").at(5, "b").freeze().at(9000, "b")
        rows = self.rows("summary", "--merged", self.play(a, b))
        self.assertEqual({name: row["total_ns"] for name, row in rows.items()}, {"a": "10.0", "b": "5.0"})

    def test_numbers_tell_messages_apart(self):
        thread = Thread().record(0, "go").record(5, "size %u", 1).record(7, "size %u", 2)
        thread.record(5, "size %u", 1)
        rows = self.rows("summary", "--numbers", self.play(thread.begin(1, "job %u", 3).end(8)))
        self.check(rows["size 1"], count=2, total_ns=10)
        self.check(rows["size 2"], count=1, total_ns=7)
        self.assertIn("span,job 3,1,8.0,", self.timetrace("summary", "--numbers", "--format=csv",
                                                          "trace.ttrace").stdout)

    def test_filters_recompute_steps(self):
        rows = self.rows("summary", "--grep", "accept|reply", self.write(TWO_REQUESTS))
        self.check(rows["reply"], min_ns=1300, max_ns=90200)

    def test_kept_intervals_do_not_bias_the_figures(self):
        thread = Thread()
        for number in range(6000):
            start = thread.now + 10
            thread.begin(10, "job %u", number).record(900000 if number == 5 else 50, "work").end(5)
            thread.keep_if_slow(start)
        trace = self.play(thread, ring="16K")
        self.assertIn("job 5\n", self.timetrace("print", trace).stdout.replace(" {", ""))
        self.check(self.rows("summary", trace)["work"], max_ns=50)
        self.assertIn("statistics leave them out", self.notes)
        self.assertEqual(spans_of(self, trace)["job %u"]["max_ns"], 55)


def spans_of(case, *arguments):
    rows = json.loads(case.timetrace("summary", "--format=json", *arguments).stdout)
    return {row["name"]: row for row in rows if row["kind"] == "span"}


class Spans(Case):
    def test_self_time_leaves_out_the_children(self):
        thread = Thread()
        for _ in range(3):
            thread.begin(7, "outer %u").begin(10, "inner %u").begin(1, "leaf %u").end(4).end(95)
            thread.begin(20, "inner %u").end(200).end(30)
        spans = spans_of(self, self.play(thread))
        self.check(spans["outer %u"], count=3, median_ns=360, self_ns=180, unfinished=0)
        self.check(spans["inner %u"], count=6, total_ns=900, self_ns=888)

    def test_a_cut_span_is_unfinished_not_mispaired(self):
        thread = Thread().begin(0, "cut %u").freeze().begin(500, "whole %u").end(10).end(70)
        thread.begin(5, "crash %u")
        spans = spans_of(self, self.play(thread))
        self.check(spans["whole %u"], count=1, max_ns=10, unfinished=0)
        self.check(spans["crash %u"], count=0, unfinished=1)
        self.assertEqual((spans["cut %u"]["count"], spans["cut %u"]["median_ns"]), (0, None))
        self.assertGreaterEqual(spans["cut %u"]["unfinished"], 1)

    def test_a_span_cut_by_the_wrap_is_reported(self):
        thread = Thread().begin(0, "long %u")
        for _ in range(4000):
            thread.record(3, "tick")
        trace = self.play(thread.begin(1, "short %u").end(9).end(1), ring="16K")
        whole = [(name, row["max_ns"]) for name, row in spans_of(self, trace).items() if row["count"]]
        self.assertEqual(whole, [("short %u", 9)])
        self.assertIn("unfinished: 1 span", self.timetrace("summary", trace).stderr)


class Timeline(Case):
    def test_rows_follow_the_request(self):
        rows = self.rows("summary", "--from", "accept", self.write([(0, "boot")] + [(5, "accept 1")] +
                                                                   TWO_REQUESTS[1:]))
        self.assertEqual(list(rows), ["accept ?", "read ? bytes", "reply"])
        self.check(rows["accept ?"], count=2, since_max_ns=0, min_ns=5, max_ns=40)
        self.check(rows["reply"], since_min_ns=1300, since_median_ns=90200, since_mean_ns=45750, min_ns=1000)

    def test_the_top_line_counts_as_zero_when_merged(self):
        rows = self.rows("summary", "--merged", "--from", "accept", self.write(TWO_REQUESTS))
        self.check(rows["accept ?"], count=2, min_ns=0, median_ns=40, mean_ns=20)

    def test_repeats_are_numbered_for_each_thread(self):
        a = Thread("a").at(0, "start %u").at(10, "poll").at(20, "poll").at(30, "start %u").at(40, "poll")
        b = Thread("b").at(1, "poll").at(5, "start %u").at(15, "poll").at(16, "poll").at(17, "poll")
        rows = self.rows("summary", "--from", "start", self.play(a, b))
        self.assertEqual([(name, row["count"], row["since_max_ns"]) for name, row in rows.items()],
                         [("start %u", "3", "0.0"), ("poll", "3", "10.0"), ("poll (#3)", "1", "12.0"),
                          ("poll (#2)", "2", "20.0")])

    def test_repeats_past_the_limit_share_a_row(self):
        rows = self.rows("summary", "--from", "go", self.write([(0, "go")] + [(1, "poll")] * 10002))
        self.check(rows["poll (#9999)"], count=1)
        self.check(rows["poll (#10000 and later)"], count=3)

    def test_a_gap_ends_the_timeline(self):
        thread = Thread().record(0, "go").record(10, "a").freeze().record(500, "b").record(5, "c")
        self.assertEqual(list(self.rows("summary", "--from", "go", self.play(thread))), ["go", "a"])

    def test_text_is_sought_in_messages_and_names_but_not_in_ends(self):
        thread = Thread()
        for number in range(3):
            thread.begin(5, "job %u", number).do("s", 5, "got %s", number).end(5)
        trace = self.play(thread)
        for text, name, count in [("job", "job %u", 3), ("job %u", "job %u", 3), ("job 1", "job %u", 1),
                                  ("key-c", "got %s", 1), ("end job", "end job %u", 3),
                                  ("begin job", "job %u", 3), ("begin job 2", "job %u", 1)]:
            first = next(iter(self.rows("summary", "--from", text, trace).values()))
            self.check(first, name=name, count=count, since_max_ns=0)
        printed = self.timetrace("print", trace).stdout
        rows = self.rows("summary", "--from=job", "-", input=printed)
        self.check(rows["end job ? (? ns)"], since_min_ns=10)
        self.refused('no event contains "job 7"', "summary", "--from", "job 7", trace)


class Display(Case):
    def test_only_a_terminal_gets_histograms_and_colour(self):
        trace = self.write([(0, "a")] + [(10, "a")] * 99 + [(10000, "a")])
        self.assertRegex(self.on_terminal("summary", trace), "(?s)\033\\[2m.*█ {10}▁")
        self.assertRegex(self.on_terminal("summary", trace, NO_COLOR="1"), "^[^\033]*█[^\033]*$")
        self.assertNotRegex(self.timetrace("summary", trace).stdout, "[█\033]")

    def test_names_are_escaped_and_a_pipe_gets_them_whole(self):
        long = "<" + "é" * 200 + ">"
        trace = self.play(Thread().record(0, "go").record(1, '\033[31m="x",').record(1, long))
        shown = self.timetrace("summary", trace).stdout
        for name in '\\x1b[31m="x",', long:
            self.assertIn(name, shown)
        self.assertIn(long, self.rows("summary", trace))

    def test_bad_usage_and_empty_results_are_explained(self):
        trace = self.write([(0, "alone")])
        self.assertEqual(self.rows("summary", trace), {})
        self.assertIn("no steps", self.notes)
        self.refused("unknown format", "summary", "--format", "xml", trace)
        self.refused("--from needs some text", "summary", "--from=", trace)
        self.refused("missing.txt", "summary", "missing.txt")
