"""`timetrace export`, as far as it can be checked without Perfetto. See also in_perfetto.py."""
import json
import os
import signal
import subprocess
import time
import unittest

import harness
import script

COLUMNS = "time_ns,host,pid,tid,thread,kind,format,message,file,line,arg1,arg2,arg3,arg4,arg5,arg6,arg7,arg8"


def text_trace(messages):
    return "".join(f"{10 * i}.0 ns (+10.0 ns): {message}\n" for i, message in enumerate(messages))


def sample():
    trace = script.Script(counters=["cycles"], has_switches=True)
    worker = trace.thread(0, 101, "worker")
    trace.begin(0, "handle %d", 7, file="a.c", line=3)
    trace.point(10, "%d %s %g %lu", -1, "a,b", 0.1, 2**64 - 1, counts=[25], overhead=2)
    trace.off_cpu(15, 20, flags=script.PREEMPTED)
    trace.end(40, counts=[9])
    trace.value(50, "queue", 3, thread=worker, gap=script.OVERWRITTEN, flags=script.KEPT)
    return trace


class Export(harness.Case):
    def export(self, kind, trace, *options):
        return self.timetrace("export", "-o", "-", "--format", kind, *options, trace.save(self.folder)).stdout

    def test_csv_has_a_row_for_each_event(self):
        self.assertEqual([line.removesuffix("," * 8) for line in self.export("csv", sample()).splitlines()], [
            COLUMNS + ",cycles,step_ns,recorder_ns,off_cpu_ns,duration_ns,depth,kept,gap,request,"
            "function,stack,wait,object,other_tid,other_thread,has_others,unfinished",
            '0.0,alpha,100,100,main,begin,handle %d,"handle 7",a.c,3,7,,,,,,,,,,,,,0,0,,',
            '10.0,alpha,100,100,main,point,%d %s %g %lu,"\'-1 a,b 0.1 18446744073709551615",,,'
            '-1,"a,b",0.1,18446744073709551615,,,,,25,10.0,2.0,0.0,,1,0,,',
            '15.0,alpha,100,100,main,off_cpu,preempted,"preempted",,,,,,,,,,,,,,,20.0,1,0,,',
            '40.0,alpha,100,100,main,end,handle %d,"handle 7",a.c,3,7,,,,,,,,9,30.0,0.0,20.0,40.0,0,0,,',
            '50.0,alpha,100,101,worker,value,queue,"queue = 3",,,3,,,,,,,,,,,,,0,1,history overwritten,'])

    def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(self):
        rows = harness.csv_rows(self.export("csv", script.hostile()))
        safe = "'" + script.HOSTILE_LINE
        self.assertEqual(len(rows), 40)
        self.assertEqual({rows[0][key] for key in ("host", "thread", "format", "message", "file")}, {safe})
        self.assertEqual((rows[1]["arg1"], rows[1][safe], rows[2]["arg1"]), (safe, "2", "-5"))

    def test_json_is_strict_whatever_the_text_or_the_number(self):
        trace = script.hostile()
        trace.point(99999, "%f %f %lu", float("nan"), float("-inf"), 2**64 - 1)
        text = self.export("json", trace)
        events = json.loads(text.encode(), parse_constant=self.fail)["traceEvents"]
        self.assertNotIn("<", text)
        self.assertIn(script.HOSTILE.decode(errors="backslashreplace"),
                      [event.get("name") for event in events])
        self.assertIn({"arg1": "nan", "arg2": "-inf", "arg3": str(2**64 - 1)},
                      [event.get("args") for event in events])

    def test_every_begin_in_json_has_an_end_under_any_filter(self):
        for options in ([], ["--until", "20ns"], ["--since", "5ns"], ["--grep", "begin handle"]):
            events = json.loads(self.export("json", sample(), *options))["traceEvents"]
            phases = "".join(event["ph"] for event in events if event["ph"] in "BE" and event["tid"] == 100)
            self.assertEqual(phases, "" if "--since" in options else "BE", options)

    def test_perfetto_names_are_written_once(self):
        trace = script.Script()
        for tick in range(1000):
            trace.point(10**6 * tick, "a name to intern", file="somewhere.c", line=1)
        self.timetrace("export", "-o", "out.pftrace", trace.save(self.folder))
        packets = (self.folder / "out.pftrace").read_bytes()
        self.assertEqual((packets.count(b"a name to intern"), packets.count(b"somewhere.c")), (1, 1))
        self.assertLess(len(packets), 3 * 1000 * 32)

    def test_forged_strings_cannot_overrun_a_packet(self):
        trace = script.Script()
        trace.point(0, "%s" * 8, *[script.Uncut(b"\xff" * 400)] * 8)
        self.timetrace("export", "-o", "out.pftrace", trace.save(self.folder))
        packets = (self.folder / "out.pftrace").read_bytes()
        self.assertEqual((packets.count(b"\\xff"), packets.count(b"\\xff...")), (8 * 255, 8))

    def test_a_forged_string_of_kilobytes_is_safe_in_every_command(self):
        trace = script.Script()
        trace.begin(0, "span %s", script.Uncut(b"\xff" * 3200))
        trace.end(10)
        path = trace.save(self.folder)
        for command in ("export -o- --format=csv", "export -o- --format=json --by-id", "print --grep span",
                        "slow --from span --to end --by-id --worst 1"):
            self.assertIn("xff", self.timetrace(*command.split(), path).stdout, command)
        self.assertIn("\\xff…", self.timetrace("report", "-o-", "--span=span", path).stdout)

    def test_text_is_what_print_gives_and_ttrace_keeps_everything(self):
        path = sample().save(self.folder)
        for name in ("out.txt", "out.ttrace"):
            self.timetrace("export", "-o", name, path)
        self.assertEqual((self.folder / "out.txt").read_text(), self.timetrace("print", path).stdout)
        self.assertEqual(self.timetrace("export", "-o", "-", "--format=csv", "out.ttrace").stdout,
                         self.export("csv", sample()))

    def test_filters_apply(self):
        rows = harness.csv_rows(self.export("csv", sample(), "--thread", "worker"))
        self.assertEqual([row["message"] for row in rows], ["queue = 3"])

    def test_a_request_is_followed_up_to_the_limit_and_then_forgotten(self):
        for others, arrives in ((65536, True), (2 * 65536, False)):
            messages = ["mine 0"] + [f"other {i + 1}" for i in range(others)] + ["mine 0"]
            self.timetrace("export", "-o", "out.json", "--by-id", "-", input=text_trace(messages))
            self.assertEqual(b'"flow_in"' in (self.folder / "out.json").read_bytes(), arrives)

    def arrows(self, start, end):
        """Each chain of arrows, as the times that it joins. The id is used twice."""
        trace = script.Script()
        for at in (0, 100):
            trace.point(at, "sent %d", 7)
            trace.begin(at + 10, "handle %d", 7)
            trace.end(at + 20)
            trace.point(at + 30, "logged %d", 7)
        chains = {}
        text = self.export("json", trace, "--by-id", "--from", start, "--to", end)
        for event in json.loads(text)["traceEvents"]:
            if "bind_id" in event:
                self.assertEqual("flow_in" in event, event["bind_id"] in chains)
                chains.setdefault(event["bind_id"], []).append(round(1000 * event["ts"]))
        return list(chains.values())

    def test_a_request_may_start_or_end_with_the_end_of_a_span(self):
        self.assertEqual(self.arrows("sent", "end handle"), [[0, 10], [100, 110]])
        self.assertEqual(self.arrows("end handle", "sent"), [[30, 100]])

    def test_one_event_may_end_a_request_and_start_the_next(self):
        self.assertEqual(self.arrows("sent", "sent"), [[0, 10, 30, 100]])

    def test_no_arrow_crosses_a_gap(self):
        for gap in 0, script.OVERWRITTEN:
            trace = script.Script()
            trace.point(0, "sent %d", 1)
            trace.point(10, "answered %d", 1, gap=gap)
            for options in [], ["--from=sent", "--to=answered"]:
                self.assertEqual("flow_in" in self.export("json", trace, "--by-id", *options), not gap)

    def test_no_arrow_meets_an_event_whose_argument_is_an_id_by_chance(self):
        trace = script.Script()
        sweeper = trace.thread(0, 101, "sweeper")
        for request in range(20):
            trace.point(100 * request, "sent %d", request)
            trace.point(100 * request + 10, "swept class %d", 3, thread=sweeper)
            trace.point(100 * request + 20, "answered %d", request)
        events = json.loads(self.export("json", trace, "--by-id", "--from=sent", "--to=answered"))
        self.assertEqual([event["name"] for event in events["traceEvents"] if "bind_id" in event],
                         ["sent %d", "answered %d"] * 20)

    def test_by_id_says_when_no_request_ends(self):
        for end, says in (("answered", False), ("anwsered", True)):
            result = self.timetrace("export", "-o", "out.json", "--by-id", "--from=sent", "--to", end, "-",
                                    input=text_trace(["sent 1", "answered 1"]))
            self.assertEqual('no event contains "anwsered"' in result.stderr, says)

    def test_by_id_says_when_it_finds_nothing(self):
        result = self.timetrace("export", "-o", "out.json", "--by-id", "-", input=text_trace(["a", "b"]))
        self.assertIn("there are no arrows", result.stderr)


