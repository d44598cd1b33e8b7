"""`timetrace slow` on requests as servers have them: what it blames, and when it will not."""
import harness
from tests.tool.analyze.known import Case, Thread

MS = 10 ** 6


def pipeline(count=1000, in_queue=lambda number: 0, at_work=lambda number, worker: None, period=MS):
    """A loop hands each request to a worker, which ends it. A span crosses from one to the other."""
    loop, worker = Thread("loop"), Thread("worker")
    for number in range(count):
        loop.wait_until(period * number).begin_request(0, "get %u", number).record(30, "parsed")
        loop.begin(5, "handed over").leave(15)
        worker.wait_until(loop.now + 200 + in_queue(number)).enter(0, number).end(10)
        at_work(number, worker)
        worker.record(400, "looked up").end_request(20, number)
    return loop, worker


class Answers(Case):
    def paragraph(self, *arguments):
        result = self.timetrace("slow", *arguments)
        self.notes = result.stderr
        return result.stdout.splitlines()[0]


class OwnRequests(Answers):
    def test_time_in_the_queue_is_a_step_across_threads_and_processes(self):
        loop, worker = pipeline(in_queue=lambda number: 90000 * (number % 100 == 9))
        apart = [self.play(loop, name="loop.ttrace"), self.play(worker, name="worker.ttrace")]
        for traces in [self.play(loop, worker)], apart:
            rows = self.rows("slow", *traces)
            self.check(rows["queue after handed over"], typical_ns=200, excess_ns=90000, share=1, cause="queue")
            self.assertEqual({name: float(row["typical_ns"]) for name, row in rows.items()},
                             {"parsed": 30, "handed over": 5, "leave request after handed over": 15, "looked up": 400,
                              "queue after handed over": 200, "end handed over": 10, "end get %u": 20})
            self.assertIn("All of that is in the queue after `handed over`.", self.paragraph(*traces))

    def test_it_says_which_requests_it_chose(self):
        shown = self.timetrace("slow", self.play(*pipeline())).stdout
        self.assertIn("These are the program's requests `get %u`", shown)
        thread = Thread().scope(0, "main")
        for number in range(600):
            thread.scope(1, "serve").scope(1, "lookup").close(1).scope(1, "lookup").close(number).close(1)
        self.assertIn("These are the spans `serve`", self.timetrace("slow", self.play(thread.close(1))).stdout)

    def test_a_request_behind_another_is_explained_by_what_the_worker_did(self):
        def resize(number, worker):
            if number % 200 == 7:
                worker.record(5 * MS, "resized")
        trace = self.play(*pipeline(4000, at_work=resize, period=MS // 4))
        self.assertIn("All of that is in `resized`, or queued behind it.", self.paragraph("--percentile=95", trace))
        self.assertIn("of that is in the queue after `handed over`, waiting for thread worker, which was in `resized`",
                      self.paragraph("--percentile=90", trace))

    def test_the_code_of_a_step_starts_where_its_thread_entered_the_request(self):
        loop, worker = Thread("loop"), Thread("worker")
        for number in range(1000):
            loop.begin_request(MS, "get", number).leave(10)
            worker.wait_until(loop.now).enter(10, number).record(10, "locked").end_request(10, number)
        self.assertRegex(self.timetrace("slow", self.play(loop, worker)).stdout,
                         r"\nlocked .* enter request → play.c:\d+\n")

    def stuck_workers(self, in_lock):
        """Each time that one of two workers is stuck, two more requests queue up behind it."""
        loop, workers = Thread("loop"), [Thread("worker"), Thread("worker")]
        for number in range(3000):
            worker = workers[number // 300 % 2]
            loop.begin_request(MS * 20 if number % 3 == 0 else 100, "get", number).leave(10)
            worker.wait_until(loop.now).enter(10, number).record(in_lock(number), "locked").record(99, "worked")
            worker.end_request(10, number)
        return self.play(loop, *workers)

    def test_a_step_and_the_queue_behind_it_are_one_cause(self):
        trace = self.stuck_workers(lambda number: 9 * MS if number % 300 == 0 else 10)
        self.assertEqual(self.paragraph(trace),
                         "The slowest 1% take 9.00 ms more. All of that is in `locked`, or queued behind it.")
        self.assertEqual(self.rows("slow", trace)["queue after get"]["cause"],
                         "queue, waiting for one of the worker threads, which was in `locked`")

    def test_the_way_to_a_server_and_the_way_back_are_two_queues(self):
        client, server = Thread("client"), Thread("server")
        for number in range(1000):
            client.begin_request(10, "get", number).leave(10)
            server.wait_until(client.now).enter(300, number).leave(10)
            client.wait_until(server.now)
            if number % 100 == 5:
                client.begin_request(MS, "ping", 10**6 + number).end_request(1, 10**6 + number)
            client.end_request(500, number)
        trace = self.play(client, server)
        rows = self.rows("slow", "--span=get", trace)
        self.check(rows["queue after get"], typical_ns=300, excess_ns=0)
        self.check(rows["queue 2 after get"], typical_ns=500, share=1)
        self.assertIn("in the 2nd queue after `get`, waiting for thread client, which was between requests.",
                      self.paragraph("--span=get", trace))
        steps = self.rows("summary", trace)
        self.assertEqual([name for name in steps if "end " in name], ["waiting to end get", "end ping"])

    def test_a_backlog_that_may_be_chance_is_no_cause(self):
        loop, worker = Thread("loop"), Thread("worker")
        for number in range(1000):
            loop.begin_request(10 if 500 < number < 520 else 20000, "get", number).leave(10)
            worker.wait_until(loop.now).enter(300, number).record(1000, "worked").end_request(10, number)
        self.assertRegex(self.paragraph(self.play(loop, worker)),
                         r"in the queue after `get`\. That may be chance: .* so no cause is named\.$")

    def test_a_thread_that_takes_up_another_request_leaves_the_first(self):
        thread = Thread()
        for number in range(0, 2000, 2):
            thread.begin_request(1, "get", number).record(10, "parsed")
            thread.begin_request(MS if number % 100 == 0 else 10, "put", number + 1).end_request(500, number + 1)
            thread.enter(1, number).end_request(1, number)
        rows = self.rows("slow", "--span=get", self.play(thread))
        self.check(rows["leave request after parsed"], share=1)
        self.check(rows["queue after parsed"], typical_ns=501, excess_ns=0)

    def test_a_thread_that_is_late_to_leave_takes_no_blame(self):
        loop, worker = Thread("loop"), Thread("worker")
        for number in range(1000):
            work = MS if number % 100 == 1 else 1000
            loop.wait_until(2 * MS * number).begin_request(0, "get", number).leave(work - 10)
            worker.wait_until(2 * MS * number).enter(20, number).record(work, "worked").end_request(5, number)
        self.check(self.rows("slow", self.play(loop, worker))["worked"], share=1)

    def test_threads_may_use_the_same_ids_but_a_shared_one_is_in_doubt(self):
        threads = [Thread(name).record(offset, "start") for name, offset in (("a", 0), ("b", 50))]
        for thread, time in zip(threads, (100, 300)):
            for _ in range(10):
                thread.begin_request(400 - time, "job " + thread.name, 0).leave(1).end_request(time - 1, 0)
        rows = self.rows("slow", "--group-by=line", "--percentile=50", self.play(*threads))
        self.assertEqual({name: row["typical_ns"] for name, row in rows.items() if name.startswith("queue")},
                         {"queue after job a": "99.0", "queue after job b": "299.0"})
        first, second = (Thread(name).begin_request(1, "job", 7).leave(1) for name in "ab")
        self.refused("no request", "slow", self.play(first, second, Thread("c").end_request(90, 7).end_request(9, 7)))
        self.assertIn("shared an id", self.timetrace("slow", "--span=job", "trace.ttrace", status=2).stderr)

    def test_a_scoped_request_inside_another_gives_the_thread_back(self):
        thread = Thread()
        for number in range(0, 2000, 2):
            thread.request(1, "outer", number).request(1, "inner", number + 1).close(7)
            thread.record(MS if number % 100 == 0 else 3, "after").close(1)
        self.check(self.rows("slow", "--span=outer", self.play(thread))["after"], typical_ns=3, share=1)

    def test_a_span_in_a_request_is_followed_across_its_suspension(self):
        trace = self.play(*pipeline(in_queue=lambda number: 90000 * (number % 100 == 9)))
        self.check(self.rows("slow", "--span=handed over", trace)["queue after handed over"], typical_ns=200, share=1)

    def test_groups_are_explained_apart(self):
        def odd_ones(number, worker):
            if number % 100 in (8, 9):
                worker.record(90000, "odd" if number % 2 else "even")
        result = self.timetrace("slow", "--group-by=arg1", "--format=csv", self.play(*pipeline(at_work=odd_ones)))
        self.assertEqual({row["group"]: row["name"] for row in harness.csv_rows(result.stdout) if row["cause"]},
                         {"get %u [arg1=0]": "even", "get %u [arg1=1]": "odd"})

    def test_groups_past_twenty_are_left_out_with_a_note(self):
        for count in 20, 21:
            thread = Thread()
            for number in range(10 * count):
                thread.request(5, "get %u", number % count).close(100 + number)
            result = self.timetrace("slow", "--group-by=arg1", "--format=csv", self.play(thread))
            self.assertEqual(len({row["group"] for row in harness.csv_rows(result.stdout)}), 20)
            self.assertEqual("1 more left out" in result.stderr, count == 21)


class Jumps(Answers):
    def test_a_scope_that_longjmp_leaves_takes_no_others_time(self):
        for opens, closes in (Thread.scope, Thread.close), (Thread.begin, Thread.end):
            thread = Thread()
            for number in range(1000):
                opens(thread, 1, "request").scope(5, "parse")
                (thread.jump(5).record(MS, "recovered") if number % 10 == 3 else thread.close(5))
                closes(thread, 100)
            self.check(self.rows("slow", "--span=request", self.play(thread))["recovered"], slow_ns=MS + 5)
            self.assertIn('100 spans, such as "parse", never ended', self.notes)

    def jumping(self, recover, is_in_request=True):
        """One request in ten leaves `parse` by a jump, and then takes a millisecond more."""
        thread = Thread()
        for number in range(1000):
            (thread.scope if is_in_request else thread.record)(1, "request").scope(5, "parse")
            if number % 10 == 3:
                recover(thread.jump(5))
            else:
                thread.close(5)
            thread.close(10000) if is_in_request else thread.record(10000, "replied")
        return self.play(thread)

    def test_a_scope_that_longjmp_leaves_is_not_blamed_for_what_follows(self):
        def silently(thread):
            thread.wait_until(thread.now + MS)

        def in_many_steps(thread):
            for step in "abcd":
                thread.record(MS // 4, step)

        for recover in silently, in_many_steps:
            for is_in_request, words in (True, ["--span=request"]), (False, ["--from=request", "--to=replied"]):
                with self.subTest(recover=recover.__name__, words=words):
                    self.assertNotIn("in `parse`", self.paragraph(*words, self.jumping(recover, is_in_request)))

    def test_a_span_that_follows_a_jump_is_not_inside_the_scope_that_was_left(self):
        def clean_up(thread):
            thread.scope(0, "clean up")
            for step in "abcd":
                thread.record(MS // 4, step)
            thread.close(0)

        trace = self.jumping(clean_up)
        shown = self.timetrace("slow", "--span=request", trace).stdout
        self.assertIn("of that is in `clean up`.", shown)
        self.assertIn("Path: clean up < request\n", shown)
        self.assertEqual(self.timetrace("export", "--format=folded", "-o", "-", trace).stdout.splitlines(),
                         [f"main;request {1000 * 10005 + 100 * 5}", f"main;request;parse {900 * 5}",
                          f"main;request;clean up {100 * MS}"])

    def test_a_scope_that_ends_after_the_one_around_it_keeps_its_time(self):
        thread = Thread().scope(0, "outer").scope(1, "left").jump(2).close(4)
        thread.begin_request(0, "get", 1).scope(8, "reply").end_request(16, 1).close(0)
        self.assertEqual(self.timetrace("export", "--format=folded", "-o", "-", self.play(thread)).stdout.splitlines(),
                         ["main;outer 7", "main;get 8", "main;get;reply 16"])

    def test_a_request_that_never_ended_swallows_no_later_one_however_many_pile_up(self):
        thread = Thread()
        for number in range(10000):
            thread.scope(1, "request").record(MS if number % 100 == 1 else 10, "worked").record(90, "replied")
            thread.close(1) if number % 2 else thread.jump(1)
        shown = self.timetrace("slow", self.play(thread))
        self.assertRegex(shown.stdout, r"(?s)All of that is in `worked`.*\nrequests +5000 ")
        self.assertIn("5000 requests with no end", shown.stderr)

    def test_plain_ends_that_may_have_slipped_name_no_cause(self):
        thread = Thread()
        for number in range(1000):
            thread.begin(1, "request").begin(1, "parse")
            thread.end(MS) if number % 10 == 3 else thread.end(5).end(5)
        self.assertIn("may have closed the wrong ones, and no cause is named", self.paragraph(self.play(thread)))

    def test_a_scope_may_still_be_ended_early(self):
        thread = Thread().scope(0, "first").end(10).begin(0, "second").close(30)
        rows = [row for row in harness.csv_rows(self.timetrace("summary", "--format=csv", self.play(thread)).stdout)
                if row["kind"] == "span"]
        self.assertEqual({row["name"]: row["total_ns"] for row in rows}, {"first": "10.0", "second": "30.0"})


class Blame(Answers):
    def test_time_before_a_span_is_not_in_it(self):
        thread = Thread()
        for number in range(1000):
            thread.scope(1, "request").scope(MS if number % 50 == 0 else 9, "fsync").close(50).close(1)
        trace = self.play(thread)
        self.assertIn("All of that is before `fsync` begins", self.paragraph(trace))
        self.assertIn("\nbefore fsync ", self.timetrace("slow", trace).stdout)

    def test_an_argument_that_equals_an_id_by_chance_is_no_part_of_the_request(self):
        main, sweeper = Thread(), Thread("sweeper")
        for number in range(500):
            is_slow = number < 60 and number % 10 == 0
            main.record(1, "start %u", number).record(30 * MS if is_slow else 20, "read %u", number)
            for size in range(64 if is_slow else 0):
                sweeper.at(main.now - 100 + size, "swept %u", size)
            main.record(20, "done %u", number)
        rows = self.rows("slow", "--from=start", "--to=done", "--by-id", self.play(main, sweeper))
        self.assertEqual([(name, row["cause"]) for name, row in rows.items()], [("read %u", "step"), ("done %u", "")])
        self.assertIn('"swept %u" is taken to be no part of any request', self.notes)


class Meanwhile(Answers):
    def victim_and_holder(self):
        victim, holder = Thread("victim"), Thread("holder")
        for number in range(1000):
            victim.scope(MS // 10, "request")
            if number % 100 == 50:
                holder.wait_until(victim.now - 500).scope(0, "rebuild").close(5 * MS)
            victim.wait_until(holder.now).record(10, "locked").record(500, "worked").close(1)
        return victim, holder

    def test_it_names_the_span_that_overlaps_the_slow_and_no_heartbeat(self):
        victim, holder = self.victim_and_holder()
        short, long = Thread("short"), Thread("long")
        while short.now < victim.now:
            short.scope(MS, "tick").close(1000)
        while long.now < victim.now:
            long.scope(10, "sleep").close(7 * MS)
        self.assertRegex(self.paragraph("--span=request", self.play(victim, holder, short, long)),
                         "(All|Nearly all) of that overlaps `rebuild` on thread holder, .* spent in `locked`.")
        self.assertNotIn("overlaps", self.paragraph("--span=request", self.play(victim, short, long)))

    def test_a_span_whose_history_is_missing_for_typical_requests_is_not_named(self):
        victim, holder = self.victim_and_holder()
        patchy = Thread("patchy")
        for start, end in zip(holder.lines[::2], holder.lines[1::2]):
            patchy.record(0, "awake").freeze().wait_until(start[0]).scope(0, "sleep").close(end[0] - start[0])
        patchy.freeze().wait_until(victim.now).record(0, "awake")
        self.assertNotIn("overlaps", self.paragraph("--span=request", self.play(victim, patchy)))


class Sureness(Answers):
    def steps(self, extra):
        return self.write([(9 if name == "a" else 100 + extra(number, name), name)
                           for number in range(1000) for name in "abcdef"])

    def test_it_names_no_cause_that_the_trace_does_not_support(self):
        for words, extra in [("spread over several steps", lambda number, name: 5000 * (number % 50 == 0)),
                             ("within the ordinary spread", lambda number, name: number % 60 * (name == "c"))]:
            arguments = "--from=a", "--to=f", self.steps(extra)
            self.assertRegex(self.paragraph(*arguments), words + ".* no cause is named")
            self.assertEqual({row["cause"] for row in self.rows("slow", *arguments).values()}, {""})
            self.assertIn(words, self.notes)

    def test_one_outlier_may_be_a_stall(self):
        trace = self.steps(lambda number, name: MS * (number == 500 and name == "c"))
        self.assertRegex(self.paragraph("--from=a", "--to=f", trace), "in `c`. That may be chance")

    def test_overwritten_history_that_held_the_slowest_names_no_cause(self):
        def requests(worst):
            thread = Thread()
            for number in range(20000):
                thread.request(10, "job", number).record(worst if number == 5 else 50, "first")
                thread.record(9000 if number % 50 == 0 else 5, "second").close(5)
            return self.play(thread, ring="128K")
        self.assertRegex(self.paragraph(requests(MS)), "of 1.00 ms, are from history that was overwritten.* no cause")
        self.assertRegex(self.paragraph(requests(50)), "in `second`. Older history was overwritten")
