"""run --stream --max-size, and a full disk."""
import itertools
import os
import pathlib
import random
import re
import resource
import shutil
import signal
import subprocess
import time

import harness
from tests.tool.launch import runs

SERVICE = harness.built("tests/tool/launch/programs/service")
SLOW = bool(harness.SANITIZED or harness.EMULATOR)
SECONDS = int(os.environ.get("MONTHS_SECONDS", 0))
KIB = 1024


class Case(runs.Case):
    def serve(self, size, *options, **settings):
        self.trace = self.folder / "timetrace.ttrace"
        # An earlier one would stay until just after the service has started, and could be read in its place.
        self.trace.unlink(missing_ok=True)
        self.largest = 0
        return self.start("--stream", *(["--max-size", size] if size else []), *options, *SERVICE, **settings)

    def order(self, process, *lines):
        """Returns the service's pid."""
        for line in lines:
            process.stdin.write(line + "\n")
            process.stdin.flush()
            pid = self.hear(process)
            files = [path for path in self.folder.iterdir() if path.is_file()]
            self.largest = max(self.largest, sum(path.stat().st_size for path in files))
        return pid

    def await_text(self, text):
        deadline = time.monotonic() + 120
        while text not in (printed := self.printed()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        return printed

    def assert_sound(self, printed):
        """Returns the numbers of the requests, which may jump only at a gap."""
        self.assertNotRegex(printed, "does not describe|damaged|cut short|rate is missing|TIMETRACE_RING or use")
        numbers, may_jump = [], True
        for line in printed.splitlines():
            may_jump |= line.startswith("# gap")
            if number := re.search(r" served (\d+)$", line):
                if numbers and not may_jump:
                    self.assertEqual(int(number[1]), numbers[-1] + 1)
                numbers.append(int(number[1]))
                may_jump = False
        self.assertEqual(numbers, sorted(set(numbers)))
        return numbers


class Bounded(Case):
    def test_the_newest_events_and_the_slowest_request_stay_with_every_threads_events(self):
        self.env["TIMETRACE_KEEP"] = "1"
        process = self.serve("512K", "--ring", "8M")
        self.order(process, "serve 3000", "incident 300")
        self.await_text("end rebuild")
        self.order(process, *["serve 10000"] * 10)
        self.assertRegex(self.finish(process), r"to stay within --max-size 512 KiB, the oldest \d.\d MiB of events")
        self.assertEqual((self.largest <= 512 * KIB, self.trace.stat().st_size), (True, 512 * KIB))
        printed = self.printed()
        numbers = self.assert_sound(printed)
        self.assertEqual(numbers[-5000:], list(range(98000, 103000)))
        self.assertIn("# lost: to stay within", printed)
        self.assertIn("incident of 300 ms", printed)
        self.assertRegex(printed, r"\[rebuilder\] end rebuild \(")
        self.assertEqual(printed.count("] part "), 1500)
        rows = harness.csv_rows(self.timetrace("summary", "--format", "csv", self.trace).stdout)
        self.assertEqual([row["name"] for row in rows if re.search("incident|rebuild|part", row["name"])], [])

    def test_a_file_with_room_for_all_has_all_and_no_note(self):
        process = self.serve("10M")
        self.order(process, "serve 5000")
        self.await_text("served 4999")
        self.order(process, "serve 5")
        self.assertNotIn("dropped", self.finish(process))
        self.assertEqual(self.assert_sound(self.printed()), list(range(5005)))
        self.assertNotIn("# lost", self.printed())
        self.assertLess(self.trace.stat().st_size, 300 * KIB)

    def test_it_can_be_read_while_it_is_written_and_after_kill_9(self):
        for _ in range(2 if SLOW else 4):
            process = self.serve("128K")
            service = self.order(process, "serve 20000")
            self.await_text("served 19999")
            process.stdin.write("serve 2000\n" * 200)
            process.stdin.flush()
            self.assert_sound(self.printed())
            time.sleep(random.random() / 100)
            process.kill()
            process.wait()
            os.kill(service, signal.SIGKILL)
            printed = self.printed()
            self.assertGreater(len(self.assert_sound(printed)), 500)
            self.assertRegex(printed, "to stay within(.|\n)*had not finished it")
            self.assertLessEqual(self.trace.stat().st_size, 128 * KIB)
            shutil.rmtree(next(self.live.iterdir()))

    def test_short_processes_take_their_descriptions_with_them(self):
        self.need_leases()
        process = self.serve("256K")
        for batch in range(1, 5):
            self.order(process, "jobs 10")
            while len(list(self.live.glob("*/*/*"))) > 0:
                time.sleep(0.005)
        self.assertNotIn("no room", self.finish(process))
        self.assert_sound(self.printed())
        jobs = self.numbers("job")
        self.assertEqual(jobs[-10:], list(range(30, 40)))
        self.assertLess(len(jobs), 20)

    def test_a_bad_size_or_destination_is_refused_before_the_command_starts(self):
        for options, complaint in [(["--stream", "--max-size", "63K"], "from 64K"),
                                   (["--stream", "--max-size", "lots"], "from 64K"),
                                   (["--max-size", "1M"], "needs --stream"),
                                   (["--stream", "--max-size", "1M", "-o", "/dev/null"], "regular file")]:
            self.assertIn(complaint, self.launch(*options, "touch", "started", status=2).stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["live files"])

    def test_a_command_that_cannot_start_leaves_the_old_trace_or_none(self):
        self.launch("--stream", "--max-size", "1M", "no-such-command", status=127)
        self.assertFalse((self.folder / "timetrace.ttrace").exists())
        (self.folder / "timetrace.ttrace").touch()
        self.launch("--stream", "--max-size", "1M", "no-such-command", status=127)
        self.assertEqual((self.folder / "timetrace.ttrace").read_text(), "old")

    def test_a_file_that_was_removed_is_made_again(self):
        process = self.serve("1M")
        self.order(process, "serve 10")
        self.await_text("served 9")
        self.trace.unlink()
        self.finish(process)
        self.assertEqual(self.numbers("served"), list(range(10)))


class FullDisk(Case):
    def serve_on_small_disk(self, size):
        process = self.serve(size)
        self.order(process, "serve 1")
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (201 * KIB, 201 * KIB))
        self.order(process, *["serve 10000"] * 4)
        return process

    def test_a_bounded_file_goes_on_in_the_room_that_it_has(self):
        self.assertIn("could not grow past 200 KiB", self.finish(self.serve_on_small_disk("10M")))
        self.assertEqual(self.assert_sound(self.printed())[-2000:], list(range(38001, 40001)))

    def test_the_program_outlasts_an_unbounded_file(self):
        self.assertIn("the live files are kept", self.finish(self.serve_on_small_disk(None), 2))
        self.assertEqual(self.numbers("served", *self.live.glob("*/*/*")), list(range(40001)))
        shutil.rmtree(next(self.live.iterdir()))


