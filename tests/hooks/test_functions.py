"""Programs that are rebuilt with `timetrace flags`: their functions are spans, and their stacks stay right."""
import collections
import os
import re
import sys
import unittest

import harness

sys.path.insert(0, os.path.dirname(__file__))
import hooked  # noqa: E402

# An emulator slows every call, and a sanitizer faults its shadow memory in, for microseconds, inside the helper.
# So there the helper may rightly stay unmuted, and only a longer detour stands out.
CALLS_ARE_SHORT = not (harness.EMULATOR or harness.SANITIZED)
DETOUR_MICROSECONDS = 20 if CALLS_ARE_SHORT else 400


class Handler(hooked.Case):
    """It calls a tiny helper 200 times, leaves its parser by longjmp, and takes a rare detour."""

    def test_every_call_is_counted_and_in_its_place(self):
        self.trace(self.build("handler.c"), 100, 0)
        paths = {"main": 1, "main/handler": 100, "main/handler/helper": 20000, "main/handler/parse": 100,
                 "main/handler/parse/reject": 10, "main/handler/detour": 4}
        self.assertEqual(self.paths(), paths)
        self.assertEqual(self.counts(), {path.split("/")[-1]: count for path, count in paths.items()})
        self.assertIn("some calls did not return", self.notes)
        self.assertLessEqual((self.folder / "t.ttrace").stat().st_size - 8 * 4096, 24.5 * sum(paths.values()))

    def test_self_times_add_up(self):
        self.trace(self.build("handler.c"), 30, 20)
        spans = self.spans()
        self.assertAlmostEqual(sum(float(row["self_ns"]) for row in spans.values()), float(spans["main"]["total_ns"]),
                               delta=1)
        self.assertEqual(spans["detour"]["self_ns"], spans["detour"]["total_ns"])

    def longest_calm_stretch(self, ends):
        """Of handlers after the helper was muted, with none that the machine stalled."""
        usual = sorted(float(end["duration_ns"]) for end in ends)[len(ends) // 2]
        stretches = [[]]
        for end in ends[200:]:
            if float(end["duration_ns"]) > 2 * usual + 2000 * DETOUR_MICROSECONDS:
                stretches.append([])
            else:
                stretches[-1].append(end)
        return max(stretches, key=len)

    def test_slow_names_the_detour(self):
        for _ in range(5):
            self.trace(self.build("handler.c"), 5000, DETOUR_MICROSECONDS, functions="auto")
            counts = self.counts()
            self.assertEqual([counts[name] for name in ("handler", "parse", "reject", "detour")],
                             [5000, 5000, 500, 200])
            if CALLS_ARE_SHORT:
                self.assertLess(counts["helper"], 100000)
            spelled = harness.csv_rows(self.timetrace("summary", "--format", "csv", "t.ttrace").stdout)
            handler = next(row["name"] for row in spelled if self.name_addresses(row["name"]) == "handler")
            calls = self.read("export", "--grep", f" {re.escape(handler)}$", "--format", "csv", "-o", "-")
            ends = [event for event in harness.csv_rows(calls) if event["kind"] == "end"]
            self.assertEqual(len(ends), 5000)
            calm = self.longest_calm_stretch(ends)
            if len(calm) >= 500:
                break
        else:
            self.skipTest("the machine stalls too often to compare requests")
        text = self.read("slow", "--span", handler, "--percentile", "97", "--since", calm[0]["time_ns"] + "ns",
                         "--until", calm[-1]["time_ns"] + "ns")
        verdict = " ".join(text.split("\n\n")[0].split())
        self.assertRegex(verdict, r"of that is in detour\b")
        self.assertNotIn("no cause", verdict)

    def test_a_ring_that_wrapped(self):
        self.trace(self.build("handler.c"), 100, 0, ring="64K")
        events = self.events()
        self.assertEqual([(event["message"], event["duration_ns"]) for event in events if event["kind"] == "end"][-1],
                         ("main", ""))
        first = next(i for i, event in enumerate(events) if (event["kind"], event["message"]) == ("begin", "handler"))
        depths = {(event["message"], event["depth"]) for event in events[first:] if event["kind"] == "begin"}
        self.assertEqual(depths, {("handler", "0"), ("helper", "1"), ("parse", "1"), ("detour", "1"), ("reject", "2")})


class Stacks(hooked.Case):
    def play(self, scene, **settings):
        return self.trace(self.build("stacks.c", "-O2", "-lm"), scene, **settings)

    def assert_paths(self, scene, paths):
        self.assertEqual(self.paths(), {"main": 1, f"main/{scene}": 1,
                                        **{f"main/{scene}/{path}": count for path, count in paths.items()}})

    def test_tail_calls_inlining_alloca_and_cold_parts(self):
        self.play("plain")
        self.assert_paths("plain", {"tail_caller": 1, "tail_caller/leaf": 1, "with_variable_frame": 1,
                                    "with_variable_frame/leaf": 1, "with_cold_part": 2, "with_cold_part/seldom": 1})
        self.assertEqual(self.counts()["with_cold_part"], 2)
        self.assertEqual([note for note in self.notes.splitlines() if hooked.HAS_NAMES or "libdw" not in note], [])

    def test_recursion_past_the_limit_of_depth(self):
        for open_calls, deepest, depth_of_last in (4096, 4095, 4095), (4097, 4095, 0), (5000, 4095, 903):
            self.execute(harness.EMULATOR + [self.build("stacks.c", "-O2", "-lm"), "deep"],
                         env={"TIMETRACE_OUTPUT": "t.ttrace", "TIMETRACE_FUNCTIONS": "all", "TIMETRACE_RING": "1M",
                              "DEPTH": str(open_calls - 2)})
            self.assertEqual(self.counts(), {"main": 1, "deep": 1, "recurse": open_calls - 2, "leaf": 1})
            depths = [int(event["depth"]) for event in self.events()
                      if (event["kind"], event["message"]) == ("begin", "recurse")]
            self.assertEqual((max(depths), depths[-1]), (deepest, depth_of_last))

    def test_a_jump_ends_calls_at_their_last_event_and_in_time_order(self):
        self.play("jumps")
        spans = self.spans()
        self.assertEqual((spans["jumper"]["count"], spans["jumper"]["unfinished"]), ("2001", "0"))
        self.assertEqual(float(spans["jumper"]["max_ns"]), 0)
        times = [float(event["time_ns"]) for event in self.events()]
        self.assertEqual(times, sorted(times))

    def test_signal_handlers_on_either_stack(self):
        self.play("signals")
        self.assert_paths("signals", {"interrupted": 3, "interrupted/on_signal": 3, "interrupted/on_signal/leaf": 3,
                                      "interrupted/on_signal/jumper": 1, "leaf": 1})

    def test_signals_inside_hooks(self):
        calls, signals = map(int, self.play("storm").split())
        counts = self.counts()
        self.assertEqual((counts["tail_caller"], counts.get("on_signal", 0), counts["leaf"]),
                         (calls, signals, calls + signals))
        self.assertNotIn("did not", self.notes)

    def test_a_handler_ends_no_call_that_it_interrupts(self):
        self.play("deep_storm")
        self.assertIn("descend", self.counts())
        self.assertNotIn("did not", self.notes)

    def test_pthread_exit_leaves_calls_unfinished(self):
        self.play("thread_exit")
        self.assertEqual({name: (row["count"], row["unfinished"]) for name, row in self.spans().items()},
                         {"main": ("1", "0"), "thread_exit": ("1", "0"), "leaf": ("1", "0"), "quitter": ("0", "1"),
                          "quit": ("0", "1")})

    @unittest.skipIf(harness.SANITIZED, "sanitizers must be told of fibers")
    def test_fibers_keep_their_calls(self):
        self.play("fibers")
        self.assertEqual(self.counts(), {"main": 1, "fibers": 1, "resume": 8, "task": 2, "leaf": 6, "yield": 6})
        self.assertNotIn("did not return", self.notes)
        ends = [event["message"] for event in self.events() if event["kind"] == "end"]
        self.assertEqual(ends[-8:], ["yield", "task", "resume", "yield", "task", "resume", "fibers", "main"])

    def test_a_forked_child_has_its_own_calls(self):
        self.play("forks", output="t-%p.ttrace")
        self.assertCountEqual([self.paths(path) for path in self.folder.glob("t-*.ttrace")],
                              [{"main": 1, "main/forks": 1, "main/forks/leaf": 1},
                               {"tail_caller": 1, "tail_caller/leaf": 1}])

    def test_the_programs_own_spans_and_requests(self):
        self.play("own_spans")
        events = [event for event in self.events() if event["kind"] in ("begin", "end")]
        self.assertEqual([(event["message"], event["request"]) for event in events if event["request"]],
                         [("scope", "7"), ("leaf", "7"), ("leaf", "7"), ("scope", "7")])
        self.assertEqual(self.counts(), {"main": 1, "own_spans": 1, "outer": 1, "serve": 1, "scope": 1, "leaf": 2,
                                         "start_span": 1, "wrapped": 1, "stop_span": 1})
        self.assertEqual([event["message"] for event in events if event["kind"] == "end"][-5:],
                         ["wrapped", "stop_span", "outer", "own_spans", "main"])

    def test_floating_point_flags_and_traps_are_left_alone(self):
        self.play("trapping", functions="auto", ring="1M")

    def test_calls_that_begin_while_recording_is_off(self):
        self.play("frozen")
        self.assertEqual(self.counts(), {"thaw": 1})

    def test_an_export_keeps_the_repair(self):
        for scene in "signals", "own_spans":
            self.play(scene)
            self.timetrace("export", "-o", "copy.ttrace", "t.ttrace")
            self.assertEqual((self.paths("copy.ttrace"), self.counts("copy.ttrace")), (self.paths(), self.counts()))


class Exceptions(hooked.Case):
    def test_a_throw_passes_a_destructor(self):
        self.trace(self.build("throwing.cc", "-O2"))
        paths = {re.sub(r"<int>", "", path): count for path, count in self.paths().items()}
        self.assertEqual(paths, {"main": 1, "main/shop::Till::ring": 10, "main/shop::Till::ring/shop::check": 10,
                                 "main/shop::Till::ring/shop::Guard::~Guard": 10, "main/shop::refund": 5})
        self.assertEqual({row["unfinished"] for row in self.spans().values()}, {"0"})

    def test_what_the_catcher_records_is_not_inside_the_thrower(self):
        self.trace(self.build("catching.cc", "-O2"))
        self.assertEqual([event["depth"] for event in self.events() if event["message"] == "caught"], ["0"] * 500)
        spans = self.spans()
        self.assertEqual({name: (row["count"], row["unfinished"]) for name, row in spans.items() if name != "main"},
                         dict.fromkeys(["handle", "parse", "parsing", "check"], ("1000", "0")))
        self.assertLessEqual(float(spans["handle"]["self_ns"]) + float(spans["parse"]["total_ns"]),
                             float(spans["handle"]["total_ns"]) + 1)

    def test_a_thunk_takes_no_room(self):
        self.trace(self.build("catching.cc", "-O2"), "thunks")
        self.assertEqual(self.counts()["Both::count"], 10000)
        self.assertLessEqual((self.folder / "t.ttrace").stat().st_size, 8 * 4096 + 24.5 * 10000)


class Optimizers(hooked.Case):
    def test_results_and_counts_stay_exact(self):
        self.assertEqual(self.trace(self.build("optimized.c", "-O2")), "19435\n")
        counts = {name.split(".")[0]: count for name, count in self.counts().items()}
        self.assertEqual([counts[name] for name in ("read_disk", "read_network", "step")], [5, 45, 10])
        self.assertEqual(counts["look_up"], 50 + counts.get("nested", 0))
        self.assertNotIn("did not return", self.notes)


@unittest.skipIf(harness.SANITIZED, "sanitizers have a clock_gettime of their own")
class Registers(hooked.Case):
    def test_arguments_and_results_survive_the_library(self):
        program = self.build("registers.c", "-O2", "-Wno-psabi")
        self.assertGreater(int(self.trace(program, clock="monotonic")), 3000)
        self.assertEqual(self.counts()["two_long_doubles"], 300)
        self.trace(program, functions="auto")
        self.assertEqual(self.counts()["two_long_doubles"], 300)


class Muting(hooked.Case):
    @unittest.skipUnless(CALLS_ARE_SHORT, "under a sanitizer or an emulator no call is surely short")
    def test_auto_mutes_only_what_is_short_and_frequent(self):
        self.trace(self.build("muting.c", "-O2"), functions="", output="t-%p.ttrace", status=3)
        child, parent = sorted(self.folder.glob("t-*.ttrace"), key=lambda path: path.stat().st_size)
        spans = self.spans(parent)
        self.assertIn("TIMETRACE_FUNCTIONS=all", self.notes)
        self.assertEqual([int(spans[name]["count"]) for name in ("resize", "seldom_called", "sometimes_slow")],
                         [40, 5001, 40000])
        self.assertEqual({row["unfinished"] for row in spans.values()}, {"0"})
        self.assertNotIn("did not return", self.notes)
        rows = harness.csv_rows(self.read("export", "-o-", "--format=csv", trace=parent))
        self.assertEqual([row["depth"] for row in rows if row["kind"] == "point"], ["1"])
        self.timetrace("export", "-o", "copy.ttrace", parent)
        for trace in child, "copy.ttrace", parent:
            text = self.read("print", trace=trace)
            muted = dict(line[::-1] for line in re.findall(r"^# muted from (\S+) ns: (\w+)$", text, re.MULTILINE))
            self.assertEqual(sorted(muted), ["insert", "open_meanwhile"])
        lines = re.findall(r"^ *(\S+) ns .*\): (?:\[.*\] )?(begin|end) insert", text, re.MULTILINE)
        kinds = collections.Counter(kind for _, kind in lines)
        self.assertEqual(kinds["begin"], kinds["end"])
        # A call that is open at that moment may still end.
        self.assertLessEqual(max(float(time) for time, kind in lines if kind == "begin"), float(muted["insert"]))
        self.assertEqual(self.counts(child), {"resize": 1})

    def test_all_mutes_nothing(self):
        self.trace(self.build("muting.c", "-O2"), output="t-%p.ttrace")
        counts = self.counts(max(self.folder.glob("t-*.ttrace"), key=lambda path: path.stat().st_size))
        self.assertEqual((counts["insert"], counts["open_meanwhile"]), (40000, 40001))


class Plugins(hooked.Case):
    def test_a_plugin_that_takes_the_place_of_another(self):
        first, second = (self.build("plugin.c", "-O2", "-fPIC", "-shared", f"-DWORK={work}", name=f"{work}.so")
                         for work in ("sift", "sort"))
        host = self.build("host.c", "-O2", "-rdynamic", "-ldl")
        places = self.trace(host, first, second, second, first).split()
        # The emulator never maps at one address twice.
        self.assertTrue(harness.EMULATOR or harness.SANITIZED or len(set(places)) < 4, places)
        paths = {path.replace("own_", ""): count for path, count in self.paths().items()}
        self.assertEqual(paths, {"main": 1, "main/run": 4, "main/run/sift": 2,
                                 "main/run/sort": 2, "main/run/shared": 4})


for _case in Handler, Stacks, Exceptions, Optimizers, Plugins:
    globals()[f"{_case.__name__}WithClang"] = hooked.also_with_clang(_case)
del _case
