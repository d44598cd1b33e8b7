"""`timetrace slow` on made-up samples, waits and traced functions: the cause that it names, with exact figures."""
import re

import harness
from tests.tool.analyze.server import HELPER, LOGGER, LOOP, MS, US, Server, lock, rebuild


class Case(harness.Case):
    def slow(self, server, *options):
        server.process.save(self.folder / "trace.ttrace")
        self.shown = self.timetrace("slow", *options, "trace.ttrace").stdout
        return self.shown.splitlines()[0]

    def row(self, name):
        """Its cells after the name."""
        return re.split(r"\s{2,}", re.search(rf"(?m)^{re.escape(name)}  .*", self.shown)[0])[1:]

    def causes(self):
        rows = harness.csv_rows(self.timetrace("slow", "--format=csv", "trace.ttrace").stdout)
        return {row["name"]: row["cause"] for row in rows if row["cause"]}


class Functions(Case):
    def test_the_rare_function_is_named_and_neither_the_decoy_nor_their_common_helper(self):
        self.assertEqual(self.slow(Server().serve(rebuild)),
                         "The slowest 1% take 20.0 ms more. All of that is on the CPU in rebuild, under serve. "
                         "No sample of a typical request is there.")
        self.assertEqual(self.row("rebuild"), ["-", "20.0 ms", "20.0 ms", "100%", "0 ns", "200", "index.c"])
        self.assertEqual(self.row("hash")[:3], ["1.00 ms", "21.0 ms", "20.0 ms"])
        self.assertIn("\nPath: rebuild < serve < main\n", self.shown)
        self.assertNotIn("decoy", self.shown)
        self.assertEqual(self.causes(), {"end get": "step, on the CPU in rebuild, under serve"})

    def test_a_function_counts_once_whatever_calls_it_and_however_deep_it_recurs(self):
        def cause(server):
            for path in ["put", "grow"], ["delete", "grow", "grow"], ["scan", "grow", "grow", "grow"]:
                server.compute(5 * MS, "serve", *path, "libc.so.6!memcpy")
        self.assertIn("All of that is on the CPU in grow (mostly in memcpy), under serve.",
                      self.slow(Server().serve(cause)))
        self.assertEqual(self.row("grow")[1], "15.0 ms")

    def test_a_caller_with_clearly_more_of_the_time_comes_first(self):
        def cause(server):
            server.compute(12 * MS, "serve", "keys", "next")
            server.compute(8 * MS, "serve", "keys", "match")
        self.assertIn("All of that is on the CPU in keys, mostly in next.", self.slow(Server().serve(cause)))

    def test_a_function_that_is_only_around_the_work_is_no_cause(self):
        def cause(server):
            for name in "abcd":
                server.compute(5 * MS, "serve", name)
        self.assertIn("no function or wait stands out, so no cause is named", self.slow(Server().serve(cause)))
        self.assertEqual(self.causes(), {})

    def test_long_work_is_named_even_where_it_is_mostly_preempted(self):
        def cause(server):
            rebuild(server)
            server.block(60 * MS, is_preempted=True)
        self.assertIn("75% of that is preempted: the machine is short of CPUs. 25% is on the CPU in rebuild",
                      self.slow(Server().serve(cause)))

    def test_a_few_outliers_do_not_hide_what_the_other_slow_ones_share(self):
        stalls = [300 * MS] * 2

        def cause(server):
            server.compute(stalls.pop()) if stalls else rebuild(server)
        self.assertIn("The slowest 1% take 76.0 ms more, with no cause that stands out. Without the 2 slowest, "
                      "they take 20.0 ms more. All of that is on the CPU in rebuild", self.slow(Server().serve(cause)))

    def test_few_samples_name_nothing_and_say_what_to_run(self):
        paragraph = self.slow(Server().serve(lambda server: rebuild(server, 450 * US), decoy=37 * US))
        self.assertRegex(paragraph, r"no cause is named\. They have \d samples, too few .* --sample=HZ")
        self.assertIn("in rebuild", self.slow(Server(50 * US).serve(lambda server: rebuild(server, 450 * US),
                                                                    decoy=37 * US)))

    def test_time_in_the_kernel_goes_to_no_function(self):
        def cause(server):
            server.compute(18 * MS)
            rebuild(server, 2 * MS)
        self.assertRegex(self.slow(Server().serve(cause)),
                         "no cause is named. 90% of the extra time is on the CPU but in no sample: in the kernel")

    def test_time_whose_samples_were_dropped_is_unknown(self):
        def cause(server):
            server.process.lapse("samples", server.now, server.now + 19 * MS)
            server.compute(20 * MS)
        self.assertRegex(self.slow(Server().serve(cause)), "no cause is named. All of the extra time is unknown")

    def test_requests_that_are_slow_for_being_sampled_blame_no_function(self):
        def cause(server):
            server.process.sample(server.now, ["main", "serve", "decoy"], MS)
            server.now += 16 * US
        server = Server(period=10**12).serve(cause, count=4000, decoy=10 * US)
        self.assertRegex(self.slow(server),
                         "no cause is named. They are mostly the ones that were stopped for a sample")