class Destination(harness.Case):
    def setUp(self):
        super().setUp()
        (self.folder / "in.txt").write_text(text_trace(f"event {i}" for i in range(5000)))

    def assert_only(self, *names):
        self.assertCountEqual(os.listdir(self.folder), ["in.txt", *names])

    def test_the_extension_chooses_the_format_unless_overridden(self):
        for options, start in ((["-o", "a.CSV"], b"time_ns,"), (["-o", "a.json"], b"{"),
                               (["-o", "a.perfetto-trace"], b"\n"),
                               (["-o", "a.json", "--format", "csv"], b"t")):
            self.timetrace("export", *options, "in.txt")
            self.assertTrue((self.folder / options[1]).read_bytes().startswith(start), options)

    def test_bad_usage_names_the_cause_and_writes_nothing(self):
        for options, cause in (([], "-o FILE"), (["-o", "a.xml"], "give --format"),
                               (["-o", "-"], "give --format"),
                               (["-o", "a.csv", "--format", "xml"], 'unknown format "xml"'),
                               (["-o", "a.csv", "--by-id"], "only pftrace and json"),
                               (["-o", "a.json", "--by-id", "--from", "x"], "give both"),
                               (["-o", "a.json", "--by-id", "--from=x", "--to="], "--to needs some text"),
                               (["-o", "a.html"], "timetrace report"),
                               (["-o", "no/a.csv"], "create its folder"),
                               (["-o", "a.csv", "absent"], "absent"), (["-o", "./in.txt"], "also an input")):
            self.assertIn(cause, self.timetrace("export", *options, "in.txt", status=2).stderr)
        self.assert_only()

    def test_binary_is_kept_off_a_terminal(self):
        terminal = harness.open_terminal()
        for end in terminal:
            self.addCleanup(os.close, end)
        result = subprocess.run(harness.TIMETRACE + ["export", "-o", "-", "--format", "pftrace", "in.txt"],
                                cwd=self.folder, stdout=terminal[1], stderr=subprocess.PIPE, timeout=60)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"is a terminal", result.stderr)

    def test_a_failed_write_leaves_the_old_file(self):
        for name in ("a.pftrace", "a.json", "a.csv", "a.txt", "a.ttrace"):
            (self.folder / name).write_text("old")
            result = self.execute(["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *harness.TIMETRACE, "export",
                                   "-o", name, "in.txt"], status=2)
            self.assertIn(f'cannot write "{name}"', result.stderr)
            self.assertEqual((self.folder / name).read_text(), "old")
            (self.folder / name).unlink()
        self.assert_only()

    def test_a_signal_leaves_no_part_of_a_file(self):
        (self.folder / "in.txt").write_text(text_trace(["event 1"] * 300000))
        command = harness.TIMETRACE + ["export", "-o", "a.json", "in.txt"]
        with subprocess.Popen(command, cwd=self.folder) as job:
            while len(os.listdir(self.folder)) == 1 and job.poll() is None:
                time.sleep(0.001)
            job.send_signal(signal.SIGSTOP)
            if job.returncode is None:
                os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            result = [path.read_bytes() for path in self.folder.glob("a.json")]
            job.terminate()
            job.send_signal(signal.SIGCONT)
        if result:
            self.assertGreater(len(json.loads(result[0])["traceEvents"]), 300000)
            self.skipTest("the export finished before the signal")
        self.assertEqual(job.returncode, -signal.SIGTERM)
        self.assert_only()

    @unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "the tool's own memory would be counted")
    def test_memory_does_not_grow_with_the_events(self):
        (self.folder / "in.txt").write_text(text_trace(["event 1"] * 300000))
        for kind in ("pftrace", "json", "csv"):
            self.execute(["sh", "-c", 'ulimit -d 4096; exec "$@"', "sh", *harness.TIMETRACE, "export", "-o",
                          "/dev/null", "--format", kind, "in.txt"])
