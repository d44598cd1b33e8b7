"""Requests, and spans that do not nest, in each export. in_perfetto.py has the same in Perfetto's engine."""
import collections
import json
import random

import harness
import script

Slice = collections.namedtuple("Slice", "category name track lane start end remarks")
MOST_LANES = 1024


def tangle(seed):
    """Every kind of event in any order, as only a confused program would record them."""
    chance = random.Random(seed)
    trace, keys = script.Script(), [0]
    for tid in 101, 102:
        trace.thread(0, tid, "worker")
    for time in range(1500):
        request = chance.randrange(5)
        where = {"thread": chance.randrange(3), "gap": script.OVERWRITTEN * (chance.random() < 0.01)}
        chance.choice([
            lambda: trace.begin_request(time, request, chance.choice("ab"), is_scope=chance.random() < 0.6,
                                        **where),
            lambda: trace.end_request(time, request, **where),
            lambda: trace.enter(time, request, **where),
            lambda: trace.leave(time, **where),
            lambda: keys.append(trace.scope(time, "scope", **where)),
            lambda: trace.end_scope(time, chance.choice(keys[-5:]), **where),
            lambda: trace.begin(time, "span", **where),
            lambda: trace.end(time, **where),
            lambda: trace.point(time, "point", **where)])()
    return trace


