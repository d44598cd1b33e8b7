"""Forks, shared objects, constructors, destructors and exit."""
import os
import shutil
import unittest
import unittest.mock

import harness
from tests.lib.runtime import flight

PLUGINS = harness.BUILD / "tests/lib/runtime"


class Forks(flight.Case):
    @unittest.skipIf(harness.SANITIZED or harness.EMULATOR,
                     "a sanitizer's allocator, or qemu's table of paths, may be left locked in the child")
    def test_forks_during_prints_and_thread_starts(self):
        times = flight.size(50, 4)
        self.scenario("forks", "busy", times)
        self.scenario("forks", "busy", times, live="t.ttrace")
        self.assertEqual(len(self.files()), 1 + 2 * times)
        self.assert_whole(self.audit("t.ttrace"), 0, 10 * times)

    def test_only_a_child_that_records_gets_files_of_its_own(self):
        child = int(self.scenario("forks", "exiting", live="live.ttrace", output="out.ttrace").stdout)
        self.assertEqual(self.files(),
                         [f"live.{child}.ttrace", "live.ttrace", f"out.{child}.ttrace", "out.ttrace"])
        for name in ("live", "out"):
            of_parent, of_child = self.audit(f"{name}.ttrace"), self.audit(f"{name}.{child}.ttrace")
            self.assert_whole(of_parent, 0, 20)
            self.assert_whole(of_child, 1, 7)
            self.assertEqual((of_parent.events, of_child.events, of_child.pid), (20, 7, child))

    def test_fork_handlers_older_than_the_recorder_s_may_record(self):
        self.scenario("forks", "handlers")
        self.scenario("forks", "handlers", live="t.ttrace")


# Copies that share their variables are just what AddressSanitizer would object to.
@unittest.mock.patch.dict(os.environ, ASAN_OPTIONS="detect_odr_violation=0")
class SharedObjects(flight.Case):
    def copies(self, plugin, count):
        return [shutil.copy(PLUGINS / plugin, self.folder / f"{i}.so") for i in range(count)]

    def assert_all_in_one(self, plugins):
        self.assertEqual([name for name in self.files() if "ttrace" in name], ["t.ttrace"])
        audit = self.audit("t.ttrace")
        for series in range(plugins):
            self.assert_whole(audit, series, 20)
        text = self.timetrace("print", "t.ttrace").stdout
        self.assertEqual(text.count("a format from the plugin"), 4 * plugins)

    def test_events_outlast_dlclose_with_the_shared_library(self):
        self.scenario("loader", "local", *self.copies("shared_plugin.so", 3), output="t.ttrace")
        self.assert_all_in_one(3)

    def test_global_copies_of_the_static_library_share_a_recorder(self):
        self.scenario("loader", "global", *self.copies("static_plugin.so", 3), output="t.ttrace")
        self.assert_all_in_one(3)

    def test_loading_another_copy_does_not_undo_a_resume(self):
        self.execute(flight.program("loader") + ["global"] + self.copies("static_plugin.so", 2),
                     env={"TIMETRACE_OUTPUT": "t.ttrace", "TIMETRACE_ENABLED": "0", "RESUME": "1"})
        self.assert_all_in_one(2)

    def test_local_copies_of_the_static_library_write_separate_files(self):
        plugins = self.copies("static_plugin.so", 3)
        self.scenario("loader", "local", *plugins, output="out.ttrace", live="live.ttrace")
        for name in ("out", "live"):
            for series, serial in enumerate(("", ".1", ".2")):
                audit = self.audit(f"{name}{serial}.ttrace")
                self.assert_whole(audit, series, 20)
                self.assertEqual(audit.events, 24)


class StartsAndEnds(flight.Case):
    def test_constructors_destructors_and_exit_handlers_record(self):
        self.scenario("lifetime", "destructors", 2, output="t.ttrace")
        audit = self.audit("t.ttrace")
        for series, total in enumerate((4, 2, 2, 10, 20)):
            self.assert_whole(audit, series, total)
        self.assertEqual((audit.threads, audit.gaps), (11, 0))

    @unittest.skipIf(flight.THREAD_SANITIZER, "ThreadSanitizer forgets a thread before its last destructors")
    def test_threads_that_record_after_their_last_destructor_do_not_use_up_the_pool(self):
        self.scenario("lifetime", "abandoning", 200, output="t.ttrace", memory="256K")
        audit = self.audit("t.ttrace")
        self.assertEqual(audit.dropped, 0)
        self.assertEqual(audit.series[3][1], 199)

    def test_a_thread_that_loses_only_its_first_ring_gets_a_note(self):
        self.scenario("lifetime", "displacing", output="t.ttrace", memory="16K")
        audit = self.audit("t.ttrace")
        self.assertEqual(audit.series[3:5], [[0, 0, 0], [0, 1, 2]])
        self.assertIn("took blocks of exited ones", audit.notes)

    def test_exit_while_others_record(self):
        for _ in range(flight.size(5, 2)):
            self.remove_traces()
            self.scenario("lifetime", "exiting", 3, output="t.ttrace")
            audit = self.audit("t.ttrace")
            self.assert_whole(audit, 2, 2)
            self.assertTrue(all(count > 0 for _, _, count in audit.series[5:8]))

    @unittest.skipIf(harness.SANITIZED, "the sanitizer has its own malloc")
    def test_a_program_records_inside_its_own_malloc(self):
        self.assertIn("item 0 of series 0", self.scenario("allocator", "allocating", 20).stdout)
        self.scenario("allocator", "allocating", 20, live="t.ttrace")
