"""Times of day: print --wall-clock, --since, --until and --last, on a made-up machine with the real recorder."""
import datetime
import platform
import re

import harness

MACHINE = harness.built("tests/lib/clock/programs/machine")
CAN_TRAP_COUNTER = platform.machine() == "x86_64" and not harness.EMULATOR and not harness.SANITIZED
START = 1798552987  # 2026-12-29 14:03:07 UTC
DAY = 86400
BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


def seconds_until(text):
    return datetime.datetime.fromisoformat(text).timestamp() - START


class Case(harness.Case):
    def record(self, steps, clock="monotonic", **settings):
        if clock == "cycles" and not CAN_TRAP_COUNTER:
            self.skipTest("only a plain x86-64 process can stand in for its cycle counter")
        for path in self.folder.glob("*.ttrace"):
            path.unlink()
        env = {"TIMETRACE_CLOCK": clock, "TIMETRACE_OUTPUT": "t.ttrace", **settings}
        result = self.execute(MACHINE + steps.split(), env=env, status=None)
        if result.returncode == 77:
            self.skipTest("this kernel cannot trap rdtsc")
        self.assertEqual(result.returncode, 0, result.stderr)

    def read(self, *options, zone="UTC0", status=0, command="print"):
        return self.timetrace(command, *options, *sorted(self.folder.glob("*.ttrace")), env={"TZ": zone}, status=status)

    def true_times(self, *options, **more):
        """In seconds from the start."""
        return [round(int(ns) / 1e9 - START)
                for ns in re.findall(r" at (\d+)$", self.read(*options, **more).stdout, re.M)]

    def assert_times_of_day(self, count, zone="UTC0"):
        """Returns the text."""
        text = self.read("--wall-clock", zone=zone).stdout
        lines = re.findall(r"^(\S+ \S+) +(\S+) ns .* at (\d+)$", text, re.MULTILINE)
        self.assertEqual(len(lines), count)
        for shown, _, true_ns in lines:
            moment = datetime.datetime.fromisoformat(shown.replace("Z", "+00:00"))
            self.assertAlmostEqual(moment.timestamp(), int(true_ns) / 1e9, delta=0.0002, msg=shown)
        times = [float(time) for _, time, _ in lines]
        self.assertEqual(times, sorted(times))
        return text


class TimesStayRight(Case):
    def test_over_days_in_which_the_clock_is_slewed_this_way_and_that(self):
        steps = " ".join(f"slew {ppm} every 977 events 100 every 0.01 events 5" for ppm in (80, -300, 5, 450))
        for clock in ("monotonic", "cycles"):
            self.record(steps, clock)
            self.assertNotIn("jumped", self.assert_times_of_day(420, BERLIN))

    def test_across_a_step_either_way_and_in_an_export(self):
        for clock in ("monotonic", "cycles"):
            self.record("every 5 events 50 step 3600 events 50 thread 0 step -7200 thread 0 events 50", clock)
            self.assertIn("jumped back by", self.assert_times_of_day(156))
            self.read("-o", "export.tmp.ttrace", command="export")
            (self.folder / "t.ttrace").unlink()
            self.assert_times_of_day(156)

    def test_across_suspends_whatever_the_counter_does(self):
        for counter in ("stopped", "counting", "restarted"):
            with self.subTest(counter):
                self.record(f"every 0.5 events 400 thread 0 pass 3 sleep-{counter} 28800 events 400 thread 0 pass 3 "
                            f"sleep-{counter} 600 thread 0 events 9", "cycles")
                text = self.assert_times_of_day(818)
                true_times = [int(ns) for ns in re.findall(r" at (\d+)$", text, re.MULTILINE)]
                self.assertEqual(true_times, sorted(true_times))
                self.assertEqual(len(self.true_times("--last", "5.9s")), 12)
                self.assertIn("jumped", text)

    def test_a_thousand_suspends_are_marked_and_no_more(self):
        suspend = "sleep-restarted 600 events 2 "
        self.record("every 5 events 2 " + suspend * 1000, "cycles", TIMETRACE_RING="64M")
        self.assertNotRegex(self.assert_times_of_day(2002), r"stepped back|it was set\)")
        self.record("every 5 events 2 " + suspend * 1001, "cycles", TIMETRACE_RING="64M")
        self.assertIn("stepped back", self.read().stdout)

    def test_processes_from_before_and_after_the_counter_restarted_are_in_order(self):
        self.record("events 3 child 3 pass 3 sleep-restarted 600 events 3 child 3 events 3", "cycles")
        for _ in range(2):
            true_times = [int(ns) for ns in re.findall(r" at (\d+)$", self.assert_times_of_day(15), re.MULTILINE)]
            self.assertEqual(true_times[6:], sorted(true_times)[6:])
            self.read("-o", "all", "--format", "ttrace", command="export")
            for path in self.folder.glob("*.ttrace"):
                path.unlink()
            (self.folder / "all").rename(self.folder / "all.ttrace")

    def test_a_request_that_was_kept_for_a_month_has_its_own_time(self):
        self.record(f"slew 100 events 5 pass {DAY} request 0.25 slew -200 every {DAY / 100} events 1500 step 30 events "
                    "1500 every 0 " + "request 0.001 " * 300, TIMETRACE_RING="16K")
        when = r"2026-12-30 15:03:15\.69\d+\+01:00"
        self.assertRegex(self.read("--worst", "1", command="slow", zone=BERLIN).stdout,
                         rf"Worst 1: 250 ms.*\s+.*{when}")
        self.assertRegex(self.read(command="slow", zone=BERLIN).stdout, rf"250 ms.*{when}")
        self.read("-o", "page.html", command="report", zone=BERLIN)
        self.assertRegex((self.folder / "page.html").read_text(), when)

    def test_a_year_and_thousands_of_steps_take_little_room(self):
        self.record(f"every {DAY / 8} " + "events 1 step 5 " * 3000, TIMETRACE_RING="8K")
        self.assertLess((self.folder / "t.ttrace").stat().st_size, 100 * 1024)


