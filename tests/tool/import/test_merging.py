"""Several files on one timeline, where input comes from, and the filters."""
import os
import resource
import subprocess
import unittest

import harness

import reading
from reading import EVENTS, HEADER, events_in, lines, trace, without_notes

THREADS = HEADER + """\
# thread [net]: tid 101, pid 100, name net
# thread [102]: tid 102, pid 100
# thread [disk]: tid 103, pid 100, name disk
""" + lines([(0, "[net] got 1"), (400, "[102] parsed 1"), (1000, "[disk] wrote 10 (sync)"),
             (1500, "[net] got 2"),
             (2000000, "[disk] wrote 200")])


def untagged(text):
    return [(time, message.partition("] ")[2]) for time, message in events_in(text)]


class Merging(reading.Case):
    def test_files_merge_by_their_headers(self):
        self.write("late.txt", trace([(0, "b"), (300, "d")], start=5000000250))
        self.write("early.txt", trace([(0, "a"), (200, "c"), (900, "e")]))
        printed = self.timetrace("print", "late.txt", "early.txt").stdout
        self.assertTrue(printed.startswith(HEADER))
        self.assertEqual(untagged(printed), [(0, "a"), (100, "b"), (200, "c"), (400, "d"), (900, "e")])
        self.assertRegex(printed, r"400.0 ns \(\+ 200.0 ns\): \[late.txt.*\] d")
        self.assertEqual(without_notes(self.print(printed).stdout), without_notes(printed))

    def test_two_measurements_of_one_rate_keep_the_order_of_the_ticks(self):
        # At tick 10^9, and 100 ticks on either side, by a rate that is 100 ppm off.
        self.write("a.txt", trace([(0, "start"), (1e9, "middle")], start=0, rate=1e9))
        self.write("b.txt", trace([(0, "start")] + [((1e9 + ticks - 1000) / 1.0001, name) for ticks, name in
                                                    [(-100, "before"), (100, "after")]], start=1000,
                                  rate=1.0001e9))
        self.assertEqual(untagged(self.timetrace("print", "a.txt", "b.txt").stdout)[2:],
                         [(1e9 - 100, "before"), (1e9, "middle"), (1e9 + 100, "after")])

    def test_a_file_with_no_header_starts_at_zero_with_a_note(self):
        printed = self.print(lines([(0, "x"), (50, "y")]),
                             self.write("other.txt", trace([(0, "a"), (70, "b")]))).stdout
        self.assertEqual(sorted(untagged(printed)), [(0, "a"), (0, "x"), (50, "y"), (70, "b")])
        self.assertRegex(printed, r"(?m)^# (?!thread)")

    def test_a_trace_with_no_events_does_not_stop_a_merge(self):
        printed = self.print(trace(EVENTS), self.write("idle.txt", "No time trace events to print")).stdout
        self.assertEqual(events_in(printed), EVENTS)
        self.assertIn("idle.txt: no events", printed)
        self.timetrace("print", "idle.txt", "idle.txt", status=2)

    def test_more_files_than_the_soft_limit_on_descriptors(self):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        names = [self.write(f"{n}.txt", trace([(0, f"a {n}"), (1000, f"b {n}")], start=n, rate=1e9))
                 for n in range(600)]
        printed = self.timetrace("print", *reversed(names),
                                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE,
                                                                       (64, hard))).stdout
        self.assertEqual(untagged(printed), [(n, f"a {n}") for n in range(600)]
                         + [(1000 + n, f"b {n}") for n in range(600)])

    def test_stdin_may_be_a_pipe_or_a_file_at_any_offset(self):
        long = trace([(n, f"event {n}") for n in range(9000)])
        self.assertEqual(self.timetrace("print", "-", input=long, env={"TMPDIR": str(self.folder)}).stdout,
                         long)
        self.assertEqual(os.listdir(self.folder), [])
        with open(self.folder / self.write("two.txt", trace(EVENTS) + long), "rb", buffering=0) as file:
            file.seek(len(trace(EVENTS)))
            self.assertEqual(self.timetrace("print", "-", stdin=file).stdout, long)

    @unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "their own memory would not fit the limit")
    def test_memory_does_not_grow_with_the_lines(self):
        limit = 16 << 20
        result = subprocess.run(harness.TIMETRACE + ["print", "-"],
                                input=lines([(0, "event 12345")]).encode() * 10**6,
                                stdout=subprocess.DEVNULL,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
        self.assertEqual(result.returncode, 0)


class Filters(reading.Case):
    def times(self, *arguments):
        return [time for time, _ in events_in(self.print(THREADS, *arguments).stdout)]

    def test_thread_by_name_tag_or_id(self):
        for name in "net", "[net]", "101":
            self.assertEqual(self.times("--thread", name), [0, 1500])
        self.assertEqual(self.times("--thread", "102", "--thread=disk"), [400, 1000, 2000000])

    def test_an_unknown_thread_lists_the_known(self):
        self.assertIn('no thread is called "nett"; the trace has [net] [102] [disk]',
                      self.print(THREADS, "--thread", "nett", status=2).stderr)

    def test_grep_sees_the_message_with_its_numbers_and_without_its_tag(self):
        self.assertEqual(self.times("--grep", " 1"), [0, 400, 1000])
        self.assertEqual(self.times("--grep", "^(got|wrote) [0-9]+$"), [0, 1500, 2000000])
        self.assertEqual(self.times("--grep", r"\(sync\)"), [1000])

    def test_since_and_until_include_their_ends(self):
        self.assertEqual(self.times("--since", "400ns", "--until", "1.5us"), [400, 1000, 1500])
        self.assertEqual(self.times("--since", "2ms"), [2000000])
        self.assertEqual(self.times("--until", "0"), [0])

    def test_filters_combine_and_deltas_are_recomputed(self):
        printed = self.print(THREADS, "--thread", "disk", "--thread", "102", "--grep", "parsed|200").stdout
        self.assertEqual(without_notes(printed),
                         trace([(400, "[102] parsed 1"), (2000000, "[disk] wrote 200")]))
        self.assertEqual(events_in(self.print(printed).stdout), events_in(printed))

    def test_filtering_everything_out_is_said(self):
        self.assertIn("no event passes the filters", self.print(THREADS, "--grep", "disk").stderr)

    def test_bad_filters(self):
        for arguments, cause in [(["--since", "15"], "a number and a unit"),
                                 (["--grep", "a("], "regular expression"),
                                 (["--since", "2s", "--until", "1s"], "later than"),
                                 (["--thread=net"] * 257, "at most 256")]:
            self.assertIn(cause, self.print(THREADS, *arguments, status=2).stderr)
        self.assertEqual(self.times(*["--thread=net"] * 256), [0, 1500])
