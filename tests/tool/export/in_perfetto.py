"""`make test-perfetto`: loads exports into Perfetto's engine and compares its rows with what was recorded.
The engine takes cut files and overlapping slices without an error, so every test asserts on rows."""
import json
import os
import shutil

import causes
import harness
import script

# One run of the engine answers for all tables. Each row is a JSON array, so that no text needs unquoting.
QUERY = """
select hex(json_array('slice', category, ifnull(thread.name, ''), ifnull(track.name, ''), slice.name, ts, dur,
    depth, process.pid, process.name,
    (select json_group_object(key, coalesce(string_value, int_value, real_value))
     from args where args.arg_set_id = slice.arg_set_id
     and key not in ('source.function_name', 'source_location_iid')))) as row
  from slice join track on track.id = track_id left join thread_track on thread_track.id = track_id
  left join thread using(utid) left join process using(upid)
union all select hex(json_array('counter', counter_track.name, ts, value))
  from counter join counter_track on counter_track.id = track_id
union all select hex(json_array('flow', a.name, a.ts, b.name, b.ts))
  from flow join slice a on a.id = slice_out join slice b on b.id = slice_in
union all select hex(json_array('stack', ts, tid, depth, frame.name, mapping.name))
  from perf_sample join thread using(utid) join stack_profile_callsite site on site.id = callsite_id
  join stack_profile_frame frame on frame.id = frame_id join stack_profile_mapping mapping on mapping.id = frame.mapping
union all select hex(json_array('problem', name, value)) from stats where severity != 'info' and value > 0
"""
SAME_KEYS = {"source.file_name": "file", "source.line_number": "line"}


class Slice:
    def __init__(self, thread, track, name, time, duration, depth, pid, process, arguments):
        self.thread, self.name, self.time, self.duration = thread, name, time, duration
        self.track = track or thread
        self.depth, self.pid, self.process = depth, pid, process
        self.arguments = {SAME_KEYS.get(key, key.split(".")[-1]): value for key, value in arguments.items()}


