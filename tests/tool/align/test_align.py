"""--align, on hosts whose clocks have a known skew and drift."""
import collections
import random
import re

import harness
import reading
from made_up import Process

UNITS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
MS = 10**6


class Align(harness.Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(8)

    def delay(self, least=20000):
        return least + round(self.random.expovariate(1 / 10000))

    def visit(self, hosts, time, id, style="enter", back=20000):
        """The first host takes the request at `time`, and calls the next. Returns when it is done."""
        host = hosts[0].add(time, style, "get" * (style == "begin"), id)
        time += self.delay(3000)
        if hosts[1:]:
            host.add(time, "leave")
            time = self.visit(hosts[1:], time + self.delay(), id, self.inner_style, back) + self.delay(back)
            host.add(time, "enter", id=id)
        time += self.delay(1000)
        host.add(time, "end", id=id) if style == "begin" else host.add(time, "leave")
        return time

    inner_style = "enter"

    def calls(self, *hosts, count=500, first_id=0, **options):
        for id in range(first_id, first_id + count):
            self.visit(hosts, id % count * 4 * MS + first_id, id, "begin", **options)
        return hosts

    def export(self, hosts, *options):
        """How far each host's times are from the true ones, at most, if those of the first are true."""
        files = [host.save(self.folder / f"{place}.ttrace") for place, host in enumerate(hosts)]
        self.notes = self.timetrace("export", "-o", "all.csv", *options, *files).stderr
        self.rows = harness.csv_rows((self.folder / "all.csv").read_text())
        misses = []
        for host in hosts:
            true = sorted((ticks - 10**12) / (1 + host.drift) for events in host.threads.values()
                          for ticks, _, _ in events)
            shown = [float(row["time_ns"]) for row in self.rows if int(row["pid"]) == host.pid]
            self.assertEqual(len(shown), len(true))
            misses.append([a - b for a, b in zip(shown, true)])
        self.assertEqual(float(self.rows[0]["time_ns"]), 0)
        return [max(abs(miss - misses[0][0]) for miss in host) for host in misses]

    def stated(self, host):
        found = re.search(rf"the clock of {host} is ([\d.]+) (\S+) (ahead|behind).*up to ([\d.]+) (\S+)", self.notes)
        self.assertTrue(found, self.notes)
        return float(found[1]) * UNITS[found[2]] * (1 if found[3] == "ahead" else -1), float(found[4]) * UNITS[found[5]]

    def assert_in_order(self, hosts):
        """Requests do not overlap, so the hosts take turns exactly as they truly did."""
        true = sorted(((ticks - 10**12) / (1 + host.drift), host.pid) for host in hosts
                      for events in host.threads.values() for ticks, _, _ in events)
        self.assertTrue([int(row["pid"]) for row in self.rows] == [pid for _, pid in true])

    def test_offset_and_drift_are_found_and_no_reply_precedes_its_request(self):
        for offset, drift in (5 * MS, 80e-6), (-40 * 1000 * MS, -300e-6), (0, 0):
            with self.subTest(offset=offset):
                hosts = self.calls(Process("client"), Process("server", offset, drift))
                self.assertAlmostEqual(self.export(hosts)[1], abs(offset), delta=MS)
                self.assertIn("merged by wall clock", self.notes)
                misses = self.export(hosts, "--align")
                self.assertNotIn("merged by wall clock", self.notes)
                self.assert_in_order(hosts)
                stated_offset, stated_error = self.stated("server")
                self.assertTrue(misses[0] < 1 and misses[1] < 2000 and stated_error < 40000, (misses, stated_error))
                self.assertAlmostEqual(stated_offset, offset, delta=2000 + abs(offset) / 200)
                self.assertAlmostEqual(float(re.search(r"drifts by (\S+) ±", self.notes)[1]), drift * 1e6, delta=2)

    def test_the_stated_error_holds_when_one_direction_is_slower(self):
        hosts = self.calls(Process("client"), Process("server", -MS, 50e-6), back=300000)
        miss = self.export(hosts, "--align")[1]
        self.assertTrue(130000 < miss < self.stated("server")[1] < 200000, (miss, self.notes))
        self.assert_in_order(hosts)

    def test_a_server_may_begin_its_own_request_with_the_id(self):
        self.inner_style = "begin"
        client, server = self.calls(Process("client", 9 * MS, 20e-6), Process("server"))
        self.assertLess(self.export([server, client], "--align")[1], 2000)
        self.assert_in_order([client, server])

    def test_a_chain_of_four_hosts(self):
        hosts = self.calls(Process("a"), Process("b", 7 * MS, 1e-4), Process("c", -900 * MS, -5e-5), Process("d", MS))
        misses = self.export(hosts, "--align")
        self.assert_in_order(hosts)
        for name, miss in zip("bcd", misses[1:]):
            self.assertLess(miss, min(5000, self.stated(name)[1]))

    def test_hosts_that_call_each_other_in_a_circle(self):
        a, b, c = hosts = Process("a"), Process("b", 7 * MS, 1e-4), Process("c", -900 * MS, -5e-5)
        for place, pair in enumerate([(a, b), (b, c), (c, a)]):
            self.calls(*pair, first_id=place * MS, back=60000)
        misses = self.export(hosts, "--align")
        self.assert_in_order(hosts)
        self.assertTrue(misses[1] < self.stated("b")[1] and misses[2] < self.stated("c")[1])

    def test_a_caller_that_waits_for_two_hosts_in_turn(self):
        caller, *callees = hosts = Process("a"), Process("b", 5 * MS, 5e-5), Process("c", -7 * MS, -5e-5)
        for id in range(300):
            time = id * MS
            caller.add(time, "begin", "get", id)
            for callee in callees:
                caller.add(time + 2000, "leave")
                time = self.visit([callee], time + 2000 + self.delay(), id) + self.delay()
                caller.add(time, "enter", id=id)
            caller.add(time + 100, "end", id=id)
        self.assertLess(max(self.export(hosts, "--align")), 2000)
        self.assert_in_order(hosts)

    def test_a_program_that_leaves_a_request_long_after_it_has_replied(self):
        client, server = hosts = Process("client"), Process("server", 3 * MS)
        for id in range(200):
            client.add(id * MS, "begin", "get", id).add(id * MS + 50000, "end", id=id)
            server.add(id * MS + 20000, "enter", id=id).add(id * MS + 400000, "leave")
        self.assertLess(self.export(hosts, "--align")[1], self.stated("server")[1])
        self.assertNotIn("contradict", self.notes)

    def test_crossings_that_go_one_way(self):
        for offset in -5 * MS, 5 * MS:
            sender, receiver = hosts = Process("sender"), Process("receiver", offset)
            for id in range(50):
                sender.add(id * MS, "begin", "job", id)
                receiver.add(id * MS + 30000 + id, "end", id=id)
            self.assertEqual(self.export(hosts, "--align")[1], 30000 if offset < 0 else offset)
            self.assertIn("cross only one way between sender and receiver", self.notes)

    def test_too_few_crossings_give_no_drift(self):
        hosts = self.calls(Process("client"), Process("server", 5 * MS), count=1)
        self.assertLess(self.export(hosts, "--align")[1], self.stated("server")[1])
        self.assertIn("too few", self.notes)
        self.assert_in_order(hosts)

    def test_a_few_strays_and_reused_ids_are_left_out(self):
        client, server = hosts = self.calls(Process("client"), Process("server", 5 * MS))
        for id in range(1000, 1005):
            client.add(id * MS + 2500000, "begin", "get", id, thread=2).add(id * MS + 2600000, "end", id=id, thread=2)
            server.add((id % 2 * 900 + id % 7) * 2 * MS, "enter", id=id, thread=2)
        client.add(3000 * MS, "begin", "get", 3)
        self.assertLess(self.export(hosts, "--align")[1], 2000)
        self.assertRegex(self.notes, r"\d+ of the 1008 crossings between client and server contradict")
        self.assertIn("used more than once are left out (1)", self.notes)

    def test_unrelated_hosts_are_not_moved(self):
        a, b, c = hosts = Process("a"), Process("b", MS), Process("c", 2 * MS).add(0, "point", "alone")
        for id, other in enumerate(self.random.sample(range(200), 200)):
            a.add(id * MS, "begin", "get", id).add(id * MS + 50000, "end", id=id)
            b.add(id * MS, "enter", id=other)
        self.assertEqual(self.export(hosts, "--align"), [0, MS, 2 * MS])
        self.assertIn("400 crossings between a and b contradict each other, and are not used", self.notes)
        self.assertIn("no usable request crosses between a and c", self.notes)

    def test_one_host_needs_nothing(self):
        self.assertEqual(self.export(self.calls(Process(), Process(), count=5), "--align"), [0, 0])
        self.assertIn("nothing to align", self.notes)

    def test_every_command_aligns_and_an_export_stays_aligned(self):
        self.export(self.calls(Process("client"), Process("server", -5 * MS, 1e-4)))
        files = "0.ttrace", "1.ttrace"
        self.timetrace("export", "--align", "-o", "all.ttrace", *files)
        aligned, again = (reading.events_in(self.timetrace("print", *words).stdout)
                          for words in (["--align", *files], ["all.ttrace"]))
        self.assertLess(max(abs(a[0] - b[0]) for a, b in zip(aligned, again)), 2)
        self.assertEqual(len(reading.events_in(self.timetrace("print", "--align", "--request=7", *files).stdout)), 6)
        (self.folder / "runs/one").mkdir(parents=True)
        for name in files:
            (self.folder / "runs/one" / name).symlink_to(self.folder / name)
        for words in ["summary", *files], ["slow", *files], ["report", "-or.html", *files], ["diff", "runs", "runs"]:
            self.assertIn("the clock of server is 5.00 ms behind", self.timetrace(*words, "--align").stderr)

    def test_text_traces_by_their_first_arguments(self):
        events = collections.defaultdict(list)
        for id in range(1, 300):
            time = id * MS
            for host, message in ("client", "sent"), ("server", "got"), ("server", "replying"), ("client", "answered"):
                events[host].append((time * (1.0002 if host == "server" else 1), f"{message} {id}"))
                time += self.delay()
        events["server"].append((400 * MS, "queue depth 7"))
        for host, start in ("client", 5 * 10**9), ("server", 7 * 10**14):
            (self.folder / host).write_text(reading.trace(events[host], start))
        for words in ["print"], ["export", "-o-", "--format=txt", "--by-id", "--from=sent", "--to=answered"]:
            text = self.timetrace(*words, "--align", "client", "server").stdout
            self.assertEqual([message.split()[1] for _, message in reading.events_in(text)][:-1],
                             ["sent", "got", "replying", "answered"] * 299)
            self.assertAlmostEqual(float(re.search(r"drifts by (\S+) ±", text)[1]), 200, delta=20)
        steps = harness.csv_rows(self.timetrace("slow", "--from=sent", "--to=answered", "--by-id", "--align",
                                                "--format=csv", "client", "server").stdout)
        self.assertEqual({row["name"] for row in steps if 20000 < float(row["typical_ns"]) < 40000},
                         {"got ?", "replying ?", "answered ?"})
