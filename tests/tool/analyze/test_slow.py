"""timetrace slow."""
import harness
from tests.tool.analyze.known import Case, Thread


def served(count=1000, slow_every=100):
    """Requests of 100 + 200 + 50 ns. A few also resize for 40 µs, and parse for 10 µs more."""
    thread = Thread()
    for number in range(count):
        is_slow = number % slow_every == 7
        thread.begin(1000, "serve %u", number).record(10100 if is_slow else 100, "parsed %u", number)
        if is_slow:
            thread.record(40000, "resized")
        thread.record(200, "stored").end(50)
    return thread


def handed_over(count, extra=lambda number: 0):
    """A client and a worker whose requests overlap. `extra` is added to a request's wait in the queue."""
    client, worker = [], []
    for number in range(count):
        start, wait = 100 * number, 130 + extra(number)
        client += [(start, "sent %u", number), (start + wait + 50, "answered %u", number)]
        worker += [(start + wait, "taken %u", number), (start + wait + 10, "idle", 0),
                   (start + wait + 20, "done %u", number)]
    threads = Thread("client"), Thread("worker")
    for thread, events in zip(threads, (client, worker)):
        for event in sorted(events):
            thread.at(*event)
    return threads


class Ranking(Case):
    def test_steps_are_ranked_by_their_share(self):
        trace = self.play(served())
        for request in ["--span", "serve"], ["--from", "serve", "--to", "end serve"]:
            rows = self.rows("slow", *request, trace)
            self.assertEqual(list(rows)[:2], ["resized", "parsed %u"])
            self.assertEqual(list(rows["resized"])[:6],
                             ["name", "typical_ns", "slow_ns", "excess_ns", "share", "off_cpu_ns"])
            self.check(rows["resized"], typical_ns=0, slow_ns=40000, excess_ns=40000, share=0.8,
                       off_cpu_ns="", typical_count=0, slow_count=1)
            self.check(rows["parsed %u"], typical_ns=100, slow_ns=10100, excess_ns=10000, share=0.2)
            self.check(rows["end serve %u"], typical_ns=50, excess_ns=0, share=0)
            self.assertTrue(rows["resized"]["file"].endswith("play.c"))
            self.assertNotIn("too few", self.notes)

    def test_it_opens_with_a_sentence(self):
        shown = self.timetrace("slow", "--span", "serve", self.play(served())).stdout
        self.assertEqual(shown.splitlines()[0],
                         "The slowest 1% take 50.0 µs more. 80% of that is in `resized`, a step that typical "
                         "requests never take.")

    def test_a_step_taken_more_often(self):
        steps = []
        for number in range(500):
            steps += [(9, "get")] + [(100, "probe")] * (21 if number % 100 == 0 else 1) + [(5, "got")]
        arguments = "slow", "--from", "get", "--to", "got", self.write(steps)
        self.check(self.rows(*arguments)["probe"], typical_ns=100, slow_ns=2100, share=1, slow_count=21)
        self.assertIn("All of that is in `probe`, a step that they take 21 times as often",
                      self.timetrace(*arguments).stdout)

    def test_the_groups_are_the_middle_half_and_the_percentile_up(self):
        steps = [step for time in range(200) for step in [(9, "a"), ((time * 77) % 200, "b")]]
        arguments = "slow", "--from", "a", "--to", "b", self.write(steps)
        self.check(self.rows(*arguments)["b"], typical_ns=99.5, slow_ns=198.5)
        self.assertIn("200 requests are too few", self.notes)
        self.assertIn("Record 500 or more", self.notes)
        for percentile in "90", "p90", "90%":
            self.check(self.rows(*arguments, "--percentile", percentile)["b"], slow_ns=189.5)
            self.assertNotIn("too few", self.notes)

    def test_ties_do_not_dilute_the_slow(self):
        trace = self.play(served(slow_every=500))
        self.check(self.rows("slow", "--span", "serve", trace)["resized"], slow_ns=40000)
        self.assertIn("The slowest 0.20% take", self.timetrace("slow", "--span", "serve", trace).stdout)

    def test_the_smallest_cases(self):
        for times, sentence in [([5], "The only request takes 5.0 ns."),
                                ([5, 5], "Every request takes 5.0 ns."),
                                ([5, 8], "The slowest request takes 3.0 ns more, but 2 requests are too few to tell "
                                         "p99 from chance, so no cause is named. Record 500 or more, or lower "
                                         "--percentile.")]:
            trace = self.write([step for time in times for step in [(0, "a"), (time, "b")]])
            result = self.timetrace("slow", "--from=a", "--to=b", trace)
            self.assertEqual(result.stdout.splitlines()[0], sentence)