class Waits(Case):
    def test_a_sleep_or_a_read_is_named_with_its_caller_and_counted_once(self):
        for call, object, words in [("nanosleep", "", "asleep in nanosleep"),
                                    ("read", "/db/log", "in read on /db/log")]:
            for has_switches in True, False:
                server = Server(has_switches=has_switches)
                server.serve(lambda server: server.wait(9 * MS, call, "retry@net.c:40", object))
                self.assertEqual(self.slow(server),
                                 f"The slowest 1% take 9.00 ms more. All of that is {words} at retry (net.c:40).")
                self.assertNotIn("(blocked)", self.shown)

    def test_a_wait_that_every_request_has_is_no_cause(self):
        def work(server):
            server.wait(30 * MS, "fsync", "commit", "/db/log")
            if server.now // (31 * MS) % 100 == 7:
                rebuild(server)
        self.assertIn("on the CPU in rebuild", self.slow(Server().serve(work, every=1, decoy=900 * US)))

    def test_waits_on_many_descriptors_are_one_cause(self):
        server = Server().serve(lambda server: server.wait(9 * MS, "read", "fetch", f"socket {server.now}"))
        self.assertIn("All of that is in read at fetch.", self.slow(server))

    def test_a_lock_is_named_with_what_its_holder_ran(self):
        def cause(server):
            rebuild(server, thread=HELPER)
            lock(server)
        self.assertEqual(self.slow(Server().serve(cause)),
                         "The slowest 1% take 20.0 ms more. All of that is blocked on db_mutex at Get (db.cc:1121), "
                         "held by thread helper, which was on the CPU in hash, under rebuild.")
        self.assertEqual(self.row("pthread_mutex_lock on db_mutex")[1:4], ["20.0 ms", "20.0 ms", "100%"])

    def test_a_holder_that_is_mostly_preempted_is_still_looked_into(self):
        def cause(server):
            rebuild(server, 5 * MS, HELPER)
            server.process.off_cpu(server.now + 5 * MS, 15 * MS, True, HELPER)
            lock(server)
        self.assertIn("which was preempted for 75% of the time, and otherwise on the CPU in hash, under rebuild.",
                      self.slow(Server().serve(cause)))

    def test_a_chain_of_two_locks_is_followed_to_its_end(self):
        def cause(server):
            server.process.add(server.now - 5, "span", "flush", thread=LOGGER)
            server.wait(20 * MS, "fsync", "sync_log", "/db/log", thread=LOGGER)
            server.wait(20 * MS, "pthread_mutex_lock", "append", "0x7f00", LOGGER, thread=HELPER)
            lock(server)
            server.process.add(server.now, "close", thread=LOGGER)
        self.assertIn("held by thread helper, which was blocked on the lock 0x7f00 at append, held by thread logger, "
                      "which was in `flush`, in fsync on /db/log at sync_log.", self.slow(Server().serve(cause)))

    def test_a_thread_that_waits_for_the_same_lock_is_not_its_holder(self):
        def cause(server):
            server.block(20 * MS, LOGGER, is_preempted=True)
            server.wait(20 * MS, "pthread_mutex_lock", "Put", "db_mutex", LOGGER, thread=HELPER)
            lock(server)
        self.assertIn("(db.cc:1121), held by thread logger, which was preempted.", self.slow(Server().serve(cause)))

    def test_threads_that_wait_for_each_other_end_the_chain(self):
        def cause(server):
            server.wait(20 * MS, "pthread_mutex_lock", "Put", "other_mutex", LOOP, thread=HELPER)
            lock(server)
        self.assertRegex(self.slow(Server().serve(cause)), r"which was blocked on other_mutex at Put\.$")

    def test_what_a_waker_did_after_its_signal_is_no_cause(self):
        for aftermath, is_blamed in (16, True), (240, False):
            def cause(server):
                server.wait(20 * MS, "usleep", "pause", thread=HELPER)
                server.process.wait(server.now, 20 * MS, "condition", "pthread_cond_wait", ["commit"], "done", HELPER,
                                    aftermath=aftermath)
                server.block(20 * MS)
            self.assertEqual("at pause" in self.slow(Server().serve(cause)), is_blamed)
            self.timetrace("export", "-o", "copy.ttrace", "trace.ttrace")
            self.assertEqual("at pause" in self.timetrace("slow", "copy.ttrace").stdout.splitlines()[0], is_blamed)

    def test_of_a_holder_with_no_history_only_the_name_is_said(self):
        self.assertRegex(self.slow(Server().serve(lock)), r"held by thread helper\.$")

    def test_being_preempted_inside_a_call_is_not_the_calls_fault(self):
        def cause(server):
            server.process.wait(server.now, 9 * MS, "io", "write", ["main", "reply"], "socket")
            server.block(9 * MS, is_preempted=True)
        self.assertIn("the machine is short of CPUs", self.slow(Server().serve(cause)))
        self.assertNotIn("write", self.shown)

    def test_blocking_with_no_waits_recorded_says_what_to_run(self):
        self.assertIn("All of the extra time is blocked; `timetrace run --all` names the call",
                      self.slow(Server().serve(lambda server: server.block(9 * MS))))