class Requests(harness.Case):
    def export(self, kind, path, *options):
        return self.timetrace("export", "-o", "-", "--format", kind, *options, path).stdout

    def draw(self, trace, *options):
        """Pairs the edges as a viewer does, and checks that all pair up."""
        self.events = json.loads(self.export("json", trace.save(self.folder), *options))["traceEvents"]
        names = {event["tid"]: event["args"]["name"] for event in self.events if event["ph"] == "M"}
        stacks, slices = collections.defaultdict(list), []
        for event in sorted((event for event in self.events if event["ph"] in "BE"), key=lambda it: it["ts"]):
            if event["ph"] == "B":
                stacks[event["tid"]].append(event)
                self.assertLess(len(stacks[event["tid"]]), 255)
                continue
            begin = stacks[event["tid"]].pop()
            slices.append(Slice(begin["cat"], begin["name"], names[event["tid"]], event["tid"],
                                round(1000 * begin["ts"]), round(1000 * event["ts"]), event.get("args", {})))
        self.assertFalse(any(stacks.values()))
        return sorted((each for each in slices if each.category != "step"), key=lambda each: each.start)

    def outline(self, trace, *options):
        return [(each.name, each.track, each.start, each.end, *each.remarks.values())
                for each in self.draw(trace, *options) if each.category in ("span", "request")]

    def test_a_lane_is_used_again_once_it_is_free(self):
        slices = self.draw(script.handed_over())
        first, second, third = [each.lane for each in slices if each.category == "request"]
        self.assertEqual((first == second, first == third), (False, True))
        self.assertEqual([(each.name, each.start, each.end) for each in slices if each.lane == first],
                         [("get %d", 0, 80), ("fetch", 5, 50), ("in the queue", 10, 40),
                          ("in the queue", 60, 80), ("get %d", 90, 95)])

    def test_a_scope_that_is_suspended_moves_to_a_lane(self):
        trace = script.Script()
        trace.begin_request(0, 1, "get", is_scope=True)
        key = trace.scope(5, "fetch")
        trace.leave(10)
        trace.enter(30, 1)
        trace.end_scope(35, key)
        trace.end_request(40, 1)
        moved = "it is whole among the requests"
        self.assertEqual(self.outline(trace), [("get", "main", 0, 10, moved), ("get", "requests", 0, 40),
                                               ("fetch", "main", 5, 10, moved), ("fetch", "requests", 5, 35)])

    def test_a_coroutine_is_drawn_whole_with_a_note(self):
        trace = script.Script()
        quick, slow = trace.scope(0, "quick"), trace.scope(1, "slow")
        trace.end_scope(10, quick)
        trace.end_scope(50, slow)
        self.assertEqual(self.outline(trace), [("quick", "main", 0, 10),
                                               ("slow", "main", 1, 1, "the span around it ended first"),
                                               ("slow", "overlapping spans", 1, 50)])
        self.assertIn("did not nest", self.events[-1]["name"])

    def test_what_is_unfinished_says_why(self):
        trace = script.Script()
        trace.begin_request(0, 1, "queued")
        trace.leave(5)
        trace.begin_request(10, 2, "broken")
        trace.point(15, "last")
        trace.scope(20, "outer", gap=script.OVERWRITTEN)
        trace.end_scope(40, trace.scope(30, "inner"))
        trace.begin_request(50, 3, "running", is_scope=True)
        self.assertEqual(self.outline(trace),
                         [("queued", "requests", 0, 5, "its end is not in the trace"),
                          ("broken", "requests", 10, 15, "history overwritten"),
                          ("outer", "main", 20, 50, "the trace ends"), ("inner", "main", 30, 40),
                          ("running", "main", 50, 50, "the trace ends")])
        self.assertIn(("inner", "main", 30, 30, "its end was filtered out"),
                      self.outline(trace, "--until=35ns"))

    def test_scopes_left_by_longjmp_never_crowd_out_later_ones(self):
        trace = script.Script()
        for time in range(0, 6000, 10):
            trace.scope(time, "left")
            trace.end_scope(time + 5, trace.scope(time + 1, "whole"))
        self.assertEqual([each for each in self.outline(trace) if each[0] == "whole"],
                         [("whole", "main", time + 1, time + 5) for time in range(0, 6000, 10)])

    def test_past_the_last_lane_the_quietest_request_makes_room(self):
        trace = script.Script()
        for request in range(MOST_LANES + 1):
            trace.begin_request(request, request, "get")
        trace.end_request(5000, 0)
        lanes = {each.lane for each in self.draw(trace) if each.track == "requests"}
        self.assertEqual(len(lanes), MOST_LANES)
        self.assertEqual(self.outline(trace)[:2], [("get", "requests", 0, 1, "too many requests were open"),
                                                   ("get", "overlapping spans", 0, 5000)])

    def test_whatever_finished_in_a_tangle_is_drawn_whole_once(self):
        for seed in range(4):
            trace = tangle(seed)
            for options in [], ["--thread=worker"], ["--grep=scope|request [123]"]:
                whole = [each[2:] for each in self.outline(trace, *options) if len(each) == 4]
                rows = harness.csv_rows(self.export("csv", "scripted.ttrace", *options))
                ends = [(float(row["time_ns"]), float(row["duration_ns"]))
                        for row in rows if row["duration_ns"]]
                self.assertCountEqual(whole, [(end - took, end) for end, took in ends], (seed, options))

    def test_csv_names_each_kind_and_its_request(self):
        rows = harness.csv_rows(self.export("csv", script.handed_over().save(self.folder)))
        self.assertEqual([(row["kind"], row["duration_ns"]) for row in rows if row["request"] == "0"],
                         [("begin_request", ""), ("begin", ""), ("leave_request", ""), ("enter_request", ""),
                          ("point", ""), ("end", "45.0"), ("end_request", "80.0")])

    def test_a_ttrace_keeps_requests_and_scopes(self):
        def reading(path, *options):
            rows = harness.csv_rows(self.export("csv", path, *options))
            return [(row["thread"], row["kind"], row["duration_ns"]) for row in rows]

        path = script.handed_over().save(self.folder)
        for options in [], ["--until=55ns"], ["--since=20ns"], ["--thread=main"], ["--grep=get"]:
            self.timetrace("export", "-o", "out.ttrace", *options, path)
            self.assertEqual(reading("out.ttrace"), reading(path, *options), options)
        self.timetrace("export", "-o", "out.ttrace", tangle(0).save(self.folder))
        self.assertEqual(self.export("csv", "out.ttrace"), self.export("csv", "scripted.ttrace"))
