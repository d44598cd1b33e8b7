import os
import re
import signal
import time

import harness
from tests.tool.launch import runs
from tests.tool.launch.runs import subject


class Stream(runs.Case):
    def await_size(self, size):
        deadline = time.monotonic() + 120
        while (file := next(self.folder.glob(".timetrace-*"))).stat().st_size < size:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)
        return file

    def test_many_laps_are_kept_once_each(self):
        """A burst fills half of the ring, and the next waits until that has been written."""
        process = self.start("--stream", "--ring", "256K",
                             *subject("record 8000 say 0 read 0 " * 20 + "raise 9"))
        for burst in range(1, 21):
            self.hear(process)
            self.await_size(burst * 8000 * 16)
            self.tell(process)
        self.assertNotIn("fell behind", self.finish(process, 137))
        self.assertEqual(self.numbers(), list(range(160000)))
        self.assertLess((self.folder / "timetrace.ttrace").stat().st_size, 160000 * 16 * 1.2)

    def test_the_default_ring_keeps_every_event_of_every_thread_and_process(self):
        self.launch("--stream", *subject("record 40000 threads 8 fork 2"))
        self.assertEqual(sorted(self.numbers()), sorted(list(range(40000)) + list(range(5000)) * 8))
        self.assertEqual(self.numbers("child"), [1, 0])

    def test_falling_behind_never_holds_the_program_up_and_marks_the_gap(self):
        process = self.start("--stream", "--ring", "64K",
                             *subject("record 3000 say 0 read 0 record 50000 say 0"))
        self.hear(process)
        self.await_size(48000)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        self.tell(process)
        self.hear(process)
        process.send_signal(signal.SIGCONT)
        self.assertRegex(self.finish(process), r"fell behind and missed 7\d\d KiB")
        lines = self.printed().splitlines()
        previous, jumps = -1, 0
        for line in lines:
            if line.startswith("# gap"):
                previous = None
            elif number := re.search(r": event (\d+)$", line):
                jumps += previous is None
                self.assertIn(previous, (None, int(number[1]) - 1))
                previous = int(number[1])
        self.assertEqual((previous, jumps), (52999, 1))

    def test_a_file_that_is_cut_short_can_be_read(self):
        process = self.start("--stream", *subject("record 20000 say 0 read 0"))
        self.hear(process)
        (self.folder / "cut.ttrace").write_bytes(self.await_size(100000).read_bytes()[:100000])
        self.finish(process)
        numbers = self.numbers("event", "cut.ttrace")
        self.assertGreater(len(numbers), 3000)
        self.assertEqual(numbers, list(range(len(numbers))))

    def test_progress_shows_on_a_terminal(self):
        terminal, side = harness.open_terminal()
        self.addCleanup(os.close, terminal)
        self.env["TERM"] = "xterm"
        process = self.start("--stream", *subject("record 1 read 0"), stderr=side)
        os.close(side)
        shown = b""
        while b"iB" not in shown.partition(b"\rstreaming: ")[2]:
            shown += os.read(terminal, 1000)
        self.finish(process)