class Requests(Case):
    def test_one_event_may_end_a_request_and_start_the_next(self):
        trace = self.write([(0, "top")] + [(10, "work"), (1, "top")] * 9 + [(500, "work"), (1, "top")])
        self.check(self.rows("slow", "--from=top", "--to=top", trace)["work"], typical_ns=10, slow_ns=500)

    def test_a_request_that_restarts_or_meets_a_gap_is_left_out(self):
        thread = Thread().record(0, "a").record(9000, "a").record(10, "b")
        thread.record(1, "a").freeze().record(7000, "b").record(1, "a").record(30, "b")
        self.check(self.rows("slow", "--from=a", "--to=b", self.play(thread))["b"], typical_ns=10, slow_ns=30)
        self.assertIn("2 requests with no end", self.notes)

    def test_the_closest_span_name_wins_and_recursion_is_one_request(self):
        thread = Thread()
        for time in 10, 20:
            thread.begin(1, "walk all %u").begin(1, "walk %u").begin(1, "walk %u").end(time).end(1).end(1)
        trace = self.play(thread)
        self.check(self.rows("slow", "--span", "walk %u", trace)["end walk %u"], slow_ns=21, slow_count=2)
        self.assertIn("end walk all %u", self.rows("slow", "--span", "all", trace))

    def test_a_span_around_the_requests_is_not_their_cause(self):
        thread = Thread()
        for number in range(2000):
            is_slow = number % 50 == 7
            thread.begin(100, "batch" if is_slow and number % 250 > 100 else "single").begin(10, "serve")
            thread.begin(100, "parse").end(100)
            if is_slow:
                thread.begin(10, "resize")
                for part in "abcde":
                    thread.begin(10, "copy " + part).end(10000)
                thread.end(10)
            thread.end(100).end(10)
        answer = self.timetrace("slow", "--span", "serve", "--percentile", "98", self.play(thread)).stdout
        self.assertRegex(answer.split("\n\n")[0], r"of that is in `?resize")

    def test_by_id_follows_overlapping_requests_across_threads(self):
        trace = self.play(*handed_over(1000, lambda number: 7000 * (number % 100 == 3)))
        rows = self.rows("slow", "--from=sent", "--to=answered", "--by-id", trace)
        self.assertEqual({name: (row["typical_ns"], row["slow_ns"]) for name, row in rows.items()},
                         {"taken %u": ("130.0", "7130.0"), "done %u": ("20.0", "20.0"),
                          "answered %u": ("30.0", "30.0")})

    def test_by_id_follows_requests_across_processes_and_in_text(self):
        client, worker = handed_over(200, lambda number: 7000 * (number == 3))
        traces = self.play(client, name="client.ttrace"), self.play(worker, name="worker.ttrace")
        arguments = "slow", "--from=sent", "--to=answered", "--by-id"
        self.check(self.rows(*arguments, *traces)["taken %u"], excess_ns=7000, share=1)
        text = self.timetrace("print", *traces).stdout
        self.check(self.rows(*arguments, "-", input=text)["taken ?"], excess_ns=7000, share=1)

    def test_ids_may_be_strings_and_be_used_again_and_values_are_not_ids(self):
        strings, numbers = Thread(), Thread()
        for number in range(60):
            strings.do("s", 5, "open %s", number).do("s", 1, "other %s", number + 1)
            strings.do("s", 900 if number == 40 else 9, "close %s", number)
            numbers.record(5, "open %u", 1).do("v", 1, "depth", 1).record(9 + number, "close %u", 1)
        arguments = "slow", "--from=open", "--to=close", "--by-id"
        rows = self.rows(*arguments, self.play(strings))
        self.assertEqual([(name, row["excess_ns"]) for name, row in rows.items()], [("close %s", "891.0")])
        self.assertEqual(list(self.rows(*arguments, self.play(numbers))), ["close %u"])

    def test_by_id_does_not_blame_a_step_for_another_threads_lost_history(self):
        client, worker = handed_over(600, lambda number: {3: 9000, 590: 700}.get(number, 0))
        for _ in range(4):
            worker.lines += [(time, "r", 0, "idle") for time in range(0, worker.now, 100)]
        worker.lines.sort()
        trace = self.play(client, worker, ring="24K")
        rows = self.rows("slow", "--from=sent", "--to=answered", "--by-id", trace)
        self.check(rows["taken %u"], excess_ns=700, share=1)
        self.assertIn("history is missing", self.notes)


