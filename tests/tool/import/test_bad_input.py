"""What is not a trace is named, what cannot be read is reported, and limits hold."""
import bz2
import gzip
import io
import lzma
import re
import subprocess
import tarfile

import harness

import reading
from reading import EVENTS, HEADER, events_in, lines, trace

LINE_LIMIT = 1 << 20


def tar_of(content):
    archive, member = io.BytesIO(), tarfile.TarInfo("trace.txt")
    member.size = len(content)
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


class BadInput(reading.Case):
    def test_a_file_with_no_events_is_named_for_what_it_is(self):
        text = trace(EVENTS).encode()
        for content, seems in [
                (b"", "it is empty"), ("Dear reader,\n", "text with no line like"),
                (HEADER, "nothing was recorded"), ("No time trace events to print", "nothing was recorded"),
                (gzip.compress(text), "zcat FILE |"), (bz2.compress(text), "bzip2"),
                (lzma.compress(text), "xzcat"), (b"\x28\xb5\x2f\xfd\0", "zstd"),
                (tar_of(text), "tar archive"),
                (b"\x7fELF\2\1", "a program"), (bytes(range(256)), "binary data"),
                ('{"traceEvents": []}', "JSON"), ("time_ns,host,pid\n0,a,1\n", "CSV export"),
                ("     0 misses (+   0 misses): a\n", "CacheTrace"), ("5000000000 [C01] a\n", "cpu_khz"),
                ("hello\n  1.0 ns (+ 1", "in.txt:2: the event is cut short")]:
            with self.subTest(seems):
                result = self.print(content, status=2)
                self.assertRegex(result.stderr, r"\Atimetrace: in.txt:.*\n\Z")
                self.assertIn(seems, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_operands(self):
        for arguments, cause in [([], "no trace was given"),
                                 (["gone.txt"], "cannot open gone.txt: No such file"),
                                 (["."], "is a folder"), (["-", "-"], "only once"),
                                 (["-"], "stdin: no events")]:
            self.assertIn(cause, self.timetrace("print", *arguments, status=2, input="").stderr)

    def test_an_unreadable_event_gets_a_warning_and_leaves_a_gap(self):
        for line in ["  25x.0 ns (+  10.0 ns): b", "  2x5.0 ns (+  10.0 ns): b", "    nan ns (+   nan ns): b",
                     "   25.0 ns (+  1x.0 ns): b", "   25.0 ns (+  1", "   25.0 ns (",
                     "   25.0 ns (+  10.0 ns)",
                     "   25.0 ns 10.0 ns): b", "   25.0 (+  10.0 ns): b", "1,200,250.0 ns (+  10.0 ns): b",
                     "log: T1 25.0 ns (+ 1", "7378697629483820646.4 ns (+  10.0 ns): b",
                     "0.025 us (+ ?) [C01] b"]:
            with self.subTest(line):
                result = self.print(trace([(0, "a")]) + line + "\n" + lines([(90, "c")]))
                self.assertRegex(result.stderr, r"\Atimetrace: in.txt:4: .*; line skipped\n\Z")
                self.assertEqual(events_in(result.stdout), [(0, "a"), (90, "c")])
                self.assertRegex(result.stdout, r": a\n# gap: ")

    def test_a_file_cut_within_its_last_line(self):
        last = "  2500.0 ns (+2500.0 ns)"
        for length in range(3, len(last) + 1):
            self.assertIn("in.txt:4: ", self.print(trace([(0, "a")]) + last[:length]).stderr, last[:length])

    def test_an_unreadable_raw_event_or_header(self):
        for line in "50000x0100 [C01] b", "5000000100 [C0", "5000000100", "9" * 20 + " [C01] b":
            self.assertIn("in.txt:3: ", self.print(f"cpu_khz: 1000\n5000000000 [C01] a\n{line}\n").stderr,
                          line)
        for line in "CYCLES_PER_SECOND 0", "CYCLES_PER_SECOND fast", "START_CYCLES 12x":
            self.assertIn("in.txt:1: the header", self.print(line + "\n" + lines(EVENTS)).stderr, line)

    def test_warnings_past_twenty_are_counted(self):
        for count, rest in (20, []), (21, ["1"]), (5000, ["4980"]):
            warnings = self.print(trace(EVENTS) + "1.0 ns (+\n" * count).stderr
            self.assertEqual(len(re.findall(r"in.txt:\d+: ", warnings)), 20)
            self.assertEqual(re.findall(r"after those: (\d+)", warnings), rest)

    def test_notes_of_loss_past_a_hundred_are_counted(self):
        for count, rest in (100, []), (101, ["1"]):
            printed = self.print("".join(f"# lost: {n} events\n" for n in range(count))
                                 + lines(EVENTS)).stdout
            self.assertEqual(len(re.findall(r"# lost: \d+ events", printed)), 100)
            self.assertEqual(re.findall(r"further notes of lost events: (\d+)", printed), rest)

    def test_the_limit_on_a_time(self):
        result = self.print("99999999999999999.9 ns (+ 0.0 ns): a\n100000000000000000.0 ns (+ 0.1 ns): b\n")
        self.assertRegex(result.stdout, r"\n99999999999999999.9 ns .*: a\n")
        self.assertIn("in.txt:2: the event's time is out of range", result.stderr)

    def test_the_limit_on_a_line(self):
        longest = lines([(1, "")]).rstrip("\n").ljust(LINE_LIMIT, "x")
        for ending in "", "\n", "\r\n" + lines([(2, "b")]):
            self.assertIn(longest[-LINE_LIMIT + 25:] + "\n", self.print(HEADER + longest + ending).stdout)
            self.assertIn("in.txt:3: the line is longer than the limit of 1048576 bytes",
                          self.print(HEADER + longest + "x" + ending, status=2).stderr)

    def test_an_endless_line_is_refused(self):
        self.assertIn("/dev/zero:1: the line is longer",
                      self.timetrace("print", "/dev/zero", status=2).stderr)

    def test_a_temporary_folder_that_cannot_be_used(self):
        result = self.timetrace("print", "-", input=trace(EVENTS), env={"TMPDIR": "missing"}, status=2)
        self.assertIn("set TMPDIR", result.stderr)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run(harness.TIMETRACE + ["print", "-"], input=trace(EVENTS), stdout=full,
                                    stderr=subprocess.PIPE, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn("cannot write to stdout: No space left", result.stderr)
