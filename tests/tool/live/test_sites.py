"""TIMETRACE_SITES, and `timetrace sites` on a process that is running."""
import unittest

import harness
from tests.tool.live import patients

ITEM = "item %u of series %u, check %u"


class Sites(patients.Case):
    def setUp(self):
        super().setUp()
        self.need_ptrace()

    def sites(self, *arguments):
        rows = harness.csv_rows(self.timetrace("sites", "--format", "csv", *arguments).stdout)
        return {row["format"]: (row["state"], int(row["hits"])) for row in rows}

    def test_sites_that_start_off_are_listed_and_can_be_switched_on(self):
        patient = self.start("items 7", "mark a", sites="-*,+patient.c:*")
        self.assertEqual(self.sites("--pid", patient.pid), {ITEM: ("off", 0), "mark %s": ("on", 1)})
        self.assertEqual(self.sites("--pid", patient.pid, "--off", "*", "--on", ITEM),
                         {ITEM: ("on", 0), "mark %s": ("off", 1)})
        patient.order("items 2", "mark b")
        self.assertEqual((self.items("--pid", patient.pid), self.marks("--pid", patient.pid)), ([7, 8], ["a"]))
        self.assertEqual(self.timetrace("print", "--pid", patient.pid).stdout.count("call sites were switched to"), 2)

    def test_an_export_and_a_trace_with_waits_have_the_same_states(self):
        states = {ITEM: ("off", 0), "mark %s": ("on", 1)}
        self.timetrace("export", "--pid", self.start("items 7", "mark a", sites="-item*").pid, "-o", "copy.ttrace")
        self.assertEqual(self.sites("copy.ttrace"), states)
        self.assertEqual(self.timetrace("print", "copy.ttrace").stdout.count("# note"), 1)
        if not harness.SANITIZED:
            self.timetrace("run", "--waits", "--", "sh", "-c", f"sleep 0.01; {patients.PATIENT}",
                           input="items 7\nmark a\n", env={"TIMETRACE_SITES": "-item*"})
            self.assertEqual(self.sites("timetrace.ttrace"), states)

    def test_a_command_that_is_refused_changes_nothing(self):
        patient = self.start("items 1", live="live.ttrace")
        self.assertIn("not a time", self.refusal("sites", "--pid", patient.pid, "--off", "*", "--since", "bogus"))
        self.assertIn("is a live file", self.refusal("export", "--pid", patient.pid, "-o", "live.ttrace"))
        patient.order("items 1")
        self.assertEqual(self.items("live.ttrace"), [0, 1])

    def test_a_thread_that_records_seldom_switches_before_its_next_event(self):
        """Its next event is a quick one, with room in its block."""
        patient = self.start("items 3", live="live.ttrace")
        result = self.timetrace("sites", "live.ttrace", "--off", "item*", "--off", "mistyped")
        self.assertIn("before its next event", result.stderr)
        self.assertIn('"mistyped" matches no call site', result.stderr)
        self.assertNotIn('"item*"', result.stderr)
        self.assertIn("has a switch of call sites to make", self.timetrace("sites", "--pid", patient.pid).stderr)
        patient.order("items 3", "mark after")
        self.assertEqual((self.items("live.ttrace"), self.marks("live.ttrace")), ([0, 1, 2], ["after"]))

    def test_a_child_inherits_the_switches_and_has_its_own(self):
        patient = self.start("items 1", "mark a", sites="-item*")
        parent = patient.pid
        patient.order("fork handlers", "items 1")
        self.assertEqual(self.sites("--pid", patient.pid)[ITEM], ("off", 0))
        self.sites("--pid", patient.pid, "--on", "item*")
        self.assertEqual(self.items("--pid", patient.order("items 1").pid), [2])
        self.assertEqual(self.sites("--pid", parent)[ITEM], ("off", 0))

    def test_reading_and_switching_at_random_moments_while_writers_run(self):
        for settings in ({}, {"live": "live.ttrace"}):
            patient = self.start("mark start", "writers", ring="32K", **settings)
            meddler = harness.built("tests/tool/live/programs/meddler") + [patient.pid, 8 if harness.SANITIZED else 25]
            items, ends = map(int, self.execute(meddler).stdout.split())
            self.assertGreater(min(items, ends), 100)
            patient.process.stdin.close()
            self.assertEqual(patient.process.wait(), 0)

    def test_options_can_be_repeated_64_times(self):
        pid = self.start("items 1").pid
        for command, option in (["sites", "--pid", pid], ["--on", "item*"]), (["print"], ["--pid", pid]):
            self.timetrace(*command, *option * 64)
            self.assertIn("at most 64 times", self.refusal(*command, *option * 65))

    def test_what_cannot_be_switched_is_refused(self):
        patient = self.start("items 1", live="live.ttrace")
        self.timetrace("export", "live.ttrace", "-o", "saved.ttrace")
        self.assertEqual(self.sites("saved.ttrace"), {ITEM: ("on", 1)})
        self.assertIn("need that, or --pid", self.refusal("sites", "saved.ttrace", "--off", "*"))
        self.assertIn("needs a pattern", self.refusal("sites", "--pid", patient.pid, "--on", ""))
        self.assertIn("must fit in 2047 bytes", self.refusal("sites", "--pid", patient.pid, "--on", "x" * 3000))
        old = (harness.ROOT / "tests/api/samples/v1-live.ttrace").read_bytes()
        (self.folder / "old.ttrace").write_bytes(old)
        self.assertIn("too old to switch sites", self.refusal("sites", "old.ttrace", "--off", "*"))
        self.assertEqual((self.folder / "old.ttrace").read_bytes(), old)

    def test_a_bad_setting_is_ignored_with_a_warning(self):
        result = self.execute([patients.PATIENT], input="mark a\n",
                              env={"TIMETRACE_SITES": "mark*", "TIMETRACE_LIVE": "live.ttrace"})
        self.assertIn('ignoring TIMETRACE_SITES="mark*": each pattern must start with + or -', result.stderr)
        self.assertEqual(self.marks("live.ttrace"), ["a"])


class Plugins(harness.Case):
    @unittest.skipIf(harness.SANITIZED, "sanitizers take the loader's lock themselves")
    def test_a_child_that_can_never_have_the_loaders_lock_switches_and_exits(self):
        command = harness.built("tests/tool/live/programs/locked_host")
        child = self.execute(command + [harness.BUILD / "tests/lib/runtime/shared_plugin.so"],
                             env={"TIMETRACE_OUTPUT": "out.ttrace"}, timeout=30).stdout.strip()
        text = self.timetrace("print", f"out.{child}.ttrace").stdout
        self.assertIn("item 1 of", text)
        self.assertIn("were not switched", text)

    def test_a_plugins_sites_are_switched_but_never_touched_once_it_is_unloaded(self):
        plugin = harness.BUILD / "tests/lib/runtime/shared_plugin.so"
        command = harness.built("tests/tool/live/programs/host") + [plugin]
        result = self.execute(command, env={"TIMETRACE_OUTPUT": "out.ttrace"})
        self.assertEqual(patients.Case.items(self, "out.ttrace"), [0, 2, 4])
        if result.stdout != "replaced\n":
            self.skipTest("the loader kept the plugin, so nothing could take its place")
