"""ttsum.py and ttmerge.py: PerfUtils' flags and layouts, without its faults."""
import shlex
import shutil
import sys

import harness

import reading
from reading import EVENTS, HEADER, events_in, lines, trace

ORDER_MATTERS = [93.3, 68.7, 19.5, 31.1]  # added in this order, their average rounds the other way


class Script(reading.Case):
    def setUp(self):
        super().setUp()
        self.install("bin", "bin")

    def install(self, scripts, command):
        for folder in scripts, command:
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
        self.scripts = self.folder / scripts
        for name in "ttsum.py", "ttmerge.py":
            shutil.copy(harness.ROOT / "scripts" / name, self.scripts)
        wrapper = self.folder / command / "timetrace"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(harness.TIMETRACE)} "$@"\n')
        wrapper.chmod(0o755)

    def script(self, name, *arguments, **options):
        return self.execute([sys.executable, "-S", self.scripts / name, *arguments], **options)


class Messages(Script):
    def test_one_that_only_ends_like_a_header_is_whole(self):
        self.write("in.txt", "0.0 ns (+ 0.0 ns): a\n1.0 ns (+ 1.0 ns): saw CYCLES_PER_SECOND 5\n")
        self.assertIn("saw CYCLES_PER_SECOND 5", self.script("ttsum.py", "-n", "in.txt").stdout)


class Finding(Script):
    def test_in_a_checkout_in_a_prefix_and_on_the_path(self):
        self.write("in.txt", "\ufeff" + trace(EVENTS))  # A clean file would not need the command.
        for scripts, command, path in [("a/scripts", "a/build", ""), ("b/scripts", "b/bin", ""),
                                       ("c/d", "e", "e")]:
            self.install(scripts, command)
            env = {"PATH": str(self.folder / path) + self.emulator_path()}
            for name in "ttsum.py", "ttmerge.py":
                self.assertIn("replied", self.script(name, "in.txt", env=env).stdout)
        for name in "ttsum.py", "ttmerge.py":
            self.assertIn("nor on PATH",
                          self.script(name, "in.txt", env={"PATH": "/nowhere"}, status=1).stderr)

    @staticmethod
    def emulator_path():
        return "".join(":" + shutil.which(program).rpartition("/")[0] for program in harness.EMULATOR[:1])

    def test_a_bad_file_is_an_error(self):
        for name in "ttsum.py", "ttmerge.py":
            result = self.script(name, self.write("in.txt", trace(EVENTS)), "gone.txt", status=2)
            self.assertEqual((result.stdout, result.stderr.count("cannot open gone.txt")), ("", 1))

    def test_a_full_disk_is_an_error(self):
        for name in "ttsum.py", "ttmerge.py":
            command = shlex.join([sys.executable, str(self.scripts / name), "-"]) + " > /dev/full"
            self.assertEqual(self.execute(["sh", "-c", command], input=trace(EVENTS), status=2).stderr,
                             f"{name}: cannot write to stdout: No space left on device\n")


