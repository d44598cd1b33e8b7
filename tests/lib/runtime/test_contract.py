"""Each bound in the manual's list of what the library takes from its host."""
import os
import re
import resource
import shutil
import signal
import unittest

import harness
from tests.lib.runtime import flight

plain_only = unittest.skipIf(flight.SLOW, "sanitizers and emulators take memory and stack of their own")


class Cancellation(flight.Case):
    def test_no_call_strands_a_lock_a_descriptor_or_a_file(self):
        self.scenario("guest", "cancelled")
        self.assertEqual(self.files(), ["perfutils.txt", "saved.ttrace"])

    def test_recording_is_no_cancellation_point(self):
        self.scenario("guest", "cancelled_in_first_event", live="no/folder", output="t.ttrace", counters="software")


class Signals(flight.Case):
    def test_no_write_raises_sigpipe(self):
        self.scenario("guest", "unwritable", int(signal.SIGPIPE))

    def test_no_write_raises_sigxfsz(self):
        self.scenario("guest", "unwritable", int(signal.SIGXFSZ), output="t.txt")

    def test_handlers_and_the_mask_are_left_alone(self):
        self.scenario("guest", "leaves_signals_alone")


class Descriptors(flight.Case):
    def held(self, limit, **settings):
        counts = self.scenario("guest", "many_counting_threads", limit, **settings).stdout
        return [int(count) for count in counts.split()]

    def test_recording_holds_none(self):
        self.assertEqual(self.held(64, live="live.ttrace", output="out.ttrace"), [0, 0])

    def test_with_stderr_closed_no_warning_lands_in_the_live_file(self):
        (self.folder / "t.ttrace").write_text("taken")
        self.scenario("guest", "closes_stderr", live="t.ttrace")
        self.assert_whole(self.audit("t.1.ttrace"), 0, 1)
        with open(self.folder / "t.1.ttrace", "rb") as live:
            self.assertNotIn(b"is taken", live.read(4096))

    def test_a_save_needs_two(self):
        self.scenario("guest", "saves_with_two_descriptors")

    def test_counters_take_a_quarter_of_the_limit_and_give_it_back(self):
        held = self.held(256, counters="task-clock")
        if held == [0, 0]:
            self.skipTest("perf_event_open is not allowed here")
        self.assertEqual(held, [60, 60])
        self.assertNotIn("lack counts", self.audit("t.ttrace").notes)
        self.assertEqual(self.held(64, counters="task-clock"), [16, 16])
        self.assertRegex(self.audit("t.ttrace").notes, "some threads lack counts: .*quarter of the limit.*ulimit -n")


@plain_only
class Loading(flight.Case):
    def test_keys_handlers_and_threads(self):
        self.scenario("guest", "registers_little")

    def test_data_and_thread_local_storage_are_small(self):
        segments = self.execute(["readelf", "-lW", harness.BUILD / "libtimetrace.so"]).stdout
        sizes = re.findall(r"^ *(LOAD|TLS)(?: +0x\w+){4} +(0x\w+) (R.)", segments, re.MULTILINE)
        self.assertIn(sum(int(size, 16) for kind, size, _ in sizes if kind == "TLS"), range(1, 256))
        self.assertIn(sum(int(size, 16) for _, size, access in sizes if access == "RW"), range(1, 512 << 10))


class Memory(flight.Case):
    @plain_only
    def test_mlockall_costs_little_and_loses_nothing(self):
        if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < 8 << 20:
            self.skipTest("`ulimit -l` is below 8 MiB")
        # Root is exempt from the limit, unless it gives that up.
        limited = ["setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock"] if os.geteuid() == 0 else []
        if limited and (not shutil.which("setpriv") or self.execute(limited + ["true"], None).returncode):
            self.skipTest("root cannot give up CAP_IPC_LOCK here")
        for locks_first in 0, 1:
            for live in "", f"{locks_first}.ttrace":
                with self.subTest(locks_first=locks_first, live=live):
                    result = self.execute(limited + flight.program("guest") + ["locks_memory", locks_first], env={
                        "TIMETRACE_LIVE": live, "TIMETRACE_RING": "32M", "TIMETRACE_MEMORY": "2G"})
                    first_event_kib, locked_kib = map(int, result.stdout.split())
                    self.assertLess(first_event_kib, 512)
                    self.assertLess(locked_kib, 2048)
                    self.assert_whole(self.audit("t.ttrace"), 0, 600000)

    @unittest.skipIf(flight.THREAD_SANITIZER, "under TSan the pool is mapped whole")
    def test_a_mapping_in_the_pools_way_is_left_alone_with_a_note(self):
        self.scenario("guest", "builds_next_door", ring="4M", output="t.ttrace")
        audit = self.audit("t.ttrace")
        self.assert_tail(audit, 0, 100000)
        self.assertIn("could not get all its memory", audit.notes)


@plain_only
class Stack(flight.Case):
    def test_every_call_and_the_exit_fit_the_smallest_stack(self):
        for name in "t.ttrace", "t.txt":
            self.scenario("guest", "on_smallest_stack", output=name, counters="software")
            self.assertIn("text of ", self.timetrace("print", name).stdout)

    def test_no_call_takes_more_than_10_kib(self):
        errors = self.scenario("guest", "measures_stacks", live="./", counters="software").stderr
        used = {name: int(size) for name, size in re.findall(r"stack of (\w+): (\d+)", errors)}
        del used["vendor_name"]  # libpfm4 takes more, but only from a thread that has it
        self.assertEqual({name: size for name, size in used.items() if size > 10 << 10}, {})
