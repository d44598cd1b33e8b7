"""Recording from signal handlers, and freezing and resetting from other threads."""
import platform
import unittest

import harness
from tests.lib.runtime import flight

DEFERRED = "ThreadSanitizer holds signals back until the program makes a system call"


class Timers(flight.Case):
    def interrupt(self, scenario, size):
        signals, inside_record = map(int, self.scenario("signals", scenario, size).stdout.split())
        self.assertGreater(signals, 0)
        self.assertGreater(inside_record, 0, "no signal came inside a record, so the test showed nothing")

    @unittest.skipIf(flight.THREAD_SANITIZER, DEFERRED)
    def test_twenty_million_events_under_a_timer_that_records(self):
        self.interrupt("timer", flight.size(20, 1))

    @unittest.skipIf(flight.THREAD_SANITIZER, DEFERRED)
    def test_handlers_nested_six_deep_lose_nothing(self):
        self.interrupt("nested", 100)

    @unittest.skipIf(flight.THREAD_SANITIZER, DEFERRED)
    def test_tracing_goes_on_after_many_longjmps(self):
        self.interrupt("jumps", flight.size(300, 100))

    def test_freezes_and_resets_from_another_thread_leave_gaps(self):
        self.scenario("signals", "switching", flight.size(200, 20))


@unittest.skipIf(harness.EMULATOR or platform.machine() != "x86_64", "it needs x86's trap flag")
@unittest.skipIf(harness.SANITIZED, "it would step into the sanitizer's own code, which is not reentrant")
class Stepping(flight.Case):
    def step(self, action):
        tried = int(self.scenario("stepping", action, 1 if flight.THOROUGH else 29).stdout)
        self.assertGreater(tried, 100)

    def test_a_handler_records_between_any_two_instructions(self):
        self.step("records")

    def test_a_handler_jumps_out(self):
        self.step("jumps")

    def test_a_handler_resets(self):
        self.step("resets")

    def test_a_handler_keeps_an_interval(self):
        self.step("keeps")

    def test_a_handler_forks_and_the_child_leaves_the_live_file_alone(self):
        self.step("forks")