class WithTracePoints(Case):
    def test_the_inside_of_the_slow_step_is_explained(self):
        def cause(server):
            server.process.add(server.now, "point", "parsed")
            rebuild(server)
            server.process.add(server.now, "point", "stored")
        self.assertIn("All of that is in `stored`, on the CPU in rebuild", self.slow(Server().serve(cause)))
        self.assertEqual(self.causes(), {"stored": "step, on the CPU in rebuild, under serve"})

    def test_a_step_whose_switches_were_dropped_is_not_said_to_be_on_the_cpu(self):
        def cause(server):
            server.process.lapse("switches", server.now + 1, server.now + 8 * MS)
            server.now += 9 * MS
            server.process.add(server.now, "point", "stored")
        self.assertIn("All of that is in `stored`, a step that", self.slow(Server().serve(cause)))

    def pool(self, at_work=lambda server: None, to_wake=0, between="read"):
        """The helper begins requests in pairs, and the loop takes them up in turn. Every hundredth pair is slow."""
        server = Server()
        for pair in range(500):
            strikes = pair % 100 == 50
            for id in 2 * pair, 2 * pair + 1:
                server.process.add(server.now, "begin", "get", id, thread=HELPER)
                server.process.add(server.now, "leave", thread=HELPER)
            server.wait(100 * US + to_wake * strikes, between, "take", "pipe")
            for id in 2 * pair, 2 * pair + 1:
                server.process.add(server.now, "enter", id=id)
                if strikes and id % 2 == 0:
                    at_work(server)
                server.compute(10 * US, "serve")
                server.process.add(server.now, "end", id=id)
        return server

    def test_the_queue_behind_a_wait_has_the_same_cause(self):
        self.assertIn("blocked on db_mutex at Get (db.cc:1121). That includes their time in the queue",
                      self.slow(self.pool(at_work=lambda server: lock(server, other=None))))
        self.assertEqual(self.causes()["queue after get"],
                         "queue, behind a thread that is blocked on db_mutex at Get (db.cc:1121)")

    def test_a_workers_wait_for_work_is_not_why_a_request_queued(self):
        self.assertNotIn("pipe", self.slow(self.pool(to_wake=9 * MS)))
        self.assertEqual(self.row("(queue)")[2], "9.00 ms")

    def test_a_workers_flush_between_requests_is(self):
        self.assertIn("behind a thread that is in fsync", self.slow(self.pool(to_wake=9 * MS, between="fsync")))


