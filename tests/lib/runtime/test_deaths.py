"""Live files of processes that have died, hang, or run."""
import os
import shutil
import signal
import subprocess

import harness
from tests.lib.runtime import flight

LAST_WORDS = "): last words: goodbye, 2.5\n"


class Deaths(flight.Case):
    def test_kill_9_at_random_moments_leaves_every_finished_event(self):
        self.scenario("deaths", "kills", flight.size(300, 30))

    def test_the_trace_outlives_the_process_and_its_binary(self):
        for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL, signal.SIGTERM, 0):
            with self.subTest(signal=number):
                binary, live = self.folder / "doomed", f"{int(number)}.ttrace"
                shutil.copy(flight.program("deaths")[-1], binary)
                self.execute(harness.EMULATOR + [binary, "dies_of", int(number)], status=-number or 3,
                             env={"TIMETRACE_LIVE": live})
                binary.unlink()
                audit = self.audit(live)
                self.assert_whole(audit, 0, 1000)
                self.assertEqual((audit.events, audit.gaps), (1003, 0))
                self.assertTrue(self.timetrace("print", live).stdout.endswith(LAST_WORDS))
                self.assertEqual((self.folder / live).stat().st_mode & 0o777, 0o600)

    def test_a_rerun_leaves_the_dead_process_s_file_alone(self):
        self.scenario("deaths", "dies_of", 0, status=3, live="t.ttrace")
        first = self.audit("t.ttrace").pid
        self.assertIn("t.1.ttrace", self.scenario("deaths", "dies_of", 0, status=3, live="t.ttrace").stderr)
        self.assertEqual(self.audit("t.ttrace").pid, first)
        self.assertNotEqual(self.audit("t.1.ttrace").pid, first)

    def test_a_crash_handler_saves_on_a_small_stack(self):
        self.scenario("deaths", "saves_in_handler", 1 << 18 if harness.SANITIZED else 12 << 10, status=4)
        audit = self.audit("crash.ttrace")
        self.assert_whole(audit, 0, 1000)
        self.assert_whole(audit, 2, 1)
        self.assertEqual(self.files(), ["crash.ttrace"])


class Snapshots(flight.Case):
    def test_snapshots_of_a_tiny_ring_show_no_torn_event_and_no_unmarked_gap(self):
        self.scenario("deaths", "snapshots", flight.size(5000, 300))

    def test_a_hung_process_can_be_read_and_goes_on_unharmed(self):
        with subprocess.Popen(flight.program("deaths") + ["hangs"], cwd=self.folder, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              env={**os.environ, "TIMETRACE_LIVE": "live.ttrace"}) as process:
            self.assertEqual(process.stdout.readline(), b"hung\n")
            self.assertTrue(self.timetrace("print", "live.ttrace").stdout.endswith(LAST_WORDS))
            self.timetrace("export", "-o", "kept.ttrace", "live.ttrace")
        self.assertEqual(process.returncode, 0)
        self.assert_whole(self.audit("kept.ttrace"), 0, 1000)
        self.assert_whole(self.audit("live.ttrace"), 0, 1005)