class Filters(Case):
    def test_lengths_and_times_of_day_in_every_form(self):
        self.record("every 600 events 13")
        for options, first, last in [
                ("--last 21m", 6000, 7200), ("--last 1d", 0, 7200), ("--since 1.4h", 5400, 7200),
                ("--since 55min --until 1h31m", 3600, 5400), ("--until 1h1m --last 11m", 3000, 3600),
                ("--since 15:03", 3600, 7200), ("--since 14:00 --until 14:23:07.5", 0, 1200),
                ("--since 00:00 --until 23:59", 0, 7200), ("--since 2026-12-29 --until 2026-12-30", 0, 7200),
                ("--since 2026-12-29T15:03:07Z", 3600, 7200), ("--until 2026-12-29T09:14-05:00", 0, 600),
                ("--since 30m --until 14:44", 1800, 2400)]:
            self.assertEqual(self.true_times(*options.split()), list(range(first, last + 1, 600)), options)
        self.assertEqual(self.true_times("--since", "2026-12-29 16:50", zone=BERLIN), [6600, 7200])
        self.assertIn("lasts from 2026-12-29 14:03:07.0", self.read("--since", "17:00").stderr)

    def test_a_trace_may_span_midnight_but_a_time_that_it_has_twice_needs_a_date(self):
        self.record(f"step {seconds_until('2026-12-31T23:00+00:00')} every 1800 events 5")
        self.assertEqual(len(self.true_times("--since", "23:20", "--until", "00:40")), 3)
        self.assertEqual(len(self.true_times("--since", "00:20")), 2)
        self.record("every 43200 events 5")
        self.assertRegex(self.read("--since", "15:00", status=2).stderr, "29 15:00.* and .*30 15:00.*add the date")
        self.assertEqual(self.true_times("--since", "2026-12-30 15:00"), [129600, 172800])

    def test_summer_time_repeats_one_hour_and_skips_another(self):
        self.record(f"step {seconds_until('2027-10-30T23:50+00:00')} every 1200 events 8")
        self.assertRegex(self.assert_times_of_day(8, BERLIN), r"(?s) 02:10:00\.\d+\+02:00.* 02:10:00\.\d+\+01:00")
        self.assertIn("add the offset", self.read("--since", "02:20", zone=BERLIN, status=2).stderr)
        self.assertEqual(len(self.true_times("--since", "02:20+01:00", zone=BERLIN)), 3)
        self.assertIn("skips that time", self.read("--since", "2027-03-28 02:30", zone=BERLIN, status=2).stderr)

    def test_an_event_passes_by_the_time_that_its_log_would_show(self):
        self.record("every 60 events 5 step -300 events 5")
        self.assertEqual(self.true_times("--since", "14:05", "--until", "14:06:30"), [120, 180, 120, 180])

    def test_a_text_trace_has_an_end_but_no_time_of_day(self):
        self.record("every 10 events 5")
        (self.folder / "t.txt").write_text(self.read().stdout)
        self.assertEqual(self.timetrace("print", "--last", "15s", "t.txt").stdout.count(": at "), 2)
        for option in (["--wall-clock"], ["--since", "14:03"]):
            self.assertIn("no time of day", self.timetrace("print", *option, "t.txt", status=2).stderr)

    def test_bad_times_are_named(self):
        self.record("events 1")
        for text in ["5", "24:00", "14:60", "14:3", "2026-02-30", "14:03 CET", "30m1h", "1h-5m", "14:03:07.", ""]:
            self.assertIn("is not a time", self.read("--since", text, status=2).stderr)
        for options, complaint in [("--last 0", "not a length"), ("--last 14:03", "not a length"),
                                   ("--last 1s --since 1s", "give one of them"),
                                   ("--since 15:00 --until 14:00", "is later than")]:
            self.assertIn(complaint, self.read(*options.split(), status=2).stderr)
