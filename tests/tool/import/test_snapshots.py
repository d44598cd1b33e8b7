"""Snapshots of one run count each event once."""
import itertools
import re
import shutil

import harness


class Snapshots(harness.Case):
    def record(self, *script, **settings):
        self.execute(harness.built("tests/tool/import/programs/snapshots") + list(script),
                     env={"TIMETRACE_CLOCK": "monotonic", **{f"TIMETRACE_{k}": v for k, v in settings.items()}})

    def printed(self, *files):
        """The same in every order of the files."""
        texts = {self.timetrace("print", *order).stdout for order in itertools.permutations(files)}
        self.assertEqual(len(texts), 1)
        return texts.pop()

    def numbers(self, *files):
        return [int(number) for number in re.findall(r"event (\d+)$", self.printed(*files), re.M)]

    def join(self, name, *parts):
        (self.folder / name).write_bytes(b"".join((self.folder / part).read_bytes() for part in parts))
        return name

    def test_the_last_snapshot_holds_the_earlier_ones(self):
        self.record(10, "a", 1000, "b", 1, "c")
        self.assertEqual(self.numbers("c"), list(range(1011)))
        self.assertEqual(self.printed("a", "b", "c"), self.printed("c"))
        for command in ["summary"], ["slow", "--from=event", "--to=event"]:
            self.assertEqual(self.timetrace(*command, "b", "c", "a").stdout, self.timetrace(*command, "c").stdout)

    def test_the_same_file_twice(self):
        self.record(500, "a")
        shutil.copy(self.folder / "a", self.folder / "copy")
        self.assertEqual(self.printed("a", "a", "copy"), self.printed("a"))
        self.assertEqual(self.printed(self.join("both", "a", "a")), self.printed("a"))
        piped = self.execute(["sh", "-c", 'cat a | "$@" print - a', "sh"] + harness.TIMETRACE)
        self.assertEqual(piped.stdout, self.printed("a"))

    def test_a_live_file_and_a_saved_one(self):
        self.record(500, "a", 500, "die", LIVE="live")
        self.assertEqual((self.folder / "live").read_bytes()[12:16], b"LIVE")
        self.assertEqual(self.numbers("a", "live"), list(range(1000)))

    def test_wrapped_rings_join_where_they_overlap_and_leave_a_gap_where_they_do_not(self):
        self.record(1000, "a", 1000, "b", 1000, "c", 5000, "d", RING="24K")
        self.assertNotIn(0, self.numbers("c"))
        self.assertEqual(self.numbers("a", "b", "c"), list(range(3000)))
        self.assertNotIn("overwritten", self.printed("a", "b", "c"))
        self.assertEqual(self.numbers("a", "d"), self.numbers("a") + self.numbers("d"))
        step, = harness.csv_rows(self.timetrace("summary", "--format=csv", "a", "d").stdout)
        self.assertEqual((int(step["count"]), step["max_ns"]), (len(self.numbers("a", "d")) - 2, "100.0"))

    def test_a_reset_forgets_nothing_that_was_saved(self):
        self.record(700, "a", 5, "reset", 300, "b")
        expected = list(range(700)) + list(range(705, 1005))
        self.assertEqual(self.numbers("b"), expected[700:])
        self.assertEqual(self.numbers("a", "b"), expected)
        self.assertEqual(self.numbers(self.join("both", "a", "b")), expected)
        self.assertIn("history reset", self.printed("a", "b"))

    def test_each_snapshot_keeps_its_own_slow_intervals(self):
        self.record("slow=5000", 9000, "a", "slow=7000", 9000, "b", RING="24K", KEEP="1")
        self.assertNotIn("slow 5000", self.printed("b"))
        self.assertEqual(re.findall(r"slow (\d+ \w+)$", self.printed("a", "b"), re.M),
                         ["5000 starts", "5000 ends", "7000 starts", "7000 ends"])

    def test_a_block_that_was_kept_later_still_shows_what_was_saved_of_it(self):
        self.record(20, "a", 20, "slow=5000", 9000, "b", RING="24K")
        self.assertEqual(self.numbers("a", "b"), list(range(20)) + self.numbers("b"))
        self.assertEqual(self.printed("a", "b").count("slow 5000"), 2)

    def test_context_switches_count_once(self):
        self.need_perf()
        if harness.EMULATOR:
            self.skipTest("the emulator does not pass context switches on")
        self.timetrace("run", "--sched", "-o", "a", "--", harness.BUILD / "examples/server", "300")
        shutil.copy(self.folder / "a", self.folder / "copy")
        self.assertIn("off the CPU", self.printed("a"))
        self.assertEqual(self.printed("a", "copy"), self.printed("a"))

    def test_exported_files_are_never_joined_and_an_overlap_is_noted(self):
        self.record(100, "a")
        self.record(30, "b")
        for name in "ab":
            self.timetrace("export", "-o", f"{name}.ttrace", name)
        for files, events, is_noted in (("a.ttrace b.ttrace", 130, False), ("a.ttrace a.ttrace", 100, False),
                                        ("a b", 130, False), ("a.ttrace a", 200, True)):
            text = self.timetrace("print", *files.split()).stdout
            self.assertEqual((text.count(": event") + text.count("] event"), "count twice" in text), (events, is_noted))
