"""However a process is made or replaced, each event is on its own thread, and in a file or told of in a note."""
import re
import shutil
import unittest

import harness
from tests.lib.runtime import flight

LINE = re.compile(r"^ *(\d+\.\d) ns \(.*?\): (?:\[.*?\] )?(.*)$", re.MULTILINE)
UNSAVED = r"# lost: process \d+ recorded events that it has not written"
execs = unittest.skipIf(harness.EMULATOR, "an emulated program cannot run itself again")


class Case(flight.Case):
    def printed(self, *names):
        return self.timetrace("print", *names).stdout

    def messages(self, *names):
        return [message for _, message in LINE.findall(self.printed(*names))]


class Output(Case):
    def assert_parent_is_noted(self, scenario):
        for extension in "ttrace", "txt":
            with self.subTest(extension=extension):
                self.scenario("family", scenario, output=f"t.{extension}")
                names = [name for name in self.files() if name.endswith(extension)]
                self.assertEqual(sorted("unsaved" in name for name in names), [False, True])
                self.assertEqual(self.messages(*names), ["child"])
                self.assertRegex(self.printed(*names), UNSAVED)

    def test_events_before_daemon_get_a_note(self):
        self.assert_parent_is_noted("becomes_daemon")

    @execs
    def test_events_before_exec_get_a_note(self):
        self.assert_parent_is_noted("execs")

    @execs
    def test_live_files_keep_events_before_daemon_and_exec(self):
        for scenario in "becomes_daemon", "execs":
            (self.folder / scenario).mkdir()
            self.scenario("family", scenario, live=scenario, output="t.ttrace")
            self.assertEqual(self.messages(*(self.folder / scenario).iterdir()), ["parent", "child"])
        self.assertNotIn("unsaved", " ".join(self.files()))

    def test_the_reminder_follows_the_setting_and_goes_at_exit(self):
        self.scenario("family", "changes_output", 1)
        self.assertEqual(self.files(), ["second.ttrace"])
        self.scenario("family", "changes_output", 0)
        self.assertRegex(" ".join(self.files()), r"^second\.\d+\.unsaved\.ttrace second\.ttrace$")
        self.assertRegex(self.printed(self.files()[0]), UNSAVED)

    @execs
    def test_an_idle_parent_leaves_its_childs_trace(self):
        self.assertEqual(self.scenario("family", "starts_program", 0, output="t.txt").stderr, "")
        self.assertEqual((self.files(), self.messages("t.txt")), (["t.txt"], ["child"]))

    def test_an_idle_process_says_that_a_trace_is_old(self):
        self.scenario("family", "says_child", output="t.txt")
        self.assertIn("still holds an earlier trace", self.scenario("family", "idles", output="t.txt").stderr)
        self.assertEqual(self.messages("t.txt"), ["child"])

    @execs
    def test_a_parent_moves_its_childs_trace_aside(self):
        self.assertIn("t.1.txt", self.scenario("family", "starts_program", 1, output="t.txt").stderr)
        self.assertEqual({name: self.messages(name) for name in self.files()},
                         {"t.txt": ["parent"], "t.1.txt": ["child"]})

    def test_an_earlier_run_and_an_own_save_are_replaced(self):
        for scenario in "says_child", "says_child", "saves_to_output":
            self.assertEqual(self.scenario("family", scenario, output="t.ttrace").stderr, "")
        self.assertEqual((self.files(), self.messages("t.ttrace")), (["t.ttrace"], ["parent"]))


class Forks(Case):
    @unittest.skipIf(harness.EMULATOR or flight.THREAD_SANITIZER, "vfork is fork there")
    def test_a_first_event_in_a_child_of_vfork_is_the_parents(self):
        self.scenario("family", "vforks_first")

    def fork_without_handlers(self, how, **settings):
        child = int(self.scenario("family", "forks_bare", how, output="t.ttrace", **settings).stdout)
        self.assert_whole(self.audit("t.ttrace"), 0, 1000)
        self.assert_whole(self.audit(f"t.{child}.ttrace"), 1, 1000)

    def test_a_fork_without_handlers_before_any_event(self):
        self.fork_without_handlers(1)

    @unittest.skipIf(harness.EMULATOR or flight.THREAD_SANITIZER, "qemu-user wipes no pages, and TSan needs handlers")
    def test_a_fork_without_handlers_starts_a_trace_of_its_own(self):
        self.fork_without_handlers(0)
        self.fork_without_handlers(2)
        self.fork_without_handlers(0, live="live.ttrace")
        self.fork_without_handlers(2, live="live.ttrace")
        self.fork_without_handlers(0, counters="software", live="live.ttrace")

    def test_children_pay_only_for_the_sites_that_they_hit(self):
        children = flight.size(300, 30) // (10 if flight.THOROUGH else 1)
        self.timetrace("run", "-o", "t.ttrace", "--", *flight.program("family"), "forks_often", children)
        self.assertEqual(self.messages("t.ttrace"), [f"site {i}" for i in [*range(3000), *range(children)]])
        self.assertLess((self.folder / "t.ttrace").stat().st_size, (400 + 24 * children) << 10)

    def test_a_busy_grandchild_returns_to_the_quick_path_with_every_site(self):
        self.scenario("family", "inherits_sites")


@unittest.skipIf(harness.EMULATOR or flight.THREAD_SANITIZER, "their own threads forbid a new namespace")
class TimeNamespaces(Case):
    def setUp(self):
        super().setUp()
        if not shutil.which("unshare") or self.execute(["unshare", "-UrfT", "true"], None).returncode:
            self.skipTest("this machine allows no time namespace")

    def test_a_process_in_another_lines_up(self):
        for clock in "auto", "monotonic":
            for child_execs in 0, 1:
                with self.subTest(clock=clock, child_execs=child_execs):
                    self.timetrace("run", "-o", "t.ttrace", "--", "unshare", "-Ur", *flight.program("family"),
                                   "crosses_time_namespace", child_execs, env={"TIMETRACE_CLOCK": clock})
                    self.assertEqual(self.messages("t.ttrace"), ["before", "child", "after"])
                    self.assertNotIn("jumped", self.printed("t.ttrace"))