class Timelines:
    """The tests of both formats."""

    def load(self, *arguments):
        program = os.environ.get("TRACE_PROCESSOR", "trace_processor_shell")
        self.assertTrue(shutil.which(program), f"there is no {program}: name Perfetto's in TRACE_PROCESSOR")
        arguments = [it.save(self.folder) if isinstance(it, script.Script) else it for it in arguments]
        self.timetrace("export", "-o", f"out.{self.FORMAT}", *arguments)
        (self.folder / "query.sql").write_text(QUERY)
        program = os.path.abspath(shutil.which(program))
        answer = self.execute([program, "-q", "query.sql", f"out.{self.FORMAT}"])
        rows = [json.loads(bytes.fromhex(row["row"])) for row in harness.csv_rows(answer.stdout.lstrip())]
        self.tables = {kind: [row[1:] for row in rows if row[0] == kind]
                       for kind in ("slice", "counter", "flow", "stack", "problem")}
        self.assertEqual(self.tables["problem"], [])

    def slices(self, category):
        found = [Slice(*row[1:]) for row in self.tables["slice"] if row[0] == category]
        return sorted(found, key=lambda each: (each.time, each.depth))

    def shapes(self, category):
        return [(each.name, each.time, each.duration, each.depth) for each in self.slices(category)]

    def samples(self, name):
        names = (name, name + " value")
        return sorted((time, value) for track, time, value in self.tables["counter"] if track in names)

    def test_a_real_program_arrives_as_it_was_recorded(self):
        line = int(self.execute(harness.built("tests/tool/export/programs/recorded"),
                                env={"TIMETRACE_CLOCK": "monotonic", "TIMETRACE_OUTPUT": "in.ttrace"}).stdout)
        self.load("in.ttrace")
        first, second = self.slices("point")[:2]
        self.assertEqual((first.name, first.time, first.thread, first.process),
                         ("start", 0, "boss", "recorded"))
        self.assertEqual((second.name, second.time), ("%d %u %s %.1f", 1001))
        self.assertEqual(second.arguments, {"arg1": -7, "arg2": 4000000000, "arg3": "text", "arg4": 2.5,
                                            "file": "tests/tool/export/programs/recorded.c", "line": line})
        self.assertEqual([(name, depth) for name, _, _, depth in self.shapes("span")],
                         [("outer %d", 0), ("inner", 1)])
        self.assertEqual([value for _, value in self.samples("depth")], [3])
        self.assertEqual(self.slices("point")[2].thread, "helper")

    def test_spans_nest_and_steps_tile_a_track_of_their_own(self):
        trace = script.Script()
        trace.begin(0, "outer")
        trace.begin(0, "inner")
        trace.point(15, "here", overhead=4)
        trace.end(40)
        trace.begin(40, "inner")
        trace.end(70)
        trace.end(70)
        self.load(trace)
        self.assertEqual(self.shapes("span"),
                         [("outer", 0, 70, 0), ("inner", 0, 40, 1), ("inner", 40, 30, 1)])
        self.assertEqual(self.shapes("point"), [("here", 15, 0, 2)])
        self.assertEqual([shape for shape in self.shapes("step") if shape[2]],
                         [("here", 0, 15, 0), ("end inner", 15, 25, 0), ("end inner", 40, 30, 0)])
        self.assertEqual([(step.track, step.arguments) for step in self.slices("step") if step.arguments],
                         [("main: steps", {"recorder_ns": 4})])

    def test_times_are_exact_to_the_nanosecond(self):
        times = [base + 1001 * i for base in (0, 10**9 + 1, 86400 * 10**9 + 7) for i in range(500)]
        trace = script.Script()
        for time in times:
            trace.point(time, "tick")
        self.load(trace)
        points, steps = self.shapes("point"), self.shapes("step")
        self.assertEqual((len(points), len(steps)), (len(times), len(times) - 1))
        for start, end, point, step in zip(times, times[1:], points[1:], steps):
            self.assertEqual((point, step), (("tick", end, 0, 0), ("tick", start, end - start, 0)))

    def test_wide_and_long_arguments_survive(self):
        trace = script.Script()
        trace.point(0, "%ld %p %s", -2**63, script.Pointer(0x1234), "x" * 300)
        trace.point(1, "%s" * 8, *[b"\xff" * 255] * 8)
        self.load(trace)
        wide, long = [point.arguments for point in self.slices("point")]
        self.assertEqual((int(wide["arg1"]), int(str(wide["arg2"]), 0), wide["arg3"]),
                         (-2**63, 0x1234, "x" * 255 + "..."))
        self.assertEqual(list(long.values()), ["\\xff" * 255] * 8)

    def test_values_counters_and_time_off_the_cpu(self):
        trace = script.Script(counters=["cycles", "misses"], has_switches=True)
        trace.value(0, "queue", 3)
        trace.value(10, "queue", -2, counts=[30, 1])
        trace.off_cpu(20, 50, flags=script.PREEMPTED)
        trace.off_cpu(80, 5)
        trace.value(100, "load", 0.25, counts=[90, 0])
        trace.value(110, "load", float("nan"))
        self.load(trace)
        self.assertEqual(self.samples("queue"), [(0, 3), (10, -2)])
        self.assertEqual(self.samples("load"), [(100, 0.25)])
        self.assertEqual(self.shapes("point"), [("load", 110, 0, 0)])
        self.assertEqual(self.samples("main: cycles"), [(0, 30), (10, 90)])
        self.assertEqual(self.samples("main: misses"), [(0, 1), (10, 0)])
        self.assertEqual(self.shapes("off_cpu"), [("preempted", 20, 50, 0), ("blocked", 80, 5, 0)])
        self.assertEqual(self.slices("step")[1].arguments, {"off_cpu_ns": 55})

    def test_a_gap_is_drawn_and_the_spans_that_it_cuts_are_marked(self):
        trace = script.Script()
        trace.begin(0, "cut by the gap")
        trace.point(10, "before")
        trace.begin(50, "whole", gap=script.OVERWRITTEN)
        trace.end(60)
        trace.end(70)
        trace.begin(80, "cut by the crash")
        trace.point(95, "last")
        self.load(trace)
        self.assertEqual(self.shapes("gap"), [("history overwritten", 10, 40, 0)])
        self.assertEqual([(span.name, span.time, span.duration, span.depth, span.arguments.get("unfinished"))
                          for span in self.slices("span")],
                         [("cut by the gap", 0, 10, 0, "history overwritten"), ("whole", 50, 10, 0, None),
                          ("cut by the crash", 80, 15, 0, "the trace ends")])
        self.assertEqual([(cut.time, cut.duration, *cut.arguments) for cut in self.slices("cut")],
                         [(10, 0, "unfinished"), (50, 20, "orphan"), (95, 0, "unfinished")])

    def test_a_span_that_a_filter_cuts_keeps_its_name(self):
        trace = script.Script()
        trace.begin(0, "outer %d", 5)
        trace.point(10, "inside")
        trace.end(30)
        self.load("--since", "10ns", trace)
        self.assertEqual(self.shapes("cut"), [("outer %d", 10, 20, 0)])
        self.assertEqual(self.slices("cut")[0].arguments["arg1"], 5)

    def test_a_wrapped_ring_says_so(self):
        self.execute(harness.built("examples/server") + [3000],
                     env={"TIMETRACE_RING": "16K", "TIMETRACE_OUTPUT": "in.ttrace"})
        self.load("in.ttrace")
        self.assertIn("history overwritten", [gap.name for gap in self.slices("gap")])
        self.assertTrue([note for note in self.slices("note") if "overwritten" in note.name])
        self.assertEqual([row for row in self.tables["slice"] if row[5] < 0], [])

    def test_a_clock_that_steps_back_breaks_no_nesting(self):
        trace = script.Script()
        trace.point(0, "start")
        trace.begin(100, "span")
        trace.end(60)
        trace.point(130, "later")
        self.load(trace)
        self.assertEqual([(span.time, span.duration, span.arguments) for span in self.slices("span")],
                         [(100, 0, {"true_end_ns": 60})])
        self.assertEqual([(step.time, step.duration, step.arguments.get("true_duration_ns"))
                          for step in self.slices("step")], [(0, 100, None), (100, 0, -40), (100, 30, 70)])

    def test_spans_past_the_depth_limit_become_points(self):
        trace = script.Script()
        for time in range(251):
            trace.begin(time, "deep")
        for time in range(251):
            trace.end(1000 + time)
        self.load(trace)
        self.assertEqual(self.shapes("span"), [("deep", i, 1250 - 2 * i, i) for i in range(250)])
        self.assertEqual(self.shapes("point"), [("deep", 250, 0, 250), ("end deep", 1000, 0, 250)])

    def test_one_pid_on_two_hosts_is_two_processes(self):
        trace = script.Script()
        other = trace.thread(trace.process(100, "server", "beta"), 100, "main")
        trace.point(0, "on alpha")
        trace.point(5, "on beta", thread=other)
        self.load(trace)
        self.assertEqual([(point.name, point.process, point.pid == 100) for point in self.slices("point")],
                         [("on alpha", "server on alpha", True),
                          ("on beta", "server on beta (pid 100)", False)])

    def test_overlapping_requests_have_lanes_with_their_spans_and_time_in_the_queue(self):
        self.load(script.handed_over())
        self.assertEqual([(each.track, each.time, each.duration, each.depth, each.arguments["arg1"])
                          for each in self.slices("request")],
                         [("requests", 0, 80, 0, 7), ("requests", 20, 50, 0, 8), ("requests", 90, 5, 0, 9)])
        self.assertEqual(self.shapes("span"), [("fetch", 5, 45, 1)])
        self.assertEqual([shape[1:] for shape in self.shapes("queue")],
                         [(10, 30, 2), (30, 30, 1), (60, 20, 1)])
        self.assertEqual([(run.thread, run.time, run.duration) for run in self.slices("run")],
                         [("main", 0, 10), ("main", 20, 10), ("worker", 40, 20), ("worker", 60, 10),
                          ("main", 90, 5)])
        self.assertEqual(sorted((start, end) for _, start, _, end in self.tables["flow"]),
                         [(0, 40), (20, 60), (40, 80)])

    def test_a_request_that_is_a_plain_scope_looks_like_a_span(self):
        trace = script.Script()
        trace.begin_request(0, 5, "get", is_scope=True)
        trace.end_scope(20, trace.scope(10, "parse"))
        trace.end_request(30, 5)
        self.load(trace)
        self.assertEqual([(each.track, each.duration, each.depth, each.arguments)
                          for each in self.slices("request") + self.slices("run") + self.slices("span")],
                         [("main", 30, 0, {"request": 5}), ("main", 10, 1, {})])

    def test_scopes_that_end_late_are_drawn_whole(self):
        trace = script.Script()
        for depth, key in enumerate([trace.scope(depth, "deep") for depth in range(300)][::-1]):
            trace.end_scope(1000 + depth, key)
        self.load(trace)
        whole = [span for span in self.slices("span") if "unfinished" not in span.arguments]
        self.assertEqual([(span.time, span.duration) for span in whole],
                         [(depth, 1299 - 2 * depth) for depth in range(300)])

    def requests(self):
        trace = script.Script()
        worker = trace.thread(0, 101, "worker")
        for start, request in ((0, 7), (100, 8), (200, 7)):
            trace.point(start, "%d sent", request)
            trace.begin(start + 10, "handle %d", request, thread=worker)
            trace.end(start + 20, thread=worker)
            trace.point(start + 30, "%d answered", request)
        return trace

    def test_arrows_join_events_with_one_id(self):
        self.load("--by-id", self.requests())
        self.assertEqual(sorted((start, end) for _, start, _, end in self.tables["flow"]),
                         [(0, 10), (10, 30), (30, 200), (100, 110), (110, 130), (200, 210), (210, 230)])

    def test_arrows_stop_where_a_request_ends(self):
        self.load("--by-id", "--from", "sent", "--to", "answered", self.requests())
        self.assertCountEqual(self.tables["flow"],
                              [arrow for start in (0, 100, 200)
                               for arrow in (["%d sent", start, "handle %d", start + 10],
                                             ["handle %d", start + 10, "%d answered", start + 30])])

    def test_samples_waits_and_turns_have_lanes_of_their_own(self):
        process, ms = causes.loop(), causes.MS
        self.load(process.save(self.folder / "in.ttrace"))
        self.assertEqual([len(self.slices(kind)) for kind in ("sample", "wait", "idle", "turn")], [618, 12, 600, 600])
        self.assertEqual(self.shapes("turn")[50], ("turn of the event loop", 1000 * ms, 10 * ms, 0))
        lock, disk = self.slices("wait")[:2]
        self.assertEqual((lock.track, lock.name, lock.time, lock.duration),
                         (f"thread {process.pid + 1}: waits", "pthread_mutex_lock", 1001 * ms, 8 * ms))
        self.assertEqual(lock.arguments, {"object": "db;mutex", "held_by": str(process.pid + 2),
                                          "stack": f"{causes.ODD} < serve < main"})
        self.assertEqual(disk.arguments, {"object": "/data/log 1", "stack": "compact (c.c:3)"})
        odd = next(sample for sample in self.slices("sample") if sample.name == causes.ODD)
        self.assertEqual((odd.time, odd.arguments["cpu_ns"]), (1009.5 * ms, ms))
        if self.FORMAT == "pftrace":
            self.assertEqual(len(self.tables["stack"]), 618)
            self.assertIn([odd.time, process.pid + 1, 2, causes.ODD, "/made-up"], self.tables["stack"])
            self.assertIn([1002 * ms, process.pid + 2, 1, "memcpy", "/libc.so.6"], self.tables["stack"])

    def test_a_text_trace_keeps_its_messages(self):
        (self.folder / "in.txt").write_text("0.0 ns (+0.0 ns): start\n41.4 ns (+41.4 ns): read 0x10 of 99\n")
        self.load("in.txt")
        self.assertEqual(self.shapes("step"), [("read ? of ?", 0, 41, 0)])
        self.assertEqual(self.slices("point")[1].arguments,
                         {"arg1": 16, "arg2": 99, "message": "read 0x10 of 99"})

    def test_hostile_text_stays_text(self):
        self.load(script.hostile())
        span, point = self.slices("span")[0], self.slices("point")[0]
        self.assertEqual({span.name, span.thread, point.arguments["arg1"]}, {self.HOSTILE})
        # A trace keeps only the start of a process's name, and Perfetto turns the backslashes in a path.
        self.assertEqual(span.process[:20], self.HOSTILE[:20])
        self.assertEqual(span.arguments["file"].replace("\\", "/"), self.HOSTILE.replace("\\", "/"))


class Protobuf(Timelines, harness.Case):
    FORMAT = "pftrace"
    HOSTILE = script.HOSTILE_LINE

    def test_a_name_past_the_limit_is_cut(self):
        lines = f"0.0 ns (+0.0 ns): {'x' * 4096}\n1.0 ns (+1.0 ns): {'y' * 5000}\n"
        (self.folder / "in.txt").write_text(lines)
        self.load("in.txt")
        self.assertEqual([point.name for point in self.slices("point")], ["x" * 4096, "y" * 4097 + "..."])


class Json(Timelines, harness.Case):
    FORMAT = "json"
    HOSTILE = script.HOSTILE.decode(errors="backslashreplace")
