"""A lack of space, memory or descriptors costs history and gets a note, but never ends the program."""
import shlex
import shutil
import unittest

import harness
from tests.lib.runtime import flight

ITEMS = 100000
SHORT = "could not get all its memory"


class Limits(flight.Case):
    @unittest.skipIf(flight.SLOW, "sanitizers and emulators need address space of their own")
    def test_little_address_space_shortens_the_history(self):
        for kibibytes in (200, 1000, 20000):
            with self.subTest(kibibytes=kibibytes):
                self.remove_traces()
                self.scenario("starved", "little_address_space", kibibytes, ring="64M")
                audit = self.audit("saved.ttrace")
                self.assert_tail(audit, 0, ITEMS)
                self.assertIn(SHORT, audit.notes)

    @unittest.skipIf(flight.SLOW, "sanitizers and emulators need address space of their own")
    def test_with_no_address_space_events_are_counted(self):
        result = self.scenario("starved", "little_address_space", 16, output="t.ttrace")
        self.assertIn(f"{ITEMS} events were dropped", result.stderr)
        self.assertIn("ulimit -v", result.stderr)

    def test_a_file_size_limit_shrinks_the_live_file(self):
        self.scenario("starved", "small_files", 64 << 10, live="t.ttrace", ring="4M")
        self.assertEqual(self.files(), ["t.ttrace"])
        audit = self.audit("t.ttrace")
        self.assert_tail(audit, 0, ITEMS)
        self.assertIn(SHORT, audit.notes)

    def assert_in_memory_only(self, result, cause, total):
        self.assertIn("it is in memory only", result.stderr)
        self.assertEqual([name for name in self.files() if "." in name], ["out.ttrace"])
        audit = self.audit("out.ttrace")
        self.assert_tail(audit, 0, total)
        self.assertIn(f"there is no live file: {cause}", audit.notes)

    def test_a_tiny_file_size_limit_leaves_the_trace_in_memory(self):
        result = self.scenario("starved", "small_files", 100, live="t.ttrace", output="out.ttrace")
        self.assert_in_memory_only(result, "File too large", ITEMS)

    def test_with_no_free_descriptor_the_trace_is_in_memory_and_prints(self):
        result = self.scenario("starved", "no_descriptors", live="t.ttrace", output="out.ttrace")
        self.assert_in_memory_only(result, "", 1000)
        self.assertEqual(result.stdout.count("): item "), 1000)

    def test_a_program_may_close_every_descriptor(self):
        self.scenario("starved", "closing_descriptors", live="t.ttrace")
        self.assert_whole(self.audit("t.ttrace"), 0, 10000)

    def test_more_threads_than_blocks(self):
        self.scenario("starved", "crowding", 12, memory="32K", output="t.ttrace")
        self.assertGreaterEqual(self.audit("t.ttrace").dropped, 5 * ITEMS)


@unittest.skipIf(harness.EMULATOR, "qemu-user ignores the madvise that reserves space")
class FullTmpfs(flight.Case):
    def on_tmpfs(self, size, *scenario):
        """Runs a scenario with its live file on a tmpfs that only it can see, and copies the file out."""
        self.remove_traces()
        (self.folder / "small").mkdir(exist_ok=True)
        mount = f"mount -t tmpfs -o size={size} tmpfs small"
        shell = ["unshare", "-rm", "sh", "-ec"]
        if not shutil.which("unshare") or self.execute(shell + [mount], None).returncode:
            self.skipTest("this machine allows no private mount namespace")
        command = shlex.join(flight.program("starved") + [str(word) for word in scenario])
        copy = f"test ! -e small/t.ttrace || dd if=small/t.ttrace of=live.ttrace bs={size} count=1"
        return self.execute(shell + [f"{mount}; {command}; {copy}"],
                            env={"TIMETRACE_LIVE": "small/t.ttrace", "TIMETRACE_RING": "4M",
                                 "TIMETRACE_OUTPUT": "out.ttrace"})

    def assert_both_threads_recorded(self):
        for name in ("live.ttrace", "out.ttrace"):
            audit = self.audit(name)
            self.assert_tail(audit, 0, ITEMS)
            self.assert_whole(audit, 1, 1)
            self.assertIn(SHORT, audit.notes)

    def test_a_ring_stops_growing_and_leaves_room_for_a_later_thread(self):
        self.on_tmpfs("200k", "late_thread")
        self.assert_both_threads_recorded()

    def test_the_same_before_linux_5_14(self):
        self.on_tmpfs("200k", "late_thread", 1)
        self.assert_both_threads_recorded()

    def test_a_step_that_fails_leaves_no_hole_for_a_reader_to_fault_on(self):
        self.on_tmpfs("200k", "overtaken")
        for name in ("live.ttrace", "out.ttrace"):
            self.assert_tail(self.audit(name), 0, ITEMS)

    def test_threads_race_for_the_last_pages_while_the_pool_is_read(self):
        for size in range(24, 24 + 36 * flight.size(8, 2), 36):
            self.on_tmpfs(f"{size}k", "crowding", 4)
            self.assertIn(SHORT, self.audit("live.ttrace").notes)

    def test_with_no_room_for_one_event_the_trace_is_in_memory(self):
        for size in ("4k", "8k", "12k"):
            self.assertIn("it is in memory only", self.on_tmpfs(size, "late_thread").stderr)
            self.assertNotIn("live.ttrace", self.files())
            self.assert_whole(self.audit("out.ttrace"), 0, ITEMS)