class Summing(Script):
    def ttsum(self, content, *arguments, **options):
        return self.script("ttsum.py", *arguments, self.write("in.txt", content), **options).stdout

    def rows(self, content, *arguments):
        rows = self.ttsum(content, *arguments).rpartition("-----\n")[2].splitlines()
        return [" ".join(row.split()) for row in rows]

    def test_the_end_of_a_span_does_not_start_the_count_again(self):
        text = trace([(0, "begin job 1"), (40, "half"), (100, "end job 1 (100.0 ns)")])
        self.assertEqual(self.rows(text, "-f", "job")[-1], "end job ? (?.? ns) 100.0 60.0 60.0 60.0 60.0 1")
        self.assertEqual(self.rows(text, "-f", "end job"), ["end job ? (?.? ns) 0.0 60.0 60.0 60.0 60.0 1"])

    def test_steps(self):
        self.assertEqual(self.ttsum(trace(EVENTS)), """\
Event              Median      Min      Max  Average   Count
------------------------------------------------------------
replied          3000000.0   2000.0 3000000.0 1501000.0       2
decoded ? bytes     280.0    120.4    280.0    200.2       2
accept ?             79.6     79.6     79.6     79.6       1
""")

    def test_from_works_on_python_3(self):
        self.assertEqual(self.ttsum(trace(EVENTS), "-f", "accept"), """\
                    Cum.    ------------------Delta------------------
Event              Median   Median      Min      Max  Average   Count
---------------------------------------------------------------------
accept ?              0.0     79.6      0.0     79.6     39.8       2
decoded ? bytes     280.0    280.0    120.4    280.0    200.2       2
replied          3000120.4 3000000.0   2000.0 3000000.0 1501000.0       2
""")

    def test_from_with_the_other_columns(self):
        self.assertEqual(self.ttsum(trace(EVENTS), "--alt", "--from", "accept"), """\
Event              Median      Min      Max  Average    Delta   Count
---------------------------------------------------------------------
accept ?              0.0      0.0      0.0      0.0     79.6       2
decoded ? bytes     280.0    120.4    280.0    200.2    280.0       2
replied          3000120.4   2280.0 3000120.4 1501200.2 3000000.0       2
""")

    def test_deltas_are_the_files_own_not_differences_of_rounded_times(self):
        text = HEADER + "0.0 ns (+ 0.0 ns): a\n9.8 ns (+ 9.8 ns): b\n19.7 ns (+ 9.8 ns): b\n"
        self.assertEqual(self.rows(text), ["b 9.8 9.8 9.8 9.8 2"])
        self.assertEqual(self.script("ttsum.py", "-", input=text).stdout, self.ttsum(text))

    def test_the_first_line_of_part_of_a_trace_has_a_delta(self):
        self.assertEqual(self.rows("70.0 ns (+ 4.0 ns): a\n75.0 ns (+ 5.0 ns): a\n"), ["a 5.0 4.0 5.0 4.5 2"])

    def test_the_average_adds_the_smallest_first(self):
        text = "".join(f"{i + 1}.0 ns (+ {delta} ns): a\n" for i, delta in enumerate(ORDER_MATTERS))
        self.assertEqual(self.rows(text)[0].split()[4], f"{sum(sorted(ORDER_MATTERS)) / 4:.1f}")

    def test_repeats_stay_together_where_medians_tie(self):
        rows = self.rows(lines([(0, "go"), (1, "x"), (5, "y"), (5, "x")]), "-f", "go")
        self.assertEqual([row.split(" 5.0")[0] for row in rows[2:]], ["x (#2)", "y"])

    def test_untidy_files_give_the_clean_table_from_a_pipe_too(self):
        clean = trace(EVENTS) + trace(EVENTS, start=6000000000)
        for text in (clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), clean.replace("\nCYCLES", "CYCLES"),
                     clean.replace("200.0 ns (", "200,0 ns ("), clean.replace("96", "\033[1m96"),
                     clean.replace("\n3000480", "\nlog: 3000480"), clean + "1.5 is our own output\n"):
            with self.subTest(text):
                self.assertEqual(self.ttsum(text), self.ttsum(clean))
                self.assertEqual(self.script("ttsum.py", "-", input=text).stdout, self.ttsum(clean))

    def test_damage_and_losses_are_reported(self):
        for last, warning in ("3002490.", "cut short"), ("9.0 ns (+ x ns): a\n", "delta"), ("# lost: 7\n", "lost: 7"):
            self.assertIn(warning, self.script("ttsum.py", self.write("in.txt", trace(EVENTS) + last)).stderr)

    def test_endless_input_that_is_no_trace_is_refused(self):
        self.script("ttsum.py", "/dev/zero", status=2)

    def test_repeats_are_numbered(self):
        self.assertEqual(self.rows(lines([(0, "x"), (1, "go"), (3, "x"), (7, "x")]), "-f", "go"),
                         ["go 0.0 1.0 1.0 1.0 1.0 1", "x 2.0 2.0 2.0 2.0 2.0 1",
                          "x (#2) 6.0 4.0 4.0 4.0 4.0 1"])
        self.ttsum(lines(EVENTS), "-f", "absent", status=2)

    def test_each_run_of_digits_is_masked_unless_asked(self):
        text = lines([(0, "a"), (5, "at 0x1f -2.5")])
        self.assertEqual(self.rows(text), ["at ?x?f -?.? 5.0 5.0 5.0 5.0 1"])
        self.assertEqual(self.rows(text, "-n"), ["at 0x1f -2.5 5.0 5.0 5.0 5.0 1"])

    def test_negative_deltas_are_counted(self):
        self.assertEqual(self.rows(lines([(0, "a"), (50, "b"), (20, "b")])), ["b 50.0 -30.0 50.0 10.0 2"])

    def test_no_delta_runs_between_files_or_traces(self):
        text = trace([(0, "a"), (5, "b")]) + trace([(0, "a"), (7, "b")], start=6000000000)
        self.assertEqual(self.rows(text, self.write("more.txt", trace([(0, "a"), (9, "b")]))),
                         ["b 7.0 5.0 9.0 7.0 3"])

    def test_tags_and_kept_intervals_are_left_out(self):
        text = ("# thread [x]\n# thread [y]\n# gap [x]: a\n# kept [x]: b\n"
                + lines([(0, "[x] a"), (900, "[x] b")])
                + "# gap [x]: a\n# recent [x]: b\n"
                + lines([(1000, "[x] a"), (1002, "[y] b"), (1006, "[x] b")]))
        self.assertEqual(self.rows(text), ["b 4.0 2.0 4.0 3.0 2"])