def resident_kib(pid):
    return int(re.search(r"^Rss:\s*(\d+)", pathlib.Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)[1])


class Months(Case):
    """`make test-months` runs it for longer than the ten seconds that `top` holds, and with `top`."""

    def live_for(self, process, seconds):
        end = time.monotonic() + seconds
        for rounds in itertools.count(1):
            self.order(process, "serve 3000", "threads 32" if SECONDS else "threads 4", "jobs 1", "incident 1")
            if SECONDS:
                time.sleep(0.02)
            if rounds >= 60 and time.monotonic() >= end:
                return

    def test_the_file_and_the_memory_stay_flat_over_many_windows(self):
        if SLOW:
            self.skipTest("a sanitizer or an emulator holds on to memory of its own")
        self.need_leases()
        self.env.update(TIMETRACE_KEEP_WINDOW="2ms", TIMETRACE_MEMORY="1M")
        process = self.serve("256K", "--ring", "128K")
        pids = {"run": process.pid, "program": self.order(process, "serve 1")}
        if SECONDS:
            top = subprocess.Popen(harness.TIMETRACE + ["top", "--pid", str(pids["program"])],
                                   stdout=subprocess.DEVNULL)
            self.addCleanup(top.wait)
            self.addCleanup(top.kill)
            pids["top"] = top.pid
        sizes = []
        for seconds in (1, 1.5):
            self.live_for(process, seconds * SECONDS)
            sizes.append({name: resident_kib(pid) for name, pid in pids.items()})
        if SECONDS:
            print("resident KiB:", *sizes)
        self.finish(process)
        for name in pids:
            # top forgets ended threads a thousand at a time, so its memory rises and falls by that much.
            self.assertLess(sizes[1][name], sizes[0][name] * 1.1 + (3072 if name == "top" else 256), sizes)
        self.assertEqual(self.largest, 256 * KIB)
        printed = self.printed()
        self.assertNotRegex(printed, "does not describe|damaged")
        self.assertRegex(printed, r"the oldest [\d.]+ [MG]iB of events were dropped, but for those around")