class Turns(Case):
    def loop(self, kept=0):
        """The first `kept` turns are slow, and outlived the rest of their time."""
        server = Server()
        for number in range(1000 + kept):
            start = server.now
            server.compute(MS, "serve", "decoy", "hash")
            if number < kept or (not kept and number % 100 == 7):
                rebuild(server)
            server.process.turn(start, server.now - start, is_kept=number < kept)
            idle = 50 * MS if number % 50 == 0 else 100 * US
            server.process.wait(server.now, idle, "poll", "epoll_wait", ["main"], flags=["idle"])
            server.block(idle)
        return server

    def test_with_no_requests_or_spans_they_are_the_requests_and_idle_time_is_none_of_theirs(self):
        self.assertEqual(self.slow(self.loop()), "The slowest 1% take 20.0 ms more. All of that is on the CPU in "
                                                 "rebuild, under serve. No sample of a typical turn is there.")
        self.assertIn("These are the turns of the event loop", self.shown)
        self.assertRegex(self.timetrace("report", "-o", "-", "trace.ttrace").stdout,
                         "(?s)on the CPU in rebuild.*These are the turns of the event loop")

    def test_kept_ones_are_compared_with_the_latest(self):
        self.assertIn("The slowest 1%, with 8 kept from earlier, take 20.0 ms more. All of that is on the CPU in "
                      "rebuild", self.slow(self.loop(kept=8)))

    def test_a_span_comes_first_unless_turns_are_asked_for(self):
        server = self.loop()
        server.process.add(0, "span", "start up", thread=HELPER).add(5, "close", thread=HELPER)
        self.slow(server)
        self.assertIn("These are the spans `start up`", self.shown)
        self.assertIn("in rebuild", self.slow(server, "--span=turn"))
        compared = self.timetrace("diff", "--span=turn", "--format=csv", "trace.ttrace", "trace.ttrace").stdout
        self.assertEqual([row["name"] for row in harness.csv_rows(compared)], ["turn"])

    def test_a_trace_with_no_loop_says_what_to_do(self):
        server = Server()
        lock(server)
        server.process.save(self.folder / "trace.ttrace")
        self.assertIn("no request, span or turn of an event loop",
                      self.timetrace("slow", "trace.ttrace", status=2).stderr)


class Spans(Case):
    def test_the_deepest_span_that_holds_what_is_spread_over_its_steps_is_named(self):
        server = Server(has_switches=False)

        def call(name, *inner):
            server.process.add(server.now, "span", name)
            server.now += 2 * US
            for other in inner:
                call(*other)
            server.now += 2 * US
            server.process.add(server.now, "close")
        for number in range(1000):
            detour = [("resize", ("a",), ("b",), ("c",), ("d",))] * (number % 100 == 5)
            call("handler", ("decoy", ("a",)), ("insert", *detour))
        self.assertEqual(self.slow(server, "--span=handler"),
                         "The slowest 1% take 20.0 µs more. All of that is in `resize`. "
                         "Typical requests never reach it.")
        self.assertIn("Path: resize < insert < handler", self.shown)

    def test_names_stay_text(self):
        server = Server().serve(lambda server: server.wait(9 * MS, "read", "<b>\x1b[2J@<i>.c:1", "<script>"))
        self.slow(server)
        self.assertNotIn("\x1b", self.shown)
        page = self.timetrace("report", "-o", "-", "trace.ttrace").stdout
        self.assertRegex(page, "in read on &#60;script&#62; at &#60;b&#62;")