class Merging(Script):
    EARLY = trace([(0, "a"), (100, "b"), (300, "d")])
    LATE = trace([(0, "c"), (500, "e"), (600, "f")], start=5000000500)

    def ttmerge(self, *arguments, early=EARLY, **options):
        return self.script("ttmerge.py", self.write("early.txt", early), *arguments, **options).stdout

    def test_it_starts_with_the_latest_file_and_goes_on_after_the_first_ends(self):
        self.assertEqual(self.ttmerge(self.write("late.txt", self.LATE)),
                         trace([(0, "c"), (100, "d"), (500, "e"), (600, "f")], start=5000000500))

    def test_keeping_old_events_works_on_python_3(self):
        self.assertEqual(self.ttmerge("-k", "-", input=self.LATE),
                         trace([(0, "a"), (100, "b"), (200, "c"), (300, "d"), (700, "e"), (800, "f")]))

    def test_the_lowest_rate_is_used_and_deltas_are_taken_before_rounding(self):
        early = trace([(0, "a"), (100, "b"), (200, "d")], start=2**31, rate=2**31 * 1.0004)
        late = self.write("late.txt", trace([(0, "c")], start=2**31 + 322, rate=2**31))
        self.assertEqual(self.ttmerge("-k", late, early=early), """\
CYCLES_PER_SECOND 2147483648.000000
START_CYCLES 2147483648
     0.0 ns (+   0.0 ns): a
   100.0 ns (+ 100.0 ns): b
   149.9 ns (+  49.9 ns): c
   200.1 ns (+  50.1 ns): d
""")

    def test_untidy_files_merge_as_clean_ones_do(self):
        late = self.write("late.txt", self.LATE)
        for early in "\ufeff" + self.EARLY, self.EARLY.replace("\n", "\r\n"), self.EARLY.replace(".0 ns", ",0 ns"):
            for flags in [], ["-k"]:
                self.assertEqual(self.ttmerge(late, *flags, early=early), self.ttmerge(late, *flags))

    def test_ties_go_to_the_file_named_first(self):
        merged = self.ttmerge(self.write("same.txt", trace([(0, "A"), (100, "B")])))
        self.assertEqual([message for _, message in events_in(merged)], ["a", "A", "b", "B", "d"])

    def test_tags_stay_if_a_file_had_them(self):
        early = HEADER + "# thread [x]\n# thread [y]\n" + lines([(0, "[x] a"), (250, "[y] b")])
        merged = self.ttmerge(self.write("late.txt", self.LATE), early=early)
        self.assertEqual([time for time, _ in events_in(self.print(merged, "--grep", "^b$").stdout)], [50])
