"""`timetrace run --sample` on programs that know nothing of timetrace, built without frame pointers."""
import collections
import os
import pathlib
import re
import shutil
import signal
import socket
import tempfile
import time

import harness
from tests.tool.launch import runs
from tests.tool.launch.runs import RUN, subject

SOURCES = pathlib.Path(__file__).parent / "sources"
ONE_CPU = ["--cpu", str(min(os.sched_getaffinity(0)))]


class Case(runs.Case):
    built = None

    def setUp(self):
        super().setUp()
        if "LIBDW" not in harness.LIBRARIES:
            self.skipTest("the command was built without libdw")
        self.need_perf()
        if not Case.built:
            Case.built = tempfile.TemporaryDirectory(prefix="timetrace-test-")
            self.compile("busy.c", Case.built.name + "/busy", "-pthread", "-ldl")
        shutil.copy(Case.built.name + "/busy", self.folder)

    def compile(self, source, output, *flags):
        self.execute(harness.CC + ["-O1", "-g", "-fomit-frame-pointer", "-Wl,--build-id", SOURCES / source,
                                   "-o", output, *flags])

    def stacks(self, *paths):
        """How many samples have each "[thread] inner < outer"."""
        lines = re.findall(r"ns\): (\[.*?\] )?sample in (.*)", self.printed(*paths))
        return collections.Counter(label + stack for label, stack in lines)

    def count(self, pattern, stacks):
        return sum(count for stack, count in stacks.items() if re.search(pattern, stack))

    def assert_sampled(self, pattern, stacks):
        self.assertGreater(self.count(pattern, stacks), 2, f"{pattern} in {stacks}")

    def unseen(self, *arguments):
        """Starts `step ... step`, and lets it run to the second while timetrace is stopped."""
        process = self.start(*arguments)
        self.hear(process)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        self.tell(process)
        return process, self.hear(process)

    def end_unseen(self, process, pid):
        self.tell(process)
        self.wait_until(lambda: pathlib.Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z")

    def wait_until(self, is_done):
        deadline = time.monotonic() + 60
        while not is_done():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def resume(self, process):
        process.send_signal(signal.SIGCONT)
        return self.finish(process)


class Stacks(Case):
    def test_every_thread_and_child_is_unwound_through_inlined_calls_and_signals(self):
        for options in ([], ["--stream"]):
            result = self.launch("--sample", *options, "sh", "-c", "./busy thread child; exec ./busy main signal")
            self.assertRegex(result.stderr, r"\Atimetrace: wrote .*, \d+ samples\)\n\Z")
            stacks = self.stacks()
            self.assert_sampled(r"/worker\] spin \(spin.h:(19|20)\) < in_thread < work < ", stacks)
            self.assert_sampled(r"/busy\] spin .* < in_child < child < main < .*_start$", stacks)
            self.assert_sampled(r"/busy\] spin .* < in_main < main < .*_start$", stacks)
            self.assert_sampled(r"in_handler < handle < .* < interrupted < main < .*_start$", stacks)

    def test_the_trace_needs_no_binary_and_survives_an_export(self):
        self.launch("--sample", "./busy", "main", "thread")
        (self.folder / "busy").unlink()
        self.timetrace("export", "-o", "copy.ttrace", "timetrace.ttrace")
        self.assert_sampled("in_thread < work", self.stacks())
        self.assertEqual(self.stacks("copy.ttrace"), self.stacks())
        self.assertEqual((self.folder / "timetrace.ttrace").read_bytes().count(b"in_thread"), 1)

    def test_libraries_that_come_and_go_are_told_apart_after_the_process_has_ended(self):
        self.compile("plugin.c", "first.so", "-shared", "-fPIC")
        self.compile("plugin.c", "second.so", "-shared", "-fPIC", "-DSECOND")
        process, pid = self.unseen("--sample=500", "./busy", "step", "plugins", "step")
        self.end_unseen(process, pid)
        self.resume(process)
        names = re.findall(r"< (in_\w+) < enter < plugins < main", self.printed())
        self.assertEqual(names, sorted(names))
        self.assertEqual(set(names), {"in_first", "in_second"})

    def test_cxx_names_are_demangled_and_qualified(self):
        self.execute(harness.CXX + ["-O1", "-g", SOURCES / "classes.cc", "-o", "classes"])
        self.launch("--sample", "./classes")
        self.assert_sampled(r"< db::\(anonymous namespace\)::Cursor::Next < db::Table<int>::Scan < main", self.stacks())

    def test_the_vdso_is_unwound(self):
        self.launch("--sample=4000", "./busy", "vdso")
        self.assert_sampled(r"^\S+ < clock_gettime < in_vdso < main", self.stacks())

    def test_a_stack_that_is_too_deep_keeps_its_inner_frames_and_gets_a_note(self):
        self.assertRegex(self.launch("--sample", "./busy", "big").stderr, r"\d+ of \d+ samples lack their outermost")
        self.assert_sampled("< under_big_frame < big_frame$", self.stacks())

    def test_a_sample_has_at_most_512_calls(self):
        def calls_in_stacks(depth):
            self.launch("--sample", "./busy", "deep", env={"DEPTH": str(depth)})
            stacks = [stack.split("in_main < ")[1] for stack in self.stacks() if re.match(r"spin .* < in_main", stack)]
            return {stack.count(" < ") + 2 for stack in stacks}
        [others] = calls_in_stacks(0)
        self.assertEqual([calls_in_stacks(calls - others) for calls in (511, 512, 513)], [{511}, {512}, {512}])

    def test_a_stripped_function_has_one_name_until_its_debug_file_is_found(self):
        start = re.search(r"^0*(\w+) t in_main$", self.execute(["nm", "busy"]).stdout, re.MULTILINE)[1]
        (self.folder / ".debug").mkdir()
        self.execute(["objcopy", "--only-keep-debug", "busy", "busy.debug"])
        self.execute(["objcopy", "--strip-all", "--add-gnu-debuglink=busy.debug", "busy"])
        (self.folder / "busy.debug").rename(self.folder / "elsewhere")
        self.compile("plugin.c", "busy.debug", "-shared", "-fPIC")
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.launch("--sample", "./busy", "main", env={
                "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}", "DEBUGINFOD_TIMEOUT": "1"})
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
        self.assert_sampled(rf"^busy\+0x{start} < busy\+0x\w+ < .*__libc_start_main", self.stacks())
        (self.folder / "elsewhere").rename(self.folder / ".debug/busy.debug")
        self.launch("--sample", "./busy", "main")
        self.assert_sampled(r"^spin \(spin.h:\d+\) < in_main < main", self.stacks())

    def test_a_program_that_was_replaced_is_reported_and_not_used(self):
        for flags in (["--remove-section=.note.gnu.build-id"], []):
            self.execute(["objcopy", *flags, Case.built.name + "/busy", "busy"])
            self.compile("plugin.c", "new", "-shared", "-fPIC")
            process, pid = self.unseen("--sample", "sh", "-c", "echo ready $$; read a; exec ./busy main step")
            self.end_unseen(process, pid)
            (self.folder / "busy").write_bytes((self.folder / "new").read_bytes())
            self.assertRegex(self.resume(process),
                             "samples in 1 file have no names.*/busy is no longer the file that ran")
            self.assert_sampled(r"\(unknown code in busy\)$", self.stacks())

    def test_a_program_that_was_removed_is_read_while_it_runs(self):
        process, _ = self.unseen("--sample", "sh", "-c", "echo ready $$; read a; exec ./busy main step")
        (self.folder / "busy").unlink()
        process.send_signal(signal.SIGCONT)
        self.wait_until(lambda: "/busy" in pathlib.Path(f"/proc/{process.pid}/maps").read_text())
        self.finish(process)
        self.assert_sampled("in_main < main", self.stacks())

    def test_a_program_that_is_touched_while_it_runs_keeps_its_names(self):
        process = self.start("--sample", "./busy", "main", "step", "thread")
        self.hear(process)
        self.wait_until(lambda: "/busy" in pathlib.Path(f"/proc/{process.pid}/maps").read_text())
        os.utime(self.folder / "busy", (1, 1))
        self.finish(process)
        self.assert_sampled("in_thread < work", self.stacks())

    def test_a_file_of_bounded_size_has_the_last_samples(self):
        self.launch("--sample=4000", "--stream", "--max-size=64K", "./busy", "main", "thread")
        self.assert_sampled("in_thread < work", self.stacks())

    def test_samples_join_the_threads_that_record(self):
        self.launch("--sample", "--sched", *ONE_CPU, *subject("compete 30"))
        rows = harness.csv_rows(self.timetrace("export", "-o-", "--format=csv", "timetrace.ttrace").stdout)
        threads = {kind: {row["thread"] for row in rows if row["kind"] == kind} for kind in ("point", "sample")}
        self.assertTrue(threads["point"] & threads["sample"], threads)


class Losses(Case):
    def test_dropped_samples_are_counted(self):
        process, _ = self.unseen("--sample=10000", *ONE_CPU, "./busy", "step", "main", "main", "step")
        self.resume(process)
        dropped = re.search(r"^# lost: (\d+) samples were dropped", self.printed(), re.MULTILINE)
        self.assertGreater(int(dropped[1]), 0)

    def test_the_program_carries_on_when_timetrace_is_killed(self):
        option = "--sample" if harness.SANITIZED else "--all"  # Sanitized wait hooks cannot be preloaded.
        process = self.start(option, "sh", "-c", "./busy step main thread child step; echo ended $?")
        self.hear(process)
        process.kill()
        process.wait()
        self.tell(process)
        self.hear(process)
        process.stdin.close()
        self.assertEqual(process.stdout.read(), "ended 0\n")
        for path in self.folder.glob(".timetrace-*"):
            path.unlink()
        for path in self.live.iterdir():
            shutil.rmtree(path)

    def test_a_program_that_hardly_runs_is_explained(self):
        self.assertIn("no sample was taken", self.launch("--sample=1", "./busy").stderr)


class Refusals(runs.Case):
    def test_a_refusal_is_explained_and_the_run_goes_on(self):
        result = self.execute(subject("sandbox 0 exec 0") + RUN + ["--all"] + subject("record 2"), env=self.env)
        if "no seccomp" in result.stderr and "samples are not" not in result.stderr:
            self.skipTest("without seccomp, nothing here makes the kernel refuse")
        cause = "perf_event" if "LIBDW" in harness.LIBRARIES else "without libdw; install libdw-dev"
        self.assertRegex(result.stderr, f"samples are not taken: .*{cause}")
        self.assertIn("samples are not taken: ", self.printed())
        self.assertEqual(self.numbers(), [0, 1])

    def test_doctor_says_what_run_would(self):
        for start in ([], subject("sandbox 0 exec 0")):
            rows = harness.csv_rows(self.execute(start + harness.TIMETRACE + ["doctor", "--format=csv"]).stdout)
            found = {row["check"]: row for row in rows}
            errors = self.execute(start + RUN + ["--sched", "--sample", "true"], env=self.env).stderr
            for check, refusal in (("samples", "samples are not taken"),
                                   ("context switches", "switches are not recorded")):
                row = found[check]
                self.assertEqual(row["status"], "warning" if refusal in errors else "ok")
                if refusal in errors:
                    self.assertIn(f"{refusal}: {row['finding']}; {row['fix']}\n", errors)

    def test_a_bad_rate_is_refused_before_the_command_starts(self):
        for rate in "0", "10001", "-1", "fast", "1.5":
            self.assertIn("from 1 to 10000", self.launch(f"--sample={rate}", "touch", "ran", status=2).stderr)
        self.assertIn("--sample=99", self.launch("--sample", "99", "touch", "ran", status=2).stderr)
        self.assertFalse((self.folder / "ran").exists())