class Worst(Case):
    def test_the_worst_come_in_full_and_in_order(self):
        trace = self.play(*handed_over(300, lambda number: {9: 5000, 200: 8000, 77: 600}.get(number, 0)))
        shown = self.timetrace("slow", "--from=sent", "--to=answered", "--by-id", "--worst=2", trace).stdout
        first, second = shown.split("\nWorst ")[1:]
        self.assertTrue(first.startswith("1: 8.18 µs, from 20000.0 ns on thread client"), first)
        self.assertRegex(first, r"(?s)client +sent 200\n.*8.13 µs +130 ns +> +worker +taken 200\n.*done 200\n"
                                r".*answered 200\n")
        self.assertIn("taken 9\n", second)

    def test_kept_requests_are_among_the_worst_but_not_in_the_comparison(self):
        thread = Thread()
        for number in range(6000):
            start = thread.now + 10
            thread.begin(10, "job %u", number).record({5: 900000, 5990: 800}.get(number, 50), "work").end(5)
            thread.keep_if_slow(start)
        trace = self.play(thread, ring="16K")
        self.check(self.rows("slow", "--span=job", trace)["work"], slow_ns=800)
        self.assertIn("kept for being slow, of up to 900 µs", self.notes)
        self.assertRegex(self.timetrace("slow", "--span=job", "--worst=2", trace).stdout,
                         r"(?s)Worst 1: 900 µs[^\n]*\(kept\).*job 5\n.*Worst 2: 805 ns[^(]*job 5990\n")

    def test_asking_for_more_than_there_are(self):
        shown = self.timetrace("slow", "--span=serve", "--worst", 2 ** 63, self.play(served(3))).stdout
        self.assertEqual(shown.count("\nWorst "), 3)


class Refusals(Case):
    def test_each_says_why(self):
        trace = self.play(served(3), Thread("other").record(1, "elsewhere %u", 99))
        for message, *arguments in [
                ("say what a request is", "--by-id"), ("say what a request is", "--from=a"),
                ("does not go with", "--span=a", "--by-id"), ("--to needs some text", "--from=a", "--to="),
                ("between 0 and 100", "--span=a", "--percentile=100"),
                ("write 99", "--span=a", "--percentile=.99"),
                ("number of requests", "--span=a", "--worst=-1"),
                ("one table", "--span=a", "--worst=1", "--format=csv"),
                ('the trace has "serve %u"', "--span=nothing"),
                ('contains "zzz"', "--from=serve", "--to=zzz"),
                ("--by-id follows a request", "--from=serve", "--to=elsewhere"),
                ("same first argument", "--from=serve", "--to=elsewhere", "--by-id"),
                ("have none", "--from=stored", "--to=parsed", "--by-id")]:
            with self.subTest(arguments):
                self.refused(message, "slow", *arguments, trace)
        self.refused("say what a request is", "slow", self.write([(0, "a")]))
        self.refused("has no spans", "slow", "--span=a", self.write([(0, "a")]))


class Demo(Case):
    def test_it_names_the_holder_of_the_lock(self):
        """A busy machine may really delay the requests more, so there are several tries."""
        for _ in range(5):
            self.execute(harness.built("examples/server"), env={"TIMETRACE_OUTPUT": "demo.ttrace"})
            finding = self.timetrace("slow", "demo.ttrace").stdout.split("\n\n")[0]
            if "`save snapshot`" in finding:
                break
        self.assertIn("`save snapshot`", finding)


class Scheduling(Case):
    def test_a_planted_sleep_is_off_the_cpu_and_a_planted_spin_is_on_it(self):
        """Both last 5 ms. A busy machine only adds time off the CPU, to the spin as well."""
        self.need_perf()
        self.timetrace("run", "--sched", "-o", "planted.ttrace", "--",
                       *harness.built("tests/tool/analyze/programs/planted"))
        rows = self.rows("slow", "--span=request", "--percentile=90", "planted.ttrace")
        off_cpu = {name: float(rows[name]["off_cpu_ns"]) for name in ("slept", "spun")}
        self.assertGreater(off_cpu["slept"], 0.5 * float(rows["slept"]["excess_ns"]))
        self.assertGreater(float(rows["spun"]["excess_ns"]) - off_cpu["spun"], 2.5e6)
        switches = self.timetrace("print", "--grep=blocked off the CPU", "planted.ttrace").stdout
        self.assertIn("blocked off the CPU for ", switches)
